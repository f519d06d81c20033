"""The state of sagas."""

from dreamledger.domain.ledger.shelf import Holds
from dreamledger.domain.ledger.state import Evolve


class SagasState:
    pass


SHELVES: dict[str, Holds] = {}
INDEXES: dict[str, type] = {}
VERSION = 1
EVOLVE: Evolve = {}
