"""What a dream may do to a tree, and how each change is undone. No drafts is a refusal."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from dreamledger.domain.ledger.record import Draft, Event, Texts
from dreamledger.domain.trees import events, limits
from dreamledger.domain.trees.commands import item_at, lineage, living, node_at, put
from dreamledger.domain.trees.state import Node, Note, TreesState

GRACE = timedelta(days=limits.GRACE_DAYS)
_UNDONE = "a dream's change was undone"


def is_recent(when: datetime | None, now: datetime | None) -> bool:
    return when is not None and now is not None and now - when < GRACE


def is_held(item: Node | Note, now: datetime | None) -> bool:
    """Whether a person has pinned it, or has just moved or renamed it."""
    return item.pinned or is_recent(item.handled, now)


def is_waiting(item: Node | Note | None) -> bool:
    return isinstance(item, Note) and item.status in ("pending", "escalated")


def may_rehome(item: Node | Note, now: datetime | None) -> bool:
    """Nothing that a dream has placed is second-guessed, so no two changes undo each other."""
    return item.by != "dream" and not is_held(item, now) and not is_recent(item.added, now)


def may_merge(keeper: Node, twin: Node, now: datetime | None) -> bool:
    """A new twin of an old node may be meant. Twins made in the same days are a slip.

    A file is never merged away: Alien and Aliens are two pages, and links lead to each.
    """
    is_new = is_recent(twin.added, now) and not is_recent(keeper.added, now)
    return not (is_held(twin, now) or is_new or keeper.heading or twin.heading is not None)


def may_delete(node: Node, now: datetime | None) -> bool:
    """A file or a heading is its author's words, even with nothing under it."""
    is_theirs = not node.generated and (node.heading is not None or is_recent(node.added, now))
    return node.parent is not None and not is_held(node, now) and not is_theirs


class Tidying:
    """The rules for one change, made for `reason` and with `confidence`.

    With no `now` the owner has agreed to it, and so nothing is too recent.
    """

    def __init__(
        self, state: TreesState, now: datetime | None, reason: str, confidence: float
    ) -> None:
        self._state, self._now = state, now
        self._why = reason, confidence

    def _node(self, position: int) -> Node | None:
        node = self._state.nodes.find(position)
        return None if node is None or node.deleted else node

    def _take(self, members: Sequence[int], origin: int | None, parent: int) -> list[Draft]:
        """Moves all of them out of `origin`, or none. Ideas that wait have no origin."""
        drafts = []
        for position in members:
            item = self._node(position) or self._state.notes.find(position)
            if item is None or item.parent != origin:
                return []
            if is_held(item, self._now) if origin else not is_waiting(item):
                return []
            drafts.append(put(position, item, parent, "dream", *self._why))
        return drafts

    def _is_open(self, position: int) -> bool:
        """Nothing in a pinned branch is rearranged."""
        return self._node(position) is not None and not any(
            node_at(self._state, each).pinned for each in lineage(self._state, position)
        )

    def merge(self, keeper: int, twin: int, contents: Sequence[int]) -> list[Draft]:
        kept, gone = self._node(keeper), self._node(twin)
        if not kept or not gone or keeper == twin or kept.parent != gone.parent:
            return []
        if not may_merge(kept, gone, self._now) or not self._is_open(twin):
            return []
        moves = self._take(contents, twin, keeper)
        if len(moves) != gone.children + gone.notes:
            return []
        return [*moves, Draft(events.NodeDeleted(twin, "dream", keeper))]

    def drop_copy(self, keeper: int, copy: int, contents: Sequence[int]) -> list[Draft]:
        """Two notes; or two files, with each of the keeper's notes before the copy's like one."""
        if self._state.notes.find(copy):
            return self._drop_note(keeper, copy)
        kept, gone = self._node(keeper), self._node(copy)
        if not kept or not gone or is_held(gone, self._now) or not self._is_open(copy):
            return []
        inside = [at for at in contents if self._node(at)]
        notes = [at for at in contents if self._state.notes.find(at)]
        drafts = [
            it
            for pair in zip(notes[::2], notes[1::2], strict=True)
            for it in self._drop_note(*pair)
        ]
        nodes = [node_at(self._state, at) for at in (copy, *inside)]
        held = sum(it.children + it.notes for it in nodes)
        if 2 * len(drafts) != len(notes) or held != len(inside) + len(drafts):
            return []
        if any(copy not in lineage(self._state, at) for at in inside):
            return []
        headings = [Draft(events.NodeDeleted(at, "dream")) for at in reversed(inside)]
        return [*drafts, *headings, Draft(events.NodeDeleted(copy, "dream", keeper))]

    def _drop_note(self, keeper: int, copy: int) -> list[Draft]:
        kept, gone = self._state.notes.find(keeper), self._state.notes.find(copy)
        if not kept or not gone or "dismissed" in (kept.status, gone.status):
            return []
        if self._state.erased.find_all([keeper, copy]) or is_held(gone, self._now):
            return []
        if gone.parent and not self._is_open(gone.parent):
            return []
        return [Draft(events.NotesMerged(copy, gone.parent, keeper))]

    def move(self, position: int, origin: int, parent: int) -> list[Draft]:
        item = item_at(self._state, position)
        if not item or not may_rehome(item, self._now) or origin == parent:
            return []
        if not (self._is_open(origin) and self._is_open(parent)):
            return []
        if position in lineage(self._state, parent):
            return []
        return self._take([position], origin, parent)

    def delete(self, branch: Sequence[int], erased: Sequence[int]) -> list[Draft]:
        """`branch` is from the top down, and must hold nothing but the `erased` notes."""
        nodes = [it for it in map(self._node, branch) if it and may_delete(it, self._now)]
        if len(nodes) != len(branch) or not self._is_open(branch[0]):
            return []
        inside = {*branch}
        notes = [it for it in self._state.notes.find_all(erased).values() if it.parent in inside]
        if sum(it.children + it.notes for it in nodes) != len(branch) - 1 + len(erased):
            return []
        if len(notes) != len(erased) or any(it.parent not in inside for it in nodes[1:]):
            return []
        return [
            *(Draft(events.NoteDismissed(each)) for each in erased),
            *(Draft(events.NodeDeleted(each, "dream")) for each in reversed(branch)),
        ]

    def group(self, parent: int, members: Sequence[int], name: Draft, at: int) -> list[Draft]:
        moves = self._take(members, parent, at) if self._is_open(parent) else []
        return moves and [name, *moves]

    def place(self, node: int, ideas: Sequence[int]) -> list[Draft]:
        return self._take(ideas, None, node) if self._node(node) else []

    def build(self, parent: int, ideas: Sequence[int], name: Draft, at: int) -> list[Draft]:
        moves = self._take(ideas, None, at) if self._node(parent) else []
        return moves and [name, *moves]

    def escalate(self, idea: int, candidates: Sequence[events.Candidate]) -> list[Draft]:
        note = self._state.notes.find(idea)
        if note is None or note.status != "pending":
            return []
        return [Draft(events.IdeaEscalated(idea, limits.ATTEMPTS, tuple(candidates)))]


