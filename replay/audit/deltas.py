"""Auditing changes: each is derived again, and must rest on a roll or be a ruling."""

from __future__ import annotations

from typing import Any, NamedTuple

import msgspec

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters import equipment, sheets
from dreamledger.domain.table.characters.experience import share
from dreamledger.domain.table.characters.levels import devolve
from dreamledger.domain.table.characters.masters import Recipe
from dreamledger.domain.table.characters.sheets import Sheet, Vitals
from dreamledger.domain.table.combat import vitals
from dreamledger.domain.table.combat.deltas import ends_freely
from dreamledger.domain.table.combat.outcomes import OUTCOMES
from dreamledger.domain.table.dice import d20, expressions
from dreamledger.domain.table.powers.gains import given_back
from dreamledger.domain.table.powers.owned import Known
from dreamledger.domain.table.powers.vocabulary import Power, read
from dreamledger.domain.table.state import (
    Campaign,
    Creature,
    TableState,
    fight_in,
    is_present,
    roster,
)
from dreamledger.projections.table.reports import Finding
from dreamledger.replay.audit.dice import Report, creature_in, roll_in, terms_in
from dreamledger.replay.timeline import Timeline


class _Due(NamedTuple):
    """What a roll's declared outcome has yet to do."""

    position: int
    target: str
    stakes: ev.Stakes
    critical: bool
    waiting: set[type[ev.Delta]]


_WORDS: dict[type[ev.Delta], str] = {
    ev.DamageTaken: "damage",
    ev.HitPointsRegained: "healing",
    ev.EffectBegan: "condition",
    ev.SaveSettled: "save",
}


