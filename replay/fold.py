"""Replay: the state rebuilt from the events alone, with no snapshot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Block
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.changes import Change, Subject, change
from dreamledger.projections.events import EventView
from dreamledger.projections.memory.views import MemoryView, memory_view
from dreamledger.projections.progress.views import Profile, profile
from dreamledger.projections.state import CATALOG, EVOLVE, State, digest
from dreamledger.projections.table.views import TableView, table_view
from dreamledger.replay.history import (
    BLOCK,
    History,
    Reached,
    entries,
    hash_at,
    rows,
    texts_at,
    view_at,
)
from dreamledger.replay.timeline import Turn, walk

WORTH_BLOCKS = 2000
"""Under so many events, setting up the fast loop costs more than it saves."""


class Step(Struct, frozen=True):
    event: EventView
    changes: list[Change]


class Replayed(Struct, frozen=True, kw_only=True):
    """`steps` and `memories` are the last few; the counts are of all of them."""

    position: int
    head: str
    digest: str
    ledger: str
    session: str | None
    step_count: int
    steps: list[Step]
    memory_count: int
    memories: list[MemoryView]
    tables: list[TableView]
    profile: Profile


def fold(history: History, upto: int, reached: Reached) -> State:
    state, position, hash = State(), 0, chain.ORIGIN
    while position < upto:
        end = min(position + BLOCK, upto)
        block = history.block(position, end - position) if upto > WORTH_BLOCKS else None
        if block and (last := _apply_block(state, block, position, hash)):
            hash = last
        else:
            # The careful path either gets past whatever stopped the hurry, or says what is wrong.
            for entry in entries(history, position, end, hash):
                state.evolve(entry)
                hash = entry.hash
        reached(position := end)
    return state


def _apply_block(state: State, block: Block, after: int, prev: str) -> str | None:
    """Applies a whole block of sound records of current versions, and gives its last hash."""
    try:
        stamps = list(map(CATALOG.decode_current, block.sealed))
    except (ValueError, RecursionError):
        return None
    if hashes := chain.linked_hashes(block, stamps, after, prev):
        for stamp in stamps:
            EVOLVE[type(stamp.data)](state, stamp.data, stamp)
        return hashes[-1]
    return None


def replay(
    history: History, upto: int, session: str | None, limit: int, reached: Reached
) -> Replayed:
    """With a session, only its events are steps, and the state is as that session left it."""
    own: Sequence[int] = range(1, upto + 1)
    if session is not None:
        own = _positions_of(history, session, upto)
        upto = own[-1]
    start = own[-limit:][0] - 1 if own and limit else upto
    state = fold(history, start, reached)
    walked = walk(state, entries(history, start, upto, hash_at(history, start), reached))
    steps = [
        step(history, entry.seal.position, turns.items())
        for entry, turns in walked
        if session in (None, entry.seal.session)
    ]
    memories: dict[int, Memory] = state.memories
    if session is not None:
        memories = {key: memory for key, memory in memories.items() if memory.session == session}
    latest = list(islice(reversed(memories.items()), limit))
    return Replayed(
        position=upto,
        head=hash_at(history, upto) or "",
        digest=digest(state),
        ledger=identity(state).id,
        session=session,
        step_count=len(own),
        steps=steps,
        memory_count=len(memories),
        memories=[
            memory_view(state, *each, partial(texts_at, history)) for each in reversed(latest)
        ],
        tables=[table_view(state, campaign) for _, campaign in state.campaigns.scan()],
        profile=profile(state),
    )


def step(history: History, position: int, turns: Iterable[tuple[Subject, Turn]]) -> Step:
    changes = [
        change(subject, turn.before, turn.after)
        for subject, turn in turns
        if turn.before != turn.after
    ]
    return Step(view_at(history, position), changes)


def _positions_of(history: History, session: str, upto: int) -> list[int]:
    own, others = [], set()
    for position, _, record in rows(history, 0, upto):
        other = chain.unseal(position, record)[0].session
        if other == session:
            own.append(position)
        elif other:
            others.add(other)
    if not own:
        hint = did_you_mean(session, others)
        raise Refused("not_found", f"No event up to #{upto} is in session {quoted(session)}.{hint}")
    return own
