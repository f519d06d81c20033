"""Many writes as one transaction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import msgspec

from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.context import Context
from dreamledger.engine.operations import OperationTable, Write
from dreamledger.engine.ports import Ports, Scratch
from dreamledger.engine.validation import validate
from dreamledger.engine.writer import writing

Request = tuple[str, Mapping[str, Any]]
"""Where an operation stands in the input, such as "line 7", and the operation."""

_CHUNK_BYTES = 128 << 10
_decode_item = msgspec.msgpack.Decoder(tuple[str, str, msgspec.Raw]).decode


class Appended(msgspec.Struct, frozen=True, omit_defaults=True):
    """`repeated` counts the operations that their keys showed to be stored already."""

    operations: int
    repeated: int
    events: int
    position: int
    masked: int = 0


class _Chunk(msgspec.Struct):
    """Items stay encoded until their turn, so that the garbage collector never walks them."""

    keys: list[str] = []
    items: list[msgspec.Raw] = []


class Batch(NamedTuple):
    size: int
    masked: int
    chunks: Iterable[bytes]


@contextmanager
def spooled(
    ports: Ports, table: OperationTable, role: Role, requests: Iterable[Request]
) -> Iterator[Batch]:
    """Validates all the input and sets it aside, so that a slow pipe never holds the lock."""
    size = masked = 0

    def chunks() -> Iterator[bytes]:
        nonlocal size, masked
        encode, chunk = msgspec.msgpack.Encoder().encode, _Chunk()
        room = _CHUNK_BYTES
        for place, request in requests:
            try:
                operation, given = table.asked_by(request)
                if not isinstance(operation.handler, Write):
                    raise InvalidInput(
                        "not_appendable",
                        f"{operation.name} is not a plain write. Use call for it, not append.",
                    )
                arguments, places = validate(operation, given, role, ports.zone)
            except DreamledgerError as error:
                raise error.located(place) from None
            size, masked = size + 1, masked + places
            chunk.items.append(msgspec.Raw(item := encode((place, operation.name, arguments))))
            if arguments.key:
                chunk.keys.append(arguments.key)
            room -= len(item)
            if room < 0:
                yield encode(chunk)
                chunk, room = _Chunk(), _CHUNK_BYTES
        yield encode(chunk)

    with ports.adapter(Scratch).spool(chunks()) as spool:
        yield Batch(size, masked, spool)


def apply(context: Context[Any], table: OperationTable, batch: Batch) -> Appended:
    if not batch.size:
        return Appended(0, 0, 0, context.ports.store.head().position)

    @cache
    def handler_of(name: str) -> tuple[Write[Any, Any], Callable[[msgspec.Raw], Any]]:
        operation = table[name]
        assert isinstance(operation.handler, Write)
        return operation.handler, msgspec.msgpack.Decoder(operation.arguments).decode

    done = repeated = events = 0
    with writing(context) as writer, context.ports.progress("Appending", batch.size) as reached:
        for stored in batch.chunks:
            chunk = msgspec.msgpack.decode(stored, type=_Chunk)
            writer.expect(chunk.keys)
            for place, name, given in map(_decode_item, chunk.items):
                write, decode = handler_of(name)
                try:
                    entries, again = writer.run(name, write, decode(given))
                except (InvalidInput, Refused) as error:
                    raise error.located(place) from None
                if again:
                    repeated += 1
                else:
                    events += len(entries)
            done += len(chunk.items)
            reached(done)
        return Appended(done, repeated, events, context.live.position, batch.masked)