class Deltas:
    def __init__(self, state: TableState, timeline: Timeline[TableState], report: Report) -> None:
        self._state, self._timeline, self._report = state, timeline, report
        self._changes: dict[int, tuple[Vitals, Vitals]] = {}
        self._due: dict[int, _Due] = {}
        self._spent: set[int] = set()
        self._rules: dict[int, Power] = {}
        self._gear: object = None
        self._unpaid: list[int] = []
        self._position = self._last_wrong = 0
        self.owing: dict[tuple[str, str], int] = {}
        self.count = 0

    def _wrong(self, kind: str, message: str, expected: Any = None, recorded: Any = None) -> None:
        if self._last_wrong != self._position:
            self._last_wrong = self._position
            self._report("problems", Finding(self._position, kind, message, expected, recorded))

    def _compare(self, kind: str, what: str, expected: Any, recorded: Any) -> None:
        if expected != recorded:
            expected, recorded = msgspec.to_builtins((expected, recorded))
            shown = (msgspec.json.encode(each).decode()[:200] for each in (expected, recorded))
            self._wrong(kind, what + " {}, recorded {}".format(*shown), expected, recorded)

    def check(self, entry: Entry, campaign: Campaign) -> None:
        self._position = entry.seal.position
        if isinstance(entry.event, ev.SpellCast | ev.PowerUsed) and entry.event.rule:
            self._rules[self._position] = read(entry.event.rule)
        match event := entry.event:
            case ev.Reacted():
                self._reacted(event)
            case ev.Delta():
                self._delta(event, campaign)
            case ev.DiceRolled() if event.declared:
                self._expect(self._position, event.declared, event)
            case ev.RollAmended():
                self._unpaid.clear()
                self._compare(
                    "retry", "the amendment's price was paid:", True, event.paid in self._spent
                )
                if declared := roll_in(self._state, event.roll).declared:
                    self._expect(event.roll, declared, event)
            case ev.CreatureAdded():
                start = vitals.starting(event.sheet, min(event.vitals.hp, event.sheet.max_hp))
                self._fields(f"{event.name}:", start, event.vitals)
                self._compare(
                    "name", f"{event.name} was new:", True, event.name not in campaign.seated
                )
                self._built(event.name, event.recipe, event.sheet)
            case ev.ItemChanged():
                self._item(event)
            case ev.GearChanged():
                what = f"{event.target}: by its gear, AC and attacks are"
                self._compare("gear", what, self._gear, (event.target, event.ac, event.attacks))
            case ev.FightEnded():
                beaten = (
                    creature_in(self._state, event.campaign, it).sheet for it in event.overcome
                )
                self._compare("xp", "each one's XP is", share(beaten, event.earners), event.xp)
            case ev.TimePassed():
                self._compare("time", "game time is", campaign.time + event.seconds, event.now)
            case ev.ClockMoved() if front := self._state.fronts.find(event.front):
                filled = min(max(front.filled + event.by, 0), front.segments)
                self._compare("clock", "the clock is", filled, event.filled)

    def _reacted(self, event: ev.Reacted) -> None:
        roll, power = roll_in(self._state, event.roll), self._rules.get(event.by, Power())
        terms = terms_in(self._state, roll.declared)
        averts = not roll.critical and roll.total < (terms.dc or 0) + power.guard
        if terms.target == event.who and (power.halves or power.soaks or (power.guard and averts)):
            self._unpaid.clear()

    def _is_by_its_rule(self, event: ev.Delta) -> bool:
        """A rule that was recorded in this command calls for such a change."""
        power = self._rules.get(event.by or 0, Power())
        match event:
            case ev.DamageTaken() if event.soaked:
                roll = roll_in(self._state, event.roll)
                return (roll.dice, roll.total) == (power.soaks, event.soaked)
            case ev.DamageTaken():
                return bool(power.halves or power.soaks or power.damage)
            case ev.ResourceRestored():
                who = creature_in(self._state, event.campaign, event.target)
                most = power.recovers * event.resource.endswith(" slot")
                return 0 < event.amount <= (most or given_back(who, power).get(event.resource, 0))
            case ev.HitPointsRegained() if power.shares:
                power.shares -= event.amount
                return power.shares >= 0
            case ev.HitPointsRegained() if event.revives:
                return power.revives and event.amount == 1
            case ev.HitPointsRegained():
                return self._gives(power.healing, event)
            case ev.TemporaryHitPointsOffered():
                return self._gives(power.temporary, event)
            case ev.EffectBegan():
                return (
                    bool(power.halves or power.soaks or power.shape)
                    or power.revives
                    or power.lingers
                    or event.effect.name in power.conditions
                )
            case ev.EffectEnded():
                return event.name in power.ends
        return False

    def _gives(
        self, dice: str | None, event: ev.HitPointsRegained | ev.TemporaryHitPointsOffered
    ) -> bool:
        given = roll_in(self._state, event.roll).dice if event.roll else str(event.amount)
        return dice == given or (dice or "").startswith("-")

    def _expect(self, roll: int, declared: int, event: ev.DiceRolled | ev.RollAmended) -> None:
        terms = terms_in(self._state, declared)
        stakes, target = d20.stakes_of(terms, event.success), terms.target or terms.who
        promised = (stakes.damage, stakes.healing, stakes.effects, terms.owed)
        if creature_in(self._state, terms.campaign, target).vitals.life != "dead":
            waiting = {kind for kind, it in zip(_WORDS, promised, strict=True) if it}
            self._due[roll] = _Due(self._position, target, stakes, event.critical, waiting)

    def end_command(self) -> None:
        for due in self._due.values():
            for word in sorted(_WORDS[kind] for kind in due.waiting):
                message = f"The declared {word} was never applied to {due.target}."
                self._report("problems", Finding(due.position, "unapplied", message, word, None))
        for position in self._unpaid:
            message = "It takes something back with no ruling, and no amendment."
            self._report("problems", Finding(position, "unwarranted", message))
        self._due.clear()
        self._unpaid.clear()
        self._spent.clear()
        self._rules.clear()

    def _fields(self, lead: str, expected: Vitals | Sheet, recorded: Vitals | Sheet) -> None:
        for name in expected.__struct_fields__ if expected != recorded else ():
            ours, theirs = getattr(expected, name), getattr(recorded, name)
            what = f"{lead} is" if name == "hp" and not lead.endswith(":") else None
            self._compare(name, what or f"{lead.partition(':')[0]}: {name} is", ours, theirs)

    def _built(self, name: str, recipe: Recipe | None, sheet: Sheet) -> None:
        if recipe:
            self._fields(f"{name}:", devolve(recipe)[0], sheet)

    def _delta(self, event: ev.Delta, campaign: Campaign) -> None:
        self.count += 1
        who = creature_in(self._state, event.campaign, event.target)
        was, lead = who.vitals, f"{who.name}:"
        self._changes[self._position] = was, event.vitals
        if len(event.vitals.owed) > len(was.owed):
            self.owing[event.campaign, who.name] = self._position
        expected = self._corrected(who, event) or OUTCOMES[type(event)](who.sheet, was, event)
        if isinstance(event, ev.DamageTaken):
            taken = vitals.damage_taken(who.sheet, was, event.wounds, event.halved, event.soaked)
            cushion = f" with {was.temp_hp} temporary" if was.temp_hp else ""
            self._fields(f"{lead} {was.hp}{cushion} − {taken}", expected, event.vitals)
            self._compare("damage", f"{lead} the damage taken is", taken, event.taken)
        elif isinstance(event, ev.HitPointsRegained):
            self._fields(f"{lead} {was.hp} + {event.amount}", expected, event.vitals)
        self._fields(lead, expected, event.vitals)
        if isinstance(event, ev.DamageTaken | ev.HitPointsRegained):
            self._compare("hp_before", f"{lead} HP before it were", was.hp, event.hp_before)
        self._warrant(who, event, campaign)

    def _corrected(self, who: Creature, event: ev.Delta) -> Vitals | None:
        if not isinstance(event, ev.Corrected):
            return None
        if not 0 < event.undoes < self._position or self._state.corrections.find(event.undoes):
            raise Refused("impossible", f"#{event.undoes} was not there to be taken back.")
        before, after = self._changes.get(event.undoes) or (
            creature_in(self._timeline.state_at(at), who.campaign, who.name).vitals
            for at in (event.undoes - 1, event.undoes)
        )
        if restored := vitals.reverted(who.sheet, before, after, who.vitals):
            return restored
        raise Refused("impossible", f"#{event.undoes} could no longer be taken back.")

    def _warrant(self, who: Creature, event: ev.Delta, campaign: Campaign) -> None:
        due = self._due.get(event.roll or 0)
        due = due if due and due.target == who.name else None
        if due:
            due.waiting.discard(type(event))
        warranted = event.ruling
        match event:
            case ev.DamageTaken():
                warranted |= self._wounds(who, event, due) and not event.soaked
            case ev.HitPointsRegained() | ev.TemporaryHitPointsOffered() if event.roll:
                self._cited(who, event.roll, event.amount)
                warranted |= not getattr(event, "revives", False)
                for each in (it for it in self._due.values() if it.target == who.name):
                    each.waiting.discard(type(event))
            case ev.EffectBegan() | ev.EffectEnded() if event.roll:
                warranted = bool(roll_in(self._state, event.roll))
            case ev.EffectEnded():
                warranted |= self._ran_out(who, event, campaign)
            case ev.SaveSettled():
                roll = roll_in(self._state, event.roll)
                natural = expressions.from_faces(expressions.parse(roll.dice), roll.faces).natural
                self._compare("outcome", f"{who.name}: success is", roll.success, event.success)
                self._compare("outcome", f"{who.name}: the die is", natural, event.natural)
                warranted = due is not None
            case ev.SpellCast() | ev.ResourceSpent():
                warranted = self._afforded(who, event)
            case ev.TurnBegan():
                warranted = self._turn(campaign)
            case ev.LevelGained():
                self._built(who.name, event.recipe, event.sheet)
            case ev.Corrected() if not event.ruling:
                self._unpaid.append(self._position)
                warranted = True
            case ev.Rested():
                warranted = not fight_in(self._state, campaign.name)
            case ev.ResourceRestored() if event.roll:
                roll, rule = (
                    roll_in(self._state, event.roll),
                    who.sheet.powers.get(event.resource, ""),
                )
                least = Known("", rule).power(who.sheet).recharge
                warranted = roll.purpose == "recharge" and 0 < least <= roll.total
        if event.by:
            warranted = self._is_by_its_rule(event)
        if not warranted:
            self._wrong(
                "unwarranted", f"{who.name} changed with no roll, rule or ruling behind it."
            )

    def _cited(self, who: Creature, position: int, amount: int) -> None:
        roll = roll_in(self._state, position)
        self._compare(
            "amount", f"{who.name}: the roll #{position} gave", max(roll.total, 0), amount
        )
        if who.name in roll.applied:
            self._wrong("reused", f"The roll #{position} was applied to {who.name} twice.")

    def _wounds(self, who: Creature, event: ev.DamageTaken, due: _Due | None) -> bool:
        for wound in event.wounds:
            if wound.roll:
                self._cited(who, wound.roll, wound.amount)
        if due is None:
            return all(wound.roll for wound in event.wounds) and not (event.halved or event.spares)
        declared = []
        for harm in d20.damage_dice(due.stakes, due.critical):
            terms = expressions.parse(harm.dice)
            fixed = (
                None
                if expressions.has_dice(terms)
                else max(expressions.from_faces(terms, ()).total, 0)
            )
            declared.append(f"{harm.dice if fixed is None else fixed} {harm.type}")
        dealt = [
            f"{roll_in(self._state, each.roll).dice if each.roll else each.amount} {each.type}"
            for each in event.wounds
        ]
        self._compare("damage", f"{who.name}: the declared damage is", declared, dealt)
        self._compare("damage", f"{who.name}: halving is", due.stakes.halved, event.halved)
        self._compare("damage", f"{who.name}: knocking out is", due.stakes.spares, event.spares)
        self._compare("damage", f"{who.name}: a critical hit is", due.critical, event.critical)
        return True

    def _ran_out(self, who: Creature, event: ev.EffectEnded, campaign: Campaign) -> bool:
        effect = event.effect
        if event.why == "lifted" or effect is None:
            return ends_freely(who, event.name)
        holder = effect.held_by and creature_in(self._state, campaign.name, effect.held_by)
        if holder and vitals.is_incapacitated(holder.vitals):
            return True
        if event.why == "expired":
            return effect.until is not None and effect.until <= campaign.time
        spells = (vitals.concentrating_on(each.vitals) for each in roster(self._state, campaign))
        return all(spell.cast != effect.cast for spell in spells if spell)

    def _afforded(self, who: Creature, event: ev.SpellCast | ev.ResourceSpent) -> bool:
        self._spent.add(self._position)
        amount = event.amount if isinstance(event, ev.ResourceSpent) else 1
        if event.resource and (has := sheets.left(who.sheet, who.vitals, event.resource)) < amount:
            self._wrong(
                "overdrawn", f"{who.name} had {has} × {event.resource} to spend.", has, amount
            )
        if isinstance(event, ev.SpellCast) and (event.resource or "").startswith("level "):
            slot = sheets.slot_name(event.slot)
            self._compare("slot", f"{who.name}: the cost is", slot, event.resource)
        return amount > 0

    def _turn(self, campaign: Campaign) -> bool:
        fight = fight_in(self._state, campaign.name)
        for each in roster(self._state, campaign) if fight and fight.round else ():
            if each.vitals.owed and is_present(each, campaign):
                self._wrong("owed", "The turn passed while a save was owed.")
        return fight is not None

    def _item(self, event: ev.ItemChanged) -> None:
        self.count += 1
        who = creature_in(self._state, event.campaign, event.target)
        had = who.items.get(event.item, 0)
        self._gear = who.name, *equipment.refitted(who.sheet, who.items, event.item, event.count)
        what = f"{who.name}: {had} {event.item} {event.change:+} is"
        self._compare("items", what, had + event.change, event.count)
        if event.roll:
            self._cited(who, event.roll, event.change)
        elif event.count < 0 or (event.change > 0 and event.giver is None and not event.ruling):
            self._wrong("unwarranted", f"{who.name} has {event.item} from nowhere.")
