"""A harness's first questions, answered before the SDK has loaded.

The SDK takes a second or more to import, and by then the harness has sent its first request without
our tools. So the handshake and the lists are answered here. At the first message of any other kind
the SDK takes over, and is told the handshake again. A test holds the two to the same answers.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import Event, Thread
from typing import Any, BinaryIO

import msgspec

from dreamledger.adapters.mcp import tools
from dreamledger.domain.ledger.limits import LINE_CHARS

_WITH_A_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_WITHOUT = "2026-07-28"
_META = "io.modelcontextprotocol/"
_CAPABILITIES = {"prompts": {"listChanged": False}, "tools": {"listChanged": False}}
_AGAIN = "dreamledger-opening"


class _Message(msgspec.Struct):
    jsonrpc: str
    method: str
    id: int | str | None = None
    params: dict[str, Any] = {}


class Wire:
    """Standard input and output, taken over so that no stray print can reach the harness."""

    def __init__(self) -> None:
        self._incoming: BinaryIO = os.fdopen(os.dup(0), "rb")
        self._outgoing: BinaryIO = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.again: list[bytes] = []
        """What the SDK is to read first."""
        self._is_shaking, self._shaken = False, Event()

    def next_line(self) -> bytes:
        """One that is too long is passed over, as a line that is not JSON would be."""
        line = part = self._incoming.readline(LINE_CHARS)
        while len(part) == LINE_CHARS and not part.endswith(b"\n"):
            line, part = b"too long\n", self._incoming.readline(LINE_CHARS)
        return line

    def send(self, line: bytes) -> None:
        self._outgoing.write(line)
        self._outgoing.flush()

    def shake_again(self, message: _Message) -> None:
        self.again = [msgspec.json.encode(msgspec.structs.replace(message, id=_AGAIN)) + b"\n"]

    # As the text files that the SDK takes.

    def readline(self) -> str:
        if self._is_shaking:
            self._shaken.wait(30)
        line = self.again.pop(0) if self.again else self.next_line()
        self._is_shaking = not self._shaken.is_set() and f'"id":"{_AGAIN}"'.encode() in line
        return line.decode(errors="replace")

    def write(self, text: str) -> None:
        if self._is_shaking and not self._shaken.is_set():
            self._shaken.set()  # The harness has had this answer.
        else:
            self.send(text.encode())

    def flush(self) -> None:
        """Each line is flushed as it is sent."""


def open_with(wire: Wire, sets: list[str], listed: Callable[[], list[dict[str, Any]]]) -> bool:
    """Answers for as long as it can. False if the harness has gone."""
    opening = _Opening(wire, sets, listed)
    while line := wire.next_line():
        try:
            message = msgspec.json.decode(line, type=_Message)
        except (ValueError, RecursionError):
            message = _Message("", "")
        if message.method == "notifications/initialized" and opening.version in _WITH_A_HANDSHAKE:
            wire.again.append(line)
        elif (result := opening.answer(message)) is None:
            wire.again.append(line)
            return True
        else:
            wire.send(
                msgspec.json.encode({"jsonrpc": "2.0", "id": message.id, "result": result}) + b"\n"
            )
            if message.method == "tools/list":
                Thread(target=_load_the_sdk, daemon=True).start()
    return False


def _load_the_sdk() -> None:
    with suppress(Exception):
        import_module("dreamledger.adapters.mcp.server")


class _Opening:
    def __init__(
        self, wire: Wire, sets: list[str], listed: Callable[[], list[dict[str, Any]]]
    ) -> None:
        self._wire, self._listed = wire, listed
        self._about: dict[str, Any] = {"capabilities": _CAPABILITIES}
        self._about |= {"instructions": it} if (it := tools.instructions(sets)) else {}
        self.version: object = None

    def answer(self, message: _Message) -> dict[str, Any] | None:
        method, params = message.method, message.params
        if message.jsonrpc != "2.0" or message.id is None:
            return None
        if method == "initialize":
            asked = params.get("protocolVersion")
            is_whole = all(
                isinstance(params.get(it), dict) for it in ("capabilities", "clientInfo")
            )
            if asked not in _WITH_A_HANDSHAKE or not is_whole:
                return None
            self.version = asked
            self._wire.shake_again(message)
            return self._about | {"protocolVersion": asked, "serverInfo": tools.server_info()}
        meta = params.get("_meta")
        is_modern = isinstance(meta, dict) and meta.get(f"{_META}protocolVersion") == _WITHOUT
        if method == "server/discover" and is_modern and self.version in (None, _WITHOUT):
            self.version = _WITHOUT
            self._wire.shake_again(message)
            result = self._about | {"supportedVersions": [_WITHOUT]}
        elif (
            self.version is None or is_modern != (self.version == _WITHOUT) or params.get("cursor")
        ):
            return None
        elif method == "tools/list":
            result = {"tools": self._listed()}
        elif method == "prompts/list":
            result = {
                "prompts": [
                    {"name": it, "description": about} for it, about in tools.PROMPTS.items()
                ]
            }
        else:
            return None
        if is_modern:
            result |= {"cacheScope": "private", "resultType": "complete", "ttlMs": 0}
            result["_meta"] = {f"{_META}serverInfo": tools.server_info()}
        return result
