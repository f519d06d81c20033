"""Running a dream, and undoing one. Memory and trees share this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from msgspec.structs import replace

from dreamledger.domain.dream.commands import Dreaming, OfDream, Proposal, named
from dreamledger.domain.dream.events import ChangeUndone, DreamFinished, DreamStarted
from dreamledger.domain.dream.state import Change, changes_of
from dreamledger.domain.ledger.arguments import Arguments, NoArguments
from dreamledger.domain.ledger.errors import Refused, StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.memory.privacy import require_recording
from dreamledger.domain.memory.state import EVERY_SESSION
from dreamledger.engine.context import Context
from dreamledger.engine.operations import Decision
from dreamledger.engine.writer import Writer, commit, writing
from dreamledger.projections.dream.plan import SKETCHED, Dreamer, Sketch, journaled, try_out
from dreamledger.projections.dream.views import ChangeView, Dreamed, Undone, change_view
from dreamledger.replay.history import command_starting_at

_EVENTS_AT_ONCE = 1000
"""Between letting go of the write lock."""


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
        context.stand_at(context.live.position, context.live.state)
        yield


def _planned(context: Context, dreamer: Dreamer) -> Sketch:
    dreamer.plan(sketch := Sketch(context, dreamer))
    sketch.problems += sketch.asker.problems()
    return sketch


def run(
    context: Context, op: str, command: Dreaming, dreamer: Dreamer, check: Callable[[], None]
) -> Dreamed:
    """`check` refuses a dream that is not due. It is skipped by force and by a dry run."""
    if command.dry_run:
        context.require_ledger()
        sketch = _planned(context, dreamer)
        planned = sketch.state.changes.scan(SKETCHED)
        views = [change_view(sketch.state, *each, sketch.texts_at) for each in planned]
        return Dreamed(None, views, sketch.problems, sum(it.energy for it, _ in sketch.plan))
    with _alone(context, dreamer.subject):
        if context.has_used(command.key):
            return commit(context, op, Decision(lambda *_: [], _as_it_was), command)
        require_recording(context.state, EVERY_SESSION)
        if not command.force:
            check()
        began = context.ports.clock()
        sketch = _planned(context, dreamer)
        last = context.live.last
        idle = not sketch.plan and last is not None and last.type == DreamFinished.wire
        if (
            idle
            and command.force
            and not command.key
            and context.state.sleepers.find(dreamer.subject)
        ):
            # Nothing has happened since a dream, so another would only make the ledger longer.
            return Dreamed(None, [], sketch.problems + dreamer.wake(context), dreams=[])
        # Nothing has been written so far, so a failure of the plan has changed nothing.
        with writing(context) as writer:
            [start] = _step(
                context, writer, lambda _: [Draft(DreamStarted(dreamer.subject, began))]
            )
        dream = start.seal.position
        views, energy = _apply(context, dreamer, sketch, dream)
        finished = Draft(DreamFinished(dream, sketch.upto, energy, sketch.more), causes=(dream,))
        commit(context, op, Decision.unanswered(lambda *_: [finished]), command)
        sketch.asker.earn_badges()
        return Dreamed(start.seal.id, views, sketch.problems + dreamer.wake(context), energy)


def upkeep(context: Context, op: str, command: Arguments, dreamer: Dreamer) -> Dreamed:
    """Runs a dreamer that only spends energy. That is no dream, so the journal has no entry."""
    with _alone(context, dreamer.subject):
        energy, problems = 0, []
        if not context.has_used(command.key):
            require_recording(context.state, EVERY_SESSION)
            sketch = _planned(context, dreamer)
            energy, problems = _apply(context, dreamer, sketch, 0)[1], sketch.problems
            sketch.asker.earn_badges()
        commit(context, op, Decision.unanswered(lambda *_: []), command)
        return Dreamed(None, [], problems, energy)


def _step(
    context: Context, writer: Writer, decide: Callable[[CommandContext], list[Draft]]
) -> Sequence[Entry]:
    decision = Decision[NoArguments, None].unanswered(lambda _, __, call: decide(call))
    return writer.run("dream.run", decision, NoArguments(time=context.now.isoformat()))[0]


def _apply(
    context: Context, dreamer: Dreamer, sketch: Sketch, dream: int
) -> tuple[list[ChangeView], int]:
    """Each change is one command, decided again on what other writers have done meanwhile."""
    real: dict[int, int] = {}

    def decide(proposal: Proposal, call: CommandContext) -> list[Draft]:
        subjects = tuple(real.get(each, each) for each in proposal.subjects)
        sources = tuple(real.get(each, each) for each in proposal.sources)
        if max(subjects + sources, default=0) >= SKETCHED:
            return []  # It builds on a change that was refused.
        proposal = replace(proposal, subjects=subjects, sources=sources)
        return journaled(context.state, dreamer, proposal, dream, call.position)

    views, energy, done = [], 0, 0
    with context.ports.progress("Dreaming", len(sketch.plan)) as reached:
        while done < len(sketch.plan):
            made, count = [], 0
            with writing(context) as writer:
                while count < _EVENTS_AT_ONCE and done < len(sketch.plan):
                    proposal, sketched = sketch.plan[done]
                    recorded = _step(context, writer, partial(decide, proposal))
                    positions = [entry.seal.position for entry in recorded]
                    real.update(zip(sketched, positions, strict=False))
                    made += positions[:1]
                    energy += proposal.energy if recorded else 0
                    done, count = done + 1, count + len(sketched)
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
            for position, change in () if repeated else reversed(waiting):
                _reverse(context, writer, dreamer, position, change)
            writer.run("dream.undo", Decision.unanswered(lambda *_: []), command)
        context.stand_at(context.live.position, context.live.state)
        undone = [change.id for _, change in named(context.state, command.id)[1] if change.undone]
        return Undone(undone, dreamer.wake(context))


def _reverse(
    context: Context, writer: Writer, dreamer: Dreamer, position: int, change: Change
) -> None:
    lead, *effects = command_starting_at(context.ports.store, position)
    undone = Draft(ChangeUndone(position), causes=(position,), audience=lead.seal.audience)
    # Each event is reversed on the state that reversing the later ones has left.
    state, drafts = context.state.overlay(), list[Draft]()
    for effect in reversed(effects):
        more = dreamer.reverse(state, change.made, effect)
        try_out(state, more, SKETCHED + len(drafts), context.now)
        drafts += more
    once = list({it.event: it for it in drafts}.values())
    _step(context, writer, lambda _: [undone, *once])
