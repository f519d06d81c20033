"""Who is at the table, and where: stat blocks, templates, zones and companions."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count, islice
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger import limits as ledger_limits
from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits, notation
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.masters import Recipe
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    DAMAGE_TYPES,
    Ability,
    ClassName,
    Condition,
    DamageType,
    Kind,
    Runner,
    Sheet,
    Skill,
    Use,
    Whereabouts,
)
from dreamledger.domain.table.combat import improvising, vitals
from dreamledger.domain.table.commands import AtTable, Lines, Names, Points, Prose, Who
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import vocabulary
from dreamledger.domain.table.state import Creature, Template, creature_key, fight_in
from dreamledger.domain.table.world.places import place_named

Classes = dict[ClassName, Annotated[int, Meta(ge=1, le=20)]]
Written = Annotated[dict[Handle, Label], Meta(max_length=limits.LISTED)]
DamageTypes = list[DamageType] | None
Ac = Annotated[int, Meta(ge=0, le=100)]


class StatBlock(AtTable, frozen=True):
    name: Annotated[Handle, about("What the creature is called. This cannot be erased.")]
    max_hp: Annotated[int, Meta(ge=1, le=ledger_limits.HIT_POINTS), about("Hit point maximum.")]
    ac: Annotated[Ac, about("Armor Class.")]
    classes: Annotated[
        Classes | None, about("Levels by class. They give slots, Hit Dice, saves and uses.")
    ] = None
    abilities: Annotated[
        dict[Ability, Annotated[int, Meta(ge=1, le=30)]] | None,
        about("Ability scores. Those left out are 10."),
    ] = None
    resistances: Annotated[DamageTypes, about("Damage that is halved.")] = None
    vulnerabilities: Annotated[DamageTypes, about("Damage that is doubled.")] = None
    immunities: Annotated[
        list[Literal[DamageType, Condition]] | None, about("Damage and conditions it ignores.")
    ] = None
    proficiency: Annotated[
        Annotated[int, Meta(ge=2, le=9)] | None, about("The bonus, if no class gives it.")
    ] = None
    saves: Annotated[list[Ability] | None, about("Proficient saves, if not the class's.")] = None
    skills: Annotated[list[Skill] | None, about("Proficient skills.")] = None
    expertise: Annotated[list[Skill] | None, about("Skills with twice the bonus.")] = None
    attacks: Annotated[
        Written | None,
        about("Such as bow='+4 1d6+2 piercing ranged'. By default, the weapons in items."),
    ] = None
    uses: Annotated[Written | None, about("By name, such as breath=1/short or luck=3/long.")] = None
    slots: Annotated[
        Annotated[list[Annotated[int, Meta(ge=0, le=20)]], Meta(max_length=9)] | None,
        about("Spell slots from level 1 up, if not the classes'."),
    ] = None
    spells: Annotated[Names | None, about("All that it may cast. Without a list, any.")] = None
    features: Annotated[Names | None, about("Its subclass, style, feats and invocations.")] = None
    tools: Annotated[Names | None, about("Proficient tools, besides the class's.")] = None
    powers: Annotated[
        Written | None, about("By name, such as breath='area; save dex; dc 13; 4d6 fire; half'.")
    ] = None
    description: Annotated[Prose | None, about("Looks and manner, as the player meets them.")] = (
        None
    )


class MakeTemplate(StatBlock, frozen=True):
    kind: Annotated[Kind, about("What its copies are.")] = "npc"


InZone = Annotated[Handle | None, about("A rough position, such as 'on the stairs'.")]
InPlace = Annotated[Label | None, about("The place it is in, if not with the party.")]
Hidden = Annotated[bool, about("The player sees nothing of it until table.reveal.")]
RunBy = Annotated[
    Runner | None, about("Makes it a companion, who travels with the party, run by this side.")
]


class Add(StatBlock, frozen=True):
    hp: Annotated[Points | None, about("Hit points now, if under the maximum.")] = None
    kind: Annotated[Kind, about("A monster dies at 0 hit points; the others are dying.")] = "pc"
    items: Annotated[Lines | None, about("What it carries, such as Rope or '20 gp'.")] = None
    zone: InZone = None
    place: InPlace = None
    hidden: Hidden = False
    run_by: RunBy = None


class Spawn(AtTable, frozen=True):
    template: Annotated[Handle, about("A template of this campaign, or a monster of the rules.")]
    name: Annotated[Handle | None, about("By default the template's. Copies are numbered.")] = None
    count: Annotated[int, Meta(ge=1, le=limits.SPAWNED), about("How many.")] = 1
    kind: Annotated[Kind | None, about("By default the template's.")] = None
    description: Annotated[Prose | None, about("By default the template's.")] = None
    zone: InZone = None
    place: InPlace = None
    hidden: Hidden = False
    run_by: RunBy = None


class MoveCreature(AtTable, frozen=True):
    who: Who
    zone: InZone = None
    place: Annotated[Label | None, about("Leave it in this place, apart from the party.")] = None
    run_by: RunBy = None


class One(AtTable, frozen=True):
    who: Who


class Reveal(One, frozen=True):
    numbers: Annotated[bool, about("Also show a foe's hit points from now on.")] = False


def _sheet(block: StatBlock, kind: Kind) -> Sheet:
    from dreamledger.domain.table.characters.chassis import chassis
    from dreamledger.domain.table.powers.owned import Known

    classes = block.classes or {}
    if (level := sum(classes.values())) > 20:
        raise Refused("over_maximum", f"The classes add up to level {level}; the most is 20.")
    immune: set[Any] = set(block.immunities or ())
    conditions = immune.difference(DAMAGE_TYPES)
    bare = Sheet(
        kind,
        block.max_hp,
        block.ac,
        dict.fromkeys(ABILITIES, 10) | (block.abilities or {}),
        classes,
        resistances=tuple(sorted(set(block.resistances or ()))),
        vulnerabilities=tuple(sorted(set(block.vulnerabilities or ()))),
        immunities=tuple(sorted(immune - conditions)),
        condition_immunities=tuple(sorted(conditions)),
        attacks={name: notation.attack(name, it) for name, it in (block.attacks or {}).items()},
        uses={name: notation.use(name, it) for name, it in (block.uses or {}).items()},
        spells=tuple(block.spells or ()),
        features=_features(block.features or [], classes),
        tools=tuple(block.tools or ()),
        powers={name: vocabulary.checked(it) for name, it in (block.powers or {}).items()},
    )
    recharging = (name for name, it in bare.powers.items() if "recharge" in it.lower())
    bare = replace(bare, uses=dict.fromkeys(recharging, Use(1, "short")) | bare.uses)
    sheet = chassis(bare, block.proficiency, block.saves, block.skills or (), block.expertise or ())
    for name, text in sheet.powers.items():
        Known(name, text).power(sheet)  # Refused now, if its own figures make nonsense of it.
    return sheet if block.slots is None else replace(sheet, slots=tuple(block.slots))


def _features(named: list[str], levels: Classes) -> tuple[str, ...]:
    """The name of one of the rules' subclasses stands for its features too."""
    from dreamledger.domain.table.characters import classes

    gained = (
        feature
        for name, reached in levels.items()
        for it in named
        for level in range(1, reached + 1)
        for feature in classes.features(name, level, classes.subclass_named(name, it))
    )
    return tuple(dict.fromkeys((*named, *gained)))


