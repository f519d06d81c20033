"""A tree as files. What the tree has not changed is copied from the file that it came from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from dreamledger.adapters.faults import shown
from dreamledger.adapters.mirrors.ownership import mirrored_spans, users_part
from dreamledger.adapters.trees import markdown
from dreamledger.adapters.trees.links import Links, folded
from dreamledger.adapters.trees.markdown import Source
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.trees import limits
from dreamledger.features.trees.ports import Arranged, Original, Page, Section, Steps, Tree

TOO_DEEP = f"is more than {limits.FOLDER_DEPTH} folders deep"
_UNSAFE = re.compile(r'[/\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069<>:"|?*]')
_BREAKS_LINKS = re.compile(r"[#^\[\]]")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")
_NAME_BYTES = 200


class _Item(NamedTuple):
    at: int
    level: int
    words: str


def _named(it: Original) -> tuple[str, str]:
    """The stem of a file's name and its suffix, or a folder's name."""
    stem, dot, suffix = it.path[-1].rpartition(".")
    return (stem, dot + suffix) if it.page or it.is_unread else (it.path[-1], "")


class _Layout:
    """A node's notes and headings make its file, and its other children a folder beside that."""

    def __init__(self, tree: Tree, sections: Sequence[Section], in_place: bool) -> None:
        self._tree, self._in_place = tree, in_place
        self.files = defaultdict[int, list[_Item]](list)
        self.owner: dict[int, int] = {}
        """The node in whose file each node stands."""
        levels, top = dict[int | None, int](), sections[0]
        headings = {it.node: it.heading for it in sections}
        inside, parents = (
            defaultdict[int | None, list[Section]](list),
            {it.parent for it in sections},
        )
        for it in sections:
            above = levels.get(it.parent, 0)
            if above or (it.heading and headings.get(it.parent or 0) is not None):
                levels[it.node] = level = min(max(it.heading or 0, above + 1), 6)
                self.owner[it.node] = owner = self.owner[it.parent or 0]
                self.files[owner].append(_Item(it.node, level, it.name))
            else:
                self.owner[it.node] = owner = it.node
                is_bare_leaf = it is not top and it.node not in parents
                was_a_folder = it.node in tree.originals
                if it.heading is not None or (is_bare_leaf and not (in_place or was_a_folder)):
                    self.files[owner] = []
                if it is not top:
                    inside[it.parent].append(it)
            for at, text in it.notes.items():
                self.files[owner].append(_Item(at, 0, text))
        self._taken = defaultdict[Steps, set[str]](set)
        for path in tree.others if in_place else ():
            self._taken[path[:-1]].add(folded(path[-1]))
        self.paths: dict[int, Steps] = {}
        """Of each node's file, or else its folder."""
        own = self._name((), [top])[top.node] if top.node in self.files else ()
        self._folders = {top.node: () if top.heading is None else own}
        for it in sections:
            if it.node in inside:
                self._folders |= self._name(self._folders[it.node], inside[it.node])

    def _name(self, folder: Steps, sections: list[Section]) -> dict[int, Steps]:
        """What stays where it was keeps its name. A newcomer gives way, even if only by case."""
        if len(folder) > limits.FOLDER_DEPTH:
            raise Refused("too_deep", f"This tree {TOO_DEEP}. Export a node further down.")
        originals, taken, folders = self._tree.originals, self._taken[folder], {}

        def stays(it: Section) -> bool:
            was = originals.get(it.node)
            return bool(was and was.path[:-1] == folder and it.node not in self._tree.renamed)

        for it in sorted(sections, key=lambda it: not stays(it)):
            stem, suffix = _named(was) if (was := originals.get(it.node)) else ("", "")
            if not was or it.node in self._tree.renamed:
                stem = self._safe(it.name)
            unique, number, suffix = stem, 1, suffix or ".md"
            while not stays(it) and {folded(unique), folded(unique + suffix)} & taken:
                number += 1
                unique = f"{stem} {number}"
            taken.update((folded(unique), folded(unique + suffix)))
            folders[it.node] = (*folder, unique)
            self.paths[it.node] = (*folder, unique + suffix * (it.node in self.files))
        return folders

    def _safe(self, name: str) -> str:
        """On every platform, and in a vault, for links."""
        safe = _UNSAFE.sub("-", _BREAKS_LINKS.sub("-", name) if self._tree.originals else name)
        safe = safe.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
        return f"_{safe}" if _DEVICE.match(safe) or safe == "node_modules" else safe or "Untitled"


