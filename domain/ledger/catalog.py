"""From a wire name and version to the current shape of an event."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from dreamledger.domain.ledger.chain import Broken, too_new
from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.ledger.record import Event, Seal

Upcasters = Mapping[type[Event], Callable[[Any], Event]]
"""For each retired shape, a function that gives the next version of the same event."""


class Catalog:
    """Stored rows are never migrated: old shapes are stepped forward as they are read."""

    def __init__(self, current: Iterable[type[Event]], upcasters: Upcasters) -> None:
        shapes = [*current, *upcasters]
        self._shapes = {(shape.wire, shape.version): shape for shape in shapes}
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

    def _decoder_for(self, seal: Seal) -> Callable[[msgspec.Raw], Event]:
        # Built on first use, so that a short command pays only for the events it meets.
        shape = self._shapes.get((seal.type, seal.version))
        if shape is None:
            raise too_new(f"Event #{seal.position} is {quoted(seal.type)} version {seal.version}")
        decode = self._decoders[seal.type, seal.version] = msgspec.json.Decoder(shape).decode
        return decode