def add(play: Play, command: Add) -> None:
    hp = command.max_hp if command.hp is None else command.hp
    if hp > command.max_hp:
        raise Refused("over_maximum", f"hp is {hp}, which is over max_hp, {command.max_hp}.")
    sheet = _sheet(command, command.kind)
    where = whereabouts(play, command.kind, command)
    items = notation.items(command.items or ())
    if command.attacks is None and any(map(equipment.weapon_of, items)):
        weapons = {name: equipment.by_the_book(name) for name in items}
        made = equipment.attacks(sheet, weapons.values())
        sheet = replace(
            sheet, attacks={name: made[it] for name, it in weapons.items() if it in made}
        )
    seat(play, command.name, sheet, where, hp, command.description, items)


def whereabouts(play: Play, kind: Kind, command: Add | Spawn) -> Whereabouts:
    """Player characters and companions go with the party. Others stay where they are met."""
    place = None if kind == "pc" or command.run_by else play.campaign.place
    if command.place:
        place = place_named(play, command.place)
    run_by = command.run_by or ("player" if kind == "pc" else "dm")
    return Whereabouts(run_by, place, _zone(play, command.zone), command.hidden)


def _zone(play: Play, asked: str | None) -> str | None:
    if asked is None:
        return None
    in_use = (each.whereabouts.zone or "" for each in play.present())
    return notation.among(asked, in_use) or play.sealable(asked, "zone")


