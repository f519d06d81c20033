"""Writes to the user's folder that can be taken back.

What a write replaces may hold secrets, so it is kept in that folder and never in the ledger's.
"""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.domain.ledger.errors import Refused, StorageError
from dreamledger.domain.trees import limits
from dreamledger.features.trees.ports import Steps

_LIST = "files.json"


class _Written(NamedTuple):
    """`before` and `after` are digests, or None where there was no file."""

    path: list[str]
    before: str | None
    after: str | None
    mode: int | None


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


class FolderJournal:
    def __init__(self, root: Path, tree: str) -> None:
        self._root, self._home = root, root / ".dreamledger" / tree
        self._open = self._home / "open"

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise storage_error(error, self._root) from None

    def _closed(self) -> list[Path]:
        return sorted(self._home.glob("[0-9]" * 8))

    def _listed(self, entry: Path) -> list[_Written]:
        try:
            return [_Written(*it) for it in json.loads((entry / _LIST).read_bytes())]
        except (ValueError, TypeError):
            raise StorageError("damaged", f"{shown(entry)} is damaged. Move it away.") from None

    def _holds(self, path: Steps | list[str]) -> str | None:
        """Where case is ignored, a file under another spelling of the name is another file."""
        file = self._root.joinpath(*path)
        content = _read(file)
        return _digest(content) if content is not None and self._is_spelt(file) else None

    def _is_spelt(self, file: Path) -> bool:
        other = file.with_name(file.name.swapcase())
        return not other.exists() or any(it.name == file.name for it in file.parent.iterdir())

    def write(self, changes: Mapping[Steps, tuple[bytes | None, bytes | None]]) -> None:
        with self._faults():
            listed = [self._checked(path, *it) for path, it in changes.items()]
            self._keep(listed, [before for before, _ in changes.values()])
            # A moved file keeps its permissions, so a new one is as private as any that goes.
            modes = [it.mode for it in listed if it.mode is not None and it.after is None]
            try:
                for it in sorted(listed, key=lambda it: it.after is not None):
                    self._require(it.path, it.before)
                    mode = it.mode or min(modes, default=None)
                    self._put(it.path, changes[tuple(it.path)][1], mode)
            except (OSError, Refused):
                self.roll_back()
                self.discard()
                raise

    def _checked(self, path: Steps, before: bytes | None, after: bytes | None) -> _Written:
        file = self._root.joinpath(*path)
        self._require(path, _digest(before))
        is_locked = before is not None and not file.stat().st_mode & 0o200
        if is_locked or any(it.is_symlink() for it in (file, *file.parents[: len(path) - 1])):
            raise Refused(
                "forbidden",
                f"The tree would change {shown('/'.join(path))}, which is read-only or a symbolic"
                " link. Nothing was written. Change that, or take the change back in the tree.",
            )
        mode = None if before is None else file.stat().st_mode & 0o777
        return _Written([*path], _digest(before), _digest(after), mode)

    def _require(self, path: Steps | list[str], digest: str | None) -> None:
        if self._holds(path) != digest:
            raise Refused(
                "changed_meanwhile",
                f"{shown('/'.join(path))} has just changed, so nothing was written. Sync again.",
            )

    def _keep(self, listed: list[_Written], contents: list[bytes | None]) -> None:
        """The entry is open only once all that it will replace is safe."""
        draft = self._home / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        disk.make_folder(self._home.parent)
        disk.make_folder(draft)
        (self._home.parent / ".gitignore").write_text("*\n")
        kept = {str(number): it for number, it in enumerate(contents) if it is not None}
        for name, content in (kept | {_LIST: json.dumps(listed).encode()}).items():
            with disk.replacing(draft / name) as file:
                file.write_bytes(content)
        draft.rename(self._open)
        disk.sync_folder(self._home)

    def _put(self, path: list[str], content: bytes | None, mode: int | None) -> None:
        file = self._root.joinpath(*path)
        if content is None:
            file.unlink()
            with suppress(OSError):
                for folder in file.parents[: len(path) - 1]:
                    folder.rmdir()
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with disk.replacing(file) as draft:
            draft.write_bytes(content)
            draft.chmod(mode or file.parent.stat().st_mode & 0o666)

    def close(self) -> None:
        with self._faults():
            closed = self._closed()
            self._open.rename(self._home / f"{int(closed[-1].name) + 1 if closed else 1:08}")
            for old in closed[: 1 - limits.SYNCS_KEPT]:
                shutil.rmtree(old, ignore_errors=True)

    def latest(self) -> Mapping[Steps, tuple[bool, bool]]:
        with self._faults():
            if not (closed := self._closed()):
                raise Refused("not_found", "There is no sync of this tree to undo.")
            listed = self._listed(closed[-1])
            if changed := [it.path for it in listed if self._holds(it.path) != it.after]:
                raise Refused(
                    "changed_meanwhile",
                    f"{shown('/'.join(changed[0]))} has changed since that sync, so nothing was"
                    f" undone. The files as they were before it are in {shown(closed[-1])}.",
                )
        return {tuple(it.path): (bool(it.before), bool(it.after)) for it in listed}

    def reopen(self) -> None:
        with self._faults():
            self._closed()[-1].rename(self._open)

    def roll_back(self) -> bool:
        """A file that someone has changed since is left as they have it."""
        with self._faults():
            if not self._open.is_dir():
                return False
            numbered = list(enumerate(self._listed(self._open)))
            for folder in {self._root.joinpath(*it.path[:-1]) for _, it in numbered}:
                for draft in disk.drafts_in(folder):
                    draft.unlink()
            for number, it in sorted(numbered, key=lambda pair: pair[1].before is not None):
                if self._holds(it.path) == it.after:
                    content = (self._open / str(number)).read_bytes() if it.before else None
                    self._put(it.path, content, it.mode)
        return True

    def discard(self) -> None:
        with self._faults():
            if any(
                it.before not in (None, self._holds(it.path)) for it in self._listed(self._open)
            ):
                self._open.rename(self._home / f"not-restored-{os.urandom(4).hex()}")
                return
            shutil.rmtree(self._open.rename(self._home / "draft"))
            with suppress(OSError):
                self._home.rmdir()
            if [it.name for it in self._home.parent.iterdir()] == [".gitignore"]:
                shutil.rmtree(self._home.parent)
