"""A note's words are a memory, which is how recall finds them and `erase` removes them."""

from __future__ import annotations

from collections.abc import Iterable

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory.commands import Observe, observe
from dreamledger.domain.memory.events import MemoryArchived, MemoryRestored
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.trees.events import NotePlaced
from dreamledger.features.domains import Context


def remember(context: Context, text: str) -> Draft:
    """As a raw record: a memory dream never merges one, or makes a rule of it."""
    return observe(context.port(Policy), Observe(text, source="tool"), context.role, None)


def filed(context: Context, text: str, at: int, node: int, reason: str) -> list[Draft]:
    return [remember(context, text), Draft(NotePlaced(at, None, node, "caller", reason, 1))]


def withdraw(context: Context, notes: Iterable[int]) -> list[Draft]:
    """Out of recall. The words stay in the ledger until they are erased."""
    memories = context.state.memories.find_all(list(notes))
    return [
        Draft(MemoryArchived(at, "undone"), causes=(at,))
        for at, it in sorted(memories.items())
        if it.status != "erased" and it.archived_as != "undone"
    ]


def bring_back(context: Context, note: int) -> list[Draft]:
    memory = context.state.memories.find(note)
    is_withdrawn = memory and (memory.archived_as == "undone" or memory.status == "merged")
    return [Draft(MemoryRestored(note), causes=(note,))] if is_withdrawn else []
