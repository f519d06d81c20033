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
Rearrangement = Literal["move", "group", "expand", "merge", "duplicate"]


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


class NotesMerged(Event, frozen=True):
    """`note` said the same as `into`, and has left `origin`, which is null if it waited."""

    wire = "tree.notes_merged"
    note: int
    origin: int | None
    into: int


class FolderLinked(Event, frozen=True):
    """Text: `folder`."""

    wire = "tree.linked"
    tree: int


class Piece(Struct, frozen=True, gc=False, array_like=True):
    """A heading of a file, or at level 0 a note. `words` is where its text is, of `chars`."""

    item: int
    parent: int
    words: int
    level: int
    chars: int


class FileSeen(Event, frozen=True):
    """How a node stands in the linked folder. One that is only a folder has no `pieces`.

    Text: its `file` name, and the `layout` of the space between the pieces if that is unusual.
    """

    wire = "tree.file_seen"
    node: int
    parent: int
    named: int
    pieces: tuple[Piece, ...] | None


class FileGone(Event, frozen=True):
    wire = "tree.file_gone"
    node: int


class ChangeProposed(Event, frozen=True, omit_defaults=True):
    """A dream's change that waits for the owner. Text: the `name` of a node that it would add."""

    wire = "tree.proposed"
    tree: int
    kind: Rearrangement
    reason: str
    subjects: tuple[int, ...]
    confidence: float
    model: str | None = None


class ProposalAnswered(Event, frozen=True):
    wire = "tree.answered"
    proposal: int
    accepted: bool
