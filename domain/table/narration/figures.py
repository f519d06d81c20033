"""Every figure that was true in a stretch of play: what prose about it may say."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from dreamledger.domain.ledger.record import Event
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import PACT_SLOT, left, max_hp, slot_name
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.state import Creature

_RUN = 6


class Standing(NamedTuple):
    """One creature at one moment. `slots` holds what is left and the most, by level."""

    hp: int
    max_hp: int
    temp_hp: int
    life: str
    unconscious: bool
    slots: tuple[tuple[int, int, int], ...]


class Figure:
    """`now` is what held in the turn being told, ending with the present. `lately` holds more."""

    def __init__(self, creature: Creature) -> None:
        self.name = creature.name
        self.is_you = creature.sheet.kind == "pc"
        self.is_veiled = False
        """Whoever is told of a contradiction may not know its figures."""
        self.now: dict[Standing, None] = {}
        self.lately: set[Standing] = set()
        self.blows: list[int] = []
        self.damage: set[int] = set()
        self.mendings: list[int] = []
        self.healing: set[int] = set()
        self.offered: set[int] = set()
        self.cast: set[int] = set()
        self.death_saves = False

    @property
    def present(self) -> Standing:
        return next(reversed(self.now))


class Throw(NamedTuple):
    position: int
    who: str | None
    faces: frozenset[int]
    figures: frozenset[int]
    total: int


class Figures:
    def __init__(self) -> None:
        self.creatures: dict[str, Figure] = {}
        self.throws: list[Throw] = []
        self.rolled_amounts: set[int] = set()
        self.open_dcs: set[int] = set()
        self.hidden_dcs: set[int] = set()

    def see(self, creatures: Iterable[Creature], *, current: bool = True) -> None:
        for creature in creatures:
            sheet, vitals = creature.sheet, creature.vitals
            slots = [
                (level, left(sheet, vitals, slot_name(level)), most)
                for level, most in enumerate(sheet.slots, 1)
            ]
            if sheet.pact_slots:
                slots.append((sheet.pact_level, left(sheet, vitals, PACT_SLOT), sheet.pact_slots))
            standing = Standing(
                vitals.hp,
                max_hp(sheet, vitals),
                vitals.temp_hp,
                vitals.life,
                "unconscious" in vitals.conditions,
                tuple(slots),
            )
            figure = self.creatures.setdefault(creature.name, Figure(creature))
            figure.lately.add(standing)
            if not current and figure.now:
                figure.now.clear()
            figure.now.pop(standing, None)
            figure.now[standing] = None
            self.open_dcs.update(owed.dc for owed in vitals.owed)

    def note(self, position: int, event: Event) -> None:
        """Call `see` first, for the creature that the event changes."""
        if isinstance(event, ev.RollDeclared) and event.dc is not None:
            (self.hidden_dcs if event.hidden_dc or event.hidden else self.open_dcs).add(event.dc)
        elif isinstance(event, ev.DiceRolled | ev.RollAmended):
            self._thrown(position, event)
        elif isinstance(event, ev.Delta) and (figure := self.creatures.get(event.target)):
            self._changed(figure, event)

    def _thrown(self, position: int, event: ev.DiceRolled | ev.RollAmended) -> None:
        who, figures = None, {*event.faces, sum(event.faces), event.total}
        if isinstance(event, ev.DiceRolled):
            who = event.who
            figures.add(
                event.total
                - sum(t.sign * t.number for t in expressions.parse(event.dice) if not t.sides)
            )
            if event.purpose in ("damage", "healing"):
                self.rolled_amounts.add(event.total)
        self.throws.append(
            Throw(position, who, frozenset(event.faces), frozenset(figures), event.total)
        )

    def _changed(self, figure: Figure, event: ev.Delta) -> None:
        match event:
            case ev.DamageTaken():
                lost = event.hp_before - event.vitals.hp
                amounts = [wound.amount for wound in event.wounds]
                figure.blows.append(event.taken)
                figure.damage |= {event.taken, lost, event.taken - lost or lost, sum(amounts)}
                figure.damage |= {*amounts, *_runs(figure.blows)}
                if event.taken != sum(amounts):
                    figure.damage |= {a // 2 for a in amounts if len(amounts) > 1}
                figure.death_saves |= not event.hp_before
            case ev.HitPointsRegained():
                figure.mendings.append(event.vitals.hp - event.hp_before)
                figure.healing |= {event.amount, *_runs(figure.mendings)}
            case ev.TemporaryHitPointsOffered():
                figure.offered.add(event.amount)
            case ev.SpellCast():
                figure.cast.update([event.slot] if event.resource else [])
            case ev.ResourceSpent() if event.resource.endswith(" slot"):
                figure.cast.update(level for level, *_ in figure.present.slots)
            case ev.SaveSettled():
                figure.death_saves |= event.owed.kind == "death"
            case ev.Rested() | ev.EffectBegan() | ev.Corrected() | ev.LevelGained():
                figure.healing.update(event.vitals.hp - each.hp for each in figure.lately)


def _runs(amounts: list[int]) -> set[int]:
    """Several blows may be told as one."""
    return {sum(amounts[-n:]) for n in range(1, _RUN + 1)}
