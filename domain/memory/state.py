"""Memories as they stand. Their words stay in the ledger, at each memory's position."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Audience, Stamp, event_id
from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.memory.events import (
    Layer,
    MemoriesRecalled,
    MemoryErased,
    MemoryObserved,
    ProjectNamed,
    Source,
)

Status = Literal["active", "disputed", "merged", "superseded", "archived", "erased"]


class Project(Struct, frozen=True, gc=False):
    id: str


class Memory(Struct, frozen=True, gc=False, array_like=True):
    id: str
    layer: Layer
    source: Source
    session: str | None
    project: int | None
    happened: datetime
    audience: Audience
    status: Status = "active"
    recalls: int = 0


class MemoryState:
    projects: Shelf[int, Project]
    memories: Shelf[int, Memory]


SHELVES = {
    "projects": Holds("project", Project),
    "memories": Holds("memory", Memory),
}
VERSION = 1


def _project_named(state: MemoryState, event: ProjectNamed, stamp: Stamp) -> None:
    state.projects[stamp.position] = Project(event_id(stamp.position, stamp.command))


def _observed(state: MemoryState, event: MemoryObserved, stamp: Stamp) -> None:
    id = event_id(stamp.position, stamp.command)
    state.memories[stamp.position] = Memory(
        id, event.layer, event.source, stamp.session, event.project, stamp.happened, stamp.audience
    )


def _recalled(state: MemoryState, event: MemoriesRecalled, stamp: Stamp) -> None:
    for position in event.memories:
        if memory := state.memories.find(position):
            state.memories[position] = replace(memory, recalls=memory.recalls + 1)


def _erased(state: MemoryState, event: MemoryErased, stamp: Stamp) -> None:
    if memory := state.memories.find(event.memory):
        state.memories[event.memory] = replace(memory, status="erased")


EVOLVE: Evolve = {
    ProjectNamed: _project_named,
    MemoryObserved: _observed,
    MemoriesRecalled: _recalled,
    MemoryErased: _erased,
}
