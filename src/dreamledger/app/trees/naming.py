"""A name for a group: the model's, a phrase that its members share, or an everyday heading."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from dreamledger.app.dream.asking import Asker
from dreamledger.app.trees import opinions, words
from dreamledger.app.trees.corpus import Corpus, unit
from dreamledger.app.trees.library import Reading
from dreamledger.app.trees.topics import TOPICS

_MEMBERS, _ROWS, _CHARS, _PHRASES = 30, 3, 1000, 12
_SHARED, _FITS = 0.45, 0.17


class Named(NamedTuple):
    """`sources` are the texts that it was drawn from."""

    name: str
    sources: tuple[int, ...]
    model: str | None = None


def _sample(corpus: Corpus, items: Sequence[int]) -> list[list[int]]:
    return [corpus.rows_in(it)[:_ROWS] for it in items[:: -(-len(items) // _MEMBERS) or 1]]


def _phrases(corpus: Corpus, members: list[list[int]]) -> tuple[Counter[str], dict[str, str]]:
    """In how many members each phrase occurs, and how it is most often written."""
    held, written = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for rows in members:
        found = [it for n in rows for it in words.phrases(corpus.rows[n].reading.prose[:_CHARS])]
        held.update(list(dict(found)))
        for key, phrase in found:
            written[key][phrase] += 1
    return held, {key: forms.most_common(1)[0][0] for key, forms in written.items()}


def name_for(
    corpus: Corpus,
    asker: Asker,
    stage: str,
    items: Sequence[int],
    others: Sequence[int] = (),
    taken: Container[str] = (),
) -> Named | None:
    """One that tells the items from the others. `taken` holds the keys of names to avoid."""
    members, rest = _sample(corpus, items), _sample(corpus, others)
    sources = tuple(corpus.rows[n].reading.at for rows in members for n in rows)
    if model := asker.model(stage):
        shown = [": ".join(corpus.rows[n].reading.prose for n in rows) for rows in members[:12]]
        said = opinions.name(asker, model, shown)
        if said and words.name_key(said) not in taken:
            return Named(said, sources, model.name)
    (held, written), elsewhere = _phrases(corpus, members), _phrases(corpus, rest)[0]
    telling = {
        written[key]: count / len(members) - elsewhere[key] / max(len(rest), 1) + 0.1 * (" " in key)
        for key, count in held.items()
        if count > 1 or len(members) == 1
    }
    phrases = [it for it in telling if words.name_key(it) not in taken]
    phrases = sorted(phrases, key=lambda it: -telling[it])[:_PHRASES]
    name = _by_meaning(corpus, members, rest, {it: telling[it] for it in phrases}, taken)
    if name is None and phrases and telling[phrases[0]] >= _SHARED:
        name = phrases[0]
    return Named(name[0].upper() + name[1:], sources) if name else None


def _by_meaning(
    corpus: Corpus,
    members: list[list[int]],
    rest: list[list[int]],
    phrases: dict[str, float],
    taken: Container[str],
) -> str | None:
    if corpus.vectors is None:
        return None
    topics = [it for it in TOPICS if words.name_key(it) not in taken]
    read = corpus.library.read
    # The headings are nobody's words, so their vectors may be stored.
    readings: list[Reading] = [*map(read, phrases), *(read(it, 0) for it in topics)]
    vectors = corpus.library.vectors(readings)
    if vectors is None:
        return None
    inside = unit(np.array([corpus.vectors[rows].sum(0) for rows in members])) @ vectors.T
    # A name must suit them all, and not be the name of one.
    fit = (inside.mean(0) + np.quantile(inside, 0.25, axis=0)) / 2
    if rest:
        outside = unit(np.array([corpus.vectors[rows].sum(0) for rows in rest])) @ vectors.T
        fit -= 0.5 * np.maximum(outside.mean(0), 0)
    fit[: len(phrases)] += 0.25 * (np.array([*phrases.values()]) - 0.6)
    best = int(fit.argmax())
    return [*phrases, *topics][best] if fit[best] >= _FITS else None
