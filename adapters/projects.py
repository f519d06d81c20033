"""What a word for a project refers to on this machine: a repository, a folder, or only a name."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dreamledger.domain.memory.projects import Place

_MARK = "dreamledger-id"
"""In a repository's own folder, which moves with it and which git does not clone."""
_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]|(?:\.\.?|~)(?:[/\\]|\Z)")
_REMOTE = r'(?m)^\s*\[remote "(.*)"\][^\[]*?^\s*url\s*=\s*"?(.*?)"?\s*$'
_ADDRESS = r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):(?!//))(.*)"
_CLONES_OF_CLONES = 4


class Repository(NamedTuple):
    root: Path
    """Its main checkout."""
    git: Path


def locate(name: str, mark: bool = False) -> Place:
    """With `mark`, a repository is given the id by which it will be known again."""
    as_typed = None if _PATH.match(name) else name
    with suppress(OSError, ValueError):
        expanded = os.path.expanduser(name)  # noqa: PTH111  Path's raises if there is no home.
        path = Path(expanded)
        if as_typed is None:
            is_path = path.is_absolute() or name.startswith(".")
        else:
            is_path = ("/" in name or os.sep in name) and path.is_dir()
        if is_path:
            path = Path(os.path.realpath(path))
            if (found := _repository_of(path)) is None:
                return Place(str(path), is_folder=path.is_dir(), as_typed=as_typed)
            checkout = _checkout(found, mark)
            return Place(str(found.root), checkout, _origin(found, mark), True, as_typed)
    return Place(name, as_typed=as_typed)


def repository_of(path: Path) -> Path | None:
    return found.root if (found := _repository_of(path)) else None


def _repository_of(path: Path) -> Repository | None:
    for folder in (path, *path.parents):
        with suppress(OSError, ValueError):
            git = folder / ".git"
            if git.is_dir():
                return Repository(folder, git)
            if git.is_file():
                # A worktree points into its repository, which `commondir` then leads up to.
                own = folder / git.read_text("utf-8").removeprefix("gitdir:").strip()
                if not (own / "commondir").is_file():
                    return Repository(folder, own)
                common = (own / (own / "commondir").read_text("utf-8").strip()).resolve()
                return Repository(common.parent if common.name == ".git" else common, common)
    return None


def _checkout(repository: Repository, mark: bool) -> str | None:
    path = repository.git / _MARK
    if mark:
        with suppress(OSError), path.open("x") as file:
            file.write(os.urandom(12).hex() + "\n")
    with suppress(OSError, ValueError):
        return path.read_text("ascii").strip()[:64] or None
    return None


def _origin(repository: Repository, mark: bool) -> str | None:
    """Its remote, however that is spelt and without credentials. With none, it is its own."""
    for _ in range(_CLONES_OF_CLONES):
        remotes = {}
        with suppress(OSError):
            remotes = dict(
                re.findall(_REMOTE, (repository.git / "config").read_text("utf-8", "replace"))
            )
        if not (url := remotes.get("origin") or next(iter(remotes.values()), None)):
            break
        if address := re.fullmatch(_ADDRESS, url):
            path = address[3].strip("/").removesuffix(".git")
            return re.sub(r"^(?:alt)?ssh\.", "", f"{address[1] or address[2]}/{path}".lower())
        source = Path(os.path.realpath(repository.root / url.removeprefix("file://")))
        found = _repository_of(source)
        if found is None or source not in found:
            return str(source)
        repository = found
    return _checkout(repository, mark)
