"""Making memories, and recording that they were given out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Text, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Audience, CommandContext, Draft, Role, Texts
from dreamledger.domain.memory.events import (
    Form,
    Layer,
    MemoriesRecalled,
    MemoriesShown,
    MemoryObserved,
    Mode,
    RuleProposed,
    Source,
)
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import MemoryState

FromSession = Annotated[Handle | None, about("The conversation it came from.")]
ToProject = Annotated[
    Label | None, about("Its project: a name, or a path in a repository. Without one it is global.")
]


class Observe(Arguments, frozen=True):
    text: Annotated[Text, about("What to remember.")]
    session: FromSession = None
    speaker: Annotated[Label | None, about("Who said it.")] = None
    project: ToProject = None
    layer: Annotated[Layer, about("Where it is kept.")] = "episodic"
    source: Annotated[
        Source | None, about("Whose words: by default user for the owner, assistant for an agent.")
    ] = None


class Propose(Arguments, frozen=True):
    text: Annotated[Text, about("The rule.")]
    session: FromSession = None
    project: ToProject = None


def check_layer(policy: Policy, role: Role, layer: Layer, text: str) -> None:
    if not policy.may_write(role, layer):
        raise Refused("forbidden", f"The {role} may not write to the {layer} layer.")
    most = policy.of[layer].max_chars
    if most is not None and len(text) > most:
        raise Refused(
            "too_large",
            f"A memory in the {layer} layer has at most {most:,} characters, and this has"
            f" {len(text):,}. Keep where it is, not what it says, or use another layer.",
        )


def observe(
    policy: Policy,
    command: Observe,
    role: Role,
    project: int | None,
    origin: str | None = None,
    echo: bool = False,
) -> Draft:
    """`project` is the position at which the command's project was named."""
    source = command.source or ("user" if role == "owner" else "assistant")
    if source == "user" and role != "owner":
        raise Refused("forbidden", "Only the owner speaks as the user. Use assistant or tool.")
    if command.layer == "directive" and source != "user":
        raise Refused(
            "not_the_users_words",
            "Only the user's own words make a directive. Use memory.propose, or another layer.",
        )
    check_layer(policy, role, command.layer, command.text)
    texts = {"text": command.text}
    if command.speaker is not None:
        texts["speaker"] = command.speaker
    if origin is not None:
        texts["origin"] = origin
    event = MemoryObserved(command.layer, source, project, echo)
    return Draft(event, texts, () if project is None else (project,), command.session)


def propose(
    policy: Policy, command: Propose, call: CommandContext, project: int | None, at: int
) -> list[Draft]:
    """`at` is where the memory will stand."""
    said = Observe(command.text, command.session, layer="consolidated", source="assistant")
    return [
        observe(policy, said, call.role, project),
        Draft(RuleProposed(at, True), causes=(at,), session=command.session),
    ]


def remember(text: str, session: str | None, audience: Audience, causes: tuple[int, ...]) -> Draft:
    """What another domain tells, such as a narration, as a global episodic memory."""
    event = MemoryObserved("episodic", "assistant", None)
    return Draft(event, {"text": text}, causes, session, audience)


def recall(
    state: MemoryState, query: str, scores: dict[int, float], mode: Mode, asker: Asker
) -> list[Draft]:
    given = _unerased(state, scores)
    event = MemoriesRecalled(given, tuple(scores[position] for position in given), mode)
    return _giving(state, event, {"query": query}, asker)


def show(
    state: MemoryState, form: Form, texts: Texts | None, memories: Iterable[int], asker: Asker
) -> list[Draft]:
    return _giving(state, MemoriesShown(_unerased(state, memories), form), texts, asker)


Asker = tuple[str | None, int | None]
"""The session and the project that memories were given to."""


def _unerased(state: MemoryState, positions: Iterable[int]) -> tuple[int, ...]:
    """They were chosen before the lock was taken, so some may have been erased since."""
    return tuple(
        position
        for position in positions
        if (memory := state.memories.find(position)) and memory.status != "erased"
    )


def _giving(
    state: MemoryState, event: MemoriesRecalled | MemoriesShown, texts: Texts | None, asker: Asker
) -> list[Draft]:
    if not event.memories:
        return []
    session, project = asker
    hidden = any(it.audience == "dm" for it in state.memories.find_all(event.memories).values())
    causes = event.memories + ((project,) if project else ())
    return [Draft(event, texts, causes, session, "dm" if hidden else "all")]
