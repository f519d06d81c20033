"""A folder of Markdown in, and a folder of Markdown out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, FileName, about
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.trees import commands, limits
from dreamledger.domain.trees.commands import Name, WhichNode, node_at
from dreamledger.domain.trees.events import NodeAdded, NotePlaced
from dreamledger.engine.operations import Write
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.trees import lookup, notes
from dreamledger.features.trees.ports import Section, Vault
from dreamledger.projections.trees.outline import Outline


class ImportTree(Arguments, frozen=True):
    folder: Annotated[FileName, about("A folder of Markdown, such as an Obsidian vault.")]
    name: Annotated[Name | None, about("What the new tree is called. By default, the folder.")] = (
        None
    )


class ExportTree(Arguments, frozen=True):
    node: WhichNode
    folder: Annotated[FileName, about("A new or empty folder.")]


class TreeImported(Struct, frozen=True):
    """`skipped` says which Markdown files were left out, and why. `masked` counts secrets."""

    id: str
    nodes: int
    notes: int
    skipped: list[str]
    masked: int = 0


class Exported(Struct, frozen=True):
    files: int
    notes: int


def import_tree(context: Context, command: ImportTree) -> TreeImported:
    """One command, so it is all there or none of it is."""
    sections, skipped, masked = context.port(Vault).read(str(command.folder))

    def decide(context: Context, _: ImportTree, call: CommandContext) -> list[Draft]:
        drafts, positions = list[Draft](), list[int]()
        for it in sections:
            parent = positions[it.parent] if positions else None
            name = it.name if positions else command.name or it.name
            positions.append(node := call.position + len(drafts))
            drafts.append(commands.add(parent, name[: limits.NAME_CHARS], it.heading))
            for text in it.notes:
                at = call.position + len(drafts)
                drafts += notes.filed(context, text, at, node, "it was there in the import")
        return drafts

    def reply(_: Context, entries: Sequence[Entry]) -> TreeImported:
        kinds = [type(it.event) for it in entries]
        return TreeImported(
            entries[0].seal.id, kinds.count(NodeAdded), kinds.count(NotePlaced), skipped, masked
        )

    return commit(context, "tree.import", Write(decide, reply), command)


def export_tree(context: Context, command: ExportTree) -> Exported:
    top = lookup.node(context, command.node)
    outline = Outline(context.state, node_at(context.state, top).tree)
    numbers, sections = dict[int | None, int](), list[Section]()

    def texts(positions: Sequence[int]) -> list[str]:
        return [text for at in positions if (text := context.texts_at(at).get("text"))]

    for at in outline.under(top):
        node, numbers[at] = outline.nodes[at], len(sections)
        name = context.texts_at(node.named).get("name", "Untitled")
        parent = numbers.get(node.parent, -1)
        sections.append(Section(parent, name, node.heading, texts(outline.filed[at])))
    if top == outline.root and (waiting := texts(outline.waiting())):
        sections.append(Section(0, "Waiting ideas", None, waiting))
    files = context.port(Vault).write(str(command.folder), sections)
    return Exported(files, sum(len(it.notes) for it in sections))
