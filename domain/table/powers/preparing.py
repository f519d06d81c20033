"""Changing the spells that a character has prepared."""

from __future__ import annotations

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import classes
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers.owned import always_prepared, spell_named
from dreamledger.domain.table.state import Creature

_CHANGES = {"cleric": 99, "druid": 99, "wizard": 99, "paladin": 1, "ranger": 1}
"""How many a class may change on a long rest. The others change theirs with a level."""


def new_list(play: Play, who: Creature, asked: list[str]) -> tuple[str, ...]:
    """Its cantrips stay, whether or not they are named."""
    sheet, srd = who.sheet, play.sources.srd()

    def level_of(name: str) -> int:
        known = spell_named(play, sheet, notation.without_a_note(name))
        return known.power(sheet).level if known else 1

    open_to = [
        spell
        for name, level in sheet.classes.items()
        for spell in (srd.spell_lists[name] if name in _CHANGES else ())
        if 0 < level_of(spell) <= classes.highest_spell(name, level)
    ]
    cantrips, chosen = [it for it in sheet.spells if not level_of(it)], dict[str, None]()
    for name in (it for it in asked if not notation.among(it, always_prepared(srd, who))):
        if not (meant := notation.among(name, [*sheet.spells, *open_to])):
            hint = did_you_mean(name, open_to)
            raise Refused(
                "not_prepared", f"{quoted(who.name)} cannot prepare {quoted(name)} on a rest.{hint}"
            )
        chosen |= {} if meant in cantrips else {meant: None}
    allowed = sum(
        classes.CLASSES[name].prepared[level - 1] for name, level in sheet.classes.items()
    )
    if len(chosen) > (most := max(allowed, len(sheet.spells) - len(cantrips))):
        raise Refused("too_many", f"{quoted(who.name)} prepares at most {most} spells.")
    changes = sum(_CHANGES.get(it, 0) for it in sheet.classes)
    if sheet.spells and len(chosen.keys() - set(sheet.spells)) > changes:
        raise Refused("too_many", f"{quoted(who.name)} may change {changes} on a rest.")
    return (*cantrips, *chosen) or (*asked,)
