"""What a caller may do to a tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import Draft, position_in
from dreamledger.domain.trees import events, limits
from dreamledger.domain.trees.events import By, IdeaSource, Stage
from dreamledger.domain.trees.state import Node, Note, Tree, TreesState

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS)]
WhichTree = Annotated[Label, about("A tree's id or name.")]
WhichNode = Annotated[Label, about("A node's id, or a tree's name.")]

CHOSEN = "the caller chose it"


class CreateTree(Arguments, frozen=True):
    name: Annotated[Name, about("What the tree is called.")]


class AddNode(Arguments, frozen=True):
    parent: WhichNode
    name: Annotated[Name, about("What the node is called.")]


class AddNote(Arguments, frozen=True):
    node: WhichNode
    text: Annotated[Text, about("The note.")]


class Rename(Arguments, frozen=True):
    node: WhichNode
    name: Annotated[Name, about("Its new name.")]


class OfItem(Arguments, frozen=True):
    id: Annotated[Handle, about("The id of a node, a note or an idea, or a tree's name.")]


class MoveItem(OfItem, frozen=True):
    parent: WhichNode


class Delete(OfItem, frozen=True):
    recursive: Annotated[bool, about("Also delete all that is in the node.")] = False


class OfIdea(Arguments, frozen=True):
    id: Annotated[Handle, about("The id of an idea that waits.")]


class Place(Arguments, frozen=True):
    tree: WhichTree
    text: Annotated[Text, about("The idea. Its wording is kept.")]
    source: Annotated[
        IdeaSource | None, about("By default raw_idea for the owner, and chat for an agent.")
    ] = None


class Schedule(Arguments, frozen=True):
    tree: WhichTree
    dream_time: Annotated[Label | None, about("HH:MM, on the 24-hour clock. None disables.")] = None
    timezone: Annotated[Label | None, about("Such as Europe/Paris. It is kept if left out.")] = None


class Assign(Arguments, frozen=True):
    tree: WhichTree
    stage: Annotated[Stage, about("What the model is for.")]
    model: Annotated[
        Handle | None, about("The NAME of a [models.NAME] in config.toml. None unassigns.")
    ] = None


class Budget(Arguments, frozen=True):
    tree: WhichTree
    energy: Annotated[Count | None, about("The most for one dream. None lifts the cap.")] = None


def item_at(state: TreesState, position: int) -> Node | Note | None:
    return state.nodes.find(position) or state.notes.find(position)


def living(state: TreesState, position: int | None) -> int | None:
    """The node, or the one that it was merged into; None if that has been deleted."""
    while position and (node := state.nodes.find(position)):
        if not node.deleted:
            return position
        position = node.into
    return None


def node_at(state: TreesState, position: int) -> Node:
    node = state.nodes.find(position)
    assert node is not None
    return node


def tree_at(state: TreesState, root: int) -> Tree:
    tree = state.trees.find(root)
    assert tree is not None
    return tree


def named(state: TreesState, id: str) -> tuple[int, Node | Note]:
    position = position_in(id) or 0
    item = item_at(state, position)
    if item is None or item.id != id:
        raise Refused("not_found", f"No node or note has the id {quoted(id)}. See tree.show.")
    if isinstance(item, Node) and item.deleted:
        into = living(state, position)
        fate = f"merged into {node_at(state, into).id}" if into else "deleted"
        raise Refused("not_found", f"The node {id} has been {fate}.")
    return position, item


def lineage(state: TreesState, position: int | None) -> Iterator[int]:
    """A node, then its ancestors, up to any that a salvaged ledger has lost."""
    while position and (node := state.nodes.find(position)):
        yield position
        position = node.parent


def tidy_name(name: str) -> str:
    if tidied := " ".join(name.split()):
        return tidied
    raise InvalidInput("invalid_argument", "name must not be blank.")


def add(parent: int | None, name: str, heading: int | None = None) -> Draft:
    return Draft(events.NodeAdded(parent, heading=heading), {"name": tidy_name(name)})


def rename(state: TreesState, position: int, name: str) -> Draft:
    # Erasing a node takes its later names too, but erasing a note must not take a person's name.
    causes = () if node_at(state, position).generated else (position,)
    return Draft(events.NodeRenamed(position, "caller"), {"name": tidy_name(name)}, causes)


def put(at: int, item: Node | Note, parent: int, by: By, reason: str, confidence: float) -> Draft:
    if isinstance(item, Note):
        return Draft(events.NotePlaced(at, item.parent, parent, by, reason, confidence))
    assert item.parent is not None
    return Draft(events.NodeMoved(at, item.parent, parent, by, reason, confidence))


def move(state: TreesState, position: int, item: Node | Note, parent: int) -> list[Draft]:
    if node_at(state, parent).tree != item.tree:
        raise Refused("other_tree", f"{item.id} is in another tree, and can move only within it.")
    if position in lineage(state, parent):
        raise Refused("cycle", f"{item.id} cannot go under itself: that would make a cycle.")
    return [] if item.parent == parent else [put(position, item, parent, "caller", CHOSEN, 1)]


def delete(command: Delete, nodes: Sequence[int], notes: Sequence[int]) -> list[Draft]:
    """`nodes` is the branch from the top down, and `notes` all that it holds."""
    if (notes or len(nodes) > 1) and not command.recursive:
        raise Refused(
            "not_empty",
            f"{command.id} is not empty (nodes: {len(nodes) - 1:,}, notes: {len(notes):,})."
            " Move them first, or set recursive.",
        )
    return [
        *(Draft(events.NoteDismissed(each)) for each in notes),
        *(Draft(events.NodeDeleted(each, "caller")) for each in reversed(nodes)),
    ]


def unplaced(state: TreesState, id: str) -> tuple[int, Note]:
    position, item = named(state, id)
    if not isinstance(item, Note) or item.status == "placed" or item.source is None:
        raise Refused("not_waiting", f"{id} is not an idea that waits. See tree.holdings.")
    if not living(state, item.tree):
        raise Refused("not_found", f"The tree of {id} has been deleted.")
    return position, item


def pin(position: int, item: Node | Note, pinned: bool) -> list[Draft]:
    if isinstance(item, Note) and item.status != "placed":
        raise Refused("not_placed", f"{item.id} is in no node. Place it with tree.move first.")
    return [] if item.pinned == pinned else [Draft(events.ItemPinned(position, pinned))]
