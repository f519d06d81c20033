"""Writing a tree's changes to its folder, and taking that back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.ledger.arguments import Arguments, NoArguments, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.trees import commands
from dreamledger.domain.trees.commands import WhichTree, node_at
from dreamledger.domain.trees.events import FileSeen, NodeAdded, Piece
from dreamledger.engine.operations import step
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.trees import files, lookup, transfer
from dreamledger.features.trees.files import Known, VaultChange
from dreamledger.features.trees.intake import Intake
from dreamledger.features.trees.ports import Arranged, Folder, Original, Steps, Vault
from dreamledger.projections.dream.plan import PLANNED
from dreamledger.projections.trees import words
from dreamledger.projections.trees.outline import Outline

_TITLE_CHARS = 60


class SyncTree(Arguments, frozen=True):
    tree: WhichTree
    dry_run: Annotated[bool, about("Show the changes, and make none.")] = False
    undo: Annotated[bool, about("Put the files back as they were before the last sync.")] = False


class TreeSynced(Struct, frozen=True, kw_only=True):
    """`taken_in` is what had changed in the folder, and `written` what was done to it."""

    folder: str
    dry_run: bool
    taken_in: list[VaultChange]
    written: list[VaultChange]
    skipped: list[str]


class _Sync:
    def __init__(self, context: Context, command: SyncTree) -> None:
        self._context, self._command = context, command
        self._root, self._vault = lookup.tree(context, command.tree), context.port(Vault)
        if not (place := files.folder_of(context, self._root)):
            raise Refused(
                "not_linked",
                "This tree has no folder. Link it to the one that it came from with tree.import,"
                " or write it to a new one with tree.export.",
            )
        self._place, self._step = place, NoArguments(time=command.time)
        self._journal = self._vault.journal(place, node_at(context.state, self._root).id)

    def run(self) -> TreeSynced:
        context, command = self._context, self._command
        taken_in, written, skipped = list[VaultChange](), list[VaultChange](), list[str]()
        if not context.has_used(command.key):
            if command.dry_run:
                intake, folder = transfer.rehearse(context, self._root, self._place, PLANNED)
            else:
                intake, folder = self._take_in(None)
            if folder.is_one_file:
                raise Refused("not_linked", "This tree came from one file. Sync needs a folder.")
            taken_in, skipped = intake.changes, folder.skipped + intake.withheld
            written = self._undo(folder) if command.undo else self._write(intake, folder)
        if not command.dry_run:
            commit(context, "tree.sync", step(lambda *_: []), command)
        return TreeSynced(
            folder=self._place,
            dry_run=command.dry_run,
            taken_in=taken_in,
            written=written,
            skipped=skipped,
        )

    def _take_in(self, before: Folder | None) -> tuple[Intake, Folder]:
        root, place = self._root, self._place
        return transfer.take_in(self._context, root, place, "tree.sync", self._step, before)

    def _undo(self, folder: Folder) -> list[VaultChange]:
        latest = self._journal.latest()
        if not self._command.dry_run:
            self._journal.reopen()
            return self._take_in(folder)[0].changes
        return [
            VaultChange("edited" if before and after else "added" if before else "removed", path)
            for path, (before, after) in (("/".join(key), it) for key, it in latest.items())
        ]

    def _write(self, intake: Intake, folder: Folder) -> list[VaultChange]:
        context, root, paged = self._context, self._root, intake

        def give_pages(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
            nonlocal paged
            _give_pages(paged := Intake(context, call.position), root)
            return paged.drafts

        if self._command.dry_run:
            _give_pages(intake, root)
        else:
            commit(context, "tree.sync", step(give_pages), self._step)
        state, texts_at = paged.state, paged.texts_at
        outline = Outline(state, root)
        tree = files.tree_of(
            state, outline, texts_at, intake.files, intake.originals, folder.others
        )
        arranged = self._vault.arrange(tree)
        before = {it.path: it.page.content for it in intake.originals.values() if it.page}
        after = {it.path: it.content for it in arranged.values() if it.content is not None}
        changes = {
            path: (before.get(path), after.get(path))
            for path in before | after
            if before.get(path) != after.get(path)
        }
        if before and not after:
            raise Refused("not_empty", "This would leave the folder no notes. Nothing was written.")
        if not self._command.dry_run:
            known = {
                node: _as_written(paged, outline, node, it, intake.files.get(node))
                for node, it in arranged.items()
            }
            self._record(changes, known, folder)
        return _listed(intake.originals, arranged)

    def _record(
        self,
        changes: Mapping[Steps, tuple[bytes | None, bytes | None]],
        known: Mapping[int, Known],
        folder: Folder,
    ) -> None:
        """Notes whose links were changed come back as edits. Until then the write stays open."""
        if changes:
            self._journal.write(changes)
            folder = transfer.read(self._context, self._place, folder)

        def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
            intake = Intake(context, call.position)
            intake.take(self._root, folder, known)
            return intake.drafts

        commit(self._context, "tree.sync", step(decide), self._step)
        if changes:
            self._journal.close()


def _give_pages(intake: Intake, root: int) -> None:
    """A note that was filed in a folder becomes a file there, named by its first words."""
    outline = Outline(intake.state, root)
    for at in outline.order:
        is_folder = outline.nodes[at].heading is None and (
            at == root or at in outline.files or outline.children[at]
        )
        if is_folder and not any(outline.nodes[it].heading for it in outline.lineage(at)):
            for note in outline.filed[at]:
                it, text = outline.notes[note], words.body(files.words_at(intake.texts_at, note))
                first = words.clipped((sentences(text[:1000]) or [text])[0], _TITLE_CHARS)
                name = {"name": first.rstrip("…?!.,:; ") or "Untitled"}
                page = intake.add(Draft(NodeAdded(at, "placement", 0), name, (note,)))
                why = it.reason or commands.CHOSEN, it.confidence or 1
                intake.add(commands.put(note, it, page, it.by, *why))


def _as_written(
    intake: Intake, outline: Outline, node: int, it: Arranged, was: Known | None
) -> Known:
    pieces = []
    for at, level in it.items or ():
        item = commands.item_at(intake.state, at)
        assert item is not None and item.parent is not None
        text = outline.nodes[at].named if level else at
        size = len(files.words_at(intake.texts_at, text))
        pieces.append(Piece(at, item.parent, text, level, size))
    own = outline.nodes[node]
    seen = FileSeen(node, own.parent or 0, own.named, None if it.items is None else tuple(pieces))
    is_erased = intake.state.erased.find(own.named)
    return Known(seen, None if is_erased else it.key[-1], was.layout if was else None)


def _listed(
    originals: Mapping[int, Original], arranged: Mapping[int, Arranged]
) -> list[VaultChange]:
    found = []
    for node in {**arranged, **originals}:
        page, now = originals[node].page if node in originals else None, arranged.get(node)
        if now is None or now.content is None:
            found += [VaultChange("removed", "/".join(page.key))] if page else []
        elif page is None:
            found.append(VaultChange("added", "/".join(now.key)))
        elif page.path != now.path:
            found.append(VaultChange("moved", "/".join(page.key), "/".join(now.key)))
        elif page.content != now.content:
            found.append(VaultChange("edited", "/".join(now.key)))
    return found


def sync_tree(context: Context, command: SyncTree) -> TreeSynced:
    context.require_ledger()
    with transfer.folders_held(context):
        return _Sync(context, command).run()
