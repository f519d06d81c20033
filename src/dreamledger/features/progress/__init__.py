"""Quests, XP and badges."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.progress import state

DOMAIN = Domain(
    "progress",
    state.ProgressState,
    state.EVOLVE,
    [
        Deferred("quest", f"{__name__}.operations:QuestOperations"),
        Deferred("progress", f"{__name__}.operations:ProgressOperations"),
    ],
    version=3,
    views="dreamledger.projections.progress.inspection",
)
