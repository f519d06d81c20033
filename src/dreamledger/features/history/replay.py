"""A replay as people read it: its last steps, and the built-in domains as it leaves them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.features.domains import State
from dreamledger.projections.ledger import Reached
from dreamledger.projections.memory.views import MemoryView, memory_view
from dreamledger.projections.progress.views import Profile, profile
from dreamledger.projections.table.views import TableView, table_view
from dreamledger.replay.fold import Step, fold, step
from dreamledger.replay.history import History, entries, hash_at, rows, texts_at
from dreamledger.replay.timeline import walk


class Replayed(Struct, frozen=True, kw_only=True):
    """`steps` and `memories` are the last few; the counts are of all of them.

    For an agent's session, `transcript` has its last steps as `session.show` gives them.
    """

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
    transcript: list[SessionStep] = []


def replay(
    history: History, upto: int, session: str | None, limit: int, reached: Reached
) -> Replayed:
    """With a session, only its events are steps, and the state is as that session left it."""
    own: Sequence[int] = range(1, upto + 1)
    if session is not None:
        own = _positions_of(history, session, upto)
        upto = own[-1]
    start = own[-limit:][0] - 1 if own and limit else upto
    state: State = fold(history, start, reached)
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
        digest=history.schema.digest(state),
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
