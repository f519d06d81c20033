"""What lasts of a campaign, as Markdown pages. Only those under `dm/` hold secrets."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from hashlib import sha256

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry, Event
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.notation import clock_of
from dreamledger.domain.table.state import Creature, Sitting, is_seen, roster
from dreamledger.projections.table import views
from dreamledger.projections.table.lore import ERASED, Lore

Pages = dict[str, str]
"""Markdown by path, relative to the campaign's folder."""

_LASTING = (
    ev.CreatureAdded,
    ev.LevelGained,
    ev.ItemChanged,
    ev.Ruled,
    ev.Corrected,
    ev.DiceRolled,
    ev.RollAmended,
    ev.FactTold,
    ev.PartyTravelled,
    ev.ClockMoved,
    ev.TimePassed,
)
_STANDINGS = {
    "true": "Secret",
    "known": "Known",
    "suspected": "Suspected",
    "false": "Believed, but false",
    "disproved": "Disproved",
}
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d|"


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", name).casefold()).strip("-")[:48]


def file_name(name: str, taken: Collection[str] | None = None) -> str:
    """Safe on any file system. Unless it is known to be free, a changed name gets a suffix."""
    slug = _slug(name)
    free = slug == name if taken is None else slug not in taken
    if free and not re.fullmatch(_DEVICES, slug):
        return slug
    return f"{slug or 'unnamed'}-{sha256(name.encode()).hexdigest()[:6]}"


def _text(words: str) -> str:
    """On one line, and never a link, a tag or a heading."""
    line = "".join(c for c in " ".join(words.split()) if unicodedata.category(c) != "Cc")
    return re.sub(r"[\\`<>\[\]]|^[#=+*-]|^~|&(?=\w+;|#)", r"\\\g<0>", line)


def _quote(words: str) -> str:
    return "\n".join(f"> {_text(line)}".rstrip() for line in words.strip().splitlines())


def _drawing(words: str) -> str:
    lines = ("".join(c for c in line if c.isprintable()) for line in words.splitlines())
    return "\n".join(f"    {line}" for line in lines)


def _page(title: str, *blocks: str) -> str:
    return "\n\n".join((f"# {_text(title)}", *filter(None, blocks))) + "\n"


def _list(heading: str, lines: Iterable[str]) -> str:
    items = "\n".join(f"- {_text(line)}" for line in lines)
    return items and (f"## {heading}\n\n{items}" if heading else items)


def session_path(sitting: Sitting) -> str:
    return f"sessions/{sitting.number:04}.md"


def session_page(
    sitting: Sitting, session: str, entries: Iterable[Entry], summary: Callable[[Event], str]
) -> str:
    told, record, closing = [], [], ""
    for entry in entries:
        seal, event = entry.seal, entry.event
        if seal.session != session or seal.audience != "all":
            continue
        texts = chain.read_texts(seal, entry.text_part)
        if seal.type == "memory.observed" and "text" in texts:
            told.append(_quote(texts["text"]))
        elif isinstance(event, ev.TableClosed) and "summary" in texts:
            closing = _quote(texts["summary"])
        elif isinstance(event, _LASTING) or getattr(event, "ruling", False):
            ruled = "Ruling: " if getattr(event, "ruling", False) else ""
            said = (summary(event), *texts.values())
            record.append(f"{ruled}{' · '.join(filter(None, said))} (#{seal.position})")
    return _page(
        f"{sitting.campaign}, session {sitting.number}",
        closing,
        "\n\n".join(("## As it was told", *told)) if told else "",
        _list("Rolls, rulings and changes", record),
    )


def standing_pages(player: Lore, dm: Lore) -> Pages:
    return dict(_pages(player, "")) | dict(_pages(dm, "dm/"))


def _pages(lore: Lore, folder: str) -> Iterator[tuple[str, str]]:
    campaign, facts = lore.campaign, lore.canon().facts
    by_standing = (
        _list(heading, (f.text or ERASED for f in facts if f.visibility == visibility))
        for visibility, heading in _STANDINGS.items()
    )
    yield f"{folder}canon.md", _page("Canon", *by_standing)
    yield f"{folder}loops.md", _page("Open loops", _list("", lore.loops()))
    yield f"{folder}clocks.md", _page("Clocks", f"It is {clock_of(campaign.time)}.", *_clocks(lore))

    about: dict[str | None, list[str]] = {}
    for fact in facts:
        line = f"{_STANDINGS[fact.visibility]}: {fact.text or ERASED}"
        about.setdefault(fact.about, []).append(line)
    creatures = [
        each
        for each in roster(lore.state, campaign)
        if each.vitals.life != "dead" or each.sheet.kind != "monster"
    ]
    creatures = [each for each in creatures if lore.view == "dm" or is_seen(each, campaign)]
    taken: set[str] = set()
    for each in creatures:
        if each.sheet.kind != "monster" or each.name in about:
            taken.add(name := file_name(each.name, taken))
            page = _character(lore, each, about.get(each.name, []))
            yield f"{folder}characters/{name}.md", page
    taken.clear()
    for position in lore.places():
        place, words = lore.place(position), lore.place_words(position)
        who = (
            c.name
            for c in creatures
            if (c.whereabouts.place is None and place.here) or c.whereabouts.place == position
        )
        page = _page(
            place.name,
            _quote(place.description or ""),
            _drawing(words.get("dm_map") or place.map or ""),
            _list("Who is here", who),
            _list("Ways out", place.exits),
            _list("Canon", about.get(place.name, [])),
        )
        taken.add(name := file_name(words.get("name", f"place {position}"), taken))
        yield f"{folder}locations/{name}.md", page


def _clocks(lore: Lore) -> Iterator[str]:
    for front in lore.fronts():
        agenda = {"Wants": front.wants, "Doing": front.doing, "When full": front.consequence}
        yield f"## {_text(front.name)}: {front.clock}"
        yield _list("", (f"{label}: {words}" for label, words in agenda.items() if words))


def _character(lore: Lore, creature: Creature, canon: list[str]) -> str:
    """Hit points, slots and conditions come and go, so they stay in the ledger."""
    it = views.creature_view(creature, lore.campaign, lore.view)
    most = "" if it.max_hp is None else f"Hit point maximum {creature.sheet.max_hp}, "
    figures = [
        ", ".join(f"{name} {level}" for name, level in it.classes.items()),
        f"{most}Armor Class {creature.sheet.ac}",
        ", ".join(f"{ability} {score}" for ability, score in it.abilities.items()),
        f"Run by the {it.run_by}",
        f"Exhaustion {it.exhaustion}" if it.exhaustion else "",
        "Dead" if it.life == "dead" else "",
    ]
    return _page(
        it.name,
        _quote(lore.looks(creature)),
        _list("", filter(None, figures)),
        _list("Features", it.features),
        _list("Spells", it.spells),
        _list("Carries", views.carried(it)),
        _list("Canon", canon),
    )
