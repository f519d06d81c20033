"""Finding one's way in a large tree by names alone. No note is read."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, Label, about
from dreamledger.domain.trees.commands import WhichNode, node_at
from dreamledger.features.domains import Context
from dreamledger.features.trees import lookup
from dreamledger.projections.trees.outline import Outline

_MOST_FOUND = 50


class ListNodes(Arguments, frozen=True):
    node: WhichNode
    name: Annotated[
        Label | None, about("Instead, those anywhere below it whose path has all these words.")
    ] = None


class NodeHeading(Struct, frozen=True):
    """`path` leaves out the root, and ends in its own `name`."""

    id: str
    name: str | None
    kind: Literal["branch", "file", "heading"]
    children: int
    path: list[str | None]


class NodeHeadings(Struct, frozen=True):
    nodes: list[NodeHeading]


def outline(context: Context, wanted: ListNodes) -> NodeHeadings:
    top = lookup.node(context, wanted.node)
    tree = Outline(context.state, node_at(context.state, top).tree)
    names: dict[int, str | None] = {}

    def path(node: int) -> list[str | None]:
        way = [*tree.lineage(node)][-2::-1]
        names.update(
            {
                at: context.texts_at(tree.nodes[at].named).get("name")
                for at in way
                if at not in names
            }
        )
        return [names[at] for at in way]

    def is_meant(node: int, words: list[str]) -> bool:
        """One of the words is in its own name, or a folder would bring all that is in it."""
        way = [(it or "").casefold() for it in path(node)]
        return all(it in " ".join(way) for it in words) and any(it in way[-1] for it in words)

    found = tree.children[top]
    if words := (wanted.name or "").casefold().split():
        found = [at for at in tree.under(top)[1:] if is_meant(at, words)]
        found = sorted(found, key=tree.depth.__getitem__)[:_MOST_FOUND]
    return NodeHeadings(
        [
            NodeHeading(it.id, way[-1], it.kind, it.children, way)
            for it, way in ((tree.nodes[at], path(at)) for at in found)
        ]
    )
