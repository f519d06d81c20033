"""Views of sagas and of the Animus."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

from dreamledger.domain.sagas.animus import relaxed
from dreamledger.domain.sagas.events import Author, Kind
from dreamledger.domain.sagas.state import SagasState, agent_key

_SLIGHT, _MARKED, _STRONG = 0.05, 0.25, 0.6


class AnimusView(Struct, frozen=True):
    """Resistance is how cautious the agent is, and magnetism how confident, each from 0 to 1."""

    agent: str
    resistance: float
    magnetism: float
    stance: str
    sagas: int


class SagaHeading(Struct, frozen=True):
    id: str
    agent: str
    kind: Kind
    success: bool
    time: datetime
    task: str | None


class SagaView(SagaHeading, frozen=True):
    """`cites` has the ids of the events behind each command, and `lessons` those of memories.

    `commands` is empty once erased. `fallback` says why a model's answer was not used.
    """

    commands: list[str]
    cites: list[list[str]]
    lessons: list[str]
    by: Author
    fallback: str | None


def animus_view(state: SagasState, agent: str, now: datetime) -> AnimusView:
    animus = state.animi.find(agent_key(agent))
    resistance, magnetism = (round(each, 4) for each in relaxed(animus, now))
    stance = " and ".join(_degree(resistance, "cautious") + _degree(magnetism, "confident"))
    return AnimusView(agent, resistance, magnetism, stance or "calm", animus.sagas if animus else 0)


def _degree(value: float, word: str) -> list[str]:
    degrees = (_STRONG, f"very {word}"), (_MARKED, word), (_SLIGHT, f"a little {word}")
    return [words for least, words in degrees if value >= least][:1]


def stance_in_words(animus: AnimusView) -> str:
    """What the brief tells the agent."""
    words = (
        f"{animus.agent} is {animus.stance}"
        f" (resistance {animus.resistance:.2f}, magnetism {animus.magnetism:.2f})."
    )
    if animus.resistance >= _MARKED:
        words += " Check each step, and change course at the first failure."
    if animus.magnetism >= _MARKED:
        words += " Trust what has worked, and use it again."
    return words
