"""Files of rules: which they are, what they import, where they hold and who loads them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.files.text import decoded
from dreamledger.domain.memory import limits
from dreamledger.domain.sessions.events import Harness

_CODEX, _CLAUDE = ("agents.md", "agents.override.md"), ("claude.md", "claude.local.md")
NAMES = (*_CODEX, *_CLAUDE)
_IMPORT = r"""(?sx) ```.*?(?:```|\Z) | `[^`\n]*` | <!--.*?-->
    | (?<![^\s(])@((?:\\\ |[^\s)])+\.(?i:md|markdown|mdx|txt))\b"""
_DEEPEST_IMPORT = 5


def home_of(path: Path) -> Path | None:
    """The folder that a file of rules is for, or its harness's own. None for any other file."""
    for above in path.parents if path.suffix.lower() == ".md" else ():
        if (above.parent.name, above.name) == (".claude", "rules"):
            return above.parent
    return path.parent if path.name.lower() in NAMES else None


def subfolder_of(home: Path) -> str:
    """Within its repository. It is empty at the top, and outside any."""
    folder = home.parent if home.name in (".claude", ".codex") else home
    top = next((it for it in (folder, *folder.parents) if (it / ".git").exists()), folder)
    return "" if top == folder else folder.relative_to(top).as_posix()


def imports(path: Path) -> Iterator[Path]:
    """Documents in its own repository or the user's own settings, so no file can name a secret."""
    home = home_of(path)
    if home is None:
        return
    top = next((it for it in (home, *home.parents) if (it / ".git").exists()), home).resolve()
    allowed, seen, waiting = (top, (Path.home() / ".claude").resolve()), {path.resolve()}, [path]
    for _ in range(_DEEPEST_IMPORT):
        named = [each for it in waiting for each in _named_in(it)]
        waiting = [
            it
            for it in dict.fromkeys(named)
            if it not in seen and any(map(it.is_relative_to, allowed))
        ]
        seen.update(waiting)
        yield from waiting


def _named_in(path: Path) -> Iterator[Path]:
    with suppress(OSError, ValueError, RuntimeError), path.open("rb") as file:
        for name in filter(None, re.findall(_IMPORT, decoded(file.read(limits.FILE_BYTES)))):
            found = (path.parent / Path(name.replace("\\ ", " ")).expanduser()).resolve()
            if found.is_file() and found.suffix == Path(name).suffix:
                yield found


class OnDisk:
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
            name in _CODEX or bool(home and beside.exists() and beside.samefile(path))
        )
    if (home and name not in _CODEX) or (name, path.parent.name) == ("memory.md", "memory"):
        return True
    folders = dict.fromkeys([here, *here.parents, path.parent, Path.home()])
    own = (
        it / each
        for it in folders
        for each in ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
    )
    return any(it.is_file() and path.resolve() in (it.resolve(), *imports(it)) for it in own)
