"""Running a dream, and undoing one. Memory and trees share this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Protocol, get_args

from msgspec.structs import replace

from dreamledger.domain.dream.commands import Dreaming, OfDream, Proposal, named
from dreamledger.domain.dream.events import ChangeUndone, DreamFinished, DreamStarted, ModelsAsked
from dreamledger.domain.dream.settings import DreamSettings
from dreamledger.domain.dream.state import EDITION, MEMORY, Change, changes_of
from dreamledger.domain.ledger.arguments import Arguments, NoArguments
from dreamledger.domain.ledger.errors import Refused, StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory.privacy import require_recording
from dreamledger.domain.memory.state import EVERY_SESSION
from dreamledger.domain.trees.events import Stage
from dreamledger.engine.operations import Write, step
from dreamledger.engine.writer import Writer, commit, writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.scope import was_captured
from dreamledger.features.progress.badges import model_answered
from dreamledger.projections.dream.plan import PLANNED, Changes, Plan, View, journaled, try_out
from dreamledger.projections.dream.questions import Asker, Spending
from dreamledger.projections.dream.views import ChangeView, Dreamed, Undone, change_view
from dreamledger.projections.models import Models
from dreamledger.replay.history import command_starting_at, entries

_EVENTS_AT_ONCE = 1000
"""Between letting go of the write lock."""


class Dreamer(Changes, Protocol):
    """One kind of dream. The runner gives it a lock, a journal, a dry run and an undo."""

    subject: str

    @property
    def models(self) -> Sequence[tuple[str, str]]:
        """The stages that have a model of their own, with its name."""

    def catch_up(self, trial: Plan | None) -> list[str]:
        """Records what the dream must know first, or in a dry run tries that out on `trial`."""

    def propose(self, plan: Plan) -> None:
        """No lock is held, so it may take its time and ask a model."""

    def wake(self) -> list[str]:
        """What follows a real dream or an undo. Returns the problems that it met."""


@contextmanager
def _alone(context: Context, subject: str) -> Iterator[None]:
    context.require_ledger()
    with ExitStack() as stack:
        try:
            stack.enter_context(context.ports.store.exclusive(f"dream-{subject}", wait=False))
        except StorageError as error:
            if error.code != "busy":
                raise
            raise Refused(
                "already_dreaming", "Another dream is under way. Try again later."
            ) from None
        context.live.refresh()
        context.stand_at(context.live.position)
        yield


def asker_for(context: Context, chosen: Sequence[tuple[str, str]]) -> Asker:
    return Asker(context.port(Models), context.port(DreamSettings).model_calls, chosen)


def earn_badges(context: Context, asker: Asker) -> None:
    """Once the work is recorded, and without the lock."""
    for model in asker.answered.values():
        model_answered(context, model)


def _today(context: Context) -> str:
    return str(local(context.ports.clock(), context.ports.zone).date())


def _is_capped(context: Context, dreamer: Dreamer) -> bool:
    """A tree's dream counts towards the day's caps if it may run a command or a harness."""
    models = (context.port(Models).for_stage(it, dict(dreamer.models)) for it in get_args(Stage))
    return dreamer.subject == MEMORY or any(it and it.is_a_program for it in models)


def _asker(context: Context, dreamer: Dreamer) -> Asker:
    if not _is_capped(context, dreamer):
        return asker_for(context, dreamer.models)
    settings = context.port(DreamSettings)
    calls, tokens = context.state.spending.find(_today(context)) or (0, 0)
    left = Spending(settings.calls_a_day - calls, settings.tokens_a_day - tokens)
    return Asker(context.port(Models), settings.model_calls, dreamer.models, left)


def _paid_for(context: Context, dreamer: Dreamer) -> Plan:
    """Plans, and records what that cost. A server that never answered has cost nothing."""
    asker = _asker(context, dreamer)
    try:
        return _planned(context, dreamer, asker)
    finally:
        if asker.is_capped and (asker.answered or asker.ran_a_program):
            with writing(context) as writer:
                _step(
                    context, writer, lambda _: [Draft(ModelsAsked(_today(context), *asker.spent))]
                )


def _planned(
    context: Context, dreamer: Dreamer, asker: Asker | None = None, dry_run: bool = False
) -> Plan:
    ports, upto = context.ports, context.position
    view = View(
        context.timeline.state_at(upto),
        upto,
        context.now,
        ports.zone,
        context.texts_at,
        lambda after: entries(ports.store, after, upto),
        ports.progress,
        partial(was_captured, ports.store),
    )
    plan = Plan(view, dreamer, asker or _asker(context, dreamer))
    plan.problems += dreamer.catch_up(plan) if dry_run else []
    dreamer.propose(plan)
    plan.problems += plan.asker.problems()
    return plan


def run(
    context: Context, op: str, command: Dreaming, dreamer: Dreamer, check: Callable[[], None]
) -> Dreamed:
    """`check` refuses a dream that is not due. It is skipped by force and by a dry run."""
    if command.dry_run:
        context.require_ledger()
        plan = _planned(context, dreamer, dry_run=True)
        planned = plan.state.changes.scan(PLANNED)
        views = [change_view(plan.state, *each, plan.texts_at) for each in planned]
        energy = sum(it.energy for it, _ in plan.proposals)
        return Dreamed(None, views, plan.problems, energy, None, *plan.asker.spent)
    with _alone(context, dreamer.subject):
        if context.has_used(command.key):
            return commit(context, op, Write(lambda *_: [], _as_it_was), command)
        require_recording(context.state, EVERY_SESSION)
        if not command.force:
            check()
        began = context.ports.clock()
        problems = dreamer.catch_up(None)
        plan = _paid_for(context, dreamer)
        plan.problems += problems
        last = context.live.last
        idle = not plan.proposals and last is not None and last.type == DreamFinished.wire
        if (
            idle
            and command.force
            and not command.key
            and context.state.sleepers.find(dreamer.subject)
        ):
            # Nothing has happened since a dream, so another would only make the ledger longer.
            return Dreamed(None, [], plan.problems + dreamer.wake(), dreams=[])
        # No change has been written so far, so a failure of the plan has changed nothing.
        with writing(context) as writer:
            [start] = _step(
                context, writer, lambda _: [Draft(DreamStarted(dreamer.subject, began))]
            )
        dream = start.seal.position
        views, energy = _apply(context, dreamer, plan, dream)
        finished = Draft(
            DreamFinished(dream, plan.view.position, energy, plan.more, EDITION), causes=(dream,)
        )
        commit(context, op, step(lambda *_: [finished]), command)
        earn_badges(context, plan.asker)
        problems = plan.problems + dreamer.wake()
        return Dreamed(start.seal.id, views, problems, energy, None, *plan.asker.spent)


def upkeep(context: Context, op: str, command: Arguments, dreamer: Dreamer) -> Dreamed:
    """Runs a dreamer that only spends energy. That is no dream, so the journal has no entry."""
    with _alone(context, dreamer.subject):
        energy, problems = 0, []
        if not context.has_used(command.key):
            require_recording(context.state, EVERY_SESSION)
            plan = _paid_for(context, dreamer)
            energy, problems = _apply(context, dreamer, plan, 0)[1], plan.problems
            earn_badges(context, plan.asker)
        commit(context, op, step(lambda *_: []), command)
        return Dreamed(None, [], problems, energy)


def _step(
    context: Context, writer: Writer, decide: Callable[[CommandContext], list[Draft]]
) -> Sequence[Entry]:
    decision: Write[NoArguments, Sequence[Entry]] = step(lambda _, __, call: decide(call))
    return writer.run("dream.run", decision, NoArguments(time=context.now.isoformat()))[0]


def _apply(
    context: Context, dreamer: Dreamer, plan: Plan, dream: int
) -> tuple[list[ChangeView], int]:
    """Each change is one command, decided again on what other writers have done meanwhile."""
    real: dict[int, int] = {}

    def decide(proposal: Proposal, call: CommandContext) -> list[Draft]:
        subjects = tuple(real.get(each, each) for each in proposal.subjects)
        sources = tuple(real.get(each, each) for each in proposal.sources)
        if max(subjects + sources, default=0) >= PLANNED:
            return []  # It builds on a change that was refused.
        proposal = replace(proposal, subjects=subjects, sources=sources)
        return journaled(context.state, dreamer, proposal, dream, call.position)

    views, energy, done = [], 0, 0
    with context.ports.progress("Dreaming", len(plan.proposals)) as reached:
        while done < len(plan.proposals):
            made, count = [], 0
            with writing(context) as writer:
                while count < _EVENTS_AT_ONCE and done < len(plan.proposals):
                    proposal, tried = plan.proposals[done]
                    recorded = _step(context, writer, partial(decide, proposal))
                    positions = [entry.seal.position for entry in recorded]
                    real.update(zip(tried, positions, strict=False))
                    made += positions[:1]
                    energy += proposal.energy if recorded else 0
                    done, count = done + 1, count + len(tried)
            # Done with the lock let go, which gives other writers their turn.
            for each in sorted(context.state.changes.find_all(made).items()):
                views.append(change_view(context.state, *each, context.texts_at))
            reached(done)
    return views, energy


def _as_it_was(context: Context, recorded: Sequence[Entry]) -> Dreamed:
    event, state = recorded[0].event, context.state
    assert isinstance(event, DreamFinished)
    dream = state.dreams.find(event.dream)
    assert dream is not None
    changes = changes_of(state, event.dream, dream)
    views = [change_view(state, *it, context.texts_at) for it in changes]
    return Dreamed(dream.id, views, [], dream.energy)


def undo(context: Context, command: OfDream, dreamer_of: Callable[[str], Dreamer]) -> Undone:
    """Latest first, all in one transaction."""
    subject = named(context.state, command.id)[0].subject
    dreamer = dreamer_of(subject)
    with _alone(context, subject):
        with writing(context) as writer:
            repeated = context.has_used(command.key)
            waiting = [it for it in named(context.state, command.id)[1] if not it[1].undone]
            settled = [it for it in waiting if _is_settled(context, it[1])]
            if settled and settled == waiting:
                raise Refused("settled", _SETTLED.format(settled[0][1].id))
            for position, change in () if repeated else reversed(waiting):
                if (position, change) not in settled:
                    _reverse(context, writer, dreamer, position, change)
            writer.run("dream.undo", step(lambda *_: []), command)
        context.stand_at(context.live.position)
        undone = [change.id for _, change in named(context.state, command.id)[1] if change.undone]
        return Undone(undone, [*(_SETTLED.format(it.id) for _, it in settled), *dreamer.wake()])


_SETTLED = "The dispute {} has been settled since. memory.reopen on the loser takes that back."


def _is_settled(context: Context, change: Change) -> bool:
    sides = context.state.memories.find_all(change.made.subjects)
    return change.made.kind == "dispute" and any(
        it.successor in sides for it in sides.values() if it.status == "superseded"
    )


def _reverse(
    context: Context, writer: Writer, dreamer: Dreamer, position: int, change: Change
) -> None:
    lead, *effects = command_starting_at(context.ports.store, position)
    undone = Draft(ChangeUndone(position), causes=(position,), audience=lead.seal.audience)
    # Each event is reversed on the state that reversing the later ones has left.
    state, drafts = context.state.overlay(), list[Draft]()
    for effect in reversed(effects):
        more = dreamer.reverse(state, change.made, effect)
        try_out(state, more, PLANNED + len(drafts), context.now)
        drafts += more
    once = list({it.event: it for it in drafts}.values())
    _step(context, writer, lambda _: [undone, *once])
