"""Checking words that the player has been shown without `table.narrate`."""

from __future__ import annotations

from dreamledger.app.context import Context
from dreamledger.app.table.narrating import Narrate, narrate
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Occasion

_CHARS = 50_000


def faults_in(context: Context, text: str) -> list[Refused]:
    """The refusals that narrating it would meet, at each open table. Nothing is recorded."""
    occasion, faults = Occasion(context.role, context.now, "", context.position + 1), []
    for name, campaign in list(context.state.campaigns.scan()):
        if campaign.session:
            try:
                narrate(context, Narrate(text[:_CHARS], campaign=name), occasion)
            except Refused as refusal:
                faults.append(refusal)
    return faults
