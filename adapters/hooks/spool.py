"""Where a hook leaves what the ledger cannot take just now, and its own failures."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec.structs import replace

from dreamledger.adapters import disk
from dreamledger.adapters.config import state_folder
from dreamledger.adapters.faults import storage_error
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory.state import EVERY_SESSION
from dreamledger.features.memory.ports import Said
from dreamledger.projections.ledger import Check

_LOG_BYTES, _RECENT = 64_000, 86_400
_INCOGNITO = "incognito.json"


class Spool:
    """In the ledger's folder or, when that cannot be written, in the user's state folder."""

    def __init__(self, ledger_folder: Path) -> None:
        self._ledger_folder = ledger_folder

    def _places(self) -> Iterator[Path]:
        yield self._ledger_folder / "hooks"
        for name in dict.fromkeys(
            (os.path.realpath(self._ledger_folder), str(self._ledger_folder))
        ):
            yield state_folder("dreamledger") / f"hooks-{crc32(os.fsencode(name)):08x}"

    def refuse(self, sessions: Collection[str]) -> None:
        if set(sessions) != self._refused():
            with suppress(OSError), disk.replacing(self._ledger_folder / _INCOGNITO) as draft:
                draft.write_bytes(msgspec.json.encode(sorted(sessions)))

    def _refused(self) -> set[str]:
        with suppress(OSError, ValueError):
            return msgspec.json.decode(
                (self._ledger_folder / _INCOGNITO).read_bytes(), type=set[str]
            )
        return set()

    def put(self, turns: Sequence[Said]) -> None:
        """They are of one session."""
        if not self._refused().isdisjoint((EVERY_SESSION, turns[0].session)):
            return
        content = msgspec.json.encode([replace(it, text=masked(it.text)) for it in turns])
        name = f"{time.time_ns():020}-{os.getpid()}.json"
        for place in self._places():
            with suppress(OSError):
                disk.make_folder(place.parent)
                disk.make_folder(place)
                with disk.replacing(place / name) as draft:
                    draft.write_bytes(content)
                return
        self.note("A capture was lost: there was nowhere to keep it.")

    def _files(self) -> list[Path]:
        found: list[Path] = []
        for place in self._places():
            with suppress(OSError):
                found += (path for path in place.iterdir() if path.suffix == ".json")
        return sorted(found, key=lambda path: path.name)

    def waiting(self) -> Iterator[list[Said]]:
        for path in self._files():
            try:
                turns = msgspec.json.decode(path.read_bytes(), type=list[Said])
            except FileNotFoundError:
                continue
            except ValueError:
                self.note(f"{path.name} in the spool is damaged, and was set aside.")
                path.rename(path.with_suffix(".damaged"))
                continue
            yield turns
            path.unlink(missing_ok=True)

    def scrub(self) -> None:
        """A damaged file, a half-written one or a failure's message may hold erased words."""
        for place in self._places():
            try:
                for path in place.iterdir() if place.is_dir() else ():
                    if path.suffix != ".json":
                        path.unlink(missing_ok=True)
            except OSError as error:
                raise storage_error(error, place) from None

    def note(self, failure: str) -> None:
        line = f"{time.time():.0f} {' '.join(failure.split())[:400]}\n".encode(errors="replace")
        for place in self._places():
            with suppress(OSError):
                disk.make_folder(place.parent)
                disk.make_folder(place)
                log = place / "failures.log"
                with log.open(
                    "wb" if log.exists() and log.stat().st_size > _LOG_BYTES else "ab"
                ) as file:
                    file.write(line)
                return

    def check(self) -> Check:
        recent: list[tuple[int, str]] = []
        for place in self._places():
            with suppress(OSError, ValueError):
                for line in (place / "failures.log").read_text("utf-8", "replace").splitlines():
                    when, _, failure = line.partition(" ")
                    recent += [(int(when), failure)] * (int(when) > time.time() - _RECENT)
        waiting = len(self._files())
        said = [f"{waiting} waiting in the spool"] * bool(waiting)
        said += (
            [f"{len(recent)} failed in the last day. The last: {max(recent)[1]}"] if recent else []
        )
        return Check("hooks", not said, "; ".join(said) or "none has failed in the last day")
