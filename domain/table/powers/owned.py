"""The powers that a creature has, with its own figures filled in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.sheets import ABILITIES, Ability, Sheet, is_bloodied
from dreamledger.domain.table.play import Play, Srd
from dreamledger.domain.table.powers.vocabulary import Power, filled, read
from dreamledger.domain.table.state import Creature

_MENTAL: tuple[Ability, ...] = ("int", "wis", "cha")


class Known(NamedTuple):
    """`level` is that of the class which gives it."""

    name: str
    text: str
    level: int = 0

    def rule(self, sheet: Sheet, slot: int = 0, choice: str | None = None, amount: int = 1) -> str:
        """Its text for this creature, and for a spell at this slot."""
        least = int(found[1]) if (found := re.search(r"\blevel (\d)", self.text)) else 0
        # A cantrip grows at levels 5, 11 and 17; a monster's proficiency stands in for its level.
        whole = sum(sheet.classes.values()) or 4 * sheet.proficiency - 7
        values: dict[str, int] = {name: sheet.modifier(name) for name in ABILITIES} | {
            "slot": max(slot, least),
            "up": max(slot - least, 0),
            "tier": 1 + sum(whole >= it for it in (5, 11, 17)),
            "mod": sheet.modifier(casts_with(sheet)),
            "level": self.level or whole,
            "pb": sheet.proficiency,
            "amount": amount,
        }
        return filled(self.text, values, choice)

    def power(self, sheet: Sheet) -> Power:
        return read(self.rule(sheet))


def casts_with(sheet: Sheet) -> Ability:
    return sheet.casts_with or sorted(_MENTAL, key=sheet.modifier)[-1]


def powers_of(srd: Srd, sheet: Sheet) -> Iterator[Known]:
    """Its own, and then its classes'. A feature's line begins with who has it, as in `rogue 5`."""
    yield from (Known(name, text) for name, text in sheet.powers.items() if text)
    for name, line in srd.features.items() if sheet.classes or sheet.features else ():
        having, _, text = line.partition(";")
        levels = [
            sheet.classes.get(who, 0)
            for who, least in re.findall(r"(\w+) (\d+)", having)
            if sheet.classes.get(who, 0) >= int(least)
        ]
        needs = name if having == "named" else having.removeprefix("with ")
        if name not in sheet.powers and (levels or notation.among(needs, sheet.features)):
            yield Known(name, text, max(levels, default=0))


def power_named(srd: Srd, sheet: Sheet, asked: str) -> Known | None:
    own = next((it for it in powers_of(srd, sheet) if notation.among(asked, [it.name])), None)
    return own or _open_to(srd, "anyone", asked)


def _open_to(srd: Srd, whom: str, asked: str) -> Known | None:
    name = notation.among(asked, srd.features) or ""
    having, _, text = srd.features.get(name, "").partition(";")
    return Known(name, text) if having == whom else None


def item_named(srd: Srd, who: Creature, asked: str) -> Known | None:
    """One that it carries, and that does something when it is used up."""
    name, known = notation.among(asked, who.items), _open_to(srd, "carried", asked)
    return Known(name, known.text) if name and known else None


def passives(srd: Srd, who: Creature) -> dict[str, Power]:
    """Those that hold now, with no asking."""
    sheet = who.sheet
    found = {it.name: it.power(sheet) for it in powers_of(srd, sheet) if "always" in it.text}
    return {name: it for name, it in found.items() if holds(it, who)}


def always_prepared(srd: Srd, who: Creature) -> list[str]:
    return [spell for it in passives(srd, who).values() for spell in it.prepares]


def holds(power: Power, who: Creature) -> bool:
    under = {it.name for it in who.vitals.effects}
    return under.union(["bloodied"] * is_bloodied(who.sheet, who.vitals)) >= set(power.during)


def improved(srd: Srd, sheet: Sheet, name: str, rule: str, slot: int | None = None) -> str:
    """With what its owner's features add. A spell has a `slot`, which is 0 for a cantrip."""
    power = read(rule)
    kinds = [name, *["cantrips"] * (slot == 0), *["healing spells"] * bool(slot and power.healing)]
    for it in (it for it in powers_of(srd, sheet) if "improves" in it.text):
        what, _, clauses = it.rule(sheet, slot or 0).partition("improves ")[2].partition(";")
        rule += f";{clauses}" * (what in kinds)
    return rule


def mastery(srd: Srd, who: Creature, attack: str) -> Known | None:
    """A character has mastered the first few kinds of weapon on its sheet."""
    count = max((it.masters for it in passives(srd, who).values()), default=0)
    kinds = [*dict.fromkeys(filter(None, map(equipment.weapon_of, who.sheet.attacks)))]
    if (kind := equipment.weapon_of(attack)) in kinds[:count]:
        for name, line in srd.features.items():
            having, _, text = line.partition(";")
            if kind in having.removeprefix("weapon ").split(", "):
                return Known(name, text)
    return None


def spell_named(play: Play, sheet: Sheet, asked: str) -> Known | None:
    """The caster's own comes first, then a pinned library's where it differs, then the SRD's."""
    own = power_named(play.sources.srd(), sheet, asked)
    if own and re.search(r"\blevel \d", own.text):
        return own
    spells, book = play.sources.srd().spells, play.sources.rulebook(play.campaign)
    name = notation.among(asked, spells)
    ours = Known(name, spells[name]) if name else None
    if not (found := book and book.spell(asked)):
        return ours
    theirs = Known(*found)
    if ours is None:
        return theirs
    here, there = ours.power(sheet), theirs.power(sheet)
    is_same = not there.works or (here.damage[:1], here.healing) == (there.damage, there.healing)
    return ours if is_same and here.level == there.level else theirs
