"""Replay: the state rebuilt from the events alone, with no snapshot."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.chain import Block
from dreamledger.domain.ledger.state import State
from dreamledger.projections.changes import Change, Subject, change
from dreamledger.projections.events import EventView
from dreamledger.projections.ledger import Reached
from dreamledger.replay.history import BLOCK, History, entries, view_at
from dreamledger.replay.timeline import Turn

WORTH_BLOCKS = 2000
"""Under so many events, setting up the fast loop costs more than it saves."""


class Step(Struct, frozen=True):
    event: EventView
    changes: list[Change]


def fold(history: History, upto: int, reached: Reached) -> Any:
    """The state of the history's schema."""
    state, position, hash = history.schema.state(), 0, chain.ORIGIN
    while position < upto:
        end = min(position + BLOCK, upto)
        block = history.block(position, end - position) if upto > WORTH_BLOCKS else None
        if block and (last := _apply_block(history.schema, state, block, position, hash)):
            hash = last
        else:
            # The careful path either gets past whatever stopped the block, or says what is wrong.
            for entry in entries(history, position, end, hash):
                state.evolve(entry.event, entry.seal)
                hash = entry.hash
        reached(position := end)
    return state


def _apply_block(catalog: Catalog, state: State, block: Block, after: int, prev: str) -> str | None:
    """Applies a whole block of sound records of current versions, and gives its last hash."""
    try:
        stamps = list(map(catalog.decode_current, block.sealed))
    except (ValueError, RecursionError):
        return None
    if hashes := chain.linked_hashes(block, stamps, after, prev):
        evolve = state.EVOLVE
        for stamp in stamps:
            evolve[type(stamp.data)](state, stamp.data, stamp)
        return hashes[-1]
    return None


def step(history: History, position: int, turns: Iterable[tuple[Subject, Turn]]) -> Step:
    changes = [
        change(subject, turn.before, turn.after)
        for subject, turn in turns
        if turn.before != turn.after
    ]
    return Step(view_at(history, position), changes)
