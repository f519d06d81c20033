"""Quests, XP and badges."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.progress import state
from dreamledger.projections.progress.following import FOLLOWS

DOMAIN = Domain(
    "progress",
    state.ProgressState,
    state.EVOLVE,
    [
        Deferred("quest", f"{__name__}.operations:QuestOperations"),
        Deferred("progress", f"{__name__}.operations:ProgressOperations"),
    ],
    version=4,
    follows=FOLLOWS,
    views="dreamledger.projections.progress.inspection",
)
