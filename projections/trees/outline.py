"""One tree, whole, in a form that is quick to walk. Nothing here recurses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from dreamledger.domain.trees.state import Node, Note, Summary, TreesState, summary_key


class Outline:
    """Erased notes are in `erased` alone."""

    def __init__(self, state: TreesState, root: int) -> None:
        self.root = root
        self._state = state
        self.nodes: dict[int, Node] = {
            at: it for at, it in state.nodes.scan(root) if it.tree == root and not it.deleted
        }
        self.notes: dict[int, Note] = {
            at: it for at, it in state.notes.scan(root) if it.tree == root
        }
        self.children: dict[int, list[int]] = defaultdict(list)
        self.filed: dict[int, list[int]] = defaultdict(list)
        self.erased: dict[int, list[int]] = defaultdict(list)
        for at in sorted(state.erased.find_all(list(self.notes))):
            self.erased[self.notes.pop(at).parent or 0].append(at)
        for at, node in self.nodes.items():
            self.children[node.parent or 0].append(at)
        for at, note in self.notes.items():
            self.filed[note.parent or 0].append(at)
        self.files = {
            at: it for at, it in state.files.scan(root) if it.tree == root and not it.gone
        }
        self.seats = {
            (piece.item, piece.parent): number
            for it in self.files.values()
            for number, piece in enumerate(it.seen.pieces or ())
        }
        """Where in its file each heading and note stands, under the node that it stands under."""
        for listed in (self.children, self.filed) if self.seats else ():
            for parent, items in listed.items():
                if len(items) > 1:
                    self.seat(parent, items)
        self.order = self.under(root) if root in self.nodes else []
        self.depth = {root: 0}
        self.branch = {root: root}
        """The top-level node that each is under."""
        for at in self.order[1:]:
            parent = self.nodes[at].parent or root
            self.depth[at] = self.depth[parent] + 1
            self.branch[at] = at if parent == root else self.branch[parent]

    def seat(self, parent: int, items: list[int]) -> None:
        items.sort(key=lambda at: self.seats.get((at, parent), len(self.seats)))

    @cached_property
    def is_imported(self) -> bool:
        """Whether its shape is that of the user's own folders."""
        return any(it.heading == 0 for it in self.nodes.values())

    def under(self, top: int) -> list[int]:
        """A node and all below it, each before its children."""
        found, waiting = [], [top]
        while waiting:
            found.append(at := waiting.pop())
            waiting += reversed(self.children[at])
        return found

    def lineage(self, node: int | None) -> Iterator[int]:
        while node:
            yield node
            node = self.nodes[node].parent

    def item(self, at: int) -> Node | Note:
        return self.nodes.get(at) or self.notes[at]

    def items(self) -> dict[int, Node | Note]:
        return {**self.nodes, **self.notes}

    def waiting(self) -> list[int]:
        return [at for at in self.filed[0] if self.notes[at].status != "dismissed"]

    def summaries(self, perspective: int | None = None) -> dict[int, Summary]:
        """Those whose text is still there, whether or not they are up to date."""
        keys = {summary_key(at, perspective): at for at in self.nodes}
        found = self._state.summaries.find_all(list(keys))
        erased = self._state.erased.find_all([it.at for it in found.values()])
        return {keys[key]: it for key, it in found.items() if it.at not in erased}

    def stale(self, summaries: dict[int, Summary]) -> list[int]:
        """The nodes that have changed and their ancestors, layer by layer from the deepest."""
        stale = set[int]()
        for at in reversed(self.order):
            own = summaries.get(at)
            if (
                own is None
                or own.revision != self.nodes[at].revision
                or any(it in stale or summaries[it].at > own.at for it in self.children[at])
            ):
                stale.add(at)
        return sorted(stale, key=lambda at: (-self.depth[at], at))
