"""Operations on dreams."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import Annotated

from msgspec import Struct
from msgspec.structs import asdict, replace

from dreamledger.domain.dream import commands
from dreamledger.domain.dream.commands import Dreaming, OfDream
from dreamledger.domain.dream.state import MEMORY
from dreamledger.domain.ledger.arguments import Arguments, Count, NoArguments, about
from dreamledger.engine.operations import OWNER, Operations, reads, writes
from dreamledger.features.domains import Context
from dreamledger.features.dream.memory import MemoryDreamer
from dreamledger.features.dream.mirrors import sync
from dreamledger.features.dream.runner import Dreamer, run, undo
from dreamledger.features.dream.schedule import run_due
from dreamledger.features.trees.dreamer import TreeDreamer
from dreamledger.projections.dream.views import Dreamed, DreamView, Undone, change_view


class RunDream(Dreaming, frozen=True):
    due: Annotated[bool, about("Run every dream that is due, of memory and of trees.")] = False


class ListDreams(Arguments, frozen=True):
    limit: Annotated[Count, about("Only the latest so many.")] = 50


class Journal(Struct, frozen=True):
    dreams: list[DreamView]


class Synced(Struct, frozen=True):
    """`written` counts the files that were written or removed."""

    written: int
    problems: list[str]


def _dreamer(context: Context, subject: str) -> Dreamer:
    return MemoryDreamer(context) if subject == MEMORY else TreeDreamer(context, subject)


def _run(context: Context, command: RunDream) -> Dreamed:
    def check() -> None:
        commands.require_rested(context.state, MEMORY, context.ports.clock())

    commands.check_force(command, context.role)
    if command.due:
        dreamed = run_due(context, command, partial(_dreamer, context))
    else:
        dreamed = run(context, "dream.run", command, _dreamer(context, MEMORY), check)
    # It cannot be undone, so it goes by the real clock, and never at an agent's word.
    if context.role == "owner" and not command.dry_run:
        from dreamledger.features.upkeep.retention import erase_old_output

        if obstacle := erase_old_output(context.at_the_head()):
            return replace(dreamed, problems=[*dreamed.problems, obstacle])
    return dreamed


def _undo(context: Context, command: OfDream) -> Undone:
    return undo(context, command, partial(_dreamer, context))


def _journal(context: Context, wanted: ListDreams) -> Journal:
    latest = islice(context.state.dreams.scan(reverse=True), wanted.limit)
    return Journal([DreamView(**asdict(dream)) for _, dream in latest][::-1])


def _show(context: Context, wanted: OfDream) -> Dreamed:
    dream, changes = commands.named(context.state, wanted.id)
    views = [change_view(context.state, *it, context.texts_at) for it in changes]
    return Dreamed(dream.id, views, [], dream.energy if dream.id == wanted.id else 0)


def _sync(context: Context, _: NoArguments) -> Synced:
    context.require_ledger()
    return Synced(*sync(context))


class DreamOperations(Operations, group="dream"):
    """Tidy memory, review what a dream did, or undo it."""

    run = writes(
        RunDream,
        _run,
        "Extract, promote, merge and prune memories. `dream` alone does this.",
        long=True,
    )
    journal = reads(ListDreams, _journal, "List past dreams.")
    show = reads(OfDream, _show, "Show what a dream changed, and why.")
    undo = writes(
        OfDream,
        _undo,
        "Reverse a dream or one change. Later writes stay, and no dream redoes it.",
        OWNER,
    )
    sync = writes(NoArguments, _sync, "Bring the mirrors up to date, without dreaming.", OWNER)
