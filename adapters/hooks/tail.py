"""The lines that a transcript has gained since a hook last read it.

A hook is not told what the agent says between calls, nor its tokens, nor of every failure.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from dreamledger.adapters import disk
from dreamledger.adapters.importers.transcripts import Reader, reader_for
from dreamledger.adapters.importers.turns import digest
from dreamledger.features.memory.ports import Details, Said

_FOLDER = "transcripts"
_BYTES_AT_ONCE = 1 << 20
_AHEAD = 20
_KEPT_SECONDS = 30 * 86_400


class _Bookmark(msgspec.Struct):
    reader: Reader
    offset: int = 0
    since: datetime | None = None
    """What was said before this belongs to a time in which the hooks did not follow it."""
    ahead: tuple[str, ...] = ()
    """The keys of the calls that hooks have brought, and the transcript does not hold yet."""


class Tail:
    """Without its bookmark, the transcript is read again, and what is known is skipped."""

    def __init__(self, ledger_folder: Path, transcript: Path, session: str) -> None:
        self._transcript = transcript
        self._path = ledger_folder / _FOLDER / f"{digest(session, str(transcript))}.json"
        self._bookmark, self._is_new = _Bookmark(reader_for(session)), True
        with suppress(OSError, ValueError):
            self._bookmark = msgspec.json.decode(self._path.read_bytes(), type=_Bookmark)
            self._is_new = False

    def resume(self, now: datetime | None) -> None:
        """The session has a past, which the user has not asked us to ingest."""
        if self._is_new:
            self._bookmark.since = now

    def read(self, folder: str | None, own: Sequence[Said]) -> list[Said]:
        """`own` is what this hook was told."""
        bookmark, lines = self._bookmark, []
        with suppress(OSError, ValueError):
            if self._transcript.is_file():
                with self._transcript.open("rb") as file:
                    file.seek(bookmark.offset)
                    lines = [it for it in file.readlines(_BYTES_AT_ONCE) if it.endswith(b"\n")]
        bookmark.offset += sum(map(len, lines))
        bookmark.reader.talk.enter(None, folder)
        texts = enumerate(it.decode(errors="replace").strip() for it in lines)
        found = bookmark.reader.read(self._transcript, texts)
        said = [self._dated(it) for it in found if isinstance(it, Said)]
        keys = {it.key for it in said}
        # They follow these lines, which are put before them.
        ahead = [it for it in bookmark.ahead if it not in keys]
        calls = (it.key for it in own if it.step and it.step.kind == "tool" and it.key not in keys)
        bookmark.ahead = (*ahead, *calls)[-_AHEAD:]
        later = Details(kind="tool", inherited=True, agent=bookmark.reader.talk.agent)
        session = bookmark.reader.talk.session
        return said + [
            Said(key=it, text="", source="tool", session=session, step=later)
            for it in ahead
            if said
        ]

    def is_headless(self) -> bool:
        """As far as the transcript has been read, or else by its first line."""
        reader = self._bookmark.reader
        if not self._bookmark.offset and self._transcript.is_file():
            reader = reader_for(reader.talk.session)
            with suppress(OSError), self._transcript.open("rb") as file:
                line = file.readline(_BYTES_AT_ONCE).decode(errors="replace").strip()
                list(reader.read(self._transcript, [(0, line)]))
        return reader.talk.headless

    def _dated(self, said: Said) -> Said:
        since = self._bookmark.since
        if said.step and said.step.kind != "fork" and since and (said.time or since) < since:
            return replace(said, step=replace(said.step, inherited=True))
        return said

    def keep(self) -> None:
        """Once what was read is stored."""
        talk = self._bookmark.reader.talk
        talk.folder, talk.injections = None, set()
        with suppress(OSError):
            if self._is_new:
                disk.make_folder(self._path.parent)
                for old in self._path.parent.iterdir():
                    if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        old.unlink()
            self._path.write_bytes(msgspec.json.encode(self._bookmark))
