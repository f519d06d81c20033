"""Views of the table. The player's holds nobody unseen, and no hidden DC."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import Texts, TextsAt
from dreamledger.domain.table.characters import sheets
from dreamledger.domain.table.characters.experience import level_earned
from dreamledger.domain.table.characters.sheets import Ability, Attack, Kind, Life, Runner
from dreamledger.domain.table.notation import span_of
from dreamledger.domain.table.state import (
    Campaign,
    Creature,
    TableState,
    creature_key,
    fight_in,
    is_present,
    is_seen,
    roster,
)
from dreamledger.projections.table import veil

View = Literal["dm", "player"]


class DeathSaves(Struct, frozen=True):
    successes: int
    failures: int


class Pool(Struct, frozen=True):
    left: int
    max: int


class PactSlots(Struct, frozen=True):
    level: int
    left: int
    max: int


class EffectView(Struct, frozen=True):
    """`left` is in seconds of game time; null if no time ends it."""

    name: str
    left: int | None


class CreatureView(Struct, frozen=True, kw_only=True):
    """`pact_slots` is null for all but warlocks, and a foe's `hp` and `max_hp` for the player."""

    name: str
    kind: Kind
    run_by: Runner
    health: veil.Health
    hp: int | None
    max_hp: int | None
    temp_hp: int
    ac: int
    life: Life
    conditions: list[str]
    exhaustion: int
    death_saves: DeathSaves
    concentration: str | None
    effects: list[EffectView]
    slots: dict[str, Pool]
    pact_slots: PactSlots | None
    hit_dice: dict[str, Pool]
    uses: dict[str, Pool]
    inspiration: bool
    items: dict[str, int]
    classes: dict[sheets.ClassName, int]
    xp: int
    abilities: dict[Ability, int]
    attacks: dict[str, str]
    spells: list[str]
    powers: dict[str, str]
    """Its actions and traits, each with what code does of it. The player sees only the party's."""
    features: list[str]
    zone: str | None
    present: bool
    hidden: bool


class OwedView(Struct, frozen=True):
    """A save, or with `dice`, a declared roll whose physical dice the player is to attest."""

    kind: str
    who: str
    dc: int | None
    dice: str | None = None


class FightView(Struct, frozen=True):
    round: int
    turn: str | None
    order: dict[str, int]


class ProposalView(Struct, frozen=True):
    id: str
    op: str
    arguments: dict[str, Any]
    reason: str | None


class TableView(Struct, frozen=True, kw_only=True):
    """`session` is null while closed. `time` is in game seconds. `rulings` await the player."""

    campaign: str
    session: str | None
    time: int
    creatures: dict[str, CreatureView]
    owed: list[OwedView]
    fight: FightView | None
    rulings: list[ProposalView]


def _written(attack: Attack) -> str:
    damage = " + ".join(f"{harm.dice} {harm.type}" for harm in attack.damage)
    return f"{attack.bonus:+} {damage}{' ranged' if attack.ranged else ''}"


def creature_view(creature: Creature, campaign: Campaign, view: View = "dm") -> CreatureView:
    sheet, vitals, where = creature.sheet, creature.vitals, creature.whereabouts
    items = creature.items
    is_a_stranger = view == "player" and veil.is_a_stranger(creature)
    if is_a_stranger:
        sheet, items = veil.outwardly(sheet), items if vitals.life == "dead" else {}
    is_open = where.open or not is_a_stranger

    def pool(name: str, most: int) -> Pool:
        return Pool(most - vitals.spent.get(name, 0), most)

    pact = pool(sheets.PACT_SLOT, sheet.pact_slots)
    return CreatureView(
        name=creature.name,
        kind=sheet.kind,
        run_by=where.run_by,
        health=veil.health(sheet, vitals),
        hp=vitals.hp if is_open else None,
        max_hp=sheets.max_hp(sheet, vitals) if is_open else None,
        temp_hp=vitals.temp_hp * is_open,
        ac=sheets.armor_class(sheet, vitals),
        life=vitals.life,
        conditions=list(vitals.conditions),
        exhaustion=vitals.exhaustion,
        death_saves=DeathSaves(vitals.successes, vitals.failures),
        concentration=vitals.concentration,
        effects=[
            EffectView(each.name, None if each.until is None else each.until - campaign.time)
            for each in vitals.effects
        ],
        slots={
            str(level): pool(sheets.slot_name(level), most)
            for level, most in enumerate(sheet.slots, 1)
            if most
        },
        pact_slots=PactSlots(sheet.pact_level, pact.left, pact.max) if pact.max else None,
        hit_dice={f"d{d}": pool(sheets.hit_die_name(d), n) for d, n in sheet.hit_dice.items()},
        uses={name: pool(name, use.max) for name, use in sheet.uses.items()},
        inspiration=vitals.inspired,
        items=dict(items),
        classes=dict(sheet.classes),
        xp=creature.xp * (sheet.kind == "pc"),
        abilities=dict(sheet.abilities),
        attacks={
            name: _written(attack)
            for name, attack in sheets.attacks_of(sheet, vitals).items()
            if not is_a_stranger
        },
        spells=[*sheet.spells, *sheet.at_will],
        powers=dict(sheet.powers),
        features=list(sheet.features),
        zone=where.zone,
        present=is_present(creature, campaign),
        hidden=where.hidden,
    )