def seat(
    play: Play,
    name: str,
    sheet: Sheet,
    where: Whereabouts,
    hp: int,
    description: str | None = None,
    items: dict[str, int] | None = None,
    recipe: Recipe | None = None,
    causes: tuple[int, ...] = (),
    by_the_book: bool = False,
) -> None:
    if taken := notation.among(name, play.campaign.seated):
        raise Refused("name_taken", f"{quoted(taken)} is at the table. Use another name.")
    is_trusted = play.call.role == "owner" or (by_the_book and sheet.kind != "pc")
    if not is_trusted and (fault := improvising.fault_in_arrival(play, name, sheet, items or {})):
        raise Refused("needs_ruling", f"{fault}, so only the owner may add {quoted(name)}.")
    if sheet.kind != "pc" and (secret := play.secret_in(name)):
        where = replace(where, hidden=True, secret=None if where.hidden else secret)
    if not (unseen := _out_of_sight(play, where)):
        _refuse_telltales(play, name, sheet, {"item": items or ()})
    event = ev.CreatureAdded(
        play.name, name, sheet, vitals.starting(sheet, hp), where, items or {}, recipe
    )
    play.record(event, {"description": description} if description else None, causes, hidden=unseen)


def _out_of_sight(play: Play, where: Whereabouts) -> bool:
    return where.hidden or where.place not in (None, play.campaign.place)


def _refuse_telltales(play: Play, who: str, sheet: Sheet, named: dict[str, Iterable[str]]) -> None:
    """The player sees the whole of a creature in sight, and a name cannot be withheld."""
    if sheet.kind != "pc":
        named |= {
            "attack": sheet.attacks,
            "use": (*sheet.uses, *sheet.powers),
            "spell": sheet.spells + sheet.at_will,
        }
    for what, names in named.items():
        for name in names:
            play.sealable(name, f"{what} of {quoted(who)}")


def sighted(play: Play, who: Creature, where: Whereabouts) -> Whereabouts:
    """Where one who was unseen may now be. Nothing of it was checked for secrets until now."""
    if _out_of_sight(play, where):
        return where
    if who.sheet.kind != "pc" and (secret := play.secret_in(who.name)):
        return replace(where, hidden=True, secret=secret)
    effects = [effect.name for effect in who.vitals.effects]
    zones = [where.zone] if where.zone else []
    _refuse_telltales(
        play, who.name, who.sheet, {"item": who.items, "effect": effects, "zone": zones}
    )
    return where


def make_template(play: Play, command: MakeTemplate) -> None:
    event = ev.TemplateMade(play.name, command.name, _sheet(command, command.kind))
    texts = {"description": command.description} if command.description else None
    play.record(event, texts, hidden=True)


