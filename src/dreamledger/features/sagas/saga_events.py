"""A saga as the events of one command: its steps, its lessons, its commands, the Animus."""

from __future__ import annotations

from collections.abc import Iterable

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


def drafts(
    context: Context, command: Telling, call: CommandContext, run: Run, tale: Tale
) -> list[Draft]:
    """Each text names as its causes all that it was made from, so that an erasure reaches it."""
    project, made = project_for_writing(context, command.project, call)

    def emit(event: Event, texts: Texts | None, causes: Iterable[int]) -> int:
        made.append(Draft(event, texts, tuple(sorted(set(causes))), audience=run.audience))
        return call.position + len(made) - 1

    saga = emit(events.SagaBegun(), {"task": command.task or ""}, [project] if project else [])
    kinds = {"step": events.StepLogged(), "critique": events.RunCritiqued("caller")}
    at = [
        step.position or emit(kinds[step.kind], {"text": step.text}, [saga]) for step in run.steps
    ]
    # A model may have drawn on any step that it was shown, whichever it cites.
    shown = [at[index] for index in tale.shown]

    lessons = []
    about = f"{tale.agent}, on {clipped(command.task, 200)}" if command.task else tale.agent
    for words, cites in dict(tale.lessons).items():
        text = f"Lesson for {about}: {words}"
        check_layer(context.port(Policy), call.role, "consolidated", text)
        causes = [saga, *shown, *(at[index] for index in cites)]
        lesson = MemoryObserved("consolidated", "assistant", project)
        lessons.append(emit(lesson, {"text": text}, causes))

    cited = tuple(tuple(at[index] for index in line.cites) or (saga,) for line in tale.lines)
    texts = {"commands": "\n".join(printed(line.command) for line in tale.lines)}
    if tale.fallback:
        texts["fallback"] = tale.fallback
    told = events.SagaTold(
        saga, tale.agent, tale.kind, tale.success, tale.by, project, cited, tuple(lessons)
    )
    telling = emit(told, texts, [saga, *shown, *lessons, *(it for each in cited for it in each)])
    was = context.state.animi.find(agent_key(tale.agent))
    emit(perturb(was, tale.agent, tale.kind, tale.success, call.now), None, [telling])
    return made
