"""A chain that verifies, made from what is left of a damaged one.

Events name each other by position, so every event keeps its own, and with it its id. A stand-in
takes the place of each one that is lost, and the records from there on are hashed anew.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain as joined
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.chain import Broken, Row
from dreamledger.domain.ledger.events import EventLost, LedgerCreated, TextErased
from dreamledger.domain.ledger.record import FORMAT, Draft, Entry, Seal
from dreamledger.domain.memory.events import (
    MemoryDerived,
    MemoryMoved,
    MemoryObserved,
    ProjectNamed,
)
from dreamledger.domain.sessions.events import Taken


def _readable(catalog: Catalog, rows: Iterable[Row]) -> Iterator[Entry]:
    """A sealed part is believed if its own hash line vouches for it, or the next record does."""
    for (position, _, record), (_, _, following) in pairwise(joined(rows, [(0, "", b"")])):
        stored, sealed, text_part = chain.split(record)
        hash = chain.seal_hash(sealed)
        if hash.encode() == stored or f'"{hash}"'.encode() in following:
            try:
                seal, _, _ = chain.unseal(position, chain.join(hash.encode(), sealed, b""))
                yield Entry(seal, catalog.decode(seal), hash, text_part)
            except Broken:
                continue


class Salvage:
    """`fresh` gives random hex digits. The lists are complete once `rows` has been read through."""

    def __init__(
        self, catalog: Catalog, source: Callable[[], Iterable[Row]], fresh: Callable[[], str]
    ) -> None:
        self._catalog, self._source, self._fresh = catalog, source, fresh
        self.lost: list[int] = []
        self.unlinked: list[int] = []
        """Events that do not follow the one before: one of the two was changed and hashed anew."""
        self.lost_texts: list[int] = []
        self.projects: dict[int, str] = {}
        """The names given to projects whose own were lost."""
        self.length, self.head, self.kept = 0, chain.ORIGIN, 0
        """Of the damaged ledger: where it ends, and how many of its events can be read."""
        self._erased: set[int] = set()
        self._with_text: set[int] = set()
        self._project_positions: set[int | None] = set()
        self._last: Seal | None = None
        self._hash = chain.ORIGIN
        self._survey()

    def _survey(self) -> None:
        for entry in _readable(self._catalog, self._source()):
            event, self.kept = entry.event, self.kept + 1
            if entry.seal.text:
                self._with_text.add(entry.seal.position)
            if isinstance(event, TextErased):
                self._erased.update(event.positions)
            elif isinstance(event, MemoryObserved | MemoryDerived | MemoryMoved | Taken):
                self._project_positions.add(event.project)

    def rows(self) -> Iterator[Row]:
        for entry in _readable(self._catalog, self._source()):
            seal = entry.seal
            if self.length == seal.position - 1 and seal.prev != self.head:
                self.unlinked.append(seal.position)
            for position in range(self.length + 1, seal.position):
                yield self._stand_in(position, seal)
            self.length, self.head = seal.position, entry.hash
            yield self._carried(entry)
        if self._last and self._last.more:
            yield self._stand_in(self.length + 1, self._last)

    def _carried(self, entry: Entry) -> Row:
        seal, text_part, event = entry.seal, entry.text_part, entry.event
        if seal.position in self._erased or not seal.text:
            text_part = b""
        elif chain.text_hash(text_part) != seal.text:
            self.lost_texts.append(seal.position)
            text_part = b""
        if isinstance(event, TextErased) and not self._with_text.issuperset(event.positions):
            still_there = tuple(filter(self._with_text.__contains__, event.positions))
            seal = replace(seal, data=msgspec.Raw(msgspec.json.encode(TextErased(still_there))))
        return self._closed(seal, text_part)

    def _stand_in(self, position: int, near: Seal) -> Row:
        self.lost.append(position)
        draft = Draft(EventLost())
        if position == 1:
            draft = Draft(LedgerCreated(self._fresh()[:16]))
        elif position in self._project_positions:
            # Without a project, its memories would be in nobody's brief.
            self.projects[position] = f"lost-project-{position}"
            draft = Draft(ProjectNamed(), {"name": self.projects[position]})
        part = chain.text_part(draft.texts, self._fresh()) if draft.texts else b""
        last = self._last or near
        command = last.command if self._last and last.more else self._fresh()[:10]
        seal = Seal(
            type=draft.event.wire,
            version=draft.event.version,
            format=FORMAT,
            position=position,
            prev=self._hash,
            command=command,
            role="owner",
            recorded=last.recorded,
            happened=last.happened,
            data=msgspec.Raw(msgspec.json.encode(draft.event)),
            more=command == near.command and position < near.position,
            text=chain.text_hash(part) if part else None,
        )
        return self._closed(seal, part)

    def _closed(self, seal: Seal, text_part: bytes) -> Row:
        last = self._last or seal
        self._last = replace(
            seal,
            prev=self._hash,
            recorded=max(seal.recorded, last.recorded),
            command=last.command if last.more else seal.command,
        )
        self._hash, record = chain.close(self._last, text_part)
        return seal.position, seal.type, record
