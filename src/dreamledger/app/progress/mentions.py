"""The open quests that an observation speaks of."""

from __future__ import annotations

import re
from bisect import bisect_right
from operator import itemgetter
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

_titles: WeakKeyDictionary[Live, dict[str, frozenset[str]]] = WeakKeyDictionary()
"""For each open ledger, the words of its quests by id, so that each title is read once."""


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
    from dreamledger.projections.memory.terms import index_terms, query_terms

    titles = _titles.setdefault(context.live, {})
    if len(titles) > 2 * limits.WATCHED_QUESTS:
        titles.clear()
    text = texts["text"][: limits.MENTION_CHARS]
    words = index_terms(text)
    present, ids = set(words), set(_ID.findall(text))
    matched: dict[str, frozenset[str]] = {}
    for _, id in quests[bisect_right(quests, occasion.now, key=itemgetter(0)) :]:
        if (title := titles.get(id)) is None:
            promised = context.texts_at(position_in(id) or 0).get("title", "")
            title = titles[id] = frozenset(query_terms(promised))
        if id in ids or (not title.isdisjoint(present) and _mentions(words, present, title)):
            matched[id] = title & present
    # "Sent Odo the lease" is about that quest, and not also about "Send Odo the flowers".
    distinct = set(matched.values())
    found = [
        position
        for id, shared in matched.items()
        if (id in ids or shared == titles[id] or not any(shared < other for other in distinct))
        and not context.state.erased.find(position := position_in(id) or 0)
    ]
    by = occasion.position + len(drafts) - 1
    return drafts + commands.mention(context.state, found, occasion.now, by) if found else drafts


def _mentions(words: list[str], present: set[str], title: frozenset[str]) -> bool:
    """Half of the title's words, and at least two, close together; and all of its numbers."""
    needed = min(len(title), max(2, (len(title) + 1) // 2))
    if len(title & present) < needed or any(word.isdigit() for word in title - present):
        return False
    seen: dict[str, int] = {}
    for at, word in enumerate(words):
        if word in title:
            seen[word] = at
            if sum(at - last <= _NEAR + len(title) for last in seen.values()) >= needed:
                return True
    return False
