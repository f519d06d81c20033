"""A folder of Markdown, such as an Obsidian vault, read and written."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.trees import markdown
from dreamledger.adapters.trees.arrangement import TOO_DEEP, Arrangement
from dreamledger.adapters.trees.journal import FolderJournal
from dreamledger.adapters.trees.markdown import Unfit
from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.memory.limits import FILE_BYTES
from dreamledger.domain.trees import limits
from dreamledger.features.trees.ports import Arranged, Folder, Journal, Page, Part, Steps, Tree

_SUFFIXES = (".md", ".markdown")


class MarkdownVault:
    def read(self, folder: str, before: Folder | None = None) -> Folder:
        root = user_path(folder)
        try:
            root = root.resolve(strict=True)
            if root.is_dir():
                os.scandir(root).close()
        except (OSError, RuntimeError) as error:
            reason = getattr(error, "strerror", error)
            raise InvalidInput("unreadable", f"Cannot read {shown(root)}: {reason}.") from None
        [name], is_one_file = markdown.key_of((root.name,)), not root.is_dir()
        place = os.fsencode(root).decode(errors="replace")
        found = Folder(place, name.strip() or "Untitled", is_one_file, [], [], [], [])
        known = {it.path: it for it in before.pages} if before else {}
        for file in [root] if is_one_file else _files(root, found):
            path, page = (file.name,) if is_one_file else file.relative_to(root).parts, None
            try:
                if is_one_file or file.suffix.lower() in _SUFFIXES:
                    content, page = _content(file), known.get(path)
                    if page is None or page.content != content:
                        page = markdown.parse(path, content)
            except Unfit as unfit:
                page = None
                _skip(found, path, str(unfit))
            if page:
                found.pages.append(page)
            else:
                found.others.append(path)
        return found

    def rebuilt(self, key: Steps, parts: Sequence[Part], layout: str | None) -> Page | None:
        return markdown.rebuilt(key, parts, layout)

    def arrange(self, tree: Tree) -> dict[int, Arranged]:
        return Arrangement(tree, in_place=True).files(tree.sections[0].node)

    def journal(self, folder: str, tree: str) -> Journal:
        return FolderJournal(Path(folder), tree)

    def export(self, folder: str, tree: Tree, top: int) -> int:
        target, arranged = user_path(folder), Arrangement(tree, in_place=False).files(top)
        files = {Path(*it.path): it.content for it in arranged.values() if it.content is not None}
        made: list[Path] = []
        try:
            if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
                raise Refused("exists", f"{shown(target)} is not empty. Export to a new folder.")
            disk.make_folder(target)
            for path, content in files.items():
                made.append(target / path.parts[0])
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                with (target / path).open("xb") as file:
                    file.write(content)
        except OSError as error:
            # Half an export would pass for a whole one. What was there already is another's.
            for each in set(made[:-1] if isinstance(error, FileExistsError) else made):
                shutil.rmtree(each, ignore_errors=True)
                with suppress(OSError):
                    each.unlink()
            raise storage_error(error, target) from None
        return len(files)


def _skip(folder: Folder, path: Steps, why: str) -> None:
    folder.unread.append(key := markdown.key_of(path))
    folder.skipped.append(f"{shown('/'.join(key))} {why}.")


def _files(root: Path, found: Folder) -> Iterator[Path]:
    """Hidden folders, such as `.obsidian` and `.trash`, are not the user's notes."""

    def skip(folder: Path, why: str) -> None:
        _skip(found, path := folder.relative_to(root).parts, why)
        found.others.append(path)

    def unreadable(error: OSError) -> None:
        skip(Path(error.filename), f"cannot be read: {error.strerror}")

    for folder, inner, names in os.walk(root, onerror=unreadable):
        inner[:] = sorted(it for it in inner if it[0] != "." and it != "node_modules")
        if len(Path(folder).relative_to(root).parts) > limits.FOLDER_DEPTH:
            raise InvalidInput("too_deep", f"{shown(root)} {TOO_DEEP}.")
        for it in inner:
            if Path(folder, it).is_symlink():
                skip(Path(folder, it), "is a link to a folder")
        for name in sorted(names):
            if name[0] != ".":
                yield Path(folder, name)
            elif name.endswith(".md.icloud"):
                _skip(found, (*Path(folder).relative_to(root).parts, name[1:-7]), "is in iCloud")


def _content(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unfit("is not a file")
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise Unfit(f"cannot be read: {error.strerror}") from None
    if len(content) > FILE_BYTES:
        raise Unfit(f"is larger than {FILE_BYTES:,} bytes")
    return content
