"""From a wire name and version to the current shape of an event."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, reduce
from operator import or_
from typing import Any, Literal

import msgspec

from dreamledger.domain.ledger.chain import Broken, too_new
from dreamledger.domain.ledger.errors import InvalidInput, StorageError, quoted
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
        for shape in shapes:
            if (twin := self._shapes[shape.wire, shape.version]) is not shape:
                raise InvalidInput(
                    "bad_domain",
                    f"{shape.__name__} and {twin.__name__} are both {shape.wire} version"
                    f" {shape.version}. Give the newer the next version.",
                )
            if (shape in upcasters) != ((shape.wire, shape.version + 1) in self._shapes):
                raise InvalidInput(
                    "bad_domain",
                    f"{shape.wire}: each version but the last must be a key of upcasters, and the"
                    " last must not.",
                )
        self._decoders: dict[tuple[str, int], Callable[[msgspec.Raw], Event]] = {}

    @property
    def names(self) -> list[str]:
        return sorted({wire for wire, _ in self._shapes})

    def decode(self, seal: Seal) -> Event:
        decode = self._decoders.get((seal.type, seal.version)) or self._decoder_for(seal)
        try:
            event = decode(seal.data)
        except ValueError as error:
            if self._is_a_plugins(seal):
                raise self._misfit(seal, f"does not fit its class: {error}") from None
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
        if shape is None and self._is_a_plugins(seal):
            raise self._misfit(seal, "is in neither the evolve nor the upcasters of its domain")
        if shape is None:
            raise too_new(f"Event #{seal.position} is {quoted(seal.type)} version {seal.version}")
        decode = self._decoders[seal.type, seal.version] = msgspec.json.Decoder(shape).decode
        return decode

    def _is_a_plugins(self, seal: Seal) -> bool:
        group = seal.type.partition(".")[0]
        own = (it for it in self._shapes.values() if it.wire.partition(".")[0] == group)
        return not next(own).__module__.startswith("dreamledger.")

    def _misfit(self, seal: Seal, problem: str) -> StorageError:
        return StorageError(
            "bad_domain",
            f"Event #{seal.position}, {quoted(seal.type)} version {seal.version}, {problem}."
            " To change a stored event, keep its class, and add the next version and an upcaster.",
        )
