"""A dream as it is being planned: changes tried out on a private copy of the state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple, Protocol

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry, Texts, TextsAt, Trial
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.dream.questions import Asker
from dreamledger.projections.dream.state import DreamtState
from dreamledger.projections.ledger import Progress

PLANNED = 1 << 48
"""Where the positions of what is only planned begin."""


class Decided(NamedTuple):
    """The events of a change. `marks` and `before` go into the journal."""

    drafts: Sequence[Draft]
    marks: Sequence[str] = ()
    before: str | None = None


class View(NamedTuple):
    """All that a dream may look at. Nothing here can write to the ledger."""

    state: DreamtState
    """A private copy, on which proposals are tried out."""
    position: int
    now: datetime
    zone: tzinfo | None
    texts_at: TextsAt
    events_after: Callable[[int], Iterable[Entry]]
    progress: Progress
    was_captured: Callable[[int], bool]
    """Whether an observation came from a hook or a transcript, as 0.1.0 stored turns."""


class Changes(Protocol):
    """What the proposals of one kind of dream come to."""

    def decide(self, state: DreamtState, proposal: Proposal, at: int) -> Decided:
        """No drafts is a refusal. `at` is where the first will stand.

        It is called once for the plan, and again, under the lock, for the ledger as it is by then.
        """

    def reverse(self, state: DreamtState, change: ChangeMade, effect: Entry) -> list[Draft]:
        """Undoes one event of a change, without undoing any later write."""


def journaled(
    state: DreamtState, changes: Changes, proposal: Proposal, dream: int, at: int
) -> list[Draft]:
    """The change, led by its journal entry at `at`; nothing if it is refused or was made before."""
    if proposal.is_upkeep:
        return list(changes.decide(state, proposal, at).drafts)
    drafts, marks, before = changes.decide(state, proposal, at + 1)
    if not drafts or state.marks.find_all(marks):
        return []
    made = ChangeMade(
        dream,
        proposal.kind,
        proposal.reason,
        proposal.subjects,
        tuple(marks),
        before,
        proposal.after,
        proposal.model,
    )
    return [
        Draft(made, causes=(dream,), audience=drafts[0].audience),
        *(Draft(it.event, it.texts, (*it.causes, at), it.session, it.audience) for it in drafts),
    ]


def try_out(state: DreamtState, drafts: Sequence[Draft], start: int, now: datetime) -> None:
    """Evolves a private state as if the drafts had been recorded."""
    for position, draft in enumerate(drafts, start):
        stamp = Trial(position, "planned", draft.session, draft.audience, now)
        state.evolve(draft.event, stamp)


class Plan:
    def __init__(self, view: View, changes: Changes, asker: Asker) -> None:
        self.view, self.state, self.asker = view, view.state, asker
        self.proposals: list[tuple[Proposal, range]] = []
        """Each with the positions that its events were tried out at."""
        self.problems: list[str] = []
        self.more = False
        """Whether a limit has left work for the next dream."""
        self._changes = changes
        self._texts: dict[int, Texts] = {}
        self._next = PLANNED + 1

    def propose(self, proposal: Proposal) -> int | None:
        """The position of the change's first event, or None if it is refused."""
        start = self._next
        drafts = journaled(self.state, self._changes, proposal, PLANNED, start)
        if not drafts:
            return None
        self.assume(lambda _: drafts)
        self.proposals.append((proposal, range(start, self._next)))
        return start if proposal.is_upkeep else start + 1

    def assume(self, drafts_from: Callable[[int], Sequence[Draft]]) -> None:
        """Goes on as if the drafts, made for the position of the first, had been recorded."""
        drafts = drafts_from(start := self._next)
        try_out(self.state, drafts, start, self.view.now)
        for position, draft in enumerate(drafts, start):
            if draft.texts:
                self._texts[position] = draft.texts
        self._next += len(drafts)

    def memory(self, position: int) -> Memory:
        memory = self.state.memories.find(position)
        assert memory is not None
        return memory

    def texts_at(self, position: int) -> Texts:
        planned = position >= PLANNED
        return self._texts.get(position, {}) if planned else self.view.texts_at(position)
