"""A saga as the events of one command: its steps, its lessons, its commands, the Animus."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from dreamledger.domain.ledger.record import CommandContext, Draft, Event, Texts
from dreamledger.domain.memory.commands import check_layer
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sagas import events
from dreamledger.domain.sagas.animus import perturb
from dreamledger.domain.sagas.commands import Telling
from dreamledger.domain.sagas.language import printed
from dreamledger.domain.sagas.state import agent_key
from dreamledger.domain.sagas.tale import Tale, clipped
from dreamledger.features.domains import Context
from dreamledger.features.memory.scope import project_for_writing
from dreamledger.features.sagas.runs import Run


class Origin(NamedTuple):
    """`session` is that of a saga which nobody asked for. `task` was drawn from the `sources`."""

    project: int | None
    task: str | None
    session: str | None = None
    sources: tuple[int, ...] = ()


def drafts(
    context: Context, command: Telling, call: CommandContext, run: Run, tale: Tale
) -> list[Draft]:
    project, first = project_for_writing(context, command.project, call)
    call = replace(call, position=call.position + len(first))
    return first + of_a_tale(context, Origin(project, command.task), call, run, tale)


def of_a_tale(
    context: Context, origin: Origin, call: CommandContext, run: Run, tale: Tale
) -> list[Draft]:
    """Each text names as its causes all that it was made from, so that an erasure reaches it."""
    (project, task, session, sources), made = origin, list[Draft]()

    def emit(event: Event, texts: Texts | None, causes: Iterable[int]) -> int:
        made.append(Draft(event, texts, tuple(sorted(set(causes))), audience=run.audience))
        return call.position + len(made) - 1

    heading = {"task": task or ""} | ({"session": session} if session else {})
    saga = emit(events.SagaBegun(), heading, (*sources, project) if project else sources)
    kinds = {"step": events.StepLogged(), "critique": events.RunCritiqued("caller")}
    at = [
        step.position or emit(kinds[step.kind], {"text": step.text}, [saga]) for step in run.steps
    ]
    # A model may have drawn on any step that it was shown, whichever it cites.
    shown = [at[index] for index in tale.shown]
    shown += filter(None, (run.steps[index].ended for index in tale.shown))

    lessons = []
    # What a session set out to do says little of the errors that it met on the way.
    about = f"{tale.agent}, on {clipped(task, 200)}" if task and not session else tale.agent
    for it in {it.text: it for it in tale.lessons}.values():
        text = f"Lesson for {about}: {it.text}"
        check_layer(context.port(Policy), call.role, "consolidated", text)
        causes = [saga, *shown, *(at[index] for index in it.cites)]
        causes += filter(None, (run.steps[index].ended for index in it.cites))
        known_by = {"error": it.error, "places": " ".join(it.places), "outcome": it.outcome}
        texts = {"text": text} | {name: each for name, each in known_by.items() if each}
        lessons.append(emit(MemoryObserved("consolidated", "assistant", project), texts, causes))

    cited = tuple(tuple(at[index] for index in line.cites) or (saga,) for line in tale.lines)
    texts = {"commands": "\n".join(printed(line.command) for line in tale.lines)}
    if tale.fallback:
        texts["fallback"] = tale.fallback
    told = events.SagaTold(
        saga, tale.agent, tale.kind, tale.success, tale.by, project, cited, tuple(lessons)
    )
    outputs = filter(None, (run.steps[index].ended for it in tale.lines for index in it.cites))
    quoted = (*outputs, *(it for each in cited for it in each))
    telling = emit(told, texts, [saga, *shown, *lessons, *quoted])
    was = context.state.animi.find(agent_key(tale.agent))
    emit(perturb(was, tale.agent, tale.kind, tale.success, call.now), None, [telling])
    return made
