"""Running a dream, reviewing it and undoing it."""

from dreamledger.domain.dream import state
from dreamledger.domain.ledger.declaration import Deferred, Domain

DOMAIN = Domain(
    "dream",
    state.DreamState,
    state.EVOLVE,
    [Deferred("dream", f"{__name__}.operations:DreamOperations")],
    version=4,
    views="dreamledger.projections.dream.inspection",
)
