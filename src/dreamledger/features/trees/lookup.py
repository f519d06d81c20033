"""From what a caller typed to a node, a tree or a perspective."""

from __future__ import annotations

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.trees.commands import item_at, living, named, node_at
from dreamledger.domain.trees.state import Node, Note
from dreamledger.features.domains import Context
from dreamledger.projections.trees.views import name_of


def roots(context: Context) -> list[int]:
    return [at for at, _ in context.state.trees.scan() if living(context.state, at)]


def node(context: Context, given: str) -> int:
    """An id, which may be that of a node since merged, or the name of a tree."""
    state, position = context.state, position_in(given) or 0
    if (found := state.nodes.find(position)) and found.id == given:
        if at := living(state, position):
            return at
        raise Refused("not_found", f"The node {given} has been deleted.")
    names = {at: name_of(state, at, context.texts_at) or "" for at in roots(context)}
    matches = [at for at, name in names.items() if name.casefold() == given.strip().casefold()]
    if len(matches) > 1:
        ids = ", ".join(node_at(state, at).id for at in matches[:10])
        raise Refused("ambiguous", f"Several trees are called {quoted(given)}. Say which: {ids}.")
    if matches:
        return matches[0]
    hint = did_you_mean(given, names.values()) or " See tree.list and tree.show."
    raise Refused("not_found", f"There is no tree or node {quoted(given)}.{hint}")


def item(context: Context, given: str) -> tuple[int, Node | Note]:
    """The id of a node or a note, or the name of a tree."""
    state = context.state
    found = item_at(state, position_in(given) or 0)
    if found is None or found.id != given:
        given = node_at(state, node(context, given)).id
    return named(state, given)


def tree(context: Context, given: str) -> int:
    root = node_at(context.state, at := node(context, given)).tree
    if root != at:
        id = node_at(context.state, root).id
        raise Refused("not_found", f"{given} is a node, not a tree. Its tree is {id}.")
    return root


def perspective(context: Context, root: int, given: str) -> int | None:
    wanted = given.casefold().split()
    for at, of in context.state.perspectives.scan(root):
        if of == root and context.texts_at(at).get("perspective", "").casefold().split() == wanted:
            return at
    return None
