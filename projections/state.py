"""The state of every domain, side by side, and its digest. A new domain is added here."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256
from itertools import islice
from typing import Any

import msgspec

from dreamledger.domain.ledger import state as ledger
from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.ledger.shelf import Overlay, Shelf
from dreamledger.domain.memory import state as memory
from dreamledger.domain.progress import state as progress
from dreamledger.domain.table import state as table

VERSION = 1
"""Raise this when a shelf's values, or how events change them, differ. Caches then rebuild."""

EVOLVE = {**ledger.EVOLVE, **memory.EVOLVE, **table.EVOLVE, **progress.EVOLVE}
CATALOG = Catalog(EVOLVE, upcasters={})

EXACT: dict[str, type] = {
    "projects": memory.Project,
    "memories": memory.Memory,
    "campaigns": table.Campaign,
    "creatures": table.Creature,
    "quests": progress.Quest,
    "profile": progress.Standing,
    "achievements": progress.Unlock,
}
"""The shelves in the digest. Bookkeeping is left out, so a fork starts with its parent's digest."""

SHELVES: dict[str, type] = {**EXACT, "identity": ledger.Identity, "erased": int, "keys": int}


class State(ledger.LedgerState, memory.MemoryState, table.TableState, progress.ProgressState):
    def __init__(self, shelf: Callable[[str], Shelf[Any, Any]] = lambda _: Shelf()) -> None:
        self.shelves = {name: shelf(name) for name in SHELVES}
        vars(self).update(self.shelves)

    def evolve(self, entry: Entry) -> None:
        EVOLVE[type(entry.event)](self, entry.event, entry.seal)

    def overlay(self) -> State:
        """A state that reads through to this one and keeps its own changes apart."""
        return State(lambda name: Overlay(self.shelves[name]))


def digest(state: State) -> str:
    """A hash of the exact state. It holds no text, so an erasure leaves past digests alone."""
    hash = sha256(b"dreamledger/state/%d\n" % VERSION)
    encode = msgspec.json.Encoder().encode
    for name in EXACT:
        hash.update(name.encode())
        items = state.shelves[name].scan()
        while some := list(islice(items, 256)):
            hash.update(encode(some))
    return hash.hexdigest()
