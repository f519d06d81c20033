"""The open quests that an observation speaks of."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from weakref import WeakKeyDictionary

from dreamledger.app.context import Context
from dreamledger.app.live import Live
from dreamledger.domain.ledger.record import Draft, Occasion, position_in
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.progress import commands, limits
from dreamledger.domain.progress.state import agenda

_ID = re.compile(r"\b[0-9]{1,18}-[0-9a-f]{10}\b")
_NEAR = 20
"""A title's words must stand within so many words, beyond its own length, of each other."""


class _Titles:
    """The words of the open quests, so that a text looks only at those it shares one with."""

    def __init__(self) -> None:
        self.agenda: object = None
        self.words: dict[str, frozenset[str]] = {}
        self.holding: dict[str, set[str]] = {}
        self.of_one_word: set[str] = set()

    def follow(self, context: Context, quests: Sequence[tuple[datetime, str]]) -> None:
        from dreamledger.projections.memory.terms import query_terms

        if len(self.words) > len(quests) + limits.WATCHED_QUESTS:
            self.words, self.holding, self.of_one_word = {}, {}, set()
        self.agenda = quests
        for id in [id for _, id in quests if id not in self.words]:
            title = context.texts_at(position_in(id) or 0).get("title", "")
            words = self.words[id] = frozenset(query_terms(title))
            for word in words:
                self.holding.setdefault(word, set()).add(id)
            if len(words) == 1:
                self.of_one_word.add(id)

    def sharing(self, present: set[str]) -> set[str]:
        """Those that have two of these words, or their only one."""
        once: set[str] = set()
        twice: set[str] = set()
        for ids in filter(None, map(self.holding.get, present)):
            twice |= once & ids
            once |= ids
        return twice | once & self.of_one_word


_titles: WeakKeyDictionary[Live, _Titles] = WeakKeyDictionary()


@cache
def _splitter() -> Callable[[str], list[str]]:
    """Imported only once there is a quest to mention, and then looked up only once."""
    from dreamledger.projections.memory.terms import index_terms

    return index_terms


def with_mentions(context: Context, drafts: list[Draft], occasion: Occasion) -> list[Draft]:
    """The drafts, which end with an observation, and the healing of each quest that it mentions.

    A tool's output or an echo of the brief names quests without anyone having attended to them.
    """
    quests = agenda(context.state)
    if not quests or quests[-1][0] <= occasion.now:
        return drafts
    said, texts = drafts[-1].event, drafts[-1].texts
    if not isinstance(said, MemoryObserved) or not texts or said.source == "tool" or said.echo:
        return drafts
    titles = _titles.get(context.live) or _titles.setdefault(context.live, _Titles())
    if titles.agenda is not quests:
        titles.follow(context, quests)
    text = texts["text"][: limits.MENTION_CHARS]
    words = _splitter()(text)
    present, ids = set(words), _ID.findall(text) if "-" in text else []
    named = [id for id in titles.sharing(present) if _mentions(words, present, titles.words[id])]
    if not named and not ids:
        return drafts
    running = {id for due, id in quests if due > occasion.now}
    matched = {id: titles.words[id] & present for id in running.intersection((*named, *ids))}
    # "Sent Odo the lease" is about that quest, and not also about "Send Odo the flowers".
    distinct = set(matched.values())
    found = [
        position
        for id, shared in matched.items()
        if (
            id in ids or shared == titles.words[id] or not any(shared < other for other in distinct)
        )
        and not context.state.erased.find(position := position_in(id) or 0)
    ]
    by = occasion.position + len(drafts) - 1
    return (
        drafts + commands.mention(context.state, sorted(found), occasion.now, by)
        if found
        else drafts
    )


def _mentions(words: list[str], present: set[str], title: frozenset[str]) -> bool:
    """Half of the title's words, and at least two, close together; and all of its numbers."""
    shared, size = len(title & present), len(title)
    needed = min(size, max(2, (size + 1) // 2))
    if shared < needed or any(word.isdigit() for word in title - present):
        return False
    seen: dict[str, int] = {}
    for at, word in enumerate(words):
        if word in title:
            seen[word] = at
            if sum(at - last <= _NEAR + len(title) for last in seen.values()) >= needed:
                return True
    return False
