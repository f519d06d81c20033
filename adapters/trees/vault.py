"""A folder of Markdown, such as an Obsidian vault, read and written."""

from __future__ import annotations

import os
import re
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.files.text import decoded, is_binary
from dreamledger.adapters.mirrors.ownership import users_part
from dreamledger.adapters.trees import markdown
from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.ledger.limits import TEXT_CHARS
from dreamledger.domain.ledger.masking import Masked, mask, masked
from dreamledger.domain.memory.limits import FILE_BYTES
from dreamledger.domain.trees import limits
from dreamledger.features.trees.ports import Folder, Section

_SUFFIXES = (".md", ".markdown")
_UNSAFE = re.compile(r"[/\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_NAME_BYTES = 200
_TOO_DEEP = f"is more than {limits.FOLDER_DEPTH} folders deep"


class _Unfit(Exception):
    """Why a file is left out."""


class MarkdownVault:
    def read(self, folder: str) -> Folder:
        root = user_path(folder)
        try:
            root = root.resolve(strict=True)
            if root.is_dir():
                os.scandir(root).close()
        except (OSError, RuntimeError) as error:
            reason = getattr(error, "strerror", error)
            raise InvalidInput("unreadable", f"Cannot read {shown(root)}: {reason}.") from None
        found, places = Folder([Section(-1, _name(root.name), None, ())], [], 0), 0
        base = root if root.is_dir() else root.parent
        known: dict[tuple[str, ...], int] = {(): 0}
        for path in _files(root, found.skipped) if root.is_dir() else [root]:
            try:
                whole = _text(path)
                # A copy of a mirrored memory would be out of reach when that is erased.
                if (text := users_part(whole.text)) is not None:
                    _add(found.sections, known, path.relative_to(base), text)
                    places += whole.places
            except _Unfit as unfit:
                found.skipped.append(f"{shown(path.relative_to(base))} {unfit}.")
        if len(found.sections) == 1:
            why = "".join(f" {each}" for each in found.skipped[:3])
            raise InvalidInput("unreadable", f"{shown(root)} holds no Markdown to import.{why}")
        return found._replace(masked=places)

    def write(self, folder: str, sections: Sequence[Section]) -> int:
        target, files = user_path(folder), _laid_out(sections)
        made: list[Path] = []
        try:
            if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
                raise Refused("exists", f"{shown(target)} is not empty. Export to a new folder.")
            disk.make_folder(target)
            for path, text in files.items():
                made.append(target / path.parts[0])
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                with (target / path).open("x", encoding="utf-8", newline="") as file:
                    file.write(text + "\n" * bool(text))
        except OSError as error:
            # Half an export would pass for a whole one. What was there already is another's.
            for top in set(made[:-1] if isinstance(error, FileExistsError) else made):
                shutil.rmtree(top, ignore_errors=True)
                with suppress(OSError):
                    top.unlink()
            raise storage_error(error, target) from None
        return len(files)


def _files(root: Path, skipped: list[str]) -> list[Path]:
    """Hidden folders, such as `.obsidian` and `.trash`, are not the user's notes."""

    def unreadable(error: OSError) -> None:
        skipped.append(f"{shown(error.filename)} cannot be read: {error.strerror}.")

    files = []
    for folder, inner, names in os.walk(root, onerror=unreadable):
        inner[:] = sorted(it for it in inner if it[0] != "." and it != "node_modules")
        if len(Path(folder).relative_to(root).parts) > limits.FOLDER_DEPTH:
            raise InvalidInput("too_deep", f"{shown(root)} {_TOO_DEEP}.")
        skipped += [
            f"{shown(Path(folder, it).relative_to(root))} is a link to a folder."
            for it in inner
            if Path(folder, it).is_symlink()
        ]
        paths = (Path(folder, it) for it in sorted(names) if it[0] != ".")
        files += [it for it in paths if it.suffix.lower() in _SUFFIXES]
    return files


def _text(path: Path) -> Masked:
    try:
        if not path.is_file():
            raise _Unfit("is not a file")
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise _Unfit(f"cannot be read: {error.strerror}") from None
    if len(content) > FILE_BYTES:
        raise _Unfit(f"is larger than {FILE_BYTES:,} bytes")
    if is_binary(text := decoded(content)):
        raise _Unfit("is not text")
    # Masked whole, since a private span or a key may cross a heading.
    return mask(text)


def _name(name: str) -> str:
    text = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
    return masked(text).strip() or "Untitled"


def _add(sections: list[Section], known: dict[tuple[str, ...], int], path: Path, text: str) -> None:
    """`Topic.md` and the folder `Topic` beside it are one node."""
    parts = list(markdown.split(text))
    if any(len(note) > TEXT_CHARS for _, _, notes in parts for note in notes):
        raise _Unfit(f"has a section of more than {TEXT_CHARS:,} characters")
    for depth in range(1, len(path.parts)):
        if (folder := path.parts[:depth]) not in known:
            known[folder] = len(sections)
            sections.append(Section(known[folder[:-1]], _name(folder[-1]), None, ()))
    above = [(-1, known[path.parts[:-1]])]
    known.setdefault((*path.parts[:-1], path.stem), len(sections))
    for level, title, notes in parts:
        while above[-1][0] >= level:
            above.pop()
        name = title.strip() or _name(path.stem)
        sections.append(Section(above[-1][1], name, level, notes))
        above.append((level, len(sections) - 1))


def _file_name(section: Section, taken: set[str]) -> str:
    """Unlike its neighbours even where case is ignored, and safe on every platform.

    Links lead to a file that was imported, so its name need only be safe on this one.
    """
    safe = _UNSAFE.sub("-", section.name).encode()[:_NAME_BYTES].decode(errors="ignore")
    safe = safe.lstrip(". ")
    if section.heading != 0 or os.name == "nt":
        safe = _NOT_ON_WINDOWS.sub("-", safe).rstrip(". ")
        safe = f"_{safe}" if _DEVICE.match(safe) else safe
    safe = safe or "Untitled"
    unique, number = safe, 1
    while (key := unicodedata.normalize("NFC", unique).casefold()) in taken or f"{key}.md" in taken:
        number += 1
        unique = f"{safe} {number}"
    taken.update((key, f"{key}.md"))
    return unique


def _laid_out(sections: Sequence[Section]) -> dict[Path, str]:
    """A node's notes and headings make its file, and its other children a folder beside that."""
    parents = {it.parent for it in sections}
    taken = defaultdict[Path, set[str]](set)
    files = defaultdict[Path, list[str]](list)
    places: list[tuple[Path, int]] = []
    for number, it in enumerate(sections):
        path, above = places[it.parent] if number else (Path(), 0)
        if above or (number and it.heading and sections[it.parent].heading is not None):
            level = max(it.heading or 0, above + 1)
        else:
            level = 0
            if len(path.parts) > limits.FOLDER_DEPTH:
                raise Refused("too_deep", f"This tree {_TOO_DEEP}. Export a node further down.")
            if number or it.notes or it.heading is not None:
                path /= _file_name(it, taken[path])
        places.append((path if number or it.heading is not None else Path(), level))
        if level or it.notes or it.heading is not None or (number and number not in parents):
            text = markdown.section(level, it.name, it.notes)
            files[path.with_name(f"{path.name}.md")] += [text] * bool(text)
    return {path: "\n\n".join(parts) for path, parts in files.items()}
