"""Which file of a folder is which node, and which part of a file is which heading or note."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from dreamledger.features.trees.files import Known, stem_of
from dreamledger.features.trees.ports import Page, Part, Steps

A = TypeVar("A")

_ALIKE, _MOST_PAIRS = 0.5, 250_000
_TARGET = re.compile(r'\[\[[^\[\]]*\]\]|\](?:\(|:)[^\n]*|(?:src|href)="[^"\n]*')


def _pair(found: dict[A, int], old: Mapping[int, Hashable], new: Mapping[A, Hashable]) -> None:
    """Adds to `found`, in order, those not yet in it whose marks are equal and not empty."""
    taken, waiting = set(found.values()), defaultdict[Hashable, deque[int]](deque)
    for number, mark in old.items():
        if mark and number not in taken:
            waiting[mark].append(number)
    for it, mark in new.items():
        if it not in found and waiting.get(mark):
            found[it] = waiting[mark].popleft()


def _vocabulary(texts: Iterable[str]) -> set[str]:
    return {word for it in texts for word in it.casefold().split()}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def resembles(text: str, others: Iterable[str]) -> bool:
    own = _vocabulary([text])
    return any(_overlap(own, _vocabulary([it])) >= _ALIKE for it in others)


def unlinked(text: str) -> str:
    """The same for two texts that differ only in where their links lead."""
    return _TARGET.sub("[]", text)


def entries_of(pages: Iterable[Page]) -> dict[Steps, Page | None]:
    """Each folder, then what is in it. `Topic.md` and the folder `Topic` beside it are one."""
    entries: dict[Steps, Page | None] = {}
    for page in pages:
        for depth in range(1, len(page.key)):
            entries.setdefault(page.key[:depth], None)
        key = (*page.key[:-1], stem_of(page.key[-1]))
        while entries.get(key):
            key = (*key[:-1], f"{key[-1]}/")
        entries[key] = page
    return entries


def match_files(
    entries: Mapping[Steps, Page | None],
    files: Mapping[int, Known],
    keys: Mapping[int, Steps],
    parts_of: Callable[[int], Sequence[Part]],
) -> dict[Steps, int]:
    """By path; then by content or name, for what was moved; and a folder by what is in it."""
    found: dict[Steps, int] = {}
    pages = {key: it for key, it in entries.items() if it}
    _pair(
        found,
        {at: keys[at] for at, it in files.items() if it.seen.pieces is not None},
        {key: it.key for key, it in pages.items()},
    )
    kept = set(found.values())
    old = {at: parts_of(at) for at, it in files.items() if it.seen.pieces and at not in kept}
    new = {key: tuple(it.parts) for key, it in pages.items() if key not in found}
    _pair(
        found,
        {at: (files[at].file, *it) for at, it in old.items()},
        {key: (pages[key].key[-1], *it) for key, it in new.items()},
    )
    _pair(found, {at: tuple(it) for at, it in old.items()}, new)
    # What was erased must not come back for being moved. Only its length is known.
    erased = (at for at, parts in old.items() if not all(it.words for it in parts))
    _pair(
        found,
        {at: tuple(it.chars for it in files[at].seen.pieces or ()) for at in erased},
        {key: tuple(len(it.words) for it in parts) for key, parts in new.items()},
    )
    _pair_alike(found, old, new)
    _pair(
        found,
        {at: it.file for at, it in files.items() if it.seen.pieces is not None},
        {key: it.key[-1] for key, it in pages.items()},
    )
    stems = {at: (*keys[at][:-1], it.stem) for at, it in files.items()}
    _pair(found, stems, {key: key for key in entries})
    votes, taken = defaultdict[Steps, Counter[int]](Counter), set(found.values())
    for key in sorted(entries, key=len, reverse=True):
        free = [at for at, _ in votes[key].most_common() if at in files and at not in taken]
        if key not in found and free and not entries[key]:
            found[key] = free[0]
            taken.add(free[0])
        if key in found:
            votes[key[:-1]][files[found[key]].seen.parent] += 1
    return found


def _pair_alike(
    found: dict[Steps, int], old: Mapping[int, Sequence[Part]], new: Mapping[Steps, Sequence[Part]]
) -> None:
    taken = set(found.values())
    gone = {at: _vocabulary(it.words for it in old[at]) for at in old if at not in taken}
    come = {key: _vocabulary(it.words for it in new[key]) for key in new if key not in found}
    if len(gone) * len(come) <= _MOST_PAIRS:
        scored = ((_overlap(a, b), key, at) for key, a in come.items() for at, b in gone.items())
        for _, key, at in sorted((it for it in scored if it[0] >= _ALIKE), reverse=True):
            if key not in found and at not in taken:
                found[key] = at
                taken.add(at)


def parents_of(parts: Sequence[Part]) -> list[int]:
    """The number of the heading that each part is under, or -1."""
    above, parents = [-1], []
    for number, it in enumerate(parts):
        while it.level and above[-1] >= 0 and parts[above[-1]].level >= it.level:
            above.pop()
        parents.append(above[-1])
        above += [number] * bool(it.level)
    return parents


def match_parts(old: Sequence[Part], sizes: Sequence[int], new: Sequence[Part]) -> dict[int, int]:
    """The old number of each new part that has one. An old part with no words was erased."""
    if list(old) == list(new):
        return {number: number for number in range(len(new))}
    found: dict[int, int] = {}

    def headings(parts: Sequence[Part]) -> dict[int, tuple[str, str]]:
        """Each one's title, and the note that follows it."""
        after = [it.words * (not it.level) for it in parts[1:]] + [""]
        return {n: (it.words, after[n]) for n, it in enumerate(parts) if it.level}

    was, now = headings(old), headings(new)
    _pair(found, was, now)
    for side in (0, 1):
        _pair(found, {n: it[side] for n, it in was.items()}, {n: it[side] for n, it in now.items()})
    nameless = {n: sizes[n] for n, it in was.items() if not it[0]}
    _pair(found, nameless, {n: len(it[0]) for n, it in now.items()})

    before = {n: (it, old[n].words) for n, it in enumerate(parents_of(old)) if n not in was}
    after = {
        n: (found.get(it) if it >= 0 else it, new[n].words)
        for n, it in enumerate(parents_of(new))
        if n not in now
    }
    _pair(found, before, after)
    _pair(found, {n: it[1] for n, it in before.items()}, {n: it[1] for n, it in after.items()})
    erased = [n for n, it in before.items() if not it[1]]
    _pair(found, {n: sizes[n] for n in erased}, {n: len(it[1]) for n, it in after.items()})
    _pair(found, {n: before[n][:1] for n in erased}, {n: it[:1] for n, it in after.items()})
    return found


def are_the_same(was: Sequence[Part], now: Sequence[Part]) -> bool:
    """But for what has been erased."""
    return len(was) == len(now) and all(
        a.level == b.level and a.words in ("", b.words) for a, b in zip(was, now, strict=True)
    )
