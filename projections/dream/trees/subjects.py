"""Groups that explain themselves: every member has the group's name in its own title or words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus

_ROWS, _CHARS, _MOST = 8, 300, 0.6
_CONTRAST = {True: 0.1, False: 0.05}
"""How much more alike the members must be than the rest, with embeddings and without."""
_NO_SUBJECT = frozenset(
    """note list idea thing stuff misc untitled copy draft part page file guide introduction intro
    overview basic example summary index readme todo tip template""".split()
)


class Subject(NamedTuple):
    """`sources` are the texts that its name was drawn from."""

    name: str
    members: list[int]
    sources: tuple[int, ...]
    contrast: float


def shared_subjects(
    corpus: Corpus, items: Sequence[int], fewest: int, taken: Container[str]
) -> Iterator[Subject]:
    """No item is in two. Files must be alike in what they say, and not by their titles alone."""
    own = [corpus.rows[corpus.row_of[at]].reading for at in items]
    holders, written = defaultdict[str, list[int]](list), defaultdict[str, Counter[str]](Counter)
    ends = []
    for number, (at, text) in enumerate(zip(items, own, strict=True)):
        ends.append(_phrases(text.prose, at in corpus.outline.nodes))
        for key, phrase in (ends[-1][0] | ends[-1][1]).items():
            holders[key].append(number)
            written[key][phrase] += 1
    found = {
        key: numbers
        for key, numbers in holders.items()
        if fewest <= len(numbers) <= _MOST * len(items)
        and words.name_key(key) not in taken
        and any(all(key in ends[n][side] for n in numbers) for side in (0, 1))
    }
    if not found:
        return
    similar = corpus.similarities([_body(corpus, at) for at in items])
    np.fill_diagonal(similar, 0)
    used = set[int]()
    for key in sorted(found, key=lambda key: (-len(found[key]), -key.count(" "))):
        numbers = found[key]
        inside = similar[numbers][:, numbers].sum(1) / (len(numbers) - 1)
        lifts = inside - np.delete(similar[numbers], numbers, 1).mean(1)
        least = _CONTRAST[corpus.vectors is not None]
        if used.isdisjoint(numbers) and lifts.mean() >= least and lifts.min() >= least / 3:
            used.update(numbers)
            name, sources = written[key].most_common(1)[0][0], tuple(own[n].at for n in numbers)
            members = [items[n] for n in numbers]
            yield Subject(name[0].upper() + name[1:], members, sources, float(lifts.mean()))


def _phrases(text: str, is_a_title: bool) -> tuple[dict[str, str], dict[str, str]]:
    """Those that begin a title, and those that end it: a subject is at the same end of each.

    A note's may be anywhere, but is no verb.
    """
    text = text[:_CHARS]
    found = {key: it for key, it in words.phrases(text) if not _NO_SUBJECT.issuperset(key.split())}
    if not is_a_title:
        verbs = words.verbs(text.casefold())
        return {key: it for key, it in found.items() if verbs.isdisjoint(key.split())}, {}
    text = text.rstrip(" .?!0123456789")
    first = {key: it for key, it in found.items() if text.startswith(it)}
    return first, {key: it for key, it in found.items() if text.endswith(it)}


def _body(corpus: Corpus, item: int) -> list[int]:
    rows = corpus.rows_in(item)
    return ([n for n in rows if corpus.rows[n].item in corpus.outline.notes] or rows)[:_ROWS]
