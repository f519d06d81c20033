"""The stories of runs, and their lessons."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.sagas import state

DOMAIN = Domain(
    "sagas",
    state.SagasState,
    state.EVOLVE,
    [Deferred("saga", f"{__name__}.operations:SagaOperations")],
    version=3,
    views="dreamledger.projections.sagas.inspection",
)
