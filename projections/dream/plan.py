"""A dream as it is being planned: changes tried out on a private copy of the state."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry, Texts, Trial
from dreamledger.domain.memory.state import Memory
from dreamledger.engine.context import Context
from dreamledger.projections.dream.questions import Asker
from dreamledger.projections.state import EVOLVE, State

SKETCHED = 1 << 48
"""Where the positions of what is only planned begin."""


class Decided(NamedTuple):
    """The events of a change. `marks` and `before` go into the journal."""

    drafts: Sequence[Draft]
    marks: Sequence[str] = ()
    before: str | None = None


class Dreamer(Protocol):
    """One kind of dream. The runner gives it a lock, a journal, a dry run and an undo."""

    subject: str

    def models(self, state: State) -> Sequence[tuple[str, str]]:
        """The stages that have a model of their own, with its name."""

    def plan(self, sketch: Sketch) -> None:
        """Makes proposals. No lock is held, so it may take its time and ask a model."""

    def decide(self, state: State, proposal: Proposal, at: int) -> Decided:
        """No drafts is a refusal. `at` is where the first will stand.

        It is called once for the plan, and again, under the lock, for the ledger as it is by then.
        """

    def reverse(self, state: State, change: ChangeMade, effect: Entry) -> list[Draft]:
        """Undoes one event of a change, without undoing any later write."""

    def wake(self, context: Context) -> list[str]:
        """What follows a real dream or an undo. Returns the problems that it met."""


def journaled(
    state: State, dreamer: Dreamer, proposal: Proposal, dream: int, at: int
) -> list[Draft]:
    """The change, led by its journal entry at `at`; nothing if it is refused or was made before."""
    if proposal.energy:
        return list(dreamer.decide(state, proposal, at).drafts)
    drafts, marks, before = dreamer.decide(state, proposal, at + 1)
    if not drafts or state.marks.find_all(marks):
        return []
    made = ChangeMade(
        dream, proposal.kind, proposal.reason, proposal.subjects, tuple(marks), before,
        proposal.after, proposal.model,
    )  # fmt: skip
    return [
        Draft(made, causes=(dream,), audience=drafts[0].audience),
        *(Draft(it.event, it.texts, (*it.causes, at), it.session, it.audience) for it in drafts),
    ]


def try_out(state: State, drafts: Sequence[Draft], start: int, now: datetime) -> None:
    """Evolves a private state as if the drafts had been recorded."""
    for position, draft in enumerate(drafts, start):
        stamp = Trial(position, "planned", draft.session, draft.audience, now)
        EVOLVE[type(draft.event)](state, draft.event, stamp)


class Sketch:
    def __init__(self, context: Context, dreamer: Dreamer) -> None:
        self.context = context
        self.upto = context.position
        self.state = context.timeline.state_at(self.upto)
        self.asker = Asker(context, dreamer.models(self.state))
        self.plan: list[tuple[Proposal, range]] = []
        self.problems: list[str] = []
        self.more = False
        """Whether a limit has left work for the next dream."""
        self._dreamer = dreamer
        self._texts: dict[int, Texts] = {}
        self._next = SKETCHED + 1

    def propose(self, proposal: Proposal) -> int | None:
        """The position of the change's first event, or None if it is refused."""
        start = self._next
        drafts = journaled(self.state, self._dreamer, proposal, SKETCHED, start)
        if not drafts:
            return None
        try_out(self.state, drafts, start, self.context.now)
        for position, draft in enumerate(drafts, start):
            if draft.texts:
                self._texts[position] = draft.texts
        self._next += len(drafts)
        self.plan.append((proposal, range(start, self._next)))
        return start if proposal.energy else start + 1

    def memory(self, position: int) -> Memory:
        memory = self.state.memories.find(position)
        assert memory is not None
        return memory

    def texts_at(self, position: int) -> Texts:
        planned = position >= SKETCHED
        return self._texts.get(position, {}) if planned else self.context.texts_at(position)
