"""The shape of trees. Names, notes and summaries stay in the ledger, found by position."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Index, Shelf
from dreamledger.domain.ledger.state import Evolve, State
from dreamledger.domain.trees import events
from dreamledger.domain.trees.events import By, Candidate, IdeaSource, Stage

Status = Literal["pending", "placed", "escalated", "dismissed"]


class Tree(Struct, frozen=True, gc=False):
    id: str
    edited: int
    """The position of the last change that was not a dream's."""
    dream_time: str | None = None
    timezone: str | None = None
    scheduled: datetime | None = None
    models: tuple[tuple[Stage, str], ...] = ()
    budget: int | None = None
    energy: int = 0
    linked: int | None = None
    """Where the name of its folder is."""


class Node(Struct, frozen=True, gc=False, array_like=True):
    id: str
    tree: int
    parent: int | None
    named: int
    """Where its name is."""
    added: datetime
    by: By
    """Who put it where it is."""
    generated: bool
    heading: int | None
    handled: datetime | None = None
    """When a person last moved, renamed or restored it."""
    pinned: bool = False
    children: int = 0
    notes: int = 0
    revision: int = 0
    """Rises whenever its name, its notes or its list of children change."""
    deleted: bool = False
    into: int | None = None

    @property
    def kind(self) -> Literal["branch", "file", "heading"]:
        return "branch" if self.heading is None else "heading" if self.heading else "file"


class Note(Struct, frozen=True, gc=False, array_like=True):
    """One that has ever waited has a `source`."""

    id: str
    tree: int
    added: datetime
    status: Status = "pending"
    parent: int | None = None
    by: By = "caller"
    reason: str | None = None
    confidence: float | None = None
    handled: datetime | None = None
    pinned: bool = False
    source: IdeaSource | None = None
    candidates: tuple[Candidate, ...] = ()
    attempts: int = 0
    retries: int = 0


class Summary(Struct, frozen=True, gc=False, array_like=True):
    """Where its text is, and the revision of the node that it tells of."""

    at: int
    revision: int


class File(Struct, frozen=True, gc=False, array_like=True):
    """The last that was seen of a node in the linked folder, and where that was recorded."""

    tree: int
    at: int
    seen: events.FileSeen
    gone: bool = False


class Proposed(Struct, frozen=True, gc=False, array_like=True):
    id: str
    change: events.ChangeProposed
    time: datetime
    accepted: bool | None = None


class TreesState(State):
    nodes: Shelf[int, Node]
    trees: Shelf[int, Tree]
    notes: Shelf[int, Note]
    summaries: Shelf[str, Summary]
    perspectives: Index[int, int]
    """The tree of each."""
    files: Index[int, File]
    tree_proposals: Index[int, Proposed]


def summary_key(node: int, perspective: int | None) -> str:
    return f"{node}/{perspective or 0}"


def _set(shelf: Shelf[int, Any], key: int, **fields: Any) -> None:
    if found := shelf.find(key):
        shelf[key] = replace(found, **fields)


def _count(state: TreesState, at: int | None, children: int = 0, notes: int = 0) -> None:
    if at and (node := state.nodes.find(at)):
        state.nodes[at] = replace(
            node,
            children=node.children + children,
            notes=node.notes + notes,
            revision=node.revision + 1,
        )


def _edited(state: TreesState, tree: int, stamp: Stamp, by: By = "caller") -> None:
    if by != "dream":
        _set(state.trees, tree, edited=stamp.position)


def _added(state: TreesState, event: events.NodeAdded, stamp: Stamp) -> None:
    at, id = stamp.position, event_id(stamp.position, stamp.command)
    parent = state.nodes.find(event.parent) if event.parent else None
    # If a salvage could not save its parent, it stands as a tree of its own.
    tree, above = (parent.tree, event.parent) if parent else (at, None)
    state.nodes[at] = Node(
        id, tree, above, at, stamp.happened, event.by, event.by == "dream", event.heading
    )
    if parent is None:
        state.trees[at] = Tree(id, at)
    _count(state, event.parent, children=1)
    _edited(state, tree, stamp, event.by)


def _renamed(state: TreesState, event: events.NodeRenamed, stamp: Stamp) -> None:
    if node := state.nodes.find(event.node):
        handled = stamp.happened if event.by == "caller" else node.handled
        _set(state.nodes, event.node, named=stamp.position, handled=handled)
        _count(state, event.node)
        _edited(state, node.tree, stamp, event.by)


def _moved(state: TreesState, event: events.NodeMoved, stamp: Stamp) -> None:
    node, parent = state.nodes.find(event.node), state.nodes.find(event.parent)
    if node and parent and node.tree == parent.tree:
        handled = stamp.happened if event.by == "caller" else node.handled
        _set(state.nodes, event.node, parent=event.parent, by=event.by, handled=handled)
        _count(state, node.parent, children=-1)
        _count(state, event.parent, children=1)
        _edited(state, node.tree, stamp, event.by)


def _deleted(state: TreesState, event: events.NodeDeleted, stamp: Stamp) -> None:
    if node := state.nodes.find(event.node):
        _set(state.nodes, event.node, deleted=True, into=event.into)
        _count(state, node.parent, children=-1)
        _edited(state, node.tree, stamp, event.by)


def _restored(state: TreesState, event: events.NodeRestored, stamp: Stamp) -> None:
    if node := state.nodes.find(event.node):
        state.nodes[event.node] = replace(
            node, deleted=False, into=None, parent=event.parent, handled=stamp.happened
        )
        _count(state, event.parent, children=1)
        _edited(state, node.tree, stamp)


