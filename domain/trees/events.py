"""What happens to trees.

A node is known by the position of the event that added it, and a tree by its root's. A `note` is
the position of the memory that holds its words, made in the command that first names it here.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import Event

By = Literal["caller", "placement", "dream"]
"""Who chose: whoever gave the command, `tree.place`, or a dream."""
IdeaSource = Literal["chat", "raw_idea"]
Stage = Literal["placement", "cleanup", "drain", "understanding"]


class Candidate(Struct, frozen=True, gc=False):
    node: int
    confidence: float


class NodeAdded(Event, frozen=True, omit_defaults=True):
    """Text: `name`. A root has no parent. `heading` is its level in a document; 0 is the file."""

    wire = "tree.node_added"
    parent: int | None
    by: By = "caller"
    heading: int | None = None


class NodeRenamed(Event, frozen=True):
    """Text: `name`."""

    wire = "tree.node_renamed"
    node: int
    by: By


class NodeMoved(Event, frozen=True):
    wire = "tree.node_moved"
    node: int
    origin: int
    parent: int
    by: By
    reason: str
    confidence: float


class NodeDeleted(Event, frozen=True):
    """It is empty by now. If it was merged, its id stands for `into` from here on."""

    wire = "tree.node_deleted"
    node: int
    by: By
    into: int | None = None


class NodeRestored(Event, frozen=True):
    wire = "tree.node_restored"
    node: int
    parent: int


class NotePlaced(Event, frozen=True):
    """`origin` is null if it was in no node."""

    wire = "tree.note_placed"
    note: int
    origin: int | None
    node: int
    by: By
    reason: str
    confidence: float


class NoteDismissed(Event, frozen=True):
    wire = "tree.note_dismissed"
    note: int


class IdeaHeld(Event, frozen=True):
    """A note with no clear home waits on the root."""

    wire = "tree.idea_held"
    note: int
    tree: int
    source: IdeaSource
    candidates: tuple[Candidate, ...]


class IdeaEscalated(Event, frozen=True):
    wire = "tree.idea_escalated"
    note: int
    attempts: int
    candidates: tuple[Candidate, ...]


class IdeaReturned(Event, frozen=True):
    """It is pending again. After a `retry`, unlike an undo, dreams may place it anew."""

    wire = "tree.idea_returned"
    note: int
    retry: bool


class ItemPinned(Event, frozen=True):
    """`item` is a node or a note."""

    wire = "tree.pinned"
    item: int
    pinned: bool


class PerspectiveNamed(Event, frozen=True):
    """Text: `perspective`."""

    wire = "tree.perspective_named"
    tree: int


class NodeUnderstood(Event, frozen=True):
    """Text: `summary`. With no `perspective` it is for navigation."""

    wire = "tree.node_understood"
    node: int
    perspective: int | None
    energy: int
    model: str | None


class TreeScheduled(Event, frozen=True):
    """With no `timezone` it goes by the ledger's."""

    wire = "tree.scheduled"
    tree: int
    dream_time: str | None
    timezone: str | None


class ModelAssigned(Event, frozen=True):
    """`model` names a table under `[models]` in config.toml."""

    wire = "tree.model_assigned"
    tree: int
    stage: Stage
    model: str | None


class EnergyCapped(Event, frozen=True):
    wire = "tree.energy_capped"
    tree: int
    energy: int | None
