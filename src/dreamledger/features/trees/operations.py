"""Operations on trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.dream.commands import Dreaming, check_force
from dreamledger.domain.ledger.arguments import Arguments, Count, Label, NoArguments, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Draft, Entry
from dreamledger.domain.trees import commands, events
from dreamledger.domain.trees.commands import WhichNode, WhichTree, node_at
from dreamledger.domain.trees.state import Node, Status, summary_key
from dreamledger.engine.context import Context
from dreamledger.engine.operations import OWNER, OWNER_AND_AGENT, Decision, Operation
from dreamledger.engine.results import Created
from dreamledger.engine.writer import commit
from dreamledger.features.memory.operations import Changed
from dreamledger.features.trees import calendar, edits, lookup, transfer
from dreamledger.projections.dream.views import Dreamed
from dreamledger.projections.trees import views
from dreamledger.projections.trees.views import Idea, Shown, TreeView

Energy = Annotated[Count | None, about("The most nodes to understand. By default, the tree's cap.")]
Perspective = Annotated[Label | None, about("Such as 'open risks'. By default, navigation.")]


class ShowTree(Arguments, frozen=True):
    node: WhichNode
    depth: Annotated[Count | None, about("Only so many levels below it.")] = None
    perspective: Perspective = None


class SearchTree(Arguments, frozen=True):
    tree: WhichTree
    query: Annotated[Label, about("What to look for.")]
    limit: Annotated[Count, about("The most hits.")] = 10


class ListHoldings(Arguments, frozen=True):
    tree: WhichTree
    status: Annotated[Status | None, about("Only this status.")] = None


class DreamTree(Dreaming, frozen=True):
    tree: WhichTree
    energy: Energy = None


class Understand(Arguments, frozen=True):
    tree: WhichTree
    perspective: Perspective = None
    energy: Energy = None


class Trees(Struct, frozen=True):
    trees: list[TreeView]


class TreeHit(Struct, frozen=True):
    """A node, whose `node` is its own id, or a note. `node` is null for an idea that waits."""

    id: str
    text: str | None
    node: str | None
    path: list[str | None]
    score: float


class TreeHits(Struct, frozen=True):
    hits: list[TreeHit]


class Holdings(Struct, frozen=True):
    items: list[Idea]


class Understood(Struct, frozen=True):
    """`encoding` is the root's summary. It is out of date, or null, if the energy ran out."""

    encoding: str | None
    energy: int
    problems: list[str]


def _made(context: Context, entries: Sequence[Entry]) -> Created:
    return Created(entries[0].seal.id)


def _changed(context: Context, entries: Sequence[Entry]) -> Changed:
    return Changed(any(entry.event.wire.startswith("tree.") for entry in entries))


def _settings(context: Context, entries: Sequence[Entry]) -> TreeView:
    event = entries[0].event
    assert isinstance(event, events.TreeScheduled | events.ModelAssigned | events.EnergyCapped)
    return views.tree_view(context.state, event.tree, context.texts_at)


def _list(context: Context, _: NoArguments) -> Trees:
    state = context.state
    return Trees([views.tree_view(state, at, context.texts_at) for at in lookup.roots(context)])


def _show(context: Context, wanted: ShowTree) -> Shown:
    top, perspective = lookup.node(context, wanted.node), None
    if wanted.perspective:
        root = node_at(context.state, top).tree
        perspective = lookup.perspective(context, root, wanted.perspective)
        if perspective is None:
            raise Refused(
                "not_found",
                f"There are no summaries from {quoted(wanted.perspective)}. See tree.understand.",
            )
    return views.shown(context.state, top, wanted.depth, perspective, context.texts_at)


def _search(context: Context, wanted: SearchTree) -> TreeHits:
    from dreamledger.features.trees.placement import search

    state, texts_at, hits = context.state, context.texts_at, []
    for at, score in search(context, lookup.tree(context, wanted.tree), wanted.query, wanted.limit):
        item = commands.item_at(state, at)
        assert item is not None
        node, words = (at, item.named) if isinstance(item, Node) else (item.parent, at)
        text, id = next(iter(texts_at(words).values()), None), node and node_at(state, node).id
        hits.append(TreeHit(item.id, text, id or None, views.path_to(state, node, texts_at), score))
    return TreeHits(hits)


def _place(context: Context, command: commands.Place) -> Idea:
    from dreamledger.features.trees.placement import place

    return place(context, lookup.tree(context, command.tree), command)


def _holdings(context: Context, wanted: ListHoldings) -> Holdings:
    root, state = lookup.tree(context, wanted.tree), context.state
    ideas = (
        views.idea_view(state, at, it, context.texts_at)
        for at, it in state.notes.scan(root)
        if it.tree == root and it.source
    )
    return Holdings([it for it in ideas if wanted.status in (None, it.status)])


def _dream(context: Context, command: DreamTree) -> Dreamed:
    from dreamledger.features.dream.runner import run
    from dreamledger.features.trees.dreamer import TreeDreamer

    check_force(command, context.role)
    if command.energy is not None and context.role != "owner":
        raise Refused("forbidden", "Only the owner may set a dream's energy.")
    root = lookup.tree(context, command.tree)
    if not context.has_used(command.key):  # The first time may have made it too small.
        calendar.require_size(context, root)
    dreamer = TreeDreamer(context, node_at(context.state, root).id, command.energy)
    return run(
        context, "tree.dream", command, dreamer, lambda: calendar.require_new_day(context, root)
    )


