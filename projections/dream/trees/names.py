"""A name for a group: the model's, a phrase that its members share, or an everyday heading."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dreamledger.projections.dream.questions import Asker
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.dream.trees.topics import TOPICS
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus, spread, unit
from dreamledger.projections.trees.library import NOBODYS, IndexedText

_MEMBERS, _ROWS, _CHARS, _PHRASES = 30, 3, 1000, 12
_FREQUENT, _SHARED, _MENTIONED = 0.35, 0.45, 0.6
_FITS, _APART, _STANDS_OUT = 0.14, 0.11, 0.17
_ALONE = 0.25
"""How like a heading each member must be when there is nothing to compare it with."""


class Named(NamedTuple):
    """`sources` are the texts that it was drawn from."""

    name: str
    sources: tuple[int, ...]
    model: str | None = None


def _sample(corpus: Corpus, items: Sequence[int]) -> list[list[int]]:
    return [corpus.rows_in(it)[:_ROWS] for it in spread(items, _MEMBERS)]


def _phrases(corpus: Corpus, members: list[list[int]]) -> tuple[Counter[str], dict[str, str]]:
    """In how many members each phrase occurs, and how it is most often written."""
    held, written = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for rows in members:
        found = [it for n in rows for it in words.phrases(corpus.rows[n].reading.prose[:_CHARS])]
        held.update(list(dict(found)))
        for key, phrase in found:
            written[key][phrase] += 1
    return held, {key: forms.most_common(1)[0][0] for key, forms in written.items()}


def _telling(corpus: Corpus, members: list[list[int]], rest: list[list[int]]) -> dict[str, float]:
    """How much more often each phrase is in the members than in the rest."""

    def lift(inside: list[list[int]], outside: list[list[int]]) -> Iterator[tuple[str, str, float]]:
        (held, written), elsewhere = _phrases(corpus, inside), _phrases(corpus, outside)[0]
        for key, count in held.items():
            share = count / len(members) - elsewhere[key] / max(len(rest), 1)
            is_boilerplate = elsewhere[key] > len(rest) / 4
            if share >= _FREQUENT and not is_boilerplate and (count > 1 or len(members) == 1):
                yield key, written[key], share + 0.1 * (" " in key)

    texts = (corpus.rows[n].reading.prose[:_CHARS] for rows in members for n in rows)
    verbs = words.verbs("\n".join(texts))
    titles, other_titles = (
        [rows[:1] for rows in it if corpus.rows[rows[0]].item in corpus.outline.nodes]
        for it in (members, rest)
    )
    # What the members are called says more than what they mention.
    weight = _MENTIONED if titles else 1
    mentioned = {
        phrase: weight * share
        for key, phrase, share in lift(members, rest)
        if verbs.isdisjoint(key.split()) and (not titles or phrase[0].isupper())
    }
    return mentioned | {phrase: share + 0.2 for _, phrase, share in lift(titles, other_titles)}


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
    telling = _telling(corpus, members, rest)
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
    read = corpus.library.read
    readings: list[IndexedText] = [*map(read, phrases), *(read(it, NOBODYS) for it in TOPICS)]
    vectors = corpus.library.vectors(readings)
    if vectors is None:
        return None
    inside = unit(np.array([corpus.vectors[rows].sum(0) for rows in members])) @ vectors.T
    # A name must suit them all, and not be the name of one.
    fit = (inside.mean(0) + np.quantile(inside, 0.15, axis=0)) / 2
    if rest:
        outside = unit(np.array([corpus.vectors[rows].sum(0) for rows in rest])) @ vectors.T
        fit -= 0.5 * np.maximum(outside.mean(0), 0)
        fit[inside.mean(0) - outside.mean(0) < _APART] = -1
    else:
        # What says nothing is a little like every heading.
        fit -= 0.5 * max(float(np.median(inside)), 0)
    # No name is better than a wrong one, and some heading is always the nearest.
    nearness = inside.mean(0)[len(phrases) :]
    least = max(float(np.sort(nearness)[-3]), float(np.median(nearness)) + _STANDS_OUT)
    is_taken = np.array([words.name_key(it) in taken for it in TOPICS])
    fit[len(phrases) :][(nearness < least) | is_taken] = -1
    fit[: len(phrases)] += 0.25 * (np.array([*phrases.values()]) - 0.6)
    best = int(fit.argmax())
    return [*phrases, *TOPICS][best] if fit[best] >= _FITS else None


def suited(corpus: Corpus, name: str, members: Sequence[int], others: Sequence[int]) -> list[int]:
    """The members that a name is true of: they use it, or mean it more than any outsider does."""
    key, rows = words.name_key(name), [corpus.rows_in(it)[:_ROWS] for it in (*members, *others)]
    fits = [
        any(
            key == it for n in own for it, _ in words.phrases(corpus.rows[n].reading.prose[:_CHARS])
        )
        for own in rows[: len(members)]
    ]
    if name in TOPICS and corpus.vectors is not None:
        heading = corpus.library.vectors([corpus.library.read(name, NOBODYS)])
        if heading is not None:
            near = unit(np.array([corpus.vectors[it].sum(0) for it in rows])) @ heading[0]
            least = max(float(np.quantile(near[len(members) :], 0.9)), _FITS) if others else _ALONE
            fits = [it or near[n] > least for n, it in enumerate(fits)]
    return [at for at, is_fit in zip(members, fits, strict=True) if is_fit]