def spawn(play: Play, command: Spawn) -> None:
    template = _template(play, command.template)
    sheet = replace(template.sheet, kind=command.kind or template.sheet.kind)
    where, description = whereabouts(play, sheet.kind, command), command.description
    causes: tuple[int, ...] = ()
    if template.made and description is None:
        description, causes = play.texts_at(template.made).get("description"), (template.made,)
    stem, taken = command.name or template.name, set(map(notation.folded, play.campaign.seated))
    names = [stem]
    if command.count > 1 or (command.name is None and notation.folded(stem) in taken):
        free = (name for n in count(1) if notation.folded(name := f"{stem} {n}") not in taken)
        names = [notation.handle(name) for name in islice(free, command.count)]
    first = play.next_position
    for name in names:
        seat(
            play,
            name,
            sheet,
            where,
            sheet.max_hp,
            description,
            causes=causes,
            by_the_book=not template.made,
        )
        if description:
            causes = (first,)  # An erasure must lead from the first to the copies of its words.


def _template(play: Play, name: str) -> Template:
    if made := play.state.templates.find(creature_key(play.name, name.casefold())):
        return made
    book = play.sources.rulebook(play.campaign)
    if book and (monster := book.monster(name)):
        return Template(monster[0], 0, monster[1])
    monsters = play.sources.srd().monsters
    if meant := notation.among(name, monsters):
        return Template(meant, 0, monsters[meant])
    own = [it.name for key, it in play.state.templates.scan() if key.startswith(f"{play.name}/")]
    hint = did_you_mean(name, [*own, *monsters, *(book.monster_names() if book else ())])
    hint = hint or " Make one with table.template, or pin a library with library.import."
    raise Refused("not_found", f"There is no template or stat block {quoted(name)}.{hint}")


def relocate(play: Play, who: Creature, where: Whereabouts, causes: tuple[int, ...] = ()) -> None:
    """Where it goes is not for the player to see, if that is out of sight."""
    event = ev.CreatureMoved(play.name, who.name, where)
    play.record(event, causes=(who.added, *causes), hidden=_out_of_sight(play, where))


def move(play: Play, command: MoveCreature) -> None:
    who = play.creature(command.who)
    where = who.whereabouts
    if not (command.zone or command.place or command.run_by):
        raise InvalidInput("missing_argument", "Give zone, place or run_by.")
    if command.run_by:
        where = replace(where, run_by=command.run_by, place=None)
    if command.place:
        where = replace(where, place=place_named(play, command.place), zone=None)
    if command.zone:
        where = replace(where, zone=_zone(play, command.zone))
    relocate(play, who, sighted(play, who, where) if play.unseen(who) else where)


def reveal(play: Play, command: Reveal) -> None:
    who = play.creature(command.who)
    if not (who.whereabouts.hidden or command.numbers):
        raise Refused("not_hidden", f"{quoted(who.name)} is not hidden.")
    play.sealable(who.name, "creature")
    where = replace(
        who.whereabouts, hidden=False, secret=None, open=who.whereabouts.open or command.numbers
    )
    relocate(play, who, sighted(play, who, where))


def remove(play: Play, command: One) -> None:
    who = play.creature(command.who)
    if who.sheet.kind == "pc" and who.vitals.life != "dead":
        raise Refused(
            "still_playing",
            "A living player character stays, or adding them again would set their numbers."
            " Leave them in a place with table.move.",
        )
    fight = fight_in(play.state, play.name)
    waiting = play.state.declarations.find_all(play.campaign.waiting).values()
    if (fight and who.name in fight.order) or any(
        who.name in (each.terms.who, each.terms.target) for each in waiting
    ):
        raise Refused("in_a_fight", f"{quoted(who.name)} is in a fight or a roll. Finish it first.")
    if spell := vitals.concentrating_on(who.vitals):
        play.change(who, ev.EffectEnded, name=spell.name, why="lifted", effect=spell)
    event = ev.CreatureRemoved(play.name, who.name)
    play.record(event, causes=(who.added,), hidden=play.unseen(who))
