"""What every request passes first: its host, its origin, its token and its size."""

from __future__ import annotations

import re
from collections.abc import Mapping
from hmac import compare_digest

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dreamledger.adapters.replies import failure
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused, StorageError
from dreamledger.domain.ledger.record import Role

# Any port, so that a tunnel works. It is the name that a rebinding attack cannot fake.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)
_PUBLIC = re.compile(r"/(?:health|player|static/.*)?")
_STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_operation": 404,
    "wrong_method": 405,
    "too_large": 413,
    "unknown_event": 400,
    "busy": 503,
    "disk_full": 507,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def json_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def error_response(error: DreamledgerError) -> Response:
    usual = (
        400 if isinstance(error, InvalidInput) else 500 if isinstance(error, StorageError) else 409
    )
    response = json_response(failure(error), _STATUSES.get(error.code, usual))
    if error.code == "unauthorized":
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


class Guard:
    """Leaves the caller's role in the request's state."""

    def __init__(self, app: ASGIApp, roles: Mapping[str, Role]) -> None:
        self._app, self._roles = app, roles

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            scope.setdefault("state", {})["role"] = self._admit(scope["path"], Headers(scope=scope))
            waiting = [await _whole_body(receive)]
        except DreamledgerError as error:
            return await error_response(error)(scope, receive, send_with_headers)

        async def receive_again() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _admit(self, path: str, headers: Headers) -> Role | None:
        host = headers.get("host", "")
        if not _LOOPBACK.fullmatch(host):
            raise Refused("forbidden", "The Host must be 127.0.0.1 or localhost.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            raise Refused("forbidden", "A page from another origin may not call this daemon.")
        length = headers.get("content-length", "")
        if _PUBLIC.fullmatch(path):
            role = None
        else:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            given = token.strip().encode() if scheme.lower() == "bearer" else b""
            role = next(
                (it for t, it in self._roles.items() if compare_digest(t.encode(), given)), None
            )
            if role is None:
                raise Refused(
                    "unauthorized",
                    "Send Authorization: Bearer TOKEN. `dreamledger token` prints it.",
                )
            if role == "player" and path.startswith("/mcp"):
                raise Refused("forbidden", "MCP acts as the agent, so the player may not use it.")
        if length.isdecimal() and int(length[:20]) > limits.BODY_BYTES:
            raise _too_large()
        return role


async def _whole_body(receive: Receive) -> Message:
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limits.BODY_BYTES:
            raise _too_large()
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message


def _too_large() -> InvalidInput:
    return InvalidInput("too_large", f"A request has at most {limits.BODY_BYTES:,} bytes.")
