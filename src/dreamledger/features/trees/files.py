"""What a tree knows of its folder: each file as it was when it was last read or written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import TextsAt, first_of
from dreamledger.domain.trees.commands import item_at, living, node_at, tree_at
from dreamledger.domain.trees.events import FileSeen, NodeAdded, NotePlaced, Piece
from dreamledger.domain.trees.state import TreesState
from dreamledger.features.domains import Context
from dreamledger.features.trees.ports import Original, Section, Steps, Tree
from dreamledger.projections.trees.outline import Outline
from dreamledger.replay.history import command_starting_at, seal_at


class VaultChange(Struct, frozen=True):
    """`path` is inside the folder. `to` is where a file was moved or renamed to."""

    kind: Literal["added", "edited", "moved", "removed"]
    path: str
    to: str | None = None


class Known(NamedTuple):
    """`file` is the name of a node's file or folder. It is None if that has been erased."""

    seen: FileSeen
    file: str | None
    layout: str | None = None

    @property
    def stem(self) -> str | None:
        return self.file if self.file is None or self.seen.pieces is None else stem_of(self.file)


def stem_of(file: str) -> str:
    return file.rpartition(".")[0] or file


def words_at(texts_at: TextsAt, position: int) -> str:
    return first_of(texts_at(position))


def folder_of(context: Context, root: int) -> str | None:
    linked = tree_at(context.state, root).linked
    return context.texts_at(linked).get("folder") if linked else None


def recorded(state: TreesState, root: int, texts_at: TextsAt) -> dict[int, Known]:
    """Without any part that a salvage could not save, which is then taken in anew."""

    def is_here(piece: Piece) -> bool:
        item = item_at(state, piece.item)
        return item is not None and item.tree == root

    found = {}
    for node, it in state.files.scan(root):
        if it.tree == root and not it.gone:
            texts, pieces = texts_at(it.at), it.seen.pieces
            seen = replace(it.seen, pieces=pieces and tuple(filter(is_here, pieces)))
            found[node] = Known(seen, texts.get("file"), texts.get("layout"))
    return found


def known(context: Context, root: int) -> dict[int, Known]:
    if tree_at(context.state, root).linked:
        return recorded(context.state, root, context.texts_at)
    return _first_imported(context, root)


def _first_imported(context: Context, root: int) -> dict[int, Known]:
    """A tree that 0.1.0 imported has no link, but its first command is the folder as it was."""
    if not seal_at(context.ports.store, root).more:
        return {}
    words, owners = dict[int, str](), dict[int, int]()
    pieces, outer = defaultdict[int, list[Piece]](list), dict[int, NodeAdded]()
    for entry in command_starting_at(context.ports.store, root)[1:]:
        at, event = entry.seal.position, entry.event
        words[at] = first_of(chain.read_texts(entry.seal, entry.text_part))
        if isinstance(event, NotePlaced):
            note = Piece(event.note, event.node, event.note, 0, len(words[event.note]))
            pieces[owners[event.node]].append(note)
        elif isinstance(event, NodeAdded) and event.heading and event.parent:
            owners[at] = owners[event.parent]
            pieces[owners[at]].append(Piece(at, event.parent, at, event.heading, len(words[at])))
        elif isinstance(event, NodeAdded):
            owners[at], outer[at] = at, event
    return {
        at: Known(
            FileSeen(at, it.parent or root, at, None if it.heading is None else tuple(pieces[at])),
            words[at] + ".md" * (it.heading == 0) if words[at] else None,
        )
        for at, it in outer.items()
    }


def keys(files: Mapping[int, Known]) -> dict[int, Steps]:
    """The path of each. A step whose name has been erased is empty."""

    def key(it: Known) -> Steps:
        steps = [it.file or ""]
        while above := files.get(it.seen.parent):
            steps.append((it := above).stem or "")
        return tuple(reversed(steps))

    return {node: key(it) for node, it in files.items()}


def tree_of(
    state: TreesState,
    outline: Outline,
    texts_at: TextsAt,
    files: Mapping[int, Known],
    originals: Mapping[int, Original],
    others: list[Steps],
) -> Tree:
    sections = []
    for at in outline.order:
        node, notes = outline.nodes[at], outline.filed[at]
        if outline.erased[at]:
            outline.seat(at, notes := [*notes, *outline.erased[at]])
        name = words_at(texts_at, node.named) or "Untitled"
        texts = {it: words_at(texts_at, it) for it in notes}
        sections.append(Section(at, node.parent, name, node.heading, texts))
    named = {it.item: it.words for file in files.values() for it in file.seen.pieces or ()}
    named |= {at: it.seen.named for at, it in files.items()}
    renamed = {at for at, it in outline.nodes.items() if named.get(at, it.named) != it.named}
    merged = {at: living(state, at) or at for at in files if node_at(state, at).into}
    return Tree(sections, originals, frozenset(renamed), merged, others)
