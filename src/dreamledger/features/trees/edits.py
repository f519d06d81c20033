"""The plain writes to a tree, each joined with what it means for memory."""

from __future__ import annotations

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.trees import commands, events, schedule
from dreamledger.domain.trees.commands import tree_at
from dreamledger.domain.trees.state import Note
from dreamledger.features.domains import Context
from dreamledger.features.trees import calendar, lookup, notes
from dreamledger.projections.models import Models
from dreamledger.projections.trees.outline import Outline


def create(context: Context, command: commands.CreateTree, _: CommandContext) -> list[Draft]:
    return [commands.add(None, command.name)]


def add(context: Context, command: commands.AddNode, _: CommandContext) -> list[Draft]:
    return [commands.add(lookup.node(context, command.parent), command.name)]


def note(context: Context, command: commands.AddNote, call: CommandContext) -> list[Draft]:
    node = lookup.node(context, command.node)
    return notes.filed(context, command.text, call.position, node, commands.CHOSEN)


def rename(context: Context, command: commands.Rename, _: CommandContext) -> list[Draft]:
    return [commands.rename(context.state, lookup.node(context, command.node), command.name)]


def move(context: Context, command: commands.MoveItem, _: CommandContext) -> list[Draft]:
    at, item = lookup.item(context, command.id)
    drafts = commands.move(context.state, at, item, lookup.node(context, command.parent))
    return drafts + notes.bring_back(context, at)


def delete(context: Context, command: commands.Delete, _: CommandContext) -> list[Draft]:
    at, item = lookup.item(context, command.id)
    if isinstance(item, Note):
        return _dismiss(context, at, item)
    nodes, held = [at], list[int]()
    if item.children or item.notes or item.parent is None:
        outline = Outline(context.state, item.tree)
        nodes = outline.under(at)
        held = [it for node in nodes for it in (*outline.filed[node], *outline.erased[node])]
        held += outline.waiting() if item.parent is None else []
    return commands.delete(command, nodes, held) + notes.withdraw(context, held)


def _dismiss(context: Context, at: int, note: Note) -> list[Draft]:
    if note.status == "dismissed":
        return []
    return [Draft(events.NoteDismissed(at)), *notes.withdraw(context, [at])]


def dismiss(context: Context, command: commands.OfIdea, _: CommandContext) -> list[Draft]:
    return _dismiss(context, *commands.unplaced(context.state, command.id))


def retry(context: Context, command: commands.OfIdea, _: CommandContext) -> list[Draft]:
    at = commands.unplaced(context.state, command.id)[0]
    if context.state.erased.find(at):
        raise Refused("erased", f"{command.id} has been erased, so there is nothing to place.")
    return [Draft(events.IdeaReturned(at, retry=True)), *notes.bring_back(context, at)]


def pin(context: Context, command: commands.OfItem, _: CommandContext) -> list[Draft]:
    return commands.pin(*lookup.item(context, command.id), True)


def unpin(context: Context, command: commands.OfItem, _: CommandContext) -> list[Draft]:
    return commands.pin(*lookup.item(context, command.id), False)


def set_schedule(context: Context, command: commands.Schedule, _: CommandContext) -> list[Draft]:
    time = command.dream_time and schedule.dream_time(command.dream_time)
    if command.timezone:
        calendar.zone_named(command.timezone)
    root = lookup.tree(context, command.tree)
    zone = command.timezone or tree_at(context.state, root).timezone
    return [Draft(events.TreeScheduled(root, time, zone))]


def assign(context: Context, command: commands.Assign, _: CommandContext) -> list[Draft]:
    root = lookup.tree(context, command.tree)
    if command.model:  # Refuses a name that config.toml lacks, now and not at night.
        context.port(Models).for_stage(command.stage, {command.stage: command.model})
    return [Draft(events.ModelAssigned(root, command.stage, command.model))]


def budget(context: Context, command: commands.Budget, _: CommandContext) -> list[Draft]:
    return [Draft(events.EnergyCapped(lookup.tree(context, command.tree), command.energy))]
