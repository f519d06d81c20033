"""The scheduler: one look at what is due, for memory and for every tree."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from dreamledger.domain.dream import limits
from dreamledger.domain.dream.commands import Dreaming
from dreamledger.domain.dream.state import MEMORY
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.domain.memory.privacy import is_incognito
from dreamledger.features.domains import Context
from dreamledger.features.dream.runner import Dreamer, run
from dreamledger.features.trees import calendar
from dreamledger.projections.dream.views import Dreamed

_QUIET = ("not_due", "already_dreaming", "incognito")


def run_due(context: Context, command: Dreaming, dreamer_of: Callable[[str], Dreamer]) -> Dreamed:
    if command.force:
        raise InvalidInput("invalid_argument", "Give due or force, not both.")
    subjects = [MEMORY, *(tree.id for _, tree in context.state.trees.scan() if tree.dream_time)]
    dreams, problems = list[Dreamed](), list[str]()
    for subject in () if is_incognito(context.state, None) else subjects:
        key = command.key and f"{command.key} {subject}"
        own = Dreaming(key=key, dry_run=command.dry_run, time=command.time)
        check = partial(_require_due, context, subject)
        try:
            if not context.has_used(key):
                check()  # And again under the lock, since another scheduler may get there first.
            dreams.append(run(context, "dream.run", own, dreamer_of(subject), check))
            problems += dreams[-1].problems
        except DreamledgerError as error:
            if error.code not in _QUIET:
                problems.append(f"The dream of {subject} failed: {error.message}")
    ids = [it.id for it in dreams if it.id]
    changes = [change for it in dreams for change in it.changes]
    energy, calls, tokens = (
        sum(getattr(it, name) for it in dreams) for name in ("energy", "calls", "tokens")
    )
    return Dreamed(ids[-1] if ids else None, changes, problems, energy, ids, calls, tokens)


def _require_due(context: Context, subject: str) -> None:
    if not (_memory_is_due(context) if subject == MEMORY else calendar.is_due(context, subject)):
        raise Refused("not_due", "This dream is not due.")


def _memory_is_due(context: Context) -> bool:
    last = context.state.sleepers.find(MEMORY)
    if last:
        rested = abs(context.now - last.time)
        if rested < timedelta(minutes=limits.MINUTES_BETWEEN_DREAMS):
            return False
        if rested >= timedelta(days=1):
            return True
    # A dream's own output is not news, and tool calls and the notes of trees are only ever pruned.
    return any(
        not memory.drawn_from and (memory.source, memory.layer) != ("tool", "episodic")
        for _, memory in context.state.memories.scan(last.scanned + 1 if last else None)
    )
