"""One JSON request to a model server, bounded in time, size and attempts.

No message holds any part of a reply: servers echo keys and prompts in their errors.
"""

from __future__ import annotations

import asyncio
import os
import re
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from ipaddress import ip_address
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import msgspec

from dreamledger.domain.ledger.limits import REPLY_BYTES
from dreamledger.projections.models import ModelFailed

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

_ERROR_BYTES = 4096
_trusted_certificates = cache(ssl.create_default_context)
FIRST_WAIT = 0.5
"""Seconds before the first retry, unless the server names a wait. It doubles each time."""

_PASSING = frozenset({408, 425, 429, 500, 502, 503, 504, 529})
_ADVICE = {
    400: "The request may be too long for the model, or the server may lack JSON schemas.",
    401: "Check the key that api_key_env names.",
    403: "Check the key that api_key_env names.",
    404: "Check the model's name, and the url, which usually ends in /v1.",
    429: "It is limiting requests; try again later.",
}


class Rejected(ModelFailed):
    """The server answered with an error. What it said may be searched, and is never shown."""

    def __init__(self, message: str, status: int, said: bytes) -> None:
        super().__init__(message)
        self.status, self._said = status, said

    def names(self, field: str) -> bool:
        return self.status in (400, 422) and field.encode() in self._said


def is_loopback(url: str) -> bool:
    """Whether the URL names this machine. Names are not resolved, since DNS can change."""
    try:
        host = urlsplit(url).hostname or ""
        if host.removesuffix(".") == "localhost":
            return True
        address = ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def endpoint(base: str, path: str) -> str:
    """The URL of `path` under `base`, which may already end with it, or have a query."""
    place, mark, query = base.partition("?")
    return f"{place.rstrip('/').removesuffix('/' + path)}/{path}{mark}{query}"


def key_from(variable: str | None) -> str | None:
    """The key in an environment variable, if one is named."""
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key:
        # Some keys look like variable names, so only a conventional name is repeated.
        name = variable if re.fullmatch(r"[A-Z_]+\d?", variable) else "that api_key_env names"
        raise ModelFailed(f"The environment variable {name} is not set. Put the key in it.")
    return key


def post_json(
    url: str,
    body: object,
    shape: type[T],
    *,
    key: str | None = None,
    timeout: float,
    retries: int,
    limit: int = REPLY_BYTES,
) -> T:
    """The decoded reply, or `ModelFailed`, within `timeout` seconds for all attempts together.

    Redirects are never followed: they would send the key and the memories somewhere else.
    """
    import httpx2  # Every dream loads this module, and most have no model.

    deadline = time.monotonic() + timeout
    try:
        target = urlsplit(url)
        if target.scheme not in ("http", "https") or not target.hostname or target.port == 0:
            raise ValueError
    except ValueError:
        raise ModelFailed("The model's url is not a usable http or https address.") from None
    server = f"The model server at {target.netloc.rpartition('@')[2]}"
    headers = {"Content-Type": "application/json", "User-Agent": "dreamledger"}
    headers["Accept-Encoding"] = "identity"  # The limit is on the bytes as they come.
    if key is not None:
        if not re.fullmatch(r"[!-~]+", key):
            raise ModelFailed("The model's key holds a space or a character that is not ASCII.")
        headers["Authorization"] = f"Bearer {key}"
    try:
        content = msgspec.json.encode(body)
    except UnicodeError:
        raise ModelFailed("The request holds text that is not valid Unicode.") from None

    for attempt in range(retries + 1):
        wait, reply = FIRST_WAIT * 2**attempt, None
        try:
            reply, said = _exchange(url, headers, content, deadline, limit)
        except TimeoutError:
            raise ModelFailed(
                f"{server} did not answer within {timeout:g} s. Raise its timeout if it is slow."
            ) from None
        except httpx2.ConnectError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ModelFailed(f"{server} has a certificate that is not trusted.") from None
            problem = "could not be reached. Is it running?"
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            problem = f"could not be reached, or broke off ({type(error).__name__})."
        else:
            if reply.status_code == 200:
                return _decoded(said, shape, limit, server)
            problem = f"answered HTTP {reply.status_code}. {_advice(reply.status_code)}".rstrip()
            if reply.status_code not in _PASSING:
                break
            wait = _wait_asked(reply.headers.get("Retry-After", ""), otherwise=wait)
        if attempt == retries or time.monotonic() + wait >= deadline:
            break
        time.sleep(wait)
    if reply is not None:
        raise Rejected(f"{server} {problem}", reply.status_code, said)
    raise ModelFailed(f"{server} {problem}")


def _advice(status: int) -> str:
    if 300 <= status < 400:
        return "Redirects are not followed; set url to the final address."
    return _ADVICE.get(status, "")


def _decoded(body: bytes, shape: type[T], limit: int, server: str) -> T:
    if len(body) > limit:
        raise ModelFailed(f"{server} sent more than {limit:,} bytes.")
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise ModelFailed(
            f"{server} sent something other than the expected JSON. Is it OpenAI-compatible?"
        ) from None


def _wait_asked(header: str, otherwise: float) -> float:
    """Retry-After holds either seconds or a date."""
    if re.fullmatch(r"\d+(?:\.\d+)?", header.strip()):
        return float(header)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0, mktime_tz(date) - time.time())
    return otherwise


def _exchange(
    url: str, headers: dict[str, str], content: bytes, deadline: float, limit: int
) -> tuple[httpx2.Response, bytes]:
    """The client's own timeouts restart with every byte, so the request is cancelled instead.

    It runs in a thread, because the caller may have an event loop, and DNS cannot be cancelled.
    """
    import httpx2

    outcome: Future[tuple[httpx2.Response, bytes]] = Future()
    client = httpx2.AsyncClient(
        proxy=_proxy_for(url), trust_env=False, verify=_trusted_certificates(), timeout=None
    )

    async def post() -> tuple[httpx2.Response, bytes]:
        async with client, client.stream("POST", url, headers=headers, content=content) as reply:
            body = bytearray()
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > (limit if reply.status_code == 200 else _ERROR_BYTES):
                    break
        return reply, bytes(body)

    def run() -> None:
        try:
            outcome.set_result(asyncio.run(asyncio.wait_for(post(), deadline - time.monotonic())))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="model request", daemon=True).start()
    return outcome.result(deadline - time.monotonic())


def _proxy_for(url: str) -> str | None:
    """Left to choose, the client would fail on a SOCKS address in all_proxy."""
    target = urlsplit(url)
    is_direct = is_loopback(url) or proxy_bypass(target.netloc)
    if is_direct or not (address := getproxies().get(target.scheme)):
        return None
    if "://" in address and not address.lower().startswith(("http://", "https://")):
        raise ModelFailed(f"{target.scheme}_proxy must be an http or https address.")
    return address if "://" in address else f"http://{address}"
