"""Trees of notes that file and tidy themselves."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.trees import state

DOMAIN = Domain(
    "trees",
    state.TreesState,
    state.EVOLVE,
    [Deferred("tree", f"{__name__}.operations:TreeOperations")],
    version=3,
    views="dreamledger.projections.trees.inspection",
)
