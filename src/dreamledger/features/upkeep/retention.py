"""Erasing what tools gave back, once it is as old as the owner has said. By default, never."""

from __future__ import annotations

from datetime import UTC, datetime, time, timedelta

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions.events import ToolReturned
from dreamledger.engine.operations import Write
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.upkeep import erasure
from dreamledger.replay.history import rows

_AT_ONCE = 5000


def erase_old_output(context: Context) -> str | None:
    """Returns what stood in the way, if anything did."""
    if (days := context.port(Policy).erase_tool_output_after_days) is None:
        return None
    # By whole days, since each erasure rewrites the database.
    today = datetime.combine(context.now.astimezone(UTC), time(), UTC)
    try:
        old = _output_before(context, today - timedelta(days))
        for start in range(0, len(old), _AT_ONCE):
            _erase(context, old[start : start + _AT_ONCE])
    except StorageError as error:
        return f"Old tool output could not be erased. {error.message}"
    return erasure.finish(context) if old else None


def _output_before(context: Context, moment: datetime) -> list[int]:
    """With the further memories in which a long one goes on."""
    found, goes_on = [], False
    for position, type, record in rows(context.ports.store, 0, context.position):
        is_output = type == ToolReturned.wire or (goes_on and type == MemoryObserved.wire)
        goes_on = False
        if is_output:
            seal, _, text_part = chain.unseal(position, record)
            goes_on = seal.more
            if text_part and seal.happened < moment:
                found.append(position)
    return found


def _erase(context: Context, positions: list[int]) -> None:
    def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
        """What has been pinned, or moved to a layer that lasts, is kept."""
        state = context.state
        kept = state.memories.find_all(list(state.notable.find_all(positions)))
        spared = {at for at, it in kept.items() if it.pinned or it.layer != "episodic"}
        spared |= state.erased.find_all(positions).keys()
        return erasure.drafts(state, [at for at in positions if at not in spared], call.position)

    commit(
        context,
        "ledger.erase",
        Write(decide, lambda *_: NoArguments(), unguarded=True),
        NoArguments(),
    )
