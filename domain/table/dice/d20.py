"""D20 tests: the dice that a sheet and its conditions call for, and what a result means."""

from __future__ import annotations

from dreamledger.domain.table.characters.sheets import SKILLS, D20Test, Harm, Sheet, attacks_of
from dreamledger.domain.table.combat.vitals import is_incapacitated
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.dice.expressions import Fall, Term
from dreamledger.domain.table.events import RollDeclared, Stakes
from dreamledger.domain.table.notation import among
from dreamledger.domain.table.state import Creature

_HELPLESS = frozenset(("paralyzed", "petrified", "stunned", "unconscious"))
_EASY_TO_HIT = _HELPLESS | {"blinded", "restrained"}
_HAMPERS_ATTACKS = frozenset(("blinded", "frightened", "poisoned", "prone", "restrained"))
_HAMPERS_CHECKS = frozenset(("frightened", "poisoned"))
_TOOLS = {"rogue": "Thieves' Tools", "druid": "Herbalism Kit"}
_OPEN_TO_CRITICALS = frozenset(("paralyzed", "unconscious"))


def test_of(terms: RollDeclared) -> D20Test:
    if terms.kind in ("check", "initiative"):
        return "check"
    return "attack" if terms.kind == "attack" else "save"


def dice_for(who: Creature, target: Creature | None, terms: RollDeclared) -> str:
    """Advantage and disadvantage cancel, however many sources each has."""
    advantage, disadvantage = _edges(who, target, terms)
    die = Term(1, 1, 20)
    if advantage != disadvantage:
        die = Term(1, 2, 20, select="kh" if advantage else "kl", selected=1)
    if terms.skill in who.sheet.skills and "Reliable Talent" in who.sheet.features:
        die = die._replace(least=10)
    test = test_of(terms)
    extras = {
        e.name: e.bonus
        for e in who.vitals.effects
        if e.bonus and test in e.bonus_to and e.skill in (None, terms.skill)
    }
    number = _bonus(who, terms) - 2 * who.vitals.exhaustion
    if test == "save" and terms.ability and is_incapacitated(who.vitals):
        number -= who.sheet.aura()  # The sheet's saves include it, and it is inactive now.
    bonus = expressions.plus(number)
    return expressions.written(
        expressions.summed((die,), *map(expressions.parse, extras.values()), bonus)
    )


def _knows_the_tool(sheet: Sheet, terms: RollDeclared) -> bool:
    tools = (*sheet.tools, *(_TOOLS[it] for it in sheet.classes if it in _TOOLS))
    return bool(terms.tool and among(terms.tool, tools))


def _bonus(who: Creature, terms: RollDeclared) -> int:
    sheet, attacks = who.sheet, attacks_of(who.sheet, who.vitals)
    if terms.kind == "attack" and terms.attack in attacks:
        return attacks[terms.attack].bonus
    if terms.kind == "initiative" and sheet.initiative is not None:
        return sheet.initiative
    if terms.ability is None:
        return 0
    plain = sheet.modifier(terms.ability)
    if terms.kind == "attack":
        return plain + sheet.proficiency
    if test_of(terms) == "save":
        return sheet.saves.get(terms.ability, plain)
    if _knows_the_tool(sheet, terms) and terms.skill not in sheet.skills:
        return plain + sheet.proficiency
    if terms.skill is None:
        return plain
    if terms.skill in sheet.skills:
        return plain + sheet.skills[terms.skill] - sheet.modifier(SKILLS[terms.skill])
    return plain + sheet.proficiency // 2 * ("Jack of All Trades" in sheet.features)


def _edges(who: Creature, target: Creature | None, terms: RollDeclared) -> tuple[bool, bool]:
    mine, test = set(who.vitals.conditions), test_of(terms)
    better, worse = terms.advantage, terms.disadvantage
    if test == "check":
        worse |= bool(mine & _HAMPERS_CHECKS)
        better |= _knows_the_tool(who.sheet, terms) and terms.skill in who.sheet.skills
    if terms.kind == "initiative":
        better |= "invisible" in mine
        worse |= is_incapacitated(who.vitals)
    if test == "save":
        worse |= terms.ability == "dex" and "restrained" in mine
    if test == "attack" and target:
        theirs = set(target.vitals.conditions)
        better |= "invisible" in mine or bool(theirs & _EASY_TO_HIT)
        worse |= "invisible" in theirs or bool(mine & _HAMPERS_ATTACKS)
        better |= "prone" in theirs and not terms.ranged
        worse |= "prone" in theirs and terms.ranged
    return better, worse


def is_doomed(who: Creature, terms: RollDeclared) -> bool:
    """The helpless fail Strength and Dexterity saves, whatever they roll."""
    bodily = test_of(terms) == "save" and terms.ability in ("str", "dex")
    return bodily and not _HELPLESS.isdisjoint(who.vitals.conditions)


def verdict(
    who: Creature, target: Creature | None, terms: RollDeclared, fall: Fall
) -> tuple[bool | None, bool]:
    """Success, and whether it is a critical hit. Only attacks and death saves heed a natural."""
    if terms.dc is None:
        return None, False
    success = fall.total >= terms.dc and not terms.doomed
    if terms.kind == "death" and fall.natural in (1, 20):
        return fall.natural == 20, False
    if terms.kind != "attack" or target is None:
        return success, False
    features = who.sheet.features
    lowest = 20 - ("Improved Critical" in features) - ("Superior Critical" in features)
    if fall.natural >= (lowest if terms.attack in who.sheet.attacks else 20):
        return True, True
    success = success and fall.natural != 1
    exposed = not terms.ranged and not _OPEN_TO_CRITICALS.isdisjoint(target.vitals.conditions)
    return success, success and exposed


def stakes_of(terms: RollDeclared, success: bool | None) -> Stakes:
    return terms.on_success if success else terms.on_failure


def damage_dice(stakes: Stakes, critical: bool) -> list[Harm]:
    """One roll for each damage type. A critical hit doubles the dice, and not the numbers."""
    types = dict.fromkeys(harm.type for harm in stakes.damage)
    parts = {
        t: [expressions.parse(harm.dice) for harm in stakes.damage if harm.type == t] for t in types
    }
    return [
        Harm(expressions.written(expressions.summed(*each, doubled=critical)), t)
        for t, each in parts.items()
    ]
