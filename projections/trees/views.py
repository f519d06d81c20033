"""Views of trees. A text is null if it has been erased."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import TextsAt, first_of
from dreamledger.domain.trees import proposals
from dreamledger.domain.trees.commands import item_at, lineage, living, node_at, tree_at
from dreamledger.domain.trees.events import IdeaSource, Rearrangement, Stage
from dreamledger.domain.trees.state import Node, Note, Proposed, Status
from dreamledger.projections.dream.state import DreamtState
from dreamledger.projections.trees.outline import Outline

ProposalStatus = Literal["open", "accepted", "rejected", "outdated"]
_ITEM_CHARS = 200


class TreeView(Struct, frozen=True, kw_only=True):
    """`energy` is all that has been spent, and `budget` the most for one dream."""

    id: str
    name: str | None
    dream_time: str | None
    timezone: str | None
    last_dream_at: datetime | None
    models: dict[Stage, str]
    energy: int
    budget: int | None
    folder: str | None = None


class NoteView(Struct, frozen=True, kw_only=True):
    id: str
    text: str | None
    reason: str | None
    confidence: float | None
    pinned: bool


class NodeView(Struct, frozen=True, kw_only=True):
    """`depth` counts from the node that was asked for. A dream made one that is `generated`."""

    id: str
    parent: str | None
    depth: int
    name: str | None
    summary: str | None
    pinned: bool
    generated: bool
    children: int
    notes: list[NoteView]
    kind: Literal["branch", "file", "heading"] = "branch"


class Ancestor(Struct, frozen=True):
    id: str
    name: str | None


class Shown(Struct, frozen=True):
    """Each node comes before its children. `waiting` counts pending and escalated ideas.

    `above` leads from the root to the parent of the first node. `proposals` counts the open ones.
    """

    tree: TreeView
    nodes: list[NodeView]
    waiting: int
    above: list[Ancestor] = []
    proposals: int = 0


class CandidateView(Struct, frozen=True):
    node: str
    path: list[str | None]
    confidence: float


class Idea(Struct, frozen=True, kw_only=True):
    """`node` is null, and `path` empty, unless it is placed. A path leaves out the root."""

    id: str
    status: Status
    attempts: int
    text: str | None
    source: IdeaSource | None
    node: str | None
    path: list[str | None]
    reason: str | None
    confidence: float | None
    candidates: list[CandidateView]


class TreeItem(Struct, frozen=True):
    """A node with its name, or a note with its first words. `path` is where it is now."""

    id: str
    text: str | None
    path: list[str | None]


class TreeProposal(Struct, frozen=True, kw_only=True):
    """`items` would go into `node`, whose path is `path`, or into a new node there called `name`.

    In a `merge` or a `duplicate`, `node` is the one that is kept. A proposal is `outdated` while
    the tree no longer allows it.
    """

    id: str
    kind: Rearrangement
    status: ProposalStatus
    reason: str
    confidence: float
    model: str | None
    time: datetime
    items: list[TreeItem]
    node: str
    path: list[str | None]
    name: str | None


def name_of(state: DreamtState, node: int, texts_at: TextsAt) -> str | None:
    return texts_at(node_at(state, node).named).get("name")


def path_to(state: DreamtState, node: int | None, texts_at: TextsAt) -> list[str | None]:
    return [name_of(state, each, texts_at) for each in [*lineage(state, node)][-2::-1]]


def tree_view(state: DreamtState, root: int, texts_at: TextsAt) -> TreeView:
    tree = tree_at(state, root)
    last = state.sleepers.find(tree.id)
    return TreeView(
        id=tree.id,
        name=name_of(state, root, texts_at),
        dream_time=tree.dream_time,
        timezone=tree.timezone,
        last_dream_at=last.time if last else None,
        models=dict(tree.models),
        energy=tree.energy,
        budget=tree.budget,
        folder=texts_at(tree.linked).get("folder") if tree.linked else None,
    )


def shown(
    state: DreamtState, top: int, depth: int | None, perspective: int | None, texts_at: TextsAt
) -> Shown:
    outline = Outline(state, node_at(state, top).tree)
    summaries, nodes = outline.summaries(perspective), []

    def note_view(at: int) -> NoteView:
        it, text = outline.notes[at], texts_at(at).get("text")
        return NoteView(
            id=it.id, text=text, reason=it.reason, confidence=it.confidence, pinned=it.pinned
        )

    for at in outline.under(top):
        node, below = outline.nodes[at], outline.depth[at] - outline.depth[top]
        if depth is None or below <= depth:
            view = NodeView(
                id=node.id,
                parent=outline.nodes[node.parent].id if node.parent else None,
                depth=below,
                name=texts_at(node.named).get("name"),
                summary=(at in summaries and texts_at(summaries[at].at).get("summary")) or None,
                pinned=node.pinned,
                generated=node.generated,
                children=node.children,
                notes=[note_view(each) for each in outline.filed[at]],
                kind=node.kind,
            )
            nodes.append(view)
    above = [
        Ancestor(outline.nodes[at].id, name_of(state, at, texts_at))
        for at in [*outline.lineage(top)][:0:-1]
    ]
    waiting = sum(
        it.change.tree == outline.root and _status(state, at, it) == "open"
        for at, it in state.tree_proposals.scan(outline.root)
    )
    tree = tree_view(state, outline.root, texts_at)
    return Shown(tree, nodes, len(outline.waiting()), above, waiting)


def _status(state: DreamtState, at: int, it: Proposed) -> ProposalStatus:
    if it.accepted is None:
        return "open" if proposals.accepted(state, at, {}, at) else "outdated"
    return "accepted" if it.accepted else "rejected"


def proposal_view(state: DreamtState, at: int, it: Proposed, texts_at: TextsAt) -> TreeProposal:
    def item_view(position: int) -> TreeItem:
        item = item_at(state, position)
        assert item is not None
        text = first_of(texts_at(item.named if isinstance(item, Node) else position))
        return TreeItem(item.id, text[:_ITEM_CHARS] or None, path_to(state, item.parent, texts_at))

    change, status = it.change, _status(state, at, it)
    node, *items = proposals.subjects_now(state, change) if status == "open" else change.subjects
    return TreeProposal(
        id=it.id,
        kind=change.kind,
        status=status,
        reason=change.reason,
        confidence=change.confidence,
        model=change.model,
        time=it.time,
        items=[*map(item_view, items if change.kind in ("group", "expand") else items[:1])],
        node=node_at(state, node).id,
        path=path_to(state, node, texts_at),
        name=texts_at(at).get("name"),
    )


def idea_view(state: DreamtState, at: int, note: Note, texts_at: TextsAt) -> Idea:
    text = texts_at(at).get("text")
    homes = ((living(state, it.node), it.confidence) for it in note.candidates)
    return Idea(
        id=note.id,
        # No dream can place what has been erased.
        status=note.status if text or note.parent else "dismissed",
        attempts=note.attempts,
        text=text,
        source=note.source,
        node=node_at(state, note.parent).id if note.parent else None,
        path=path_to(state, note.parent, texts_at),
        reason=note.reason,
        confidence=note.confidence,
        candidates=[
            CandidateView(node_at(state, home).id, path_to(state, home, texts_at), confidence)
            for home, confidence in homes
            if home
        ],
    )
