"""The export file and the anchor file. docs/format.md describes both."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.files.jsonl import read_values
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.projections.ledger import Progress

T = TypeVar("T")


class _Line(msgspec.Struct, forbid_unknown_fields=True):
    """The parts are strings, so that a tool which rewrites the JSON leaves their bytes alone."""

    position: int
    hash: str
    sealed: str
    text: str


def write_export(name: str, rows: Iterable[Row], anchor: Callable[[], Anchor]) -> None:
    encode = msgspec.json.Encoder().encode
    with _output(name, lambda: anchor().ledger) as output:
        for position, _, record in rows:
            parts = (part.decode(errors="replace") for part in chain.split(record))
            output.write(encode(_Line(position, *parts)) + b"\n")
        output.write(encode(anchor()) + b"\n")
        output.flush()


@contextmanager
def _output(name: str, ledger: Callable[[], str]) -> Iterator[BinaryIO]:
    if name == "-":
        yield sys.stdout.buffer
        return
    path = user_path(name)
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        path = path.resolve()
        # By name: these may be empty, and closing a handle on a database drops SQLite's locks.
        if path.name.startswith("ledger.db") or path.suffix == ".lock":
            raise Refused("exists", f"{shown(path)} is a name that ledgers use. Choose another.")
        earlier = _exported_ledger(path) if path.exists() and path.stat().st_size else None
        with disk.replacing(path) as draft, draft.open("wb") as file:
            yield file
            if earlier not in (None, ledger()):
                raise _in_the_way(path)
    except OSError as error:
        raise storage_error(error, path) from None


def _exported_ledger(path: Path) -> str:
    with path.open("rb") as file, suppress(ValueError, IndexError):
        file.seek(max(file.seek(0, os.SEEK_END) - 1024, 0))
        return msgspec.json.decode(file.read().splitlines()[-1], type=Anchor).ledger
    raise _in_the_way(path)


def _in_the_way(path: Path) -> Refused:
    return Refused(
        "exists", f"{shown(path)} exists and is not an export of this ledger. Choose another name."
    )


def read_export(name: str, progress: Progress) -> Iterator[Row | Anchor]:
    for place, value in read_values(name, progress):
        if isinstance(value, dict) and "head" in value:
            yield _as(Anchor, value, place, "an anchor")
            continue
        line = _as(_Line, value, place, "a line of an export (operations go to append)")
        record = chain.join(line.hash.encode(), line.sealed.encode(), line.text.encode())
        seal = chain.peek(record)
        yield line.position, seal.type if seal else "", record


def read_anchors(name: str, progress: Progress) -> list[Anchor]:
    anchors = [_as(Anchor, value, at, "an anchor") for at, value in read_values(name, progress)]
    if not anchors:
        raise InvalidInput("malformed", f"{shown(name)} is empty. `dreamledger anchor` prints one.")
    return anchors


def _as(shape: type[T], value: Any, place: str, what: str) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise InvalidInput("malformed", f"{place}: not {what}: {str(error)[:200]}.") from None
