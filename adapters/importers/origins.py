"""The files that memories came from, as they are now."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path, PurePath

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.importers.rule_files import CODEX, home_of, imports, subfolder_of
from dreamledger.domain.sessions.events import Harness
from dreamledger.features.memory.ports import Said


class OnDisk:
    def __init__(self) -> None:
        self._keys: dict[tuple[Path, int], set[str]] = {}

    def is_copied(self, said: Said, session: str) -> bool | None:
        from dreamledger.adapters.importers.transcripts import reader_for

        with suppress(OSError, ValueError):
            path = Path(said.transcript or "").with_name(f"{session}.jsonl")
            if (version := (path, path.stat().st_size)) not in self._keys:
                with path.open(encoding="utf-8", errors="replace") as file:
                    found = reader_for(session).read(path, enumerate(map(str.strip, file)))
                    self._keys = {version: {it.key for it in found if isinstance(it, Said)}}
            return said.key in self._keys[version]
        return None

    def is_gone(self, origin: str, within: str | None) -> bool:
        if within is not None and not PurePath(origin).is_relative_to(user_path(within).resolve()):
            return False
        try:
            os.lstat(origin)
        except (FileNotFoundError, NotADirectoryError):
            return True
        except (OSError, ValueError):
            return False
        return False

    def seen_from(self, origin: str, folder: str | None, harness: Harness | None) -> str | None:
        path = Path(origin)
        with suppress(OSError, ValueError):
            home, here = home_of(path), Path(folder or "")
            is_a_path = bool(folder) and here.is_dir()
            its = PurePath(subfolder_of(home) if home else "")
            own = PurePath(subfolder_of(here.resolve()) if is_a_path else "")
            holds_here = own.is_relative_to(its)
            if is_a_path and harness and _loads(harness, path, here.resolve(), holds_here):
                return None
            return "" if holds_here else its.as_posix() if its.is_relative_to(own) else None
        return ""


def _loads(harness: Harness, path: Path, here: Path, holds_here: bool) -> bool:
    name, home = path.name.lower(), home_of(path)
    if not path.is_file():
        return False
    if harness == "codex":
        beside = path.with_name("AGENTS.md")
        return holds_here and (
            name in CODEX or bool(home and beside.exists() and beside.samefile(path))
        )
    if (home and name not in CODEX) or (name, path.parent.name) == ("memory.md", "memory"):
        return True
    folders = dict.fromkeys([here, *here.parents, path.parent, Path.home()])
    own = (
        it / each
        for it in folders
        for each in ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    )
    return any(it.is_file() and path.resolve() in (it.resolve(), *imports(it)) for it in own)
