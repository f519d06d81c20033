"""Rules libraries: bringing one in, pinning it to a campaign, and looking things up."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import FileName, Handle, Query, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.rulebook import Rulebook, plain
from dreamledger.domain.table.commands import AtTable, choose_campaign, in_play
from dreamledger.domain.table.narration.words import FILLER
from dreamledger.domain.table.notation import folded
from dreamledger.domain.table.play import Play
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.table.play import LedgerSources, playing
from dreamledger.features.table.ports import Libraries

_LONGEST_HIT = 6000
_ASKING = ("how", "what", "when", "can", "work", "works", "rule", "rules", "happens")


class ImportLibrary(AtTable, frozen=True):
    path: Annotated[FileName, about("A folder of Markdown files, or one file.")]
    version: Annotated[Handle, about("What to call this edition, such as 'SRD 5.2.1'.")]
    replace: Annotated[bool, about("Change the rules of a campaign that has some.")] = False


class Search(AtTable, frozen=True):
    query: Annotated[Query, about("A name, or a few words.")]
    limit: Annotated[int, Meta(ge=1, le=100), about("The most hits to give.")] = 3


class Pinned(Struct, frozen=True):
    version: str
    hash: str
    sections: int
    monsters: int
    spells: int


class Passage(Struct, frozen=True):
    title: str
    file: str
    text: str


class Found(Struct, frozen=True):
    version: str
    hits: list[Passage]


def import_library(context: Context, command: ImportLibrary) -> Pinned:
    in_play(context.state, command.campaign)
    libraries = context.port(Libraries)
    files = libraries.read(str(command.path))
    book, hash = Rulebook(files), libraries.keep(files)
    counts = len(book.sections), len(book.monster_names()), len(book.spell_names())

    def pin(play: Play, command: ImportLibrary) -> None:
        if play.campaign.library not in (None, hash) and not command.replace:
            raise Refused(
                "already_pinned",
                f"The campaign is pinned to {quoted(play.campaign.edition or '')}, and these files"
                " differ from it. To change its rules, set replace to true.",
            )
        play.record(ev.LibraryPinned(play.name, command.version, hash))

    def reply(context: Context, entries: Sequence[Entry]) -> Pinned:
        event = entries[0].event
        assert isinstance(event, ev.LibraryPinned)
        return Pinned(event.edition, event.hash, *counts)

    return commit(context, "library.import", playing(pin, reply), command)


def search(context: Context, wanted: Search) -> Found:
    campaign = choose_campaign(context.state, wanted.campaign)
    book = context.memo(LedgerSources).rulebook(campaign)
    if book is None:
        raise Refused("no_library", "This campaign has no rules library. See library.import.")
    said = list(dict.fromkeys(re.findall(r"[^\W_]+", wanted.query.casefold())))
    terms = [word for word in said if word not in FILLER and word not in _ASKING] or said
    sections = book.sections
    named = [
        index
        for index, each in enumerate(sections)
        if folded(each.title.partition(" [")[0]) in (folded(wanted.query), " ".join(terms))
    ]
    entries = [(each.title, each.markdown) for each in sections]
    libraries = context.port(Libraries)
    ranked = libraries.rank(entries, terms[: limits.QUERY_TERMS], wanted.limit) if terms else []
    named.sort(key=lambda index: -len(sections[index].markdown))
    hits = []
    for index in list(dict.fromkeys(named + ranked))[: wanted.limit]:
        file, title, markdown = sections[index]
        text = plain(markdown)
        hits.append(Passage(title, file, text[:_LONGEST_HIT] + "…" * (len(text) > _LONGEST_HIT)))
    return Found(campaign.edition or "", hits)
