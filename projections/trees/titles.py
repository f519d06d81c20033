"""The names that notes go by: their node's, and their file's title, aliases and tags."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log

from msgspec import Struct

from dreamledger.projections.front_matter import parted
from dreamledger.projections.memory.terms import phrase_terms, query_terms
from dreamledger.projections.prose import labels
from dreamledger.projections.trees.outline import Outline

_NOTES = 3
"""Of one file that its title brings to a recall. Each counts for half of the one before."""


class Title(Struct, frozen=True, gc=False, array_like=True):
    """`phrase` has all its terms, and `terms` the telling ones. `notes` has those of each node."""

    phrase: str
    terms: frozenset[str]
    notes: list[list[int]]


def titles_in(outline: Outline, texts: Mapping[int, str]) -> Iterator[Title]:
    """`texts` has the names, and the notes of files."""
    pages = defaultdict[int, list[int]](list)
    files: dict[int | None, int] = {}
    for at in outline.order[1:]:
        node = outline.nodes[at]
        files[at] = files.get(node.parent, at) if node.heading else at
        for owner in {at, files[at]}:
            pages[owner] += outline.filed[at]
    named = defaultdict[str, list[list[int]]](list)
    for at, notes in pages.items():
        front_matter, rest = parted(texts.get(notes[0], "")) if notes else ("", "")
        if front_matter and not rest.strip():
            notes = notes[1:] or notes
        own, file = (texts.get(outline.nodes[it].named, "") for it in (at, files[at]))
        if notes and (at == files[at] or own != file):
            for name in {own, *labels(front_matter)}:
                named[name].append(notes)
    for name, found in named.items():
        if terms := query_terms(name):
            yield Title(" ".join(phrase_terms(name)), frozenset(terms), found)


def matching(titles: Sequence[Title], query: str) -> dict[int, float]:
    """From 0 to 1 for each note: 1 if the query is the title of its file, and of no other."""
    wanted, found = set(query_terms(query)), dict[int, float]()
    for it in titles:
        shared = len(wanted & it.terms)
        if shared and (shared > 1 or shared in (len(wanted), len(it.terms))):
            fit = shared**2 / (len(wanted) * len(it.terms) * (1 + log(len(it.notes)) / 4))
            for notes in it.notes:
                for number, at in enumerate(notes[:_NOTES]):
                    found[at] = max(found.get(at, 0), fit / 2**number)
    return found


def naming(titles: Sequence[Title], phrase: Sequence[str]) -> set[int]:
    """The notes whose titles hold the phrase."""
    wanted = f" {' '.join(phrase)} "
    return {at for it in titles if wanted in f" {it.phrase} " for notes in it.notes for at in notes}
