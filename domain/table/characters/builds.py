"""Builds: a master brought to a campaign's level, and raised from there."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Arguments, FileName, Handle, Text, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.creatures import Ac, Classes
from dreamledger.domain.table.characters.levels import devolve, levels_at, raised
from dreamledger.domain.table.characters.masters import Master, Recipe
from dreamledger.domain.table.characters.sheets import Ability, ClassName, Runner
from dreamledger.domain.table.commands import AtTable, Lines, Names, Who
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import creature_key


class ImportMaster(Arguments, frozen=True):
    file: Annotated[FileName, about("Markdown with front matter, or a Foundry actor.")]


class Devolve(AtTable, frozen=True):
    master: Annotated[FileName, about("An imported master's name; for the owner, also a file.")]
    level: Annotated[int, Meta(ge=1, le=20), about("The campaign's level.")]
    loadout: Annotated[
        Lines | None, about("What it carries here, such as 'Chain Mail'. Nothing is inherited.")
    ] = None
    name: Annotated[Handle | None, about("What it is called here, if not as the master.")] = None
    classes: Annotated[Classes | None, about("How the levels divide, if it has several.")] = None
    ac: Annotated[Ac | None, about("Armor Class, if the loadout does not give it.")] = None
    spells: Annotated[Names | None, about("Cantrips and prepared spells, if you choose.")] = None
    run_by: Annotated[Runner, about("Who plays it.")] = "player"
    dry_run: Annotated[bool, about("Only show the build. It needs no open table.")] = False


class LevelUp(AtTable, frozen=True):
    who: Who
    reason: Annotated[Text | None, about("What earned it.")] = None
    in_class: Annotated[ClassName | None, about("The class that gains the level.")] = None
    increase: Annotated[
        dict[Ability, Annotated[int, Meta(ge=1, le=2)]] | None,
        about("Past the master's level: the scores that rise."),
    ] = None
    feat: Annotated[Handle | None, about("Past the master's level: the feat taken.")] = None
    subclass: Annotated[Handle | None, about("At class level 3, if the master has none.")] = None
    spells: Annotated[Names | None, about("The new list of cantrips and prepared spells.")] = None


def recipe_for(master: Master, command: Devolve) -> Recipe:
    levels = levels_at(master, command.level, command.classes)
    loadout = Counter[str]()
    for name, count in notation.items(command.loadout or ()).items():
        loadout[equipment.by_the_book(name)] += count
    recipe = Recipe(master, levels, dict(loadout), command.ac, tuple(command.spells or ()))
    if not loadout:
        devolve(recipe)  # A fault in the sheet is the more useful thing to hear first.
        shape = (
            f" As a guide, the master has: {', '.join(master.gear[:12])}." if master.gear else ""
        )
        raise Refused(
            "needs_loadout",
            f"Gear is never inherited. Give a loadout that suits this campaign.{shape}",
        )
    return recipe


def level_up(play: Play, command: LevelUp) -> None:
    play.is_ruling = True
    who = play.living(command.who)
    recipe = play.state.recipes.find(creature_key(play.name, who.name))
    if recipe is None or recipe.classes != who.sheet.classes:
        raise Refused(
            "no_build",
            f"{quoted(who.name)} was not made by table.devolve, so has no build to raise.",
        )
    recipe = replace(recipe, loadout=who.items, spells=tuple(command.spells or recipe.spells))
    recipe = raised(
        recipe, command.in_class, command.increase or {}, command.feat, command.subclass
    )
    sheet = devolve(recipe)[0]
    play.change(who, ev.LevelGained, command.reason, sheet=sheet, recipe=recipe, ruling=True)
