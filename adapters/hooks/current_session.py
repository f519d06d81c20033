"""Which session a running harness is in now.

Claude Code tells an MCP server the session once, when it starts, and keeps the server through
`/clear` and `/resume`. Its hooks are told of each new session, and leave word here.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from dreamledger.adapters import disk

_FOLDER = "harnesses"
_KEPT_SECONDS = 30 * 86_400


def begin(ledger_folder: Path, session: str) -> None:
    """Each harness process has a file, with a line for each session that it has had."""
    process = os.environ.get("CLAUDE_PID", "")
    with suppress(OSError):
        if not ledger_folder.is_dir():
            return
        disk.make_folder(folder := ledger_folder / _FOLDER)
        with (folder / (process if process.isdigit() else str(os.getppid()))).open("ab") as file:
            file.write(f"{session}\n".encode())
        for path in folder.iterdir():
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def current(ledger_folder: Path, first: str) -> str:
    """The session that has taken the place of `first` in the harness that started this process."""
    with suppress(OSError, ValueError):
        parent = str(os.getppid())  # It is the harness itself, unless a launcher stands between.
        paths = (ledger_folder / _FOLDER).iterdir()
        for path in sorted(paths, key=lambda it: (it.name != parent, -it.stat().st_mtime)):
            if first in (sessions := path.read_text("utf-8").splitlines()):
                return sessions[-1]
    return first
