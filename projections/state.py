"""The state of every domain, side by side, and its digest. A new domain is added here."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256
from itertools import islice
from typing import Any

import msgspec

from dreamledger.domain.dream import state as dream
from dreamledger.domain.ledger import state as ledger
from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.ledger.shelf import Holds, Overlay, Shelf
from dreamledger.domain.memory import state as memory
from dreamledger.domain.progress import state as progress
from dreamledger.domain.sagas import state as sagas
from dreamledger.domain.table import state as table
from dreamledger.domain.trees import state as trees

_DOMAINS = (memory, table, progress, sagas, dream, trees)

VERSION: int = sum(domain.VERSION for domain in _DOMAINS)
"""A domain raises its own when its shelves, or how events change them, differ. Caches rebuild."""

EVOLVE = {
    event: evolve for domain in (ledger, *_DOMAINS) for event, evolve in domain.EVOLVE.items()
}
CATALOG = Catalog(EVOLVE, upcasters={})

EXACT: dict[str, Holds] = {
    name: holds for domain in _DOMAINS for name, holds in domain.SHELVES.items()
}
"""The shelves in the digest. Bookkeeping is left out, so a fork starts with its parent's digest."""

SHELVES: dict[str, type] = {name: holds.type for name, holds in EXACT.items()}
SHELVES |= {
    "identity": ledger.Identity,
    "erased": int,
    "keys": int,
    **memory.INDEXES,
    **progress.INDEXES,
    **trees.INDEXES,
    **dream.INDEXES,
    **sagas.INDEXES,
}


class State(
    ledger.LedgerState,
    memory.MemoryState,
    table.TableState,
    progress.ProgressState,
    trees.TreesState,
    dream.DreamState,
    sagas.SagasState,
):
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
