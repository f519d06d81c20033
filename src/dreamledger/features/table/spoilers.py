"""Keeping a campaign's secrets out of what its player can read away from the table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.sessions.events import Prompted
from dreamledger.features.domains import Context

_CHECK_THEMSELVES = ("table.", "canon.", "world.", "library.")


def screen(context: Context, drafts: Sequence[Draft], call: CommandContext) -> Sequence[Draft]:
    """If one text of a command gives a secret away, all are hidden, as they draw on each other."""
    if next(context.state.campaigns.scan(), None) is None:
        return drafts
    if call.operation.startswith(_CHECK_THEMSELVES):
        return drafts
    texts = {text for it in drafts if _is_told(it) for text in (it.texts or {}).values()}
    if not any(_spoiler_check()(context, text) for text in texts):
        return drafts
    return [replace(it, audience="dm") if _is_told(it) else it for it in drafts]


def _is_told(draft: Draft) -> bool:
    """To hide what the player typed would tell them that they had guessed right."""
    is_typed = isinstance(draft.event, Prompted) and draft.event.by == "user"
    return bool(draft.texts) and draft.audience == "all" and not is_typed


@cache
def _spoiler_check() -> Callable[[Context, str], bool]:
    """Loaded only once there is a campaign, and then not looked up again for each event."""
    from dreamledger.features.table.narration import is_a_spoiler

    return is_a_spoiler