def _placed(state: TreesState, event: events.NotePlaced, stamp: Stamp) -> None:
    if node := state.nodes.find(event.node):
        was = state.notes.find(event.note)
        note = was or Note(event_id(event.note, stamp.command), node.tree, stamp.happened)
        state.notes[event.note] = replace(
            note,
            tree=node.tree,
            status="placed",
            parent=event.node,
            by=event.by,
            reason=event.reason,
            confidence=event.confidence,
            handled=stamp.happened if was and event.by == "caller" else note.handled,
        )
        _count(state, note.parent, notes=-1)
        _count(state, event.node, notes=1)
        _edited(state, node.tree, stamp, event.by)


def _lift(state: TreesState, at: int, note: Note, stamp: Stamp, **fields: Any) -> None:
    state.notes[at] = replace(note, parent=None, reason=None, confidence=None, **fields)
    if note.parent:
        _count(state, note.parent, notes=-1)
        _edited(state, note.tree, stamp)


def _dismissed(state: TreesState, event: events.NoteDismissed, stamp: Stamp) -> None:
    if note := state.notes.find(event.note):
        _lift(state, event.note, note, stamp, status="dismissed", pinned=False)


def _returned(state: TreesState, event: events.IdeaReturned, stamp: Stamp) -> None:
    if note := state.notes.find(event.note):
        retries = note.retries + event.retry
        note = replace(note, source=note.source or "raw_idea")
        _lift(state, event.note, note, stamp, status="pending", attempts=0, retries=retries)


def _held(state: TreesState, event: events.IdeaHeld, stamp: Stamp) -> None:
    state.notes[event.note] = Note(
        event_id(event.note, stamp.command),
        event.tree,
        stamp.happened,
        source=event.source,
        candidates=event.candidates,
    )


def _escalated(state: TreesState, event: events.IdeaEscalated, stamp: Stamp) -> None:
    _set(
        state.notes,
        event.note,
        status="escalated",
        attempts=event.attempts,
        candidates=event.candidates,
    )


def _pinned(state: TreesState, event: events.ItemPinned, stamp: Stamp) -> None:
    if item := state.nodes.find(event.item) or state.notes.find(event.item):
        _set(
            state.nodes if isinstance(item, Node) else state.notes, event.item, pinned=event.pinned
        )
        _edited(state, item.tree, stamp)


def _perspective(state: TreesState, event: events.PerspectiveNamed, stamp: Stamp) -> None:
    state.perspectives[stamp.position] = event.tree


def _understood(state: TreesState, event: events.NodeUnderstood, stamp: Stamp) -> None:
    if (node := state.nodes.find(event.node)) and (tree := state.trees.find(node.tree)):
        key = summary_key(event.node, event.perspective)
        state.summaries[key] = Summary(stamp.position, node.revision)
        state.trees[node.tree] = replace(tree, energy=tree.energy + event.energy)


def _scheduled(state: TreesState, event: events.TreeScheduled, stamp: Stamp) -> None:
    _set(
        state.trees,
        event.tree,
        dream_time=event.dream_time,
        timezone=event.timezone,
        scheduled=stamp.happened,
    )


def _assigned(state: TreesState, event: events.ModelAssigned, stamp: Stamp) -> None:
    if tree := state.trees.find(event.tree):
        models = [each for each in tree.models if each[0] != event.stage]
        models += [(event.stage, event.model)] if event.model else []
        _set(state.trees, event.tree, models=tuple(sorted(models)), edited=stamp.position)


def _merged(state: TreesState, event: events.NotesMerged, stamp: Stamp) -> None:
    if note := state.notes.find(event.note):
        _count(state, note.parent, notes=-1)
        _set(state.notes, event.note, status="dismissed", parent=None, reason=None, confidence=None)


def _seen(state: TreesState, event: events.FileSeen, stamp: Stamp) -> None:
    if node := state.nodes.find(event.node):
        state.files[event.node] = File(node.tree, stamp.position, event)
        levels = {it.item: it.level for it in event.pieces or () if it.level}
        for at, level in (*levels.items(), (event.node, None if event.pieces is None else 0)):
            if (it := state.nodes.find(at)) and it.heading != level:
                state.nodes[at] = replace(it, heading=level)


def _proposed(state: TreesState, event: events.ChangeProposed, stamp: Stamp) -> None:
    id = event_id(stamp.position, stamp.command)
    state.tree_proposals[stamp.position] = Proposed(id, event, stamp.happened)


def _answered(state: TreesState, event: events.ProposalAnswered, stamp: Stamp) -> None:
    _set(state.tree_proposals, event.proposal, accepted=event.accepted)


EVOLVE: Evolve = {
    events.NotesMerged: _merged,
    events.FolderLinked: lambda s, e, stamp: _set(s.trees, e.tree, linked=stamp.position),
    events.FileSeen: _seen,
    events.FileGone: lambda s, e, _: _set(s.files, e.node, gone=True),
    events.ChangeProposed: _proposed,
    events.ProposalAnswered: _answered,
    events.NodeAdded: _added,
    events.NodeRenamed: _renamed,
    events.NodeMoved: _moved,
    events.NodeDeleted: _deleted,
    events.NodeRestored: _restored,
    events.NotePlaced: _placed,
    events.NoteDismissed: _dismissed,
    events.IdeaHeld: _held,
    events.IdeaEscalated: _escalated,
    events.IdeaReturned: _returned,
    events.ItemPinned: _pinned,
    events.PerspectiveNamed: _perspective,
    events.NodeUnderstood: _understood,
    events.TreeScheduled: _scheduled,
    events.ModelAssigned: _assigned,
    events.EnergyCapped: lambda s, e, _: _set(s.trees, e.tree, budget=e.energy),
}
