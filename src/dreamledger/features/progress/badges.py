"""The explore badges that dreamledger records for itself."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.errors import Refused, StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.memory.privacy import is_incognito
from dreamledger.domain.progress.rewards import explore
from dreamledger.domain.progress.state import standing
from dreamledger.engine.operations import step
from dreamledger.engine.ports import CacheLost
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context

if TYPE_CHECKING:
    from dreamledger.projections.models import Model


def with_badge(context: Context, drafts: list[Draft], event: str, start: int) -> list[Draft]:
    """A command's drafts, which begin at position `start`, and the badge if it is new."""
    at = start + len(drafts)
    return drafts + explore(context.state, event, at, (at - 1,) if drafts else ())


def is_owed(context: Context, event: str) -> bool:
    """Whether using the capability now would earn its badge."""
    if context.role != "player" and context.ports.store.head().position:
        with suppress(StorageError):
            state = context.at_the_head().state
            return event not in standing(state).explored and not is_incognito(state, None)
    return False


def earn(context: Context, event: str) -> Sequence[Entry]:
    """For work that has no commit of its own. Call it without the lock.

    The work is done either way, so a ledger that cannot be written just goes without the badge.
    """

    def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
        return explore(context.state, event, call.position)

    decision = step(decide)
    try:
        if is_owed(context, event):
            with suppress(StorageError, Refused):
                return commit(context.at_the_head(), "progress.record", decision, NoArguments())
    except CacheLost:  # Left to the engine, it would do the caller's work a second time.
        context.live.forget()
    return ()


def event_for(model: Model) -> str:
    return "model" if model.is_local else "cloud"


def model_answered(context: Context, model: Model) -> None:
    """Earns Local Mind or Reach Beyond. It takes the lock itself, and only the first time."""
    if not context.in_the_past:
        earn(context, event_for(model))
