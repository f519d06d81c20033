"""From a wire name and version to the current shape of an event."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, reduce
from operator import or_
from typing import Any, Literal

import msgspec

from dreamledger.domain.ledger.chain import Broken, too_new
from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.ledger.record import FORMAT, Event, Seal, Stamped

Upcasters = Mapping[type[Event], Callable[[Any], Event]]
"""For each retired shape, a function that gives the next version of the same event."""


class ForeignEvent(Event, frozen=True):
    """Stands for an event of a domain that has not been loaded. It changes nothing."""

    wire = "foreign"


class Catalog:
    """Stored rows are never migrated: old shapes are stepped forward as they are read."""

    def __init__(self, current: Iterable[type[Event]], upcasters: Upcasters) -> None:
        shapes = [*current, *upcasters]
        self._shapes = {(shape.wire, shape.version): shape for shape in shapes}
        self._groups = {wire.partition(".")[0] for wire, _ in self._shapes}
        self._upcasters = upcasters
        if len(self._shapes) != len(shapes):
            raise ValueError("Two events share a wire name and version.")
        for shape in shapes:
            if (shape in upcasters) != ((shape.wire, shape.version + 1) in self._shapes):
                raise ValueError(f"{shape.wire}: every version but the last needs an upcaster.")
        self._decoders: dict[tuple[str, int], Callable[[msgspec.Raw], Event]] = {}

    @property
    def names(self) -> list[str]:
        return sorted({wire for wire, _ in self._shapes})

    def decode(self, seal: Seal) -> Event:
        decode = self._decoders.get((seal.type, seal.version)) or self._decoder_for(seal)
        try:
            event = decode(seal.data)
        except ValueError as error:
            raise Broken.at(seal.position, f"is not a valid {seal.type}: {error}") from None
        while type(event) in self._upcasters:
            event = self._upcasters[type(event)](event)
        return event

    @cached_property
    def decode_current(self) -> Callable[[bytes], Stamped]:
        """Decodes a sealed part in one pass. It raises for all but a current version."""
        shapes = [
            msgspec.defstruct(
                shape.__name__,
                [("version", Literal[shape.version]), ("format", Literal[FORMAT]), ("data", shape)],
                bases=(Stamped,),
                tag=shape.wire,
            )
            for shape in self._shapes.values()
            if shape not in self._upcasters
        ]
        union: Any = reduce(or_, shapes)
        return msgspec.json.Decoder(union).decode

    def _decoder_for(self, seal: Seal) -> Callable[[msgspec.Raw], Event]:
        # Built on first use, so that a short command pays only for the events it meets.
        shape = self._shapes.get((seal.type, seal.version))
        if shape is None and seal.type.partition(".")[0] not in self._groups:
            return lambda _: ForeignEvent()
        if shape is None:
            raise too_new(f"Event #{seal.position} is {quoted(seal.type)} version {seal.version}")
        decode = self._decoders[seal.type, seal.version] = msgspec.json.Decoder(shape).decode
        return decode