def in_view(creatures: Iterable[Creature], campaign: Campaign, view: View) -> list[Creature]:
    return [each for each in creatures if view == "dm" or is_seen(each, campaign)]


def owed_by(
    state: TableState, campaign: Campaign, creatures: Iterable[Creature], view: View
) -> list[OwedView]:
    owed = [OwedView(it.kind, each.name, it.dc) for each in creatures for it in each.vitals.owed]
    for position in campaign.waiting:
        if declaration := state.declarations.find(position):
            terms = declaration.terms
            dc = None if terms.hidden_dc and view == "player" else terms.dc
            if (save := OwedView(terms.kind, terms.who, terms.dc)) in owed:
                owed.remove(save)
            owed.append(OwedView(terms.kind, terms.who, dc, terms.dice))
    return owed


def fight_view(state: TableState, campaign: Campaign, view: View) -> FightView | None:
    fight = fight_in(state, campaign.name)
    if fight is None:
        return None
    fighters = state.creatures.find_all([creature_key(campaign.name, n) for n in fight.order])
    seen = {each.name for each in in_view(fighters.values(), campaign, view)}
    order = {name: total for name, total in fight.order.items() if name in seen}
    return FightView(fight.round, fight.turn if fight.turn in seen else None, order)


def _reason(words: Texts) -> str | None:
    return words.get("reason") or words.get("task")


def table_view(
    state: TableState, campaign: Campaign, view: View = "dm", texts_at: TextsAt = lambda _: {}
) -> TableView:
    creatures = in_view(roster(state, campaign), campaign, view)
    proposals = ((at, state.proposals.find(at)) for at in campaign.proposals)
    return TableView(
        campaign=campaign.name,
        session=campaign.session,
        time=campaign.time,
        creatures={each.name: creature_view(each, campaign, view) for each in creatures},
        owed=owed_by(state, campaign, creatures, view),
        fight=fight_view(state, campaign, view),
        rulings=[
            ProposalView(
                it.id,
                it.op,
                it.arguments,
                _reason(texts_at(at) | (texts_at(it.worded) if view == "dm" else {})),
            )
            for at, it in proposals
            if it and (view == "dm" or not it.hidden)
        ],
    )


def status(creature: CreatureView) -> list[str]:
    """What is out of the ordinary, in a few words each."""
    saves = creature.death_saves
    found: list[str] = [] if creature.life == "up" else [creature.life]
    if creature.life == "dying":
        found.append(f"death saves {saves.successes} made, {saves.failures} failed")
    timed = {each.name: each.left for each in creature.effects}
    for name in dict.fromkeys((*creature.conditions, *timed)):
        label = f"concentrating on {name}" if name == creature.concentration else name
        label += f" {creature.exhaustion}" if name == "exhaustion" else ""
        left = timed.get(name)
        found.append(label if left is None else f"{label} ({span_of(max(left, 0))})")
    earned = level_earned(creature.xp)
    found += [f"has the XP for level {earned}"] * (earned > sum(creature.classes.values()) > 0)
    return found + ["inspired"] * creature.inspiration + ["hidden"] * creature.hidden


def hit_points(creature: CreatureView) -> str:
    if creature.hp is None:
        return creature.health
    more = f" +{creature.temp_hp} temporary" * bool(creature.temp_hp)
    return f"{creature.hp}/{creature.max_hp} HP{more}"


def supplies(creature: CreatureView) -> list[str]:
    found = []
    if creature.slots:
        found.append(
            "slots " + " ".join(f"{n}:{p.left}/{p.max}" for n, p in creature.slots.items())
        )
    if pact := creature.pact_slots:
        found.append(f"pact slots {pact.level}:{pact.left}/{pact.max}")
    found += [f"{name} {pool.left}/{pool.max}" for name, pool in creature.uses.items()]
    return found + [f"Hit Dice {p.left}/{p.max} {d}" for d, p in creature.hit_dice.items()]


def carried(creature: CreatureView) -> list[str]:
    return [name if count == 1 else f"{count} {name}" for name, count in creature.items.items()]
