"""Finding the files under a path, and the reader for each."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import zstandard

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.adapters.files import jsonl
from dreamledger.adapters.files.text import decoded, is_binary
from dreamledger.adapters.importers import documents, rule_files
from dreamledger.adapters.importers.claude_code import SPILLS
from dreamledger.adapters.importers.transcripts import reader_for
from dreamledger.adapters.importers.turns import sound
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.memory import limits
from dreamledger.features.memory.ports import Read, Said, Skipped
from dreamledger.projections.ledger import Progress

_TRANSCRIPTS, _DOCUMENTS = (".jsonl", ".zst"), (".md", ".markdown", ".mdx", ".txt", ".text", ".rst")
_START_BYTES = 1 << 16
_OTHERS_FOLDERS = {"node_modules", "site-packages", "__pycache__", "vendor", "venv", "plugins"}


def read_path(name: str, progress: Progress) -> Iterator[Said | Skipped | Read]:
    root = user_path(name)
    try:
        root.stat()
    except OSError as error:
        raise InvalidInput("unreadable", f"Cannot read {shown(root)}: {error.strerror}.") from None
    root = root.parent.resolve() / root.name if root.is_file() else root.resolve()
    faults: list[OSError] = []
    files = list(_files_in(root, faults)) if root.is_dir() else [root]
    importers = {each: it for it in files for each in rule_files.imports(it)}
    files = list(dict.fromkeys([*files, *importers]))
    yield from (Skipped("unreadable file", sound(str(fault.filename))) for fault in faults)
    with progress("Ingesting", len(files)) as reached:
        for done, path in enumerate(files, 1):
            try:
                yield from (
                    _transcript(path)
                    if path.suffix.lower() in _TRANSCRIPTS
                    else _document(path, importers.get(path))
                )
            except (OSError, UnicodeError, zstandard.ZstdError) as error:
                if path == root and isinstance(error, OSError):
                    raise InvalidInput(
                        "unreadable", f"Cannot read {shown(path)}: {error.strerror}."
                    ) from None
                yield Skipped("unreadable file", sound(str(path)))
            reached(done)


def _files_in(root: Path, faults: list[OSError]) -> Iterator[Path]:
    """Dependencies are passed over: their CLAUDE.md is not the user's."""
    for folder, inner, names in os.walk(root, onerror=faults.append):
        inner[:] = sorted(
            name
            for name in inner
            if name in (".claude", ".codex") or not (name[0] == "." or name in _OTHERS_FOLDERS)
        )
        for name in sorted(names, key=lambda name: (_begun(Path(folder, name)), name)):
            path = Path(folder, name)
            if (
                name[0] != "."
                and path.suffix.lower() in _TRANSCRIPTS + _DOCUMENTS
                and path.is_file()
            ):
                yield path


def _begun(path: Path) -> tuple[bytes, float]:
    """Orders transcripts, so that a session is read before a fork that copies its lines."""
    with suppress(OSError):
        if path.suffix == ".jsonl" and path.is_file():
            with path.open("rb") as file:
                time = re.search(rb'"timestamp": ?"([^"]+)', file.read(_START_BYTES))
            return time[1] if time else b"", getattr(
                path.stat(), "st_birthtime", path.stat().st_mtime
            )
    return b"", 0


def _document(path: Path, importer: Path | None) -> Iterator[Said | Skipped | Read]:
    place = sound(str(path))
    if path.parent.name == SPILLS:  # It is read with its call. 0.1.0 took it for a note.
        yield Read(documents.session_of(path))
        return
    with path.open("rb") as file:
        content = file.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        yield Skipped("file too large", place)
        return
    text = decoded(content)
    if is_binary(text) or place != str(path):
        yield Skipped("not text" if place == str(path) else "unreadable file", place)
        return
    yield from documents.read(path, text, importer)


def _transcript(path: Path) -> Iterator[Said | Skipped | Read]:
    reader = reader_for(path.name.partition(".")[0] or path.name)
    with ExitStack() as stack:
        raw = stack.enter_context(path.open("rb"))
        if raw.peek(4)[:4] == zstandard.FRAME_HEADER:
            unpacked = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
            raw = stack.enter_context(io.BufferedReader(unpacked))
        encoding = json.detect_encoding(raw.peek(4))
        text = stack.enter_context(io.TextIOWrapper(raw, encoding, "replace"))
        yield from reader.read(path, jsonl.lines(text))
    yield Read()
