"""The daemon's routes. Each only translates to an operation."""

from __future__ import annotations

import asyncio
import mimetypes
import shlex
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from dreamledger.adapters.files import jsonl
from dreamledger.adapters.http import page
from dreamledger.adapters.http.guard import Guard, error_response, json_response
from dreamledger.adapters.http.openapi import openapi
from dreamledger.adapters.mcp.server import Caller, mcp_server
from dreamledger.adapters.pool import Pool
from dreamledger.adapters.replies import failure
from dreamledger.adapters.sessions.genai import traces_in
from dreamledger.adapters.sessions.otlp import PROTOBUF, spans_in
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.features.sessions.traces import receive

# Windows takes these from its registry, where other programs change them.
for _suffix, _type in {".js": "javascript", ".css": "css", ".html": "html"}.items():
    mimetypes.add_type(f"text/{_type}", _suffix)
mimetypes.add_type("image/svg+xml", ".svg")

_PAGE = Path(__file__).parents[1] / "web" / "static"
_POLL, _POLLS_A_HEARTBEAT, _EVENTS_AT_ONCE = 0.2, 75, 200


async def _arguments(request: Request) -> dict[str, Any]:
    body = (await request.body()).decode("utf-8-sig", "surrogateescape").strip()
    given = await run_in_threadpool(jsonl.parse, body or "{}")
    if not isinstance(given, dict):
        raise InvalidInput("malformed", "The body is a JSON object of the arguments.")
    return given


class _Routes:
    def __init__(self, pool: Pool, stopping: Callable[[], bool]) -> None:
        self._pool, self._stopping = pool, stopping

    async def _answer(
        self, request: Request, name: str, given: Mapping[str, Any]
    ) -> dict[str, Any]:
        return await run_in_threadpool(self._pool.answer, request.state.role, name, given)

    async def operation(self, request: Request) -> Response:
        name = request.path_params["name"]
        return json_response(await self._answer(request, name, await _arguments(request)))

    async def for_the_page(self, request: Request) -> Response:
        asked = request.state.role, request.path_params["name"], await _arguments(request)
        return json_response(await run_in_threadpool(page.answer, self._pool, *asked))

    async def profile(self, request: Request) -> Response:
        return json_response((await self._answer(request, "progress.profile", {}))["result"])

    async def record(self, request: Request) -> Response:
        reply = await self._answer(request, "progress.record", await _arguments(request))
        return json_response(reply["result"])

    async def dream_time(self, request: Request) -> Response:
        body = await _arguments(request)
        if body and "dreamTime" not in body:  # Or a misspelling would disable the dreams.
            raise InvalidInput("unknown_argument", "The body takes dreamTime, or is empty.")
        given = {"tree": request.path_params["root"], "dream_time": body.get("dreamTime")}
        reply = await self._answer(request, "tree.schedule", given)
        return json_response({"success": True, "dreamTime": reply["result"].dream_time})

    async def traces(self, request: Request) -> Response:
        type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        body, encoding = await request.body(), request.headers.get("content-encoding", "").lower()

        def record() -> None:
            traces = traces_in(spans_in(body, type, encoding))
            self._pool.perform(request.state.role, receive, traces)

        await run_in_threadpool(record)
        return Response(media_type=PROTOBUF) if type == PROTOBUF else json_response({})

    async def events(self, request: Request) -> Response:
        """Read through `ledger.log`, so that the player's stream hides what the log does."""
        given = request.headers.get("last-event-id") or request.query_params.get("after")
        if given is not None and not (given.isascii() and given.isdigit() and len(given) < 16):
            raise InvalidInput("invalid_argument", "after is a position.")
        head = (await self._answer(request, "ledger.log", {"limit": 0}))["position"]
        start = head if given is None else int(given)
        if start > head:
            raise Refused("not_found", f"There is no position {start}: the ledger ends at {head}.")
        return StreamingResponse(self._stream(request, start), media_type="text/event-stream")

    async def _stream(self, request: Request, position: int) -> AsyncIterator[bytes]:
        idle = 0
        while not self._stopping():
            if not idle % _POLLS_A_HEARTBEAT:
                yield b": waiting\n\n"
            try:
                wanted = {"after": position, "limit": _EVENTS_AT_ONCE}
                page = (await self._answer(request, "ledger.log", wanted))["result"]
            except DreamledgerError as error:
                yield b"event: error\ndata: %s\n\n" % msgspec.json.encode(failure(error))
                return
            for event in page.events:
                yield b"id: %d\ndata: %s\n\n" % (event.position, msgspec.json.encode(event))
            position, idle = page.position, 1 if page.events else idle + 1
            if len(page.events) < _EVENTS_AT_ONCE:
                await asyncio.sleep(_POLL)


def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = "wrong_method" if error.status_code == 405 else "not_found"
        error = Refused(code, f"{error.detail}. /openapi.json lists the routes.")
    assert isinstance(error, DreamledgerError)
    return error_response(error)


def application(
    pool: Pool,
    roles: Mapping[str, Role],
    stopping: Callable[[], bool] = lambda: False,
    folder: Path | None = None,
) -> ASGIApp:
    """`roles` is by token."""
    routes = _Routes(pool, stopping)
    mcp = StreamableHTTPSessionManager(
        mcp_server(pool, ["memory"], Caller()),
        json_response=True,
        stateless=True,
        max_request_body_size=limits.BODY_BYTES,
    )

    def role(request: Request) -> Response:
        is_told = folder and request.state.role == "owner"
        return json_response(
            {"role": request.state.role}
            | ({"ledger": str(folder), "argument": shlex.quote(str(folder))} if is_told else {})
        )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with mcp.run():
            yield

    app = Starlette(
        routes=[
            Route("/health", lambda _: json_response({"ok": True})),
            Route("/openapi.json", lambda _: json_response(openapi(pool.operations))),
            Route("/api/v1/role", role),
            Route("/api/v1/page/{name}", routes.for_the_page, methods=["POST"]),
            Route("/api/v1/ops/{name}", routes.operation, methods=["POST"]),
            Route("/api/v1/events", routes.events),
            Route("/api/v1/root/{root}/dream-time", routes.dream_time, methods=["POST"]),
            Route("/dreamlayer/saga", routes.profile),
            Route("/dreamlayer/saga/record", routes.record, methods=["POST"]),
            Route("/v1/traces", routes.traces, methods=["POST"]),
            Route("/mcp", StreamableHTTPASGIApp(mcp)),
            Route("/", lambda _: FileResponse(_PAGE / "index.html")),
            Route("/player", lambda _: FileResponse(_PAGE / "player.html")),
            Mount("/static", StaticFiles(directory=_PAGE)),
        ],
        exception_handlers={DreamledgerError: _failed, HTTPException: _failed},
        lifespan=lifespan,
    )
    return Guard(app, roles)
