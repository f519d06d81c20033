"""Operations on trees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.dream.commands import Dreaming, check_force
from dreamledger.domain.ledger.arguments import Arguments, Count, Label, NoArguments, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Draft, Entry, first_of
from dreamledger.domain.trees import commands, events
from dreamledger.domain.trees.commands import WhichNode, WhichTree, node_at
from dreamledger.domain.trees.proposals import OfProposal
from dreamledger.domain.trees.state import Node, Status, summary_key
from dreamledger.engine.operations import OWNER, Operations, Write, created, reads, step, writes
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.dream.runner import run, upkeep
from dreamledger.features.memory.operations import Changed
from dreamledger.features.trees import browsing, calendar, edits, lookup, transfer
from dreamledger.features.trees.dreamer import TreeDreamer
from dreamledger.features.trees.proposals import ListProposals, accept, decided, listed, reject
from dreamledger.features.trees.sync import SyncTree, sync_tree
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
    """`encoding` is the root's summary. It is null if nothing bears on the perspective.

    It is out of date, or null, if the energy ran out.
    """

    encoding: str | None
    energy: int
    problems: list[str]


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
        text, id = first_of(texts_at(words)) or None, node and node_at(state, node).id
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

    root, perspective = lookup.tree(context, command.tree), None
    if about := command.perspective:
        named = [Draft(events.PerspectiveNamed(root), {"perspective": about})]
        naming: Write[NoArguments, Sequence[Entry]] = step(
            lambda it, *_: [] if lookup.perspective(it, root, about) else named
        )
        commit(context, "tree.understand", naming, NoArguments(time=command.time))
        perspective = lookup.perspective(context, root, about)
    dreamer = TreeDreamer(
        context, node_at(context.state, root).id, command.energy, perspective, True
    )
    done = upkeep(context, "tree.understand", command, dreamer)
    summary = context.state.summaries.find(summary_key(root, perspective))
    encoding = context.texts_at(summary.at).get("summary") if summary else None
    return Understood(encoding or None, done.energy, done.problems)


class TreeOperations(Operations, group="tree"):
    """Keep notes in trees that file and tidy themselves."""

    create = writes(commands.CreateTree, Write(edits.create, created), "Start a tree.", OWNER)
    add = writes(commands.AddNode, Write(edits.add, created), "Add a node.", OWNER)
    note = writes(commands.AddNote, Write(edits.note, created), "Put a note in a node.")
    place = writes(
        commands.Place, _place, "File an idea if its home is clear, or hold it for the next dream."
    )
    list = reads(NoArguments, _list, "List the trees.")
    show = reads(ShowTree, _show, "Show a tree or a branch, with its notes and summaries.")
    outline = reads(
        browsing.ListNodes, browsing.outline, "List what is in a node, or find nodes by name."
    )
    search = reads(SearchTree, _search, "Find nodes and notes in a tree.")
    rename = writes(
        commands.Rename, Write(edits.rename, _changed), "Rename a tree or a node.", OWNER
    )
    move = writes(
        commands.MoveItem,
        Write(edits.move, _changed),
        "Move a node or a note, or place an idea that waits.",
        OWNER,
    )
    delete = writes(
        commands.Delete,
        Write(edits.delete, _changed),
        "Delete a tree, a node or a note. Its words stay in the ledger until erased.",
        OWNER,
    )
    pin = writes(
        commands.OfItem,
        Write(edits.pin, _changed),
        "Keep dreams from rearranging a branch or a note.",
        OWNER,
    )
    unpin = writes(
        commands.OfItem,
        Write(edits.unpin, _changed),
        "Let dreams tidy a branch or a note again.",
        OWNER,
    )
    holdings = reads(ListHoldings, _holdings, "List the ideas that wait, or once did.")
    retry = writes(
        commands.OfIdea,
        Write(edits.retry, _changed),
        "Have the next dream try an idea again.",
        OWNER,
    )
    dismiss = writes(
        commands.OfIdea, Write(edits.dismiss, _changed), "Give up on an idea that waits.", OWNER
    )
    dream = writes(
        DreamTree,
        _dream,
        "Clean up a tree, drain what waits, and refresh its summaries.",
        long=True,
    )
    proposals = reads(ListProposals, listed, "List the changes that wait for the owner's word.")
    accept = writes(
        OfProposal, Write(accept, decided), "Make a change that a dream proposed.", OWNER
    )
    reject = writes(
        OfProposal, Write(reject, decided), "Turn a proposal down. No dream makes it again.", OWNER
    )
    understand = writes(
        Understand,
        _understand,
        "Summarize a tree from the leaves up, from any perspective.",
        OWNER,
        long=True,
    )
    schedule = writes(
        commands.Schedule,
        Write(edits.set_schedule, _settings),
        "Set the time at which a tree dreams each day, or none.",
        OWNER,
    )
    assign = writes(
        commands.Assign,
        Write(edits.assign, _settings),
        "Choose a tree's language model for one stage.",
        OWNER,
    )
    budget = writes(
        commands.Budget,
        Write(edits.budget, _settings),
        "Cap the energy that one of a tree's dreams may spend.",
        OWNER,
    )
    import_ = writes(
        transfer.ImportTree,
        transfer.import_tree,
        "Make a tree from a folder of Markdown, or take in what has changed there.",
        OWNER,
    )
    sync = writes(
        SyncTree,
        sync_tree,
        "Take in the folder's changes, and write filed ideas and accepted changes to it.",
        OWNER,
        long=True,
    )
    export = reads(
        transfer.ExportTree,
        transfer.export_tree,
        "Write a tree or a branch as a folder of Markdown.",
        OWNER,
    )
