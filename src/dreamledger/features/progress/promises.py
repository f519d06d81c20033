"""Quests that come of the user's own words: keeping them, and telling a session of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from dreamledger.domain.language.own_words import own_words
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import visible
from dreamledger.domain.memory import gate, limits
from dreamledger.domain.memory.promises import says_kept
from dreamledger.domain.progress.commands import watched
from dreamledger.domain.progress.state import Quest
from dreamledger.features.domains import Context
from dreamledger.projections.memory.brief import Item, Section


def open_promises(context: Context, project: int | None) -> Iterator[tuple[int, Quest]]:
    for at, quest in watched(context.state).items():
        if quest.promise and (project is None or quest.project in (None, project)):
            yield at, quest


def turn_that_keeps(context: Context, position: int, quest: Quest, quote: str) -> int:
    """The turn in which the user says that it is done. Without one, it is refused."""
    quote, title = masked(quote), context.texts_at(position).get("title", "")
    promise = context.state.memories.find(quest.promise or 0)
    since = (promise.happened, promise.drawn_from[0]) if promise else (quest.opened, position)
    is_alone = all(at == position for at, _ in open_promises(context, quest.project))
    turns = (
        (at, it)
        for at, it in context.state.memories.scan(reverse=True)
        if it.is_the_users_turn and visible(it.audience, context.role)
        if quest.project in (None, it.project)
    )
    was_said = False
    for number, (at, turn) in enumerate(islice(turns, limits.QUOTED_TURNS)):
        texts = context.texts_at(at) if (turn.happened, at) > since else {}
        is_the_users = texts and texts.get("speaker", "user").casefold() == "user"
        if is_the_users and (said := gate.own_sentences(quote, texts["text"])):
            if says_kept(said, title, is_alone and number == 0):
                return at
            was_said = True
    if was_said:
        raise Refused(
            "not_faithful",
            f"Those words do not say that {quoted(title)} is done. Ask the user, and quote their"
            " answer if it names what they did.",
        )
    raise Refused(
        "not_the_users_words",
        f"The user has not typed {quoted(quote)} since the promise. Copy their words exactly, from"
        " one message.",
    )


def seemingly_kept(context: Context, prompt: str, project: int | None) -> Section:
    """So that a session which never heard of a promise can complete it."""
    promised = list(open_promises(context, project))
    own = own_words(prompt) if promised else ""
    items = [
        Item(quest.id, f"{title} (quest {quest.id})".__str__)
        for at, quest in promised
        if (title := context.texts_at(at).get("title")) and says_kept(own, title)
    ]
    return Section("If the user has kept this promise, call quest_complete with their words", items)
