"""A folder's changes as events. Where both changed the same thing, the folder wins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.ledger.record import Draft, Texts
from dreamledger.domain.trees import commands, events, limits
from dreamledger.domain.trees.commands import item_at, lineage, node_at
from dreamledger.domain.trees.events import FileSeen, Piece
from dreamledger.domain.trees.state import Node
from dreamledger.features.domains import Context
from dreamledger.features.trees import files, matching, notes
from dreamledger.features.trees.files import Known, VaultChange
from dreamledger.features.trees.ports import Folder, Original, Page, Part, Steps
from dreamledger.projections.dream.plan import try_out
from dreamledger.projections.trees.outline import Outline

_IMPORTED, _MOVED = "it was there in the import", "it was moved in the folder"


class Intake:
    """Drafts from position `start` on, each tried out on a private `state`.

    With `sparing`, a note that has left the folder stays in the tree, to be written again.
    """

    def __init__(self, context: Context, start: int, sparing: bool = False) -> None:
        self._context, self._start, self._sparing = context, start, sparing
        self.state = context.state.overlay()
        self.drafts: list[Draft] = []
        self.changes: list[VaultChange] = []
        self.withheld: list[str] = []
        self.files: dict[int, Known] = {}
        self.originals: dict[int, Original] = {}
        self._parents: dict[int, int] = {}
        """In the folder, of each node that has been met."""
        self._left: list[Piece] = []
        self._added: list[str] = []
        self._is_first = False

    def add(self, *drafts: Draft) -> int:
        """The position of the first."""
        at = self._start + len(self.drafts)
        try_out(self.state, drafts, at, self._context.now)
        self.drafts += drafts
        return at

    def texts_at(self, position: int) -> Texts:
        if position < self._start:
            return self._context.texts_at(position)
        return self.drafts[position - self._start].texts or {}

    def _parts(self, it: Known) -> list[Part]:
        pieces = it.seen.pieces or ()
        return [Part(each.level, files.words_at(self.texts_at, each.words)) for each in pieces]

    def take(self, root: int, folder: Folder, known: Mapping[int, Known]) -> None:
        """`known` is the folder as the tree last knew it."""
        recorded = files.recorded(self.state, root, self.texts_at)
        linked = commands.tree_at(self.state, root).linked
        self._is_first = not linked
        if not linked or self.texts_at(linked).get("folder") != folder.place:
            self.add(Draft(events.FolderLinked(root), {"folder": folder.place}, (root,)))
        keys, entries = files.keys(known), matching.entries_of(folder.pages)
        unread = self._keep_unread(known, keys, folder, entries)
        rest = {at: it for at, it in known.items() if at not in unread}
        nodes = matching.match_files(entries, rest, keys, lambda at: self._parts(known[at]))
        paths = {it.key[:n]: it.path[:n] for it in folder.pages for n in range(len(it.key))}
        nodes[()] = root
        for key, page in entries.items():
            was = known[nodes[key]] if key in nodes else None
            now = self._entry(nodes[key[:-1]], page.key[-1] if page else key[-1], page, was)
            nodes[key] = node = now.seen.node
            self.files[node] = now
            items = [it.item for it in now.seen.pieces or ()]
            self.originals[node] = Original(page.path if page else paths.get(key, key), page, items)
            self._report(was, keys.get(node, ()), now, page)
        gone = {at: it for at, it in known.items() if at not in self.files}
        for at, it in gone.items():
            self._left += [Piece(at, it.seen.parent, at, 1, 0), *(it.seen.pieces or ())]
            self._report(it, keys[at], None, None)
        self._remove(root)
        for at in sorted(recorded.keys() - self.files.keys()):
            self.add(Draft(events.FileGone(at)))
        for at, it in self.files.items():
            if recorded.get(at) != it:
                texts = {"file": it.file, "layout": it.layout}
                self.add(Draft(it.seen, {k: v for k, v in texts.items() if v}, (it.seen.named,)))

    def _keep_unread(
        self,
        known: Mapping[int, Known],
        keys: Mapping[int, Steps],
        folder: Folder,
        entries: dict[Steps, Page | None],
    ) -> set[int]:
        """What cannot be read now is not gone, and nor are the folders that it is in."""
        skipped = set(folder.unread)
        for at, key in keys.items() if skipped else ():
            depth = next((n for n in range(len(key)) if key[: n + 1] in skipped), None)
            if depth is not None:
                self.files[at], pieces = known[at], known[at].seen.pieces
                items = [it.item for it in pieces or ()]
                self.originals[at] = Original(key, None, items, is_unread=pieces is not None)
                for n in range(depth):
                    entries.setdefault(key[: n + 1], None)
        return set(self.files)

    def _report(self, was: Known | None, key: Steps, now: Known | None, page: Page | None) -> None:
        before = None if was is None or was.seen.pieces is None else was.seen.pieces
        old, new = "/".join(key), "/".join(page.key) if page else ""
        if page is None or now is None:
            self.changes += [VaultChange("removed", old)] * (before is not None)
        elif before is None:
            self.changes.append(VaultChange("added", new))
        elif old != new and all(key):
            self.changes.append(VaultChange("moved", old, new))
        elif before != now.seen.pieces:
            self.changes.append(VaultChange("edited", new))

    def _entry(self, parent: int, file: str, page: Page | None, was: Known | None) -> Known:
        stem = files.stem_of(file) if page else file
        name = stem.strip()[: limits.NAME_CHARS] or "Untitled"
        if was is None:
            node = named = self.add(commands.add(self._alive(parent), name, 0 if page else None))
        else:
            node, named = was.seen.node, was.seen.named
        self._parents[node] = parent
        is_revived = False
        if was:
            is_renamed = was.stem not in (None, stem)
            is_edited = page and not matching.are_the_same(self._parts(was), page.parts)
            if is_renamed or is_edited or parent != was.seen.parent:
                is_revived = node_at(self.state, node).deleted
                self._alive(node)
            if parent != was.seen.parent or self._was_moved_unasked(node):
                self._move(node, parent)
            if is_renamed:
                named = self.add(commands.rename(self.state, node, name))
        pieces = self._pieces(node, page, was, is_revived)
        seen = FileSeen(node, parent, named, pieces if page else None)
        if was and was.file is None:
            return Known(seen, None)
        return Known(seen, file, page.layout if page else None)

    def _pieces(
        self, node: int, page: Page | None, was: Known | None, is_revived: bool
    ) -> tuple[Piece, ...]:
        old, parts = (was.seen.pieces or (), self._parts(was)) if was else ((), [])
        new = page.parts if page else []
        found = matching.match_parts(parts, [it.chars for it in old], new)
        pieces: list[Piece] = []
        for number, (part, above) in enumerate(zip(new, matching.parents_of(new), strict=True)):
            parent = pieces[above].item if above >= 0 else node
            if number in found:
                before = old[found[number]]
                item, words = self._kept(before, parts[found[number]], part, parent, is_revived)
                if page and not parts[found[number]].words and not part.level:
                    where = quoted("/".join(page.key), 200)
                    self.withheld.append(f"{where} has a section that was erased, and stays out.")
            elif part.level:
                item = words = self.add(commands.add(self._alive(parent), part.words, part.level))
                self._parents[item] = parent
            else:
                item = words = self._note(part.words, parent, old)
            pieces.append(Piece(item, parent, words, part.level, len(part.words)))
        kept = set(found.values())
        self._left += [it for number, it in enumerate(old) if number not in kept]
        return tuple(pieces)

    def _kept(
        self, piece: Piece, was: Part, now: Part, parent: int, is_revived: bool
    ) -> tuple[int, int]:
        at, words = piece.item, piece.words
        is_renamed = bool(was.words) and was.words != now.words
        if now.level:
            self._parents[at] = parent
            if is_revived or is_renamed:
                self._alive(at)
            if is_renamed:
                words = self.add(commands.rename(self.state, at, now.words))
        item = item_at(self.state, at)
        assert item is not None
        is_out = item.deleted if isinstance(item, Node) else item.parent is None
        if is_revived if is_out else parent != piece.parent or self._was_moved_unasked(at):
            self._move(at, parent)
            self.add(*notes.bring_back(self._context, at))
        return at, words

    def _was_moved_unasked(self, at: int) -> bool:
        """The dreams of 0.1.0 proposed nothing, and no sync should write what they did."""
        item = item_at(self.state, at) if self._is_first else None
        return bool(item and item.by == "dream" and not getattr(item, "deleted", False))

    def _note(self, text: str, parent: int, old: Sequence[Piece]) -> int:
        parent, at = self._alive(parent), self._start + len(self.drafts)
        self.add(*notes.filed(self._context, text, at, parent, _IMPORTED))
        self._added.append(text)
        beside = [it.item for it in old if it.parent == parent and not it.level]
        if len(beside) == 1 and (note := self.state.notes.find(beside[0])) and note.pinned:
            self.add(Draft(events.ItemPinned(at, True)))
        return at

    def _alive(self, node: int) -> int:
        """What the tree had deleted comes back if the user has since worked on it."""
        if node_at(self.state, node).deleted:
            self.add(Draft(events.NodeRestored(node, self._alive(self._parents[node]))))
        return node

    def _move(self, at: int, parent: int) -> None:
        if at in lineage(self.state, self._alive(parent)):
            # The tree has them the other way round, so the folder's order is restored from the top.
            chain = [parent]
            while chain[-1] in self._parents:
                chain.append(self._parents[chain[-1]])
            for number in reversed(range(len(chain) - 1)):
                self._put(self._alive(chain[number]), chain[number + 1])
        self._put(at, parent)

    def _put(self, at: int, parent: int) -> None:
        if (item := item_at(self.state, at)) and item.parent != parent:
            self.add(commands.put(at, item, parent, "caller", _MOVED, 1))

    def _remove(self, root: int) -> None:
        """Only what the folder held goes. An idea that was never written waits again."""
        returned = Counter(map(matching.unlinked, self._added) if self._sparing else ())
        for piece in self._left:
            note = None if piece.level else self.state.notes.find(piece.item)
            if note and note.status != "dismissed":
                text = files.words_at(self.texts_at, piece.item)
                if self._sparing:
                    is_gone = returned[same := matching.unlinked(text)] > 0
                    returned[same] -= 1
                else:
                    is_gone = note.parent == piece.parent or matching.resembles(text, self._added)
                if is_gone:
                    self.add(Draft(events.NoteDismissed(piece.item)))
                    self.add(*notes.withdraw(self._context, [piece.item]))
        there = {it.item for file in self.files.values() for it in file.seen.pieces or ()}
        gone = {it.item for it in self._left if it.level} - there - self.files.keys()
        outline = Outline(self.state, root) if gone else None
        for at in reversed(outline.order) if outline else ():
            if outline and at in gone:
                for idea in () if self._sparing else outline.filed[at]:
                    if outline.notes[idea].source or outline.notes[idea].by == "placement":
                        self.add(Draft(events.IdeaReturned(idea, retry=True)))
                if not ((node := node_at(self.state, at)).children or node.notes):
                    self.add(Draft(events.NodeDeleted(at, "caller")))