class Arrangement:
    """`in_place` is for the user's own folder, which keeps what the ledger has erased."""

    def __init__(self, tree: Tree, in_place: bool) -> None:
        self._tree, self._in_place = tree, in_place
        self._origins = {
            at: (it.page, number)
            for it in tree.originals.values()
            for number, at in enumerate(it.items)
            if it.page
        }
        self._unread = {at: it for it in tree.originals.values() if it.is_unread for at in it.items}
        self._sources: dict[Steps, Source] = {}

    @cached_property
    def _whole(self) -> _Layout:
        return _Layout(self._tree, self._tree.sections, self._in_place)

    @cached_property
    def _links(self) -> Links:
        tree, whole = self._tree, self._whole
        moves = {it: it for it in tree.others}
        for node, it in tree.originals.items():
            owner = whole.owner.get(tree.merged.get(node, node))
            if (it.page or it.is_unread) and owner and owner in whole.files:
                moves[it.path] = whole.paths[owner]
        return Links(moves, [*tree.others, *(whole.paths[it] for it in whole.files)])

    def files(self, top: int) -> dict[int, Arranged]:
        """Of a node and all below it. Links are those of the whole tree."""
        inside, sections = {top}, []
        for it in self._tree.sections:
            if it.node == top or it.parent in inside:
                inside.add(it.node)
                sections.append(it)
        is_whole = sections[0] is self._tree.sections[0]
        layout = self._whole if is_whole else _Layout(self._tree, sections, self._in_place)
        used = {layout.paths[it][:n] for it in layout.files for n in range(len(layout.paths[it]))}
        found = {}
        for node, path in layout.paths.items():
            if node in layout.files:
                items = [it for it in layout.files[node] if self._is_written(it)]
                listed = [(it.at, it.level) for it in items]
                found[node] = Arranged(path, markdown.key_of(path), listed, self._file(node, items))
            elif path in used:
                found[node] = Arranged(path, markdown.key_of(path), None, None)
        self._spare_unread(found)
        return found

    def _is_written(self, it: _Item) -> bool:
        is_there = self._in_place and (it.at in self._origins or it.at in self._unread)
        return bool(it.words or is_there)

    def _spare_unread(self, found: dict[int, Arranged]) -> None:
        for node, it in self._tree.originals.items():
            now = found.get(node)
            is_same = now and (now.path, [at for at, _ in now.items or ()]) == (
                it.path,
                [*it.items],
            )
            if it.is_unread and not is_same:
                raise Refused(
                    "unreadable",
                    f"The tree would change {shown('/'.join(it.path))}, which cannot be read now."
                    " Nothing was written. Mend that file, or take it out of the folder.",
                )

    def _source(self, page: Page) -> Source:
        if page.path not in self._sources:
            self._sources[page.path] = Source.of(page)
        return self._sources[page.path]

    def _file(self, node: int, items: list[_Item]) -> bytes | None:
        was = self._tree.originals.get(node)
        if was and was.is_unread:
            return None
        page = was.page if was else None
        own = self._source(page) if page else Source([], [""], "\n")
        text, follows = own.gaps[0], (Steps(), 0)
        for number, it in enumerate(items):
            source, seat = self._origins.get(it.at, (None, 0))
            if page and source and follows == (source.path, seat):
                gap = self._source(source).gaps[seat]
                text += gap if source is page else markdown.with_newlines(gap, own.newline)
            elif number:
                gap = markdown.usual_gap(items[number - 1].level, it.level)
                text += markdown.with_newlines(gap, own.newline)
            elif not own.bodies and text.strip("\ufeff") and not text.endswith(("\n", "\r")):
                text += own.newline
            body = self._body(it, self._follower(node, source))
            text += body if page and source is page else markdown.with_newlines(body, own.newline)
            follows = (source.path if source else ()), seat + 1
        if items:
            text += own.gaps[-1] if own.bodies else own.newline
        if not self._in_place and mirrored_spans(text):
            text = users_part(text) or ""
        if page and text == "".join(map(str.__add__, own.gaps, [*own.bodies, ""])):
            return page.content
        return markdown.encoded(text, page.encoding if page else "utf-8")

    def _follower(self, node: int, source: Page | None) -> Callable[[str], str]:
        if not self._tree.originals:
            return str
        path = self._whole.paths[self._whole.owner[node]]
        return lambda text: self._links.followed(text, source.path if source else path, path)

    def _body(self, it: _Item, follow: Callable[[str], str]) -> str:
        page, seat = self._origins.get(it.at, (None, 0))
        if page is None or it.at in self._tree.renamed:
            return follow(markdown.marks(it.level) + markdown.closed(it.words))
        body = self._source(page).bodies[seat]
        if it.level != page.parts[seat].level:
            body = "#" * it.level + body.lstrip("#")
        return follow(body)
