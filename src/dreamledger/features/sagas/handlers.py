"""Deciding each kind of saga, and a critique. Models are asked before the lock is taken."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.privacy import require_recording
from dreamledger.domain.sagas import narrative, procedures
from dreamledger.domain.sagas.commands import Critique, Generate, Import, Instruct
from dreamledger.domain.sagas.events import RunCritiqued
from dreamledger.domain.sagas.imports import imported
from dreamledger.domain.sagas.tale import Lesson
from dreamledger.features.domains import Context
from dreamledger.features.progress.badges import event_for, with_badge
from dreamledger.features.sagas import saga_events
from dreamledger.features.sagas.runs import Run, gather
from dreamledger.projections.models import Model, ModelFailed, Models
from dreamledger.projections.sagas import opinions, readings
from dreamledger.projections.sagas.procedures import steps_in

T = TypeVar("T")

Decide = Callable[[Context, CommandContext], list[Draft]]


class _Answer(NamedTuple, Generic[T]):
    """`badge` is the explore event of a model that answered, usably or not."""

    value: T | None = None
    fallback: str | None = None
    badge: str | None = None

    def rewarded(self, context: Context, drafts: list[Draft], call: CommandContext) -> list[Draft]:
        return with_badge(context, drafts, self.badge, call.position) if self.badge else drafts


def _ask(model: Model | None, ask: Callable[[Model], T]) -> _Answer[T]:
    if model is None:
        return _Answer()
    try:
        return _Answer(ask(model), None, event_for(model))
    except ModelFailed as failure:
        return _Answer(None, failure.message)
    except opinions.Unsound as fault:
        return _Answer(None, f"The model's answer was set aside: {fault}.", event_for(model))


def _still_good(context: Context, session: str | None, run: Run) -> bool:
    if session is not None:
        require_recording(context.state, session)
    return not run.is_stale(context)


def generate(context: Context, command: Generate, may_ask: bool) -> Decide:
    run = gather(context, command.session, command.log, command.critiques)
    points, story, lessons, _ = readings.read(run.steps, run.calls, command.success)
    plain = narrative.told(command.agent, command.success, run.steps, story, lessons)
    model = context.port(Models).for_stage("saga") if may_ask and points.readings else None
    answer = _ask(model, lambda it: opinions.retold(it, plain, run.steps, points, command.task))

    def decide(context: Context, call: CommandContext) -> list[Draft]:
        if not _still_good(context, command.session, run):
            return generate(context, command, False)(context, call)
        tale = answer.value or plain._replace(fallback=answer.fallback)
        drafts = saga_events.drafts(context, command, call, run, tale)
        return answer.rewarded(context, drafts, call)

    return decide


def critique(context: Context, command: Critique, may_ask: bool) -> Decide:
    run = gather(context, command.session, command.log)
    points, _, _, by_rules = readings.read(run.steps, run.calls, False)
    model = context.port(Models).for_stage("guide") if may_ask and points.readings else None
    answer = _ask(model, lambda it: opinions.guided(it, run.steps, points, command.task))

    def decide(context: Context, call: CommandContext) -> list[Draft]:
        if not _still_good(context, command.session, run):
            return critique(context, command, False)(context, call)
        said = answer.value or by_rules or Lesson("")
        texts = {k: v for k, v in (("text", said.text), ("fallback", answer.fallback)) if v}
        cited = (run.steps[index] for index in said.cites)
        causes = tuple(at for it in cited for at in (it.position, it.ended) if at)
        event = RunCritiqued("model" if answer.value else "rules")
        drafts = [Draft(event, texts, causes, command.session, run.audience)] if texts else []
        return answer.rewarded(context, drafts, call)

    return decide


def instruct(context: Context, command: Instruct, call: CommandContext) -> list[Draft]:
    title, steps = steps_in(command.procedure)
    tale = procedures.tell(command.agent, command.kind, steps)
    command = replace(command, task=command.task or title)
    return saga_events.drafts(context, command, call, Run(steps), tale)


def import_(context: Context, command: Import, call: CommandContext) -> list[Draft]:
    tale, steps = imported(command.commands)
    return saga_events.drafts(context, command, call, Run(steps), tale)
