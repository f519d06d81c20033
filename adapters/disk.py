"""Files that appear whole or not at all."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from dreamledger.domain.ledger.errors import InvalidInput, quoted


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a private draft beside `path`. On success it is synced, and takes that name."""
    draft = path.with_name(f".{os.urandom(4).hex()}.partial")
    try:
        draft.touch(0o600)
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


def drafts_in(folder: Path) -> Iterator[Path]:
    """A process that is killed leaves its draft."""
    return folder.glob(f".{'[0-9a-f]' * 8}.partial")


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot, and need not.
        _sync(folder, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There fsync leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):  # Not every file system has it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def copy_apart(files: Sequence[Path], folder: Path) -> None:
    """Copies a database's files as they are, and syncs the copies.

    Another process does it: closing a file here would drop this one's SQLite locks on it.
    """
    import subprocess

    for file in files:
        with replacing(folder / file.name) as draft:
            code = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"
            command = [sys.executable, "-I", "-c", code, str(file), str(draft)]
            done = subprocess.run(command, capture_output=True, errors="replace")
            if done.returncode:
                raise OSError(done.stderr.strip().rpartition("Error: ")[2] or "the copy failed")


def make_folder(folder: Path) -> None:
    """What an agent remembers is private, so a new folder is for its user alone."""
    folder.mkdir(0o700, parents=True, exist_ok=True)


def identity(path: Path) -> int | None:
    """Differs once another file has taken the name. None if there is no such file."""
    try:
        return path.stat().st_ino
    except (FileNotFoundError, NotADirectoryError):
        return None


def user_path(given: str | os.PathLike[str]) -> Path:
    name = os.fspath(given)
    if not name or "\0" in name:
        raise InvalidInput("invalid_argument", f"{quoted(name)} is not a usable file name.")
    return Path(os.path.expanduser(name)).absolute()  # noqa: PTH111  Path's raises on ~nobody-here.
