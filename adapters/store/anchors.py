"""The anchors kept unasked, in the user's state folder: a file for each ledger and place."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.config import state_folder
from dreamledger.adapters.faults import shown
from dreamledger.domain.ledger.chain import Anchor

_MARKER = "last.place"
_BINARY, _LONGEST = getattr(os, "O_BINARY", 0), 1 << 16
_encode, _decode = msgspec.json.Encoder().encode_lines, msgspec.json.Decoder(Anchor).decode


def _short_hash(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:16]


def _read(path: Path) -> bytes:
    """With as few calls as can be, since every commit makes several. The files are short."""
    descriptor = os.open(path, os.O_RDONLY | _BINARY)
    try:
        return os.read(descriptor, _LONGEST)
    finally:
        os.close(descriptor)


class AnchorFiles:
    """Every commit writes one, in place and unsynced.

    The commit was synced first, so a crash can leave an anchor behind its ledger but never ahead.
    """

    def __init__(self, ledger_folder: Path, server: str | None) -> None:
        self._folder = state_folder("dreamledger-anchors")
        self._place = _short_hash(server or os.path.realpath(ledger_folder))
        self._paths: dict[tuple[str, str], Path] = {}
        self._written = b""
        self._marker = None if server else ledger_folder / _MARKER

    def read(self, origin: str | None) -> list[Anchor]:
        place, was = self._last_write()
        own = _short_hash(origin) if origin else was
        if place == self._place:
            # If the folder stayed and its ledger did not, the anchors of that one still count.
            return [it for name in dict.fromkeys((was, own)) for it in self._anchors_of(name)]
        if place and self._path(own, place).exists():
            return []  # The folder was copied here since, so this place's anchors are of another.
        return self._anchors_of(own)

    def _anchors_of(self, name: str) -> list[Anchor]:
        anchors = []
        with suppress(OSError):
            path = self._path(name, self._place)
            while (content := _read(path)) != self._written and content != _read(path):
                pass  # A writer was in the middle of it.
            for line in content.splitlines():
                with suppress(ValueError):
                    anchors.append(_decode(line))
        return anchors

    def write(self, origin: str, anchors: Sequence[Anchor]) -> None:
        path = self._path(name := _short_hash(origin), self._place)
        with suppress(OSError):  # The command is stored already, and `obstacle` tells of this.
            if not path.exists():
                disk.make_folder(self._folder)
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | _BINARY, 0o600)
            try:
                size = os.write(descriptor, content := _encode(anchors))
                if os.fstat(descriptor).st_size > size:
                    os.ftruncate(descriptor, size)
            finally:
                os.close(descriptor)
            self._written = content
            if self._marker and self._last_write() != (self._place, name):
                self._marker.write_text(self._place + name)

    def obstacle(self) -> str | None:
        nearest = next(it for it in (self._folder, *self._folder.parents) if os.access(it, os.F_OK))
        if nearest.is_dir() and os.access(nearest, os.W_OK):
            return None
        return f"{shown(self._folder)} cannot be written. Set XDG_STATE_HOME to a folder that can."

    def _path(self, name: str, place: str) -> Path:
        if (name, place) not in self._paths:
            self._paths[name, place] = self._folder / f"{name}-{place}.jsonl"
        return self._paths[name, place]

    def _last_write(self) -> tuple[str, str]:
        """Where this folder was when it was last written to, and which ledger it held."""
        with suppress(OSError, ValueError):
            if self._marker and len(marks := bytes.fromhex(_read(self._marker).decode())) == 16:
                return marks[:8].hex(), marks[8:].hex()
        return "", ""
