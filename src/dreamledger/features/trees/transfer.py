"""A folder of Markdown in, and a folder of Markdown out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, FileName, NoArguments, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.trees import commands, limits
from dreamledger.domain.trees.commands import Name, WhichNode, living, node_at
from dreamledger.engine.operations import Write, step
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.trees import files, lookup, matching
from dreamledger.features.trees.files import VaultChange
from dreamledger.features.trees.intake import Intake
from dreamledger.features.trees.ports import Folder, Original, Part, Section, Vault
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.trees.outline import Outline
from dreamledger.projections.trees.views import name_of


class ImportTree(Arguments, frozen=True):
    folder: Annotated[FileName, about("A folder of Markdown, such as an Obsidian vault.")]
    name: Annotated[Name | None, about("What the tree is called. By default, the folder.")] = None


class ExportTree(Arguments, frozen=True):
    node: WhichNode
    folder: Annotated[FileName, about("A new or empty folder.")]


class TreeImported(Struct, frozen=True):
    """`skipped` says what was left out, and why. `masked` counts secrets.

    `nodes` and `notes` are all that the tree has. `changes` is null if the tree is new.
    """

    id: str
    nodes: int
    notes: int
    skipped: list[str]
    masked: int = 0
    changes: list[VaultChange] | None = None


class Exported(Struct, frozen=True):
    files: int
    notes: int


@contextmanager
def folders_held(context: Context) -> Iterator[None]:
    """A folder that was read while a sync was writing to it would seem to have lost files."""
    with ExitStack() as stack:
        if context.ports.store.head().position:
            stack.enter_context(context.ports.store.exclusive("folders", wait=True))
        context.live.refresh()
        context.stand_at(context.live.position)
        yield


def read(context: Context, place: str, before: Folder | None = None) -> Folder:
    """An empty folder is more likely a drive that is not mounted than a wish to lose all."""
    folder = context.port(Vault).read(place, before)
    if not folder.pages:
        why = "".join(f" {each}" for each in folder.skipped[:3])
        raise InvalidInput(
            "unreadable", f"{quoted(folder.place, 200)} holds no Markdown to import.{why}"
        )
    return folder


def take_in(
    context: Context, root: int, place: str, op: str, command: Arguments, before: Folder | None
) -> tuple[Intake, Folder]:
    """Records what has changed there, having rolled back any sync that was cut short."""
    journal = context.port(Vault).journal(place, node_at(context.state, root).id)
    sparing = journal.roll_back()
    folder, intake = read(context, place, before), Intake(context, 0)

    def decide(context: Context, _: Arguments, call: CommandContext) -> list[Draft]:
        nonlocal intake
        if not living(context.state, root):
            raise Refused("not_found", "The tree has just been deleted.")
        intake = Intake(context, call.position, sparing)
        intake.take(root, folder, files.known(context, root))
        return intake.drafts

    commit(context, op, step(decide), command)
    if sparing:
        journal.discard()
    return intake, folder


def rehearse(context: Context, root: int, place: str, start: int) -> tuple[Intake, Folder]:
    """`take_in`, for a dry run."""
    folder, intake = read(context, place), Intake(context, start)
    intake.take(root, folder, files.known(context, root))
    return intake, folder


def catch_up(context: Context, root: int, trial: Plan | None) -> list[str]:
    """Before a dream. Returns the problems that it met."""
    if not (place := files.folder_of(context, root)):
        return []
    try:
        with folders_held(context):
            if trial:
                trial.assume(lambda start: rehearse(context, root, place, start)[0].drafts)
            else:
                now = NoArguments(time=context.now.isoformat())
                take_in(context, root, place, "tree.import", now, None)
    except InvalidInput as error:
        return [f"The folder's changes were not taken in. {error.message}"]
    return []


def _tree_for(context: Context, folder: Folder, name: str | None) -> int | None:
    """The one that is linked to the folder, or the one of that name which came from a copy."""
    roots = lookup.roots(context)
    names = {at: name_of(context.state, at, context.texts_at) or "" for at in roots}
    wanted = commands.tidy_name(name or folder.name)
    named = [at for at in roots if names[at].casefold() == wanted.casefold()]
    linked = [at for at in roots if files.folder_of(context, at) == folder.place]
    if found := [at for at in linked if at in named] or ([] if name else linked):
        return found[-1]
    here = {it.key for it in folder.pages}
    for at in reversed(named):
        known = files.known(context, at)
        there = {
            key for node, key in files.keys(known).items() if known[node].seen.pieces is not None
        }
        shared = len(here & there)
        if shared and (name or 2 * shared >= max(len(there), 1)):
            return at
    if named:
        raise Refused(
            "exists",
            f"A tree is called {quoted(wanted)} already, and holds other notes than this folder."
            " Give the new one a name of its own.",
        )
    return None


def import_tree(context: Context, command: ImportTree) -> TreeImported:
    """One command, so it is all there or none of it is."""
    folder = read(context, str(command.folder))

    def plant(context: Context, _: ImportTree, call: CommandContext) -> list[Draft]:
        if _tree_for(context, folder, command.name):
            raise Refused("exists", "Another import has just made this tree. Import again.")
        intake = Intake(context, call.position)
        name = (command.name or folder.name)[: limits.NAME_CHARS]
        intake.take(intake.add(commands.add(None, name)), folder, {})
        return intake.drafts

    def planted(context: Context, entries: Sequence[Entry]) -> TreeImported:
        return _imported(context, entries[0].seal.position, folder, None)

    with folders_held(context):
        root = _tree_for(context, folder, command.name)
        if root is None:
            return commit(context, "tree.import", Write(plant, planted), command)
        is_retry = context.has_used(command.key)
        intake, folder = take_in(context, root, folder.place, "tree.import", command, folder)
        return _imported(context, root, folder, None if is_retry else intake)


def _imported(context: Context, root: int, folder: Folder, intake: Intake | None) -> TreeImported:
    outline = Outline(context.state, root)
    return TreeImported(
        outline.nodes[root].id,
        len(outline.nodes),
        sum(len(outline.filed[at]) for at in outline.nodes),
        folder.skipped + (intake.withheld if intake else []),
        sum(it.masked for it in folder.pages),
        intake.changes if intake else None,
    )


def export_tree(context: Context, command: ExportTree) -> Exported:
    top, state = lookup.node(context, command.node), context.state
    outline, vault = Outline(state, root := node_at(state, top).tree), context.port(Vault)
    known, folder = files.known(context, root), None
    if place := files.folder_of(context, root):
        with suppress(InvalidInput):
            folder = vault.read(place)
    pages = {it.key: it for it in folder.pages} if folder else {}
    originals = {}
    for node, key in files.keys(known).items():
        pieces, page = known[node].seen.pieces, pages.get(key)
        parts = [Part(it.level, files.words_at(context.texts_at, it.words)) for it in pieces or ()]
        # Only the user's own file has what was masked. If that has changed, the ledger's serves.
        if pieces is not None and not (page and matching.are_the_same(parts, page.parts)):
            parts = [it._replace(words=it.words or "Erased") for it in parts]
            page = vault.rebuilt(key, parts, known[node].layout)
        if all(key) and (page or pieces is None):
            items = [it.item for it in pieces or ()]
            originals[node] = Original(page.path if page else key, page, items)
    others = folder.others if folder else []
    tree = files.tree_of(state, outline, context.texts_at, known, originals, others)
    erased = state.erased.find_all([it.named for it in outline.nodes.values()])
    nameless = {at for at, it in outline.nodes.items() if it.named in erased}
    sections, inside = list(tree.sections), set(outline.under(top))
    if top == root and (waiting := outline.waiting()):
        texts = {at: files.words_at(context.texts_at, at) for at in waiting}
        sections.append(Section(0, root, "Waiting ideas", None, texts))
    tree = tree._replace(sections=sections, renamed=tree.renamed | nameless)
    notes = (it.notes.values() for it in sections if it.node in inside or not it.node)
    return Exported(
        vault.export(str(command.folder), tree, top), sum(bool(it) for n in notes for it in n)
    )
