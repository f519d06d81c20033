"""A game table, with its canon, world and rules."""

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.table import evolve, state

DOMAIN = Domain(
    "table",
    state.TableState,
    evolve.EVOLVE,
    [
        Deferred("table", f"{__name__}.turns:TurnOperations"),
        Deferred("table", f"{__name__}.operations:TableOperations"),
        Deferred("canon", f"{__name__}.world:CanonOperations"),
        Deferred("world", f"{__name__}.world:WorldOperations"),
        Deferred("library", f"{__name__}.world:LibraryOperations"),
    ],
    version=3,
    views="dreamledger.projections.table.inspection",
    screen=f"{__name__}.spoilers",
)
