"""A promise is a memory and a quest. These are the events that keep the two in step."""

from __future__ import annotations

from datetime import datetime

from dreamledger.domain.language.topics import topics
from dreamledger.domain.ledger.record import Draft, TextsAt
from dreamledger.domain.memory.events import MemoryArchived
from dreamledger.domain.memory.gate import Admitted
from dreamledger.domain.memory.state import MemoryState
from dreamledger.domain.progress import commands
from dreamledger.domain.progress.state import ProgressState, Quest


class Promised(Admitted, frozen=True, kw_only=True):
    """A promise that is to be a quest."""

    due: datetime | None


def made_before(
    state: ProgressState, text: str, project: int | None, texts_at: TextsAt
) -> list[int]:
    """The memories of the open promises that say the same. A new one takes their place."""
    return [
        it.promise
        for it in commands.watched(state).values()
        if it.promise and it.project == project
        if topics(texts_at(it.promise).get("text", "")) == topics(text)
    ]


def opened(
    text: str, due: datetime | None, memory: int, project: int | None, at: int
) -> list[Draft]:
    title = text if len(text) <= 200 else f"{text[:199].rstrip()}…"
    return commands.open_traced(title, due, at, project, (memory,), memory)


def settled(state: MemoryState, quest: Quest) -> list[Draft]:
    """A promise that is kept or given up is no longer something to know."""
    memory = state.memories.find(quest.promise or 0)
    if quest.promise and memory and memory.current and not memory.pinned:
        event = MemoryArchived(quest.promise, "asked")
        return [Draft(event, causes=(quest.promise,), audience=memory.audience)]
    return []
