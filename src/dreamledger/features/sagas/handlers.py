"""Deciding each kind of saga, and a critique. Models are asked before the lock is taken."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from dreamledger.domain.ledger.errors import InvalidInput, Refused
from dreamledger.domain.ledger.limits import HANDLE_CHARS
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.privacy import require_recording
from dreamledger.domain.sagas import language, narrative, procedures
from dreamledger.domain.sagas.commands import Agent, Critique, Generate, Import, Instruct
from dreamledger.domain.sagas.events import RunCritiqued
from dreamledger.domain.sagas.tale import Lesson, Line, RunStep, Tale
from dreamledger.features.domains import Context
from dreamledger.features.progress.badges import event_for, with_badge
from dreamledger.features.sagas import saga_events
from dreamledger.features.sagas.runs import Run, gather
from dreamledger.projections.models import Model, ModelFailed, Models
from dreamledger.projections.sagas import opinions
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
    points = narrative.points_of(run.steps, command.success)
    plain = narrative.tell(command.agent, command.success, run.steps, points)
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
    points = narrative.points_of(run.steps, False)
    model = context.port(Models).for_stage("guide") if may_ask and points.readings else None
    answer = _ask(model, lambda it: opinions.guided(it, run.steps, points, command.task))

    def decide(context: Context, call: CommandContext) -> list[Draft]:
        if not _still_good(context, command.session, run):
            return critique(context, command, False)(context, call)
        said = answer.value or narrative.critique(points) or Lesson("")
        texts = {k: v for k, v in (("text", said.text), ("fallback", answer.fallback)) if v}
        causes = tuple(at for index in said.cites if (at := run.steps[index].position))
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
    """A saga written elsewhere. Its advice is its lessons, and each text is a step of its own."""
    # Masked again, since an escape may have hidden a secret's shape.
    commands = [
        it._replace(text=it.text and masked(it.text)) for it in language.parse(command.commands)
    ]
    if problems := language.problems(commands):
        raise Refused("invalid_saga", " ".join(["That is not a whole saga.", *problems[:5]]))
    try:
        agent: str = msgspec.convert((commands[0].text or "").strip(), Agent)
    except msgspec.ValidationError:
        raise InvalidInput(
            "invalid_argument",
            f"CREO names the agent, in one line of up to {HANDLE_CHARS} characters.",
        ) from None
    steps: list[RunStep] = []
    lines, lessons = [], []
    for each in commands:
        told = each.verb in ("PERTURBO", "SUGGERO")
        lines.append(Line(each, (len(steps),) if told else ()))
        if each.verb == "SUGGERO":
            lessons.append(Lesson(each.text or "", (len(steps),)))
        if told:
            steps.append(RunStep(each.text or "", "critique" if each.verb == "SUGGERO" else "step"))
    tale = Tale(agent, "run", commands[-2].verb == "OSTENDO", lines, lessons, "caller")
    return saga_events.drafts(context, command, call, Run(steps), tale)
