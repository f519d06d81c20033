"""A dream's rearrangements, and those of them that wait for the owner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from dreamledger.domain.ledger.arguments import Arguments, Handle, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Draft, Texts, position_in
from dreamledger.domain.trees.cleanup import Tidying, new_node
from dreamledger.domain.trees.commands import item_at, living
from dreamledger.domain.trees.events import ChangeProposed
from dreamledger.domain.trees.state import Proposed, TreesState

Name = tuple[Texts, tuple[int, ...]]
"""That of a new node, and the texts that it was drawn from."""


class OfProposal(Arguments, frozen=True):
    id: Annotated[Handle, about("The id of a proposal. See tree.proposals.")]


def rearrange(
    state: TreesState, rules: Tidying, kind: str, subjects: Sequence[int], name: Name, at: int
) -> list[Draft]:
    """Any new node would stand at `at`."""
    first, *rest = subjects
    if kind == "merge":
        return rules.merge(first, rest[0], rest[1:])
    if kind == "duplicate":
        return rules.drop_copy(first, rest[0], rest[1:])
    if kind == "move":
        return rules.move(rest[0], rest[1], first)
    return rules.group(first, rest, new_node(state, first, rest, *name), at)


def marks(kind: str, subjects: Sequence[int]) -> list[str]:
    """What names the change, so that it is neither made nor proposed twice."""
    first, *rest = subjects
    if kind in ("merge", "duplicate"):
        return ["merge {} {}".format(*sorted((first, rest[0])))]
    return [f"move {rest[0]}"] if kind == "move" else [f"group {it} {first}" for it in rest]


def named(state: TreesState, id: str) -> tuple[int, Proposed]:
    found = state.tree_proposals.find(position := position_in(id) or 0)
    if found is None or found.id != id:
        raise Refused("not_found", f"There is no proposal {quoted(id)}. See tree.proposals.")
    return position, found


def subjects_now(state: TreesState, change: ChangeProposed) -> tuple[int, ...]:
    """A group does without the members that have left, if two remain."""
    if change.kind not in ("group", "expand"):
        return change.subjects
    parent, *members = change.subjects
    there = [
        at
        for at in members
        if (it := item_at(state, at)) and it.parent == parent
        if living(state, at) == at or state.notes.find(at)
    ]
    return (parent, *there) if len(there) > 1 else change.subjects


def accepted(state: TreesState, position: int, texts: Texts, at: int) -> list[Draft]:
    """What a proposal comes to now. Nothing, if it has been answered or overtaken."""
    proposed = state.tree_proposals.find(position)
    if proposed is None or proposed.accepted is not None or state.erased.find(position):
        return []
    change = proposed.change
    rules = Tidying(state, None, change.reason, change.confidence)
    name = texts, (position,)
    return rearrange(state, rules, change.kind, subjects_now(state, change), name, at)
