"""Masters from files, and the builds that are made from them."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import Draft, Entry
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters import creatures, levels
from dreamledger.domain.table.characters.builds import Devolve, ImportMaster, recipe_for
from dreamledger.domain.table.characters.masters import Build, Master
from dreamledger.domain.table.characters.sheets import ClassName, Whereabouts
from dreamledger.domain.table.play import Play
from dreamledger.engine.operations import Write
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.table.play import playing
from dreamledger.features.table.ports import Documents


class MasterKept(Struct, frozen=True):
    name: str
    classes: dict[ClassName, int]


def import_master(context: Context, command: ImportMaster) -> MasterKept:
    event = ev.MasterImported(context.port(Documents).master(str(command.file)))

    def reply(context: Context, entries: Sequence[Entry]) -> MasterKept:
        stored = entries[0].event
        assert isinstance(stored, ev.MasterImported)
        return MasterKept(stored.master.name, stored.master.classes)

    decision = Write[ImportMaster, MasterKept](lambda *_: [Draft(event, audience="dm")], reply)
    return commit(context, "table.import_master", decision, command)


def _master(context: Context, name: str) -> Master:
    if context.ports.store.head().position:
        if found := context.state.masters.find(name.casefold()):
            return found
        known = [master.name for _, master in context.state.masters.scan()]
    else:
        context.position, known = 0, []
    if context.role == "owner" and (not known or set(name) & set("./\\")):
        return context.port(Documents).master(name)
    hint = did_you_mean(name, known) or " The owner brings one in with table.import_master."
    raise Refused("not_found", f"There is no master {quoted(name)}.{hint}")


def devolve(context: Context, command: Devolve) -> Build:
    recipe = recipe_for(_master(context, str(command.master)), command)
    sheet, build = levels.devolve(recipe)
    if command.dry_run:
        return build

    def seat(play: Play, command: Devolve) -> None:
        name, where = command.name or build.name, Whereabouts(command.run_by)
        creatures.seat(play, name, sheet, where, sheet.max_hp, None, recipe.loadout, recipe)

    def reply(context: Context, entries: Sequence[Entry]) -> Build:
        event = entries[0].event
        assert isinstance(event, ev.CreatureAdded) and event.recipe
        return replace(levels.devolve(event.recipe)[1], name=event.name)

    return commit(context, "table.devolve", playing(seat, reply), command)
