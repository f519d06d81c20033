"""What happens to memories."""

from __future__ import annotations

from typing import Literal

from dreamledger.domain.ledger.record import Event

Layer = Literal["episodic", "consolidated", "semantic", "directive", "reference"]
Source = Literal["user", "assistant", "tool"]


class ProjectNamed(Event, frozen=True):
    """Text: `name`. A project's name is often a path, so other events know only its position."""

    wire = "memory.project_named"


class MemoryObserved(Event, frozen=True):
    """Text: `text`, and `speaker` if there was one."""

    wire = "memory.observed"
    layer: Layer
    source: Source
    project: int | None


class MemoriesRecalled(Event, frozen=True):
    """What an agent was given, best first. Text: `query`."""

    wire = "memory.recalled"
    memories: tuple[int, ...]
    scores: tuple[float, ...]
    mode: Literal["keyword", "hybrid"]


class MemoryErased(Event, frozen=True):
    wire = "memory.erased"
    memory: int
