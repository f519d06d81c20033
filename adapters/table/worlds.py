"""World folders: Markdown that is written from the ledger, and never read back."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error

FOLDER = "worlds"
_MARK = b"<!-- Written by dreamledger from the ledger. Edits here are overwritten. -->\n\n"


class WorldFolders:
    def __init__(self, ledger_folder: Path) -> None:
        self._root = ledger_folder / FOLDER

    def write(self, name: str, pages: Mapping[str, str]) -> str:
        folder = self._root / name
        try:
            for relative, page in pages.items():
                path, content = folder / relative, _MARK + page.encode()
                if not path.is_file() or path.read_bytes() != content:
                    disk.make_folder(self._root)
                    disk.make_folder(path.parent)
                    path.write_bytes(content)
            for stale in ("characters", "locations", "dm") if pages else ():
                for path in _ours(folder / stale):
                    if path.relative_to(folder).as_posix() not in pages:
                        path.unlink()
        except OSError as error:
            raise storage_error(error, folder) from None
        return str(folder)

    def holds(self, name: str, page: str) -> bool:
        return os.path.isfile(self._root / name / page)  # noqa: PTH113 (this one never raises)

    def discard(self) -> None:
        try:
            for path in _ours(self._root):
                path.unlink()
        except OSError as error:
            raise storage_error(error, self._root) from None


def _ours(folder: Path) -> Iterator[Path]:
    for path in list(folder.rglob("*.md")):
        if path.is_file():
            with path.open("rb") as file:
                marked = file.read(len(_MARK)).startswith(_MARK.rstrip())
            if marked:
                yield path
