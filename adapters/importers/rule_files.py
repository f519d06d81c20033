"""Files of rules: which they are, what they import and where they hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dreamledger.adapters.files.text import decoded
from dreamledger.domain.memory import limits

CODEX, _CLAUDE = ("agents.md", "agents.override.md"), ("claude.md", "claude.local.md")
NAMES = (*CODEX, *_CLAUDE)
_IMPORT = r"""(?sx) ```.*?(?:```|\Z) | `[^`\n]*` | <!--.*?-->
    | (?<![^\s(])@((?:\\\ |[^\s)])+\.(?i:md|markdown|mdx|txt))\b"""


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
    for _ in range(limits.IMPORT_DEPTH):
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
