"""What may be asked of memory, and what is decided."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, Query, Text, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Audience, Draft, Occasion
from dreamledger.domain.memory.events import (
    Layer,
    MemoriesRecalled,
    MemoryErased,
    MemoryObserved,
    ProjectNamed,
    Source,
)
from dreamledger.domain.memory.state import MemoryState

InProject = Annotated[Label | None, about("Only this project's memories, and the global ones.")]
InLayer = Annotated[Layer | None, about("Only this layer.")]


class Observe(Arguments, frozen=True):
    text: Annotated[Text, about("What to remember.")]
    session: Annotated[Handle | None, about("The conversation it came from.")] = None
    speaker: Annotated[Label | None, about("Who said it.")] = None
    project: Annotated[Label | None, about("Its project. Without one it is global.")] = None
    layer: Annotated[Layer, about("Where it is kept.")] = "episodic"
    source: Annotated[
        Source | None, about("Whose words: by default user for the owner, assistant for an agent.")
    ] = None


class Recall(Arguments, frozen=True):
    query: Annotated[Query, about("Words or a question. Nothing in it is syntax.")]
    limit: Annotated[Count, about("The most hits to give.")] = 10
    project: InProject = None
    layer: InLayer = None
    peek: Annotated[bool, about("Record nothing.")] = False
    session: Annotated[Handle | None, about("The conversation that is asking.")] = None


def observe(command: Observe, occasion: Occasion, project: int | None) -> list[Draft]:
    """`project` is the position at which the command's project was named, if it has been."""
    is_owner = occasion.role == "owner"
    source = command.source or ("user" if is_owner else "assistant")
    if source == "user" and not is_owner:
        raise Refused("forbidden", "Only the owner speaks as the user. Use assistant or tool.")
    if command.layer == "directive" and source != "user":
        raise Refused(
            "not_the_users_words", "Only the user's own words make a directive. Use another layer."
        )
    drafts = []
    if command.project is not None and project is None:
        project = occasion.position
        drafts.append(Draft(ProjectNamed(), {"name": command.project}, session=command.session))
    texts = {"text": command.text}
    if command.speaker is not None:
        texts["speaker"] = command.speaker
    causes = () if project is None else (project,)
    drafts.append(
        Draft(MemoryObserved(command.layer, source, project), texts, causes, command.session)
    )
    return drafts


def remember(text: str, session: str | None, audience: Audience, causes: tuple[int, ...]) -> Draft:
    """What another domain tells, such as a narration, as a global episodic memory."""
    event = MemoryObserved("episodic", "assistant", None)
    return Draft(event, {"text": text}, causes, session, audience)


def recall(state: MemoryState, command: Recall, scores: dict[int, float]) -> list[Draft]:
    """Search proposed `scores` before the lock was taken; what was erased since is dropped."""
    given = {
        position: score
        for position, score in scores.items()
        if (memory := state.memories.find(position)) and memory.status != "erased"
    }
    if not given:
        return []
    event = MemoriesRecalled(tuple(given), tuple(given.values()), "keyword")
    return [Draft(event, {"query": command.query}, tuple(given), command.session)]


def erase(state: MemoryState, positions: Iterable[int], erasure: int) -> list[Draft]:
    """Marks the memories among the texts that the event at `erasure` removes."""
    return [
        Draft(MemoryErased(position), causes=(erasure,))
        for position in positions
        if state.memories.find(position)
    ]
