"""Which project a path belongs to."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path


def project_of(name: str) -> str:
    """A repository is known by the path of its main checkout. Another name is left as it is."""
    if not re.match(r"[/\\]|[A-Za-z]:[/\\]|(?:\.\.?|~)(?:[/\\]|\Z)", name):
        return name
    with suppress(OSError, ValueError):
        expanded = os.path.expanduser(name)  # noqa: PTH111  Path's raises if there is no home.
        if os.path.isabs(expanded) or name.startswith("."):  # noqa: PTH117
            path = Path(os.path.realpath(expanded))
            return str(repository_of(path) or path)
    return name


def repository_of(path: Path) -> Path | None:
    for folder in (path, *path.parents):
        with suppress(OSError, ValueError):
            git = folder / ".git"
            if git.is_dir():
                return folder
            if git.is_file():
                # A worktree points into its repository, which `commondir` then leads up to.
                own = folder / git.read_text("utf-8").removeprefix("gitdir:").strip()
                if not (own / "commondir").is_file():
                    return folder
                common = (own / (own / "commondir").read_text("utf-8").strip()).resolve()
                return common.parent if common.name == ".git" else common
    return None
