"""Rows read straight from the pages of an SQLite file, for when SQLite cannot reach them.

It follows "Database File Format" in SQLite's documentation, and trusts no pointer between pages
but those of a row's own overflow. The caller checks each row against its hash.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from dreamledger.domain.ledger.chain import Row

_PAGE = 4096
"""SQLite's default, which every ledger has."""
_TABLE_LEAF = 0x0D
_LOG_HEADER, _FRAME_HEADER = 32, 24
_MOST_IN_A_CELL, _LEAST_IN_A_CELL = _PAGE - 35, (_PAGE - 12) * 32 // 255 - 23

_Place = tuple[BinaryIO, int]


def carved_rows(database: Path, log: Path) -> Iterator[Row]:
    """The rows of every leaf page, old versions first. A position may come more than once."""
    with ExitStack() as stack:
        file = stack.enter_context(database.open("rb"))
        count = -(-database.stat().st_size // _PAGE)
        images: list[tuple[int, _Place]] = [(n + 1, (file, n * _PAGE)) for n in range(count)]
        if log.exists():
            images += _committed_frames(stack.enter_context(log.open("rb")), log.stat().st_size)
        latest = dict(images)
        for _, place in images:
            page = _read(place)
            if page[0] == _TABLE_LEAF:
                for cell in range(min(int.from_bytes(page[3:5]), _PAGE // 4)):
                    start = int.from_bytes(page[8 + 2 * cell : 10 + 2 * cell])
                    with suppress(IndexError, ValueError):
                        yield _row(page, start, latest)


def _committed_frames(log: BinaryIO, size: int) -> list[tuple[int, _Place]]:
    """Whatever their checksums: SQLite itself drops every frame after one that fails."""
    start = log.read(_LOG_HEADER + _FRAME_HEADER)
    salts = start[16:24], start[_LOG_HEADER + 8 : _LOG_HEADER + 16]
    frames: list[tuple[int, _Place]] = []
    committed = 0
    for offset in range(_LOG_HEADER, size - _FRAME_HEADER, _FRAME_HEADER + _PAGE):
        log.seek(offset)
        header = log.read(_FRAME_HEADER)
        if header[8:16] in salts:  # Otherwise it is left over from before the last checkpoint.
            frames.append((int.from_bytes(header[:4]), (log, offset + _FRAME_HEADER)))
            committed = len(frames) if any(header[4:8]) else committed
    return frames[:committed]


def _read(place: _Place) -> bytes:
    file, offset = place
    file.seek(offset)
    return file.read(_PAGE).ljust(_PAGE, b"\0")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at + 1, at + 9):
        value = value << 7 | data[end - 1] & 0x7F
        if data[end - 1] < 0x80:
            return value, end
    raise ValueError("no size or position is so large")


def _row(page: bytes, at: int, pages: dict[int, _Place]) -> Row:
    size, at = _varint(page, at)
    position, at = _varint(page, at)
    local = size
    if size > _MOST_IN_A_CELL:
        local = _LEAST_IN_A_CELL + (size - _LEAST_IN_A_CELL) % (_PAGE - 4)
        local = local if local <= _MOST_IN_A_CELL else _LEAST_IN_A_CELL
    parts, link, seen = [page[at : at + local]], page[at + local : at + local + 4], set()
    for _ in range(local, size, _PAGE - 4):
        if (number := int.from_bytes(link)) not in pages or number in seen:
            break  # The text is torn, and the sealed part before it may still be whole.
        seen.add(number)
        overflow = _read(pages[number])
        link = overflow[:4]
        parts.append(overflow[4:])
    payload = b"".join(parts)[:size]

    body, at = _varint(payload, 0)
    columns = []
    for _ in range(4):  # originator_id, originator_version (which is the row id), topic, state
        kind, at = _varint(payload, at)
        length = max(kind - 12, 0) // 2
        columns.append(payload[body : body + length])
        body += length
    return position, columns[2].decode(errors="replace"), columns[3]
