"""The built-in domains, composed. A new one is added here, and nowhere else."""

from dreamledger.domain.ledger import state as ledger
from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.sessions.state import SessionsState
from dreamledger.domain.table.state import TableState
from dreamledger.engine import context
from dreamledger.engine.operations import OperationTable
from dreamledger.features import dream, memory, progress, sagas, sessions, table, trees
from dreamledger.projections.dream.state import DreamtState
from dreamledger.projections.ledger import VIEWS

_LEDGER = Domain(
    "ledger",
    ledger.State,
    ledger.EVOLVE,
    [
        Deferred("ledger", "dreamledger.features.history.operations:HistoryOperations"),
        Deferred("ledger", "dreamledger.features.upkeep.operations:UpkeepOperations"),
    ],
    views=VIEWS,
)
BUILT_IN = (
    _LEDGER,
    *(it.DOMAIN for it in (memory, sessions, dream, table, progress, sagas, trees)),
)
OPERATIONS = OperationTable(BUILT_IN)


class State(DreamtState, TableState, SessionsState):
    """Their shelves, for the type checker."""


Context = context.Context[State]
