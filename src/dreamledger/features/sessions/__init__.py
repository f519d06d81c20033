"""Recording, reading and auditing an agent's runs."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.sessions import state

DOMAIN = Domain(
    "session",
    state.SessionsState,
    state.EVOLVE,
    [
        Deferred("session", f"{__name__}.record:RecordOperations"),
        Deferred("session", f"{__name__}.operations:SessionOperations"),
        Deferred("ledger", f"{__name__}.audit:AuditOperations"),
    ],
    views="dreamledger.projections.sessions.inspection",
)
