"""Many writes as one transaction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import msgspec

from dreamledger.app.context import Context
from dreamledger.app.operation import Decision
from dreamledger.app.operations import OPERATIONS, operation_in
from dreamledger.app.ports import Ports
from dreamledger.app.validation import validate
from dreamledger.app.writer import writing
from dreamledger.domain.ledger.arguments import Arguments
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.domain.ledger.record import Role

Request = tuple[str, Mapping[str, Any]]
"""Where an operation stands in the input, such as "line 7", and the operation."""

_BATCH_BYTES = 1 << 18
_Spooled = tuple[str, str, msgspec.Raw]


class Appended(msgspec.Struct, frozen=True):
    """`repeated` counts the operations that their keys showed to be stored already."""

    operations: int
    repeated: int
    events: int
    position: int


class Batch(NamedTuple):
    size: int
    chunks: Iterable[bytes]


@contextmanager
def spooled(ports: Ports, role: Role, requests: Iterable[Request]) -> Iterator[Batch]:
    """Validates all the input and sets it aside, so that a slow pipe never holds the lock."""
    size = 0

    def chunks() -> Iterator[bytes]:
        nonlocal size
        encode, chunk = msgspec.json.Encoder().encode, bytearray()
        for place, request in requests:
            try:
                operation, given = operation_in(request)
                if not isinstance(operation.handler, Decision):
                    raise InvalidInput(
                        "not_appendable",
                        f"{operation.name} is not a plain write. Use call for it, not append.",
                    )
                arguments = validate(operation, given, role, ports.zone)
            except DreamledgerError as error:
                raise error.located(place) from None
            size += 1
            chunk += encode((place, operation.name, arguments))
            chunk += b"\n"
            if len(chunk) >= _BATCH_BYTES:
                yield bytes(chunk)
                chunk.clear()
        yield bytes(chunk)

    with ports.files().spool(chunks()) as spool:
        yield Batch(size, spool)


def apply(context: Context, batch: Batch) -> Appended:
    if not batch.size:
        return Appended(0, 0, 0, context.ports.store.head().position)
    done = repeated = events = 0
    decode_lines = msgspec.json.Decoder(_Spooled).decode_lines
    with writing(context) as writer, context.ports.progress("Appending", batch.size) as reached:
        for chunk in batch.chunks:
            for place, name, encoded in decode_lines(chunk):
                decision, decoder = _route(name)
                try:
                    outcome = writer.run(name, decision, decoder.decode(encoded))
                except (InvalidInput, Refused) as error:
                    raise error.located(place) from None
                done += 1
                if outcome.repeated:
                    repeated += 1
                else:
                    events += len(outcome.entries)
            reached(done)
        return Appended(done, repeated, events, context.live.position)


@cache
def _route(name: str) -> tuple[Decision[Any, Any], msgspec.json.Decoder[Arguments]]:
    operation = OPERATIONS[name]
    assert isinstance(operation.handler, Decision)
    return operation.handler, msgspec.json.Decoder(operation.arguments)
