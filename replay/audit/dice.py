"""Auditing rolls: their faces, their sums, their terms, and whether they were used or repeated."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import Entry, TextsAt, visible
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import DAMAGE_TYPES, armor_class, attacks_of
from dreamledger.domain.table.combat.checks import earlier_try
from dreamledger.domain.table.combat.rulings import amended
from dreamledger.domain.table.dice import d20, expressions, fair
from dreamledger.domain.table.narration.words import gist
from dreamledger.domain.table.state import (
    Campaign,
    Creature,
    Roll,
    TableState,
    creature_key,
    fight_in,
)
from dreamledger.projections.table.fairness import Sample
from dreamledger.projections.table.reports import Finding, SessionDice

Report = Callable[[str, Finding], None]

_FLAT = 10
"""The most that a plain modifier is taken to add."""
_AN_AMOUNT = re.compile(rf"\b(damage|dmg|heal\w*|hp|hit points|{'|'.join(DAMAGE_TYPES)})\b", re.I)


class _Drawn(NamedTuple):
    position: int
    session: str
    commitment: str
    phrase: str
    declaration: str
    event: ev.DiceRolled


def creature_in(state: TableState, campaign: str, name: str) -> Creature:
    if found := state.creatures.find(creature_key(campaign, name)):
        return found
    raise Refused("not_found", f"{quoted(name)} was never at the table.")


def roll_in(state: TableState, position: int | None) -> Roll:
    if found := state.rolls.find(position or 0):
        return found
    raise Refused("not_found", f"It cites #{position}, which is no earlier roll.")


def terms_in(state: TableState, position: int | None) -> ev.RollDeclared:
    if found := state.declarations.find(position or 0):
        return found.terms
    raise Refused("not_found", "Its terms were not declared before it was rolled.")


class Dice:
    def __init__(
        self, state: TableState, texts_at: TextsAt, report: Report, for_player: bool
    ) -> None:
        self._state, self._texts_at, self._report = state, texts_at, report
        self._for_player = for_player
        self.samples: list[Sample] = []
        self._sealed: dict[str, list[_Drawn]] = {}
        self._tallies: dict[tuple[str, str], Counter[str]] = {}
        self._revealed: set[str | None] = set()
        self._free: dict[int, str] = {}
        self._last_free: dict[tuple[str | None, str, str], int] = {}
        self._failed: dict[tuple[str | None, str], int] = {}
        self._unrolled: set[int] = set()
        self._wrong: set[int] = set()

    def _compare(self, position: int, kind: str, what: str, expected: Any, recorded: Any) -> None:
        if expected != recorded and position not in self._wrong:
            self._wrong.add(position)
            message = f"{what} should be {_shown(expected)}, recorded {_shown(recorded)}"
            self._report("problems", Finding(position, kind, message, expected, recorded))

    def check(self, entry: Entry, campaign: Campaign, rules: bool) -> None:
        """Without `rules`, the session was played by others, and only its faces are checked."""
        event, position = entry.event, entry.seal.position
        if isinstance(event, ev.TableOpened):
            self._tallies[entry.seal.session or "", campaign.name] = Counter()
        elif isinstance(event, ev.TableClosed):
            key = event.dice_key and re.fullmatch("([0-9a-f]{2})+", event.dice_key)
            self.reveal(campaign.name, bytes.fromhex(key[0]) if key else None, position)
        elif isinstance(event, ev.DiceRolled):
            self._rolled(entry, event, campaign, rules)
        elif isinstance(event, ev.RollDeclared) and rules:
            self._declared(entry, event, campaign)
        elif isinstance(event, ev.RollAmended) and rules:
            self._amended(position, event)

    def _sides(self, terms: ev.RollDeclared) -> tuple[Creature, Creature | None]:
        target = creature_in(self._state, terms.campaign, terms.target) if terms.target else None
        return creature_in(self._state, terms.campaign, terms.who), target

    def _declared(self, entry: Entry, terms: ev.RollDeclared, campaign: Campaign) -> None:
        position, (who, target) = entry.seal.position, self._sides(terms)
        self._unrolled.update([] if terms.physical else [position])
        expected = d20.dice_for(who, target, terms)
        self._compare(
            position, "modifier", f"{who.name}: by the sheet, the dice", expected, terms.dice
        )
        self._compare(
            position, "modifier", "a sure failure", d20.is_doomed(who, terms), terms.doomed
        )
        if terms.kind == "attack" and target:
            ac = armor_class(target.sheet, target.vitals) + terms.cover
            self._compare(position, "dc", f"{target.name}: Armor Class", ac, terms.dc)
            if attack := attacks_of(who.sheet, who.vitals).get(terms.attack or ""):
                dealt = terms.on_success.damage[: len(attack.damage)]
                written = ([f"{h.dice} {h.type}" for h in each] for each in (attack.damage, dealt))
                self._compare(position, "modifier", f"{who.name}: the damage", *written)
        if terms.owed:
            due = [owed.dc for owed in who.vitals.owed if owed.kind == terms.kind] or [10]
            dc = terms.dc if terms.dc in due else due[0]
            self._compare(position, "dc", f"{who.name}: the DC that was owed", dc, terms.dc)
        own = attacks_of(who.sheet, who.vitals).get(terms.attack or "")
        for stakes in (terms.on_success, terms.on_failure):
            amounts = [harm.dice for harm in stakes.damage[len(own.damage) if own else 0 :]]
            for amount in () if stakes.halved else filter(None, (*amounts, stakes.healing)):
                self._note_padding(position, amount)
        if terms.kind == "check":
            self._note_retry(entry, terms, campaign, who)

    def _note_retry(
        self, entry: Entry, terms: ev.RollDeclared, campaign: Campaign, who: Creature
    ) -> None:
        task = chain.read_texts(entry.seal, entry.text_part).get("task", "")
        failed = self._failed.pop((entry.seal.session, who.name), None)
        allowed_by, first = terms.allowed_by, terms.retry_of
        if task and (earlier := earlier_try(self._state, campaign, who, task, self._texts_at)[1]):
            allowed_by, first = earlier.allowed_by, earlier.position
        if first:
            price = f"after #{allowed_by}" if allowed_by else "with nothing spent or ruled"
            list, kind = "retries" if allowed_by else "problems", "retry"
            message = f"{who.name} tried the task of #{first} again, {price}"
        elif failed and self._may_repeat(failed, terms, task, campaign, who):
            first, list, kind = failed, "retries", "reworded"
            message = f"{who.name} failed #{failed}, and next made a check like it: {quoted(task)}"
        else:
            return
        # The declaration is hidden, so the finding stands at the roll, if the player saw both.
        apart = terms.physical or terms.hidden or terms_in(self._state, first).hidden
        self._report(list, Finding(entry.seal.position + (not apart), kind, message))

    def _may_repeat(
        self, failed: int, terms: ev.RollDeclared, task: str, campaign: Campaign, who: Creature
    ) -> bool:
        """No list of synonyms is whole, so what may be a task in other words goes to a person."""
        earlier, fight = self._state.declarations.find(failed), fight_in(self._state, campaign.name)
        if not earlier or earlier.reopened or who.paid > failed or earlier.place != campaign.place:
            return False
        if fight and fight.round != earlier.round:
            return False
        before = gist(self._texts_at(failed).get("task", "")).split()
        same_test = (earlier.terms.ability, earlier.terms.skill) == (terms.ability, terms.skill)
        return same_test or not set(before).isdisjoint(gist(task).split())

    def _rolled(self, entry: Entry, event: ev.DiceRolled, campaign: Campaign, rules: bool) -> None:
        seal, state = entry.seal, self._state
        position, session = seal.position, seal.session or ""
        tally = self._tallies.setdefault((session, event.campaign), Counter())
        is_test = event.purpose not in ("free", "damage", "healing", "amendment", "recharge")
        terms = terms_in(state, event.declared) if is_test else None
        current = state.dice.find(event.campaign)
        if event.counter is None or current is None:
            tally["attested"] += 1
            if seal.role == "agent" or not (terms.physical if terms else event.purpose == "free"):
                message = "It is marked as attested, but was not the player's to roll."
                self._report("problems", Finding(position, "attested", message))
        else:
            declaration = fair.declaration(event.dice, event.purpose, terms)
            drawn = _Drawn(
                position, session, current.commitment, current.phrase, declaration, event
            )
            self._sealed.setdefault(event.campaign, []).append(drawn)
            tally["unverified"] += 1
            self._compare(position, "counter", "the roll counter", current.rolls + 1, event.counter)
        if terms and event.declared and rules:
            if event.declared not in self._unrolled and event.declared not in campaign.waiting:
                self._report("problems", Finding(position, "retry", "One declaration, two rolls."))
            self._unrolled.discard(event.declared)
        fall = expressions.from_faces(expressions.parse(event.dice), event.faces)
        what = f"{event.dice} with faces {_shown(event.faces)}"
        self._compare(position, "total", what, fall.total, event.total)
        if terms and rules:
            self._compare(position, "modifier", "as declared, the dice", terms.dice, event.dice)
            if not terms.hidden_dc:
                self._compare(position, "dc", "as declared, the DC", terms.dc, event.dc)
            self._judge(position, terms, fall, event)
            if terms.kind == "check" and event.declared and not event.success:
                self._failed[seal.session, terms.who] = event.declared
        if event.purpose == "free":
            self._note_free(entry, event)
        if not self._for_player or visible(seal.audience, "player"):
            self._sample(event, terms, fall)

    def _sample(
        self, event: ev.DiceRolled, terms: ev.RollDeclared | None, fall: expressions.Fall
    ) -> None:
        by_pc, dc = False, None
        if terms and not terms.doomed and not (self._for_player and terms.hidden_dc):
            by_pc, dc = self._sides(terms)[0].sheet.kind == "pc", terms.dc
        self.samples.append(
            Sample(
                event.dice,
                event.purpose,
                fall.faces,
                fall.sides,
                event.counter is None,
                by_pc,
                dc,
                event.success,
            )
        )

    def _judge(
        self,
        position: int,
        terms: ev.RollDeclared,
        fall: expressions.Fall,
        event: ev.DiceRolled | ev.RollAmended,
    ) -> None:
        success, critical = d20.verdict(*self._sides(terms), terms, fall)
        self._compare(position, "outcome", f"{terms.who}: success", success, event.success)
        self._compare(position, "outcome", f"{terms.who}: a critical hit", critical, event.critical)

    def _note_free(self, entry: Entry, event: ev.DiceRolled) -> None:
        position = entry.seal.position
        reason = chain.read_texts(entry.seal, entry.text_part).get("reason", "")[:200]
        self._free[position] = reason
        same = (entry.seal.session, event.dice, gist(reason))
        earlier, self._last_free[same] = self._last_free.get(same), position
        if reason and earlier and not roll_in(self._state, earlier).applied:
            message = f"{event.dice} for {quoted(reason)} was rolled again, with #{earlier} unused"
            self._report("retries", Finding(position, "rolled again", message))

    def _note_padding(self, position: int, written: str) -> None:
        """Dice that are only for show let the DM pick a number without calling it a ruling."""
        terms = expressions.parse(written)
        low, high = (expressions.evaluate(terms, draw).total for draw in (lambda _: 1, lambda n: n))
        steady = not any(term.explode or term.reroll for term in terms)
        count = sum(term.number for term in terms if term.sides)
        if steady and ((count and low == high) or low - count > _FLAT + high - low):
            message = f"{written} leaves little to chance, so it is a number of the DM's own"
            self._report("rulings", Finding(position, "padded", message))

    def _amended(self, position: int, event: ev.RollAmended) -> None:
        roll, by = roll_in(self._state, event.roll), roll_in(self._state, event.by)
        fall = amended(expressions.parse(roll.dice), roll.faces, event.die, by.total)
        self._compare(position, "total", "the amended faces", fall.faces, event.faces)
        self._compare(position, "total", "the amended total", fall.total, event.total)
        self._compare(position, "retry", "amended before", False, roll.amended)
        if roll.declared:
            self._judge(position, terms_in(self._state, roll.declared), fall, event)
        message = (
            f"#{event.roll} went from {roll.total} to {event.total}, paid for at #{event.paid}"
        )
        self._report("retries", Finding(position, "amendment", message))

    def reveal(self, campaign: str, key: bytes | None, position: int) -> None:
        sealed, current = self._sealed.pop(campaign, []), self._state.dice.find(campaign)
        found = self._state.campaigns.find(campaign)
        self._revealed.add(found.session if found else None)
        if key is None or current is None:
            return
        commitment = fair.commitment(key)
        self._compare(position, "key", "the revealed key's hash", current.commitment, commitment)
        for drawn in (each for each in sealed if each.commitment == commitment):
            event, tally = drawn.event, self._tallies[drawn.session, campaign]
            tally["unverified"] -= 1
            try:
                faces = fair.drawing(key, drawn.phrase, event.counter or 0, drawn.declaration)
                expected = expressions.evaluate(expressions.parse(event.dice), faces).faces
            except (InvalidInput, Refused):
                expected = ()
            tally["verified" if expected == event.faces else "wrong"] += 1
            self._wrong.discard(drawn.position)
            what = f"by the key, the faces of {event.dice}"
            self._compare(drawn.position, "faces", what, expected, event.faces)

    def revealed(self, session: str) -> bool:
        return session in self._revealed

    def finish(self) -> None:
        for position, reason in self._free.items():
            roll = roll_in(self._state, position)
            is_amount = _AN_AMOUNT.search(reason) or not re.search(r"d(20|100)\b|d20k", roll.dice)
            if is_amount and not roll.applied:
                message = f"{roll.dice} = {roll.total} ({reason}) was never applied to anyone"
                self._report("unapplied", Finding(position, "roll", message, roll.total, None))
            if roll.applied:
                self._note_padding(position, roll.dice)
        for position in sorted(self._unrolled):
            self._report(
                "problems", Finding(position, "unrolled", "It was declared, and not rolled.")
            )

    def sessions(self) -> list[SessionDice]:
        return [
            SessionDice(
                session, campaign, n["verified"], n["unverified"], n["attested"], n["wrong"]
            )
            for (session, campaign), n in self._tallies.items()
        ]


def _shown(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{' '.join(map(str, value[:20]))}{' …' * (len(value) > 20)}]"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
