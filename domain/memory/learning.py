"""What becomes of a lesson that has passed the gate."""

from __future__ import annotations

import re
from typing import Annotated

from dreamledger.domain.language.topics import topics
from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Moment, Query, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Draft, TextsAt
from dreamledger.domain.memory import events
from dreamledger.domain.memory.commands import FromSession
from dreamledger.domain.memory.consolidation import DEPTH
from dreamledger.domain.memory.cues import may_last
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import Kind, Proposer
from dreamledger.domain.memory.faithfulness import is_like
from dreamledger.domain.memory.gate import Admitted, overlap
from dreamledger.domain.memory.promises import makes_one
from dreamledger.domain.memory.second_thoughts import forbids, takes_back, thoughts_in
from dreamledger.domain.memory.state import MemoryState

_CHOOSES = r"(?i)\b(?:use|prefer|with)\b"


class Learn(Arguments, frozen=True):
    statement: Annotated[
        Query, about("One sentence that stands alone, in the user's words as far as they go.")
    ]
    quote: Annotated[Query, about("The user's exact words, from one message that they typed.")]
    kind: Annotated[Kind, about("What it is.")]
    replaces: Annotated[Handle | None, about("The id of a memory that it overrules.")] = None
    everywhere: Annotated[bool, about("It holds in all of the user's projects.")] = False
    due: Annotated[Moment | None, about("When a promise is due, if the quote does not say.")] = None
    session: FromSession = None
    project: Annotated[Label | None, about("The project in which the user said it.")] = None


def may_teach(prompt: str) -> bool:
    """Whether an agent should be asked to look in it for something that lasts."""
    return may_last(prompt) or makes_one(prompt) or any(it.how for it in thoughts_in(prompt))


def learn(
    turn: Target,
    lesson: Admitted,
    by: Proposer,
    at: int,
    session: str | None = None,
    speaker: str | None = None,
) -> list[Draft]:
    """`at` is where the memory will stand."""
    said = turn.memory
    wider = lesson.reach == "asked" and said.project is not None
    event = events.MemoryLearned(
        lesson.layer,
        "user",
        None if lesson.reach == "everywhere" else said.project,
        (turn.position,),
        said.happened,
        lesson.kind,
        by,
        lesson.verbatim,
        wider,
    )
    texts = {"text": lesson.text, "quote": lesson.quote} | ({"speaker": speaker} if speaker else {})
    drafts = [Draft(event, texts, (turn.position,), session, said.audience)]
    if wider:
        drafts.append(Draft(events.RuleProposed(at, True), causes=(at,), audience=said.audience))
    return drafts


def learned_before(state: MemoryState, turn: Target, quote: str, texts_at: TextsAt) -> list[Target]:
    """From the same words of this turn, whatever has become of it since."""
    earlier = state.memories.find_all(turn.memory.lessons).items()
    return [Target(*it) for it in earlier if overlap(texts_at(it[0]).get("quote", quote), quote)]


def is_withdrawn(it: Target) -> bool:
    memory = it.memory
    return memory.status in ("superseded", "erased") or memory.archived_as in (
        "asked",
        "taken_back",
    )


def absorb(guesses: list[Target], lesson: Admitted, at: int) -> list[Draft]:
    """What a cue made of the same words gives way to the lesson, unless it stands higher."""
    lesser = tuple(
        it.position
        for it in guesses
        if it.memory.learned_by == "cue" and it.memory.status == "active" and not it.memory.pinned
        if DEPTH[it.memory.layer] <= DEPTH[lesson.layer]
    )
    return [Draft(events.MemoriesMerged(lesser, at), causes=(at, *lesser))] if lesser else []


def check_replaced(old: Target, text: str, turn: Target, quote: str, just_shown: bool) -> None:
    """Only later words of the user's, on the same subject, overrule a memory."""
    memory = old.memory
    if not memory.current:
        raise Refused("replaced", f"Memory {memory.id} is {memory.status}. Leave out replaces.")
    if memory.pinned:
        raise Refused("pinned", f"Memory {memory.id} is pinned. Ask the user to unpin it.")
    if memory.from_a_file and memory.layer == "directive":
        raise Refused(
            "forbidden", f"Memory {memory.id} stands in a file of rules. Edit that file instead."
        )
    if memory.last_said > turn.memory.happened or turn.position in (
        old.position,
        *memory.drawn_from,
    ):
        raise Refused(
            "not_later", f"Memory {memory.id} is no older than the quote. Quote later words."
        )
    own, said = topics(text), topics(quote)
    is_named = 2 * sum(is_like(it, said) for it in own) >= len(own)
    # "We switched to bun" need not name what it leaves. What forbids is lifted only by name.
    is_a_choice = not forbids(text) and not re.search(r"(?i)\b(?:ask|before|only|must)\b", text)
    turns = is_a_choice and bool(own & said or (thoughts_in(quote) and re.search(_CHOOSES, text)))
    if memory.layer == "directive" and not (
        is_named or turns or (just_shown and takes_back(quote))
    ):
        raise Refused(
            "not_faithful",
            f"The quote does not speak of rule {memory.id}. Quote the words that overrule it, or"
            " leave out replaces.",
        )


def take_back(rules: list[Target], turn: int | None = None) -> list[Draft]:
    causes = (turn,) if turn else ()
    return [
        it.draft(events.MemoryArchived(it.position, "taken_back"), *causes)
        for it in rules
        if it.memory.current and not it.memory.pinned
    ]
