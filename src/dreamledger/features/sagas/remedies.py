"""The lessons of an error that has come again."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.sagas import limits
from dreamledger.features.domains import Context
from dreamledger.projections.memory.brief import Item, Section
from dreamledger.replay.history import texts_of

TITLE = "This error has come before"
_TOLD = 2


def remedies(
    context: Context, text: str, allowed: Callable[[Memory], bool], session: str | None
) -> Section:
    """For each error in the text, its latest fix, or else what did not help. Once in a session."""
    state = context.state
    taught = [at for at, _ in islice(state.lessons.scan(reverse=True), limits.LESSONS)]
    standing = {
        at: it
        for at, it in state.memories.find_all(taught).items()
        if allowed(it) and (it.current or it.archived_as == "stale")
    }
    lower = uncoloured(text).lower()
    lessons = [
        (at, texts)
        for at, texts in texts_of(context.ports.store, list(standing))
        if texts.keys() >= {"error", "outcome"}
        and all(it in lower for it in texts["error"].split())
    ]
    if not lessons:
        return Section(TITLE, [])
    from dreamledger.domain.sagas.causes import Sighting  # A hook seldom needs to pay for it.

    seen, given = Sighting(text), state.given.find(session or "") or ()
    found: dict[str, tuple[int, str]] = {}
    lessons.sort(key=lambda it: (it[1]["outcome"] == "fixed", standing[it[0]].happened, it[0]))
    for at, texts in lessons:
        if seen.shows(texts["error"], texts.get("places", "").split()):
            found[texts["error"]] = at, texts["text"]
    items = [
        Item(standing[at].id, f"({standing[at].happened:%Y-%m-%d}) {words}".__str__, at)
        for at, words in found.values()
        if at not in given
    ]
    return Section(TITLE, items[-_TOLD:])
