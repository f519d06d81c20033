"""What a power gives with no roll: slots, uses, things, shared healing and another shape."""

from __future__ import annotations

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import Effect, max_hp, slot_name
from dreamledger.domain.table.combat.items import count_item
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers.vocabulary import Power
from dreamledger.domain.table.state import Creature

_HIGHEST_RECOVERED = 5


def given_back(who: Creature, power: Power) -> dict[str, int]:
    """No more than was spent. Of slots, the highest come first."""
    spent, levels = who.vitals.spent, power.recovers
    back = {name: min(count, spent.get(name, 0)) for name, count in power.restores.items()}
    for level in range(_HIGHEST_RECOVERED, 0, -1) if levels else ():
        back[slot_name(level)] = count = min(spent.get(slot_name(level), 0), levels // level)
        levels -= count * level
    return {name: count for name, count in back.items() if count}


def gain(play: Play, name: str, power: Power, targets: list[str], by: int) -> None:
    for resource, amount in given_back(play.creature(name), power).items():
        play.change(
            play.creature(name), ev.ResourceRestored, resource=resource, amount=amount, by=by
        )
    for item, count in power.gives.items():
        count_item(play, play.creature(name), item, count, "It is conjured.", giver=name)
    pool = power.shares
    for number, it in enumerate(sorted(map(play.creature, targets), key=_lacking) if pool else ()):
        if amount := min(_lacking(it), pool // (len(targets) - number)):
            play.change(it, ev.HitPointsRegained, amount=amount, hp_before=it.vitals.hp, by=by)
            pool -= amount


def _lacking(who: Creature) -> int:
    return max(max_hp(who.sheet, who.vitals) // 2 - who.vitals.hp, 0)


def shape_of(play: Play, who: Creature, name: str, power: Power, asked: str | None) -> Effect:
    """A beast's Armor Class and attacks, in place of its own."""
    monsters = play.sources.srd().monsters
    beasts = {
        name: it for name, it in monsters.items() if it.type == "beast" and it.xp <= power.shape
    }
    if not (meant := notation.among(asked or "", beasts)):
        raise Refused(
            "wrong_shape",
            f"As choice, give a beast worth at most {power.shape} XP, such as Wolf, for"
            f" {quoted(name)}.{did_you_mean(asked or '', beasts)}",
        )
    beast = beasts[meant]
    return Effect(name, ac=beast.ac - who.sheet.ac, attacks=tuple(beast.attacks.items()))
