"""The titles of quests, indexed so that a text is compared with few of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress, count
from operator import eq

from dreamledger.projections.memory.terms import index_terms

Terms = frozenset[str]

_NEAR = 20
"""A title's terms must stand within so many terms, beyond its own length, of each other."""
_REMEMBERED_CHARS = 1 << 18


class _Chained:
    def __init__(self, lists: list[list[int]]) -> None:
        self._lists = lists

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._lists)


class _Holders(dict[str, Iterable[int]]):
    """From a word as it was typed to the quests that have its terms, so that it is stemmed once.

    The values are the very lists of `by_term`, and so stay true as quests come and go.
    """

    def __init__(self) -> None:
        self.by_term: defaultdict[str, list[int]] = defaultdict(list)
        self._chars = 0

    def __missing__(self, word: str) -> Iterable[int]:
        self._chars += len(word)
        if self._chars > _REMEMBERED_CHARS:
            self.clear()
            self.by_term = defaultdict(list, {term: it for term, it in self.by_term.items() if it})
            self._chars = len(word)
        lists = [self.by_term[term] for term in index_terms(word)]
        found = self[word] = lists[0] if len(lists) == 1 else _Chained(lists)
        return found


class Titles:
    """Quests are named by position."""

    def __init__(self) -> None:
        self.terms: dict[int, Terms] = {}
        self._holders = _Holders()

    def add(self, titles: Mapping[int, Terms]) -> None:
        self.terms |= titles
        by_term = self._holders.by_term
        for quest, title in titles.items():
            for term in _listed(title):
                by_term[term].append(quest)

    def remove(self, quest: int) -> None:
        for term in _listed(self.terms.pop(quest)):
            self._holders.by_term[term].remove(quest)

    def likely(self, text: str) -> set[int]:
        """All that the text mentions by title, and seldom any other."""
        hits = list(chain.from_iterable(map(self._holders.__getitem__, set(text.split()))))
        if len(set(hits)) == len(hits):
            return set()
        hits.sort()
        found = set()
        for at in compress(count(), map(eq, hits, hits[1:])):
            last = at + _needed(self.terms[hits[at]]) - 1
            if last < len(hits) and hits[last] == hits[at]:
                found.add(hits[at])
        return found

    def mentioned(self, text: str, likely: Iterable[int], named: set[int]) -> set[int]:
        """Those that are `named` by id, and those of the `likely` that the text speaks of."""
        said = index_terms(text)
        present = set(said)
        by_title = {quest for quest in likely if _mentions(said, present, self.terms[quest])}
        shared = {quest: self.terms[quest] & present for quest in by_title | named}
        # "Sent Odo the lease" is about that quest, and not also about "Send Odo the flowers".
        rivals = set(shared.values())
        return named | {
            quest
            for quest in by_title
            if shared[quest] == self.terms[quest] or not any(shared[quest] < it for it in rivals)
        }


def _listed(title: Terms) -> Iterable[str]:
    """A lone term is listed twice, so that every mention finds its quest at least twice."""
    return [*title, *title] if len(title) == 1 else title


def _needed(title: Terms) -> int:
    return min(len(title), max(2, (len(title) + 1) // 2))


def _mentions(said: list[str], present: set[str], title: Terms) -> bool:
    """Half of the title's terms, and at least two, close together; and all of its numbers."""
    needed = _needed(title)
    if len(title & present) < needed or any(term.isdigit() for term in title - present):
        return False
    seen: dict[str, int] = {}
    for at, term in enumerate(said):
        if term in title:
            seen[term] = at
            if sum(at - last <= _NEAR + len(title) for last in seen.values()) >= needed:
                return True
    return False