def _understand(context: Context, command: Understand) -> Understood:
    from dreamledger.features.dream.runner import upkeep
    from dreamledger.features.trees.dreamer import Understander

    root, perspective = lookup.tree(context, command.tree), None
    if about := command.perspective:
        named = [Draft(events.PerspectiveNamed(root), {"perspective": about})]
        naming = Decision[NoArguments, None].unanswered(
            lambda it, *_: [] if lookup.perspective(it, root, about) else named
        )
        commit(context, "tree.understand", naming, NoArguments(time=command.time))
        perspective = lookup.perspective(context, root, about)
    dreamer = Understander(context, node_at(context.state, root).id, command.energy, perspective)
    done = upkeep(context, "tree.understand", command, dreamer)
    summary = context.state.summaries.find(summary_key(root, perspective))
    encoding = context.texts_at(summary.at).get("summary") if summary else None
    return Understood(encoding, done.energy, done.problems)


GROUPS = {"tree": "Keep notes in trees that file and tidy themselves."}

CREATE = Operation(
    "tree.create", "Start a tree.",
    commands.CreateTree, Created, Decision(edits.create, _made), "write", OWNER,
)  # fmt: skip
ADD = Operation(
    "tree.add", "Add a node.",
    commands.AddNode, Created, Decision(edits.add, _made), "write", OWNER,
)  # fmt: skip
NOTE = Operation(
    "tree.note", "Put a note in a node.",
    commands.AddNote, Created, Decision(edits.note, _made), "write", OWNER_AND_AGENT,
)  # fmt: skip
PLACE = Operation(
    "tree.place", "File an idea if its home is clear, or hold it for the next dream.",
    commands.Place, Idea, _place, "write", OWNER_AND_AGENT,
)  # fmt: skip
LIST = Operation(
    "tree.list", "List the trees.", NoArguments, Trees, _list, "read", OWNER_AND_AGENT,
)  # fmt: skip
SHOW = Operation(
    "tree.show", "Show a tree or a branch, with its notes and summaries.",
    ShowTree, Shown, _show, "read", OWNER_AND_AGENT,
)  # fmt: skip
SEARCH = Operation(
    "tree.search", "Find nodes and notes in a tree.",
    SearchTree, TreeHits, _search, "read", OWNER_AND_AGENT,
)  # fmt: skip
RENAME = Operation(
    "tree.rename", "Rename a tree or a node.",
    commands.Rename, Changed, Decision(edits.rename, _changed), "write", OWNER,
)  # fmt: skip
MOVE = Operation(
    "tree.move", "Move a node or a note, or place an idea that waits.",
    commands.MoveItem, Changed, Decision(edits.move, _changed), "write", OWNER,
)  # fmt: skip
DELETE = Operation(
    "tree.delete", "Delete a tree, a node or a note. Its words stay in the ledger until erased.",
    commands.Delete, Changed, Decision(edits.delete, _changed), "write", OWNER,
)  # fmt: skip
PIN = Operation(
    "tree.pin", "Keep dreams from rearranging a branch or a note.",
    commands.OfItem, Changed, Decision(edits.pin, _changed), "write", OWNER,
)  # fmt: skip
UNPIN = Operation(
    "tree.unpin", "Let dreams tidy a branch or a note again.",
    commands.OfItem, Changed, Decision(edits.unpin, _changed), "write", OWNER,
)  # fmt: skip
HOLDINGS = Operation(
    "tree.holdings", "List the ideas that wait, or once did.",
    ListHoldings, Holdings, _holdings, "read", OWNER_AND_AGENT,
)  # fmt: skip
RETRY = Operation(
    "tree.retry", "Have the next dream try an idea again.",
    commands.OfIdea, Changed, Decision(edits.retry, _changed), "write", OWNER,
)  # fmt: skip
DISMISS = Operation(
    "tree.dismiss", "Give up on an idea that waits.",
    commands.OfIdea, Changed, Decision(edits.dismiss, _changed), "write", OWNER,
)  # fmt: skip
DREAM = Operation(
    "tree.dream", "Clean up a tree, drain what waits, and refresh its summaries.",
    DreamTree, Dreamed, _dream, "write", OWNER_AND_AGENT, long=True,
)  # fmt: skip
UNDERSTAND = Operation(
    "tree.understand", "Summarize a tree from the leaves up, from any perspective.",
    Understand, Understood, _understand, "write", OWNER, long=True,
)  # fmt: skip
SCHEDULE = Operation(
    "tree.schedule", "Set the time at which a tree dreams each day, or none.",
    commands.Schedule, TreeView, Decision(edits.set_schedule, _settings), "write", OWNER,
)  # fmt: skip
ASSIGN = Operation(
    "tree.assign", "Choose a tree's language model for one stage.",
    commands.Assign, TreeView, Decision(edits.assign, _settings), "write", OWNER,
)  # fmt: skip
BUDGET = Operation(
    "tree.budget", "Cap the energy that one of a tree's dreams may spend.",
    commands.Budget, TreeView, Decision(edits.budget, _settings), "write", OWNER,
)  # fmt: skip
IMPORT = Operation(
    "tree.import", "Make a tree from a folder of Markdown, by folder, file and heading.",
    transfer.ImportTree, transfer.TreeImported, transfer.import_tree, "write", OWNER,
)  # fmt: skip
EXPORT = Operation(
    "tree.export", "Write a tree or a branch as a folder of Markdown.",
    transfer.ExportTree, transfer.Exported, transfer.export_tree, "read", OWNER,
)  # fmt: skip
