"""Rules libraries: read from Markdown, and kept as one JSON file each, named by its hash."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.files.text import read_text
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.table import limits

FOLDER = "libraries"
_TITLE_WEIGHT = 12


class LibraryFiles:
    def __init__(self, ledger_folder: Path) -> None:
        self._folder = ledger_folder / FOLDER

    def read(self, path: str) -> dict[str, str]:
        root, room, files = user_path(path), limits.LIBRARY_CHARS, {}
        found = {root.name: root}
        if root.is_dir():
            found = {
                each.relative_to(root).as_posix(): each
                for each in root.rglob("*")
                if each.suffix.lower() in (".md", ".markdown") and each.is_file()
            }
        for name, file in sorted(found.items()):
            if not any(part.startswith(".") for part in name.split("/")):
                text = read_text(str(file), limits.LIBRARY_CHARS)
                files[name.encode(errors="replace").decode()] = text
                if (room := room - len(text)) < 0:
                    raise InvalidInput(
                        "too_large", f"A library has at most {limits.LIBRARY_CHARS:,} characters."
                    )
        if not any("\n#" in f"\n{text}" for text in files.values()):
            raise InvalidInput(
                "unreadable", f"There is no Markdown with headings in {shown(path)}."
            )
        return files

    def keep(self, files: Mapping[str, str]) -> str:
        content = msgspec.json.encode(files, order="sorted")
        hash = sha256(content).hexdigest()
        try:
            disk.make_folder(self._folder)
            with disk.replacing(self._folder / f"{hash}.json") as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise storage_error(error, self._folder) from None
        return hash

    def find(self, hash: str) -> dict[str, str] | None:
        try:
            content = (self._folder / f"{hash}.json").read_bytes() if hash.isalnum() else b""
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise storage_error(error, self._folder) from None
        if sha256(content).hexdigest() != hash:
            return None
        return msgspec.json.decode(content, type=dict[str, str])

    def rank(
        self, entries: Sequence[tuple[str, str]], terms: Sequence[str], limit: int
    ) -> list[int]:
        # A whole SRD is indexed so quickly that a file which could go stale is not worth it.
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE rules USING fts5(title, text, tokenize = porter)")
            rows = ((index, *entry) for index, entry in enumerate(entries))
            db.executemany("INSERT INTO rules (rowid, title, text) VALUES (?, ?, ?)", rows)
            found = db.execute(
                f"SELECT rowid FROM rules(?) ORDER BY bm25(rules, {_TITLE_WEIGHT}, 1) LIMIT ?",
                (" OR ".join(f'"{term}"' for term in terms), limit),
            )
            return [index for (index,) in found]

    def copy_to(self, folder: str) -> None:
        copy_files(self._folder.glob("*.json"), user_path(folder) / FOLDER)


def copy_files(files: Iterable[Path], target: Path) -> None:
    """Each appears whole, and for its user alone."""
    try:
        for file in files:
            disk.make_folder(target)
            with disk.replacing(target / file.name) as draft:
                shutil.copyfile(file, draft)
    except OSError as error:
        raise storage_error(error, target) from None
