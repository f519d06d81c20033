"""Views of trees. A text is null if it has been erased."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from dreamledger.domain.ledger.record import Texts
from dreamledger.domain.trees.commands import lineage, living, node_at, tree_at
from dreamledger.domain.trees.events import IdeaSource, Stage
from dreamledger.domain.trees.state import Note, Status
from dreamledger.projections.dream.state import DreamtState
from dreamledger.projections.trees.outline import Outline

TextsAt = Callable[[int], Texts]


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


class Shown(Struct, frozen=True):
    """Each node comes before its children. `waiting` counts pending and escalated ideas."""

    tree: TreeView
    nodes: list[NodeView]
    waiting: int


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
                summary=texts_at(summaries[at].at).get("summary") if at in summaries else None,
                pinned=node.pinned,
                generated=node.generated,
                children=node.children,
                notes=[note_view(each) for each in outline.filed[at]],
            )
            nodes.append(view)
    return Shown(tree_view(state, outline.root, texts_at), nodes, len(outline.waiting()))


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
