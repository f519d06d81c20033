"""Remembering, recalling and tending memories."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.memory import privacy, state
from dreamledger.projections.memory.turns import FOLLOWS

DOMAIN = Domain(
    "memory",
    state.MemoryState,
    state.EVOLVE,
    [
        Deferred("memory", f"{__name__}.operations:MemoryOperations"),
        Deferred("memory", f"{__name__}.learn:LearnOperations"),
        Deferred("memory", f"{__name__}.recall:RecallOperations"),
        Deferred("memory", f"{__name__}.ingest:IngestOperations"),
    ],
    version=7,
    views="dreamledger.projections.memory.inspection",
    admit=privacy.admit,
    follows=FOLLOWS,
)