def new_node(
    state: TreesState, parent: int, members: Sequence[int], texts: Texts, causes: tuple[int, ...]
) -> Draft:
    """Inside a document it is a heading, unless it is to hold other files."""
    above = node_at(state, parent).heading
    holds_files = any(not it.heading for it in state.nodes.find_all(members).values())
    heading = None if above is None or (holds_files and not above) else min(above + 1, 6)
    return Draft(events.NodeAdded(parent, "dream", heading), texts, causes)


def reverse(state: TreesState, event: Event, position: int) -> list[Draft]:
    """Undoes one event, unless a later write has built on it."""
    match event:
        case events.NodeAdded() if node := state.nodes.find(position):
            if not (node.deleted or node.children or node.notes or node.pinned or node.handled):
                return [Draft(events.NodeDeleted(position, "caller"))]
        case events.NodeDeleted(node=at) if node := state.nodes.find(at):
            if node.deleted and (parent := living(state, node.parent)):
                return [Draft(events.NodeRestored(at, parent))]
        case events.NodeMoved(node=at, origin=origin, parent=parent):
            return _move_back(state, at, origin, parent)
        case events.NotePlaced(note=at, origin=left, node=parent):
            return _move_back(state, at, left, parent)
        case events.NotesMerged(note=at, origin=left):
            if (note := state.notes.find(at)) and note.status == "dismissed":
                if home := living(state, left):
                    return [put(at, note, home, "caller", _UNDONE, 1)]
                return [Draft(events.IdeaReturned(at, retry=False))]
        case events.ChangeProposed():
            if (proposed := state.tree_proposals.find(position)) and proposed.accepted is None:
                return [Draft(events.ProposalAnswered(position, False))]
        case events.IdeaEscalated(note=at):
            if (note := state.notes.find(at)) and note.status == "escalated":
                return [Draft(events.IdeaReturned(at, retry=False))]
    return []


def _move_back(state: TreesState, at: int, origin: int | None, parent: int) -> list[Draft]:
    item = item_at(state, at)
    if item is None or item.pinned or (isinstance(item, Node) and item.deleted):
        return []
    if item.parent is None or item.parent != living(state, parent):
        return []
    if origin is None:
        return [Draft(events.IdeaReturned(at, retry=False))]
    home = living(state, origin)
    if home is None or home == item.parent or at in lineage(state, home):
        return []
    return [put(at, item, home, "caller", _UNDONE, 1)]
