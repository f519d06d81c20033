"""The state of trees."""

from dreamledger.domain.ledger.shelf import Holds
from dreamledger.domain.ledger.state import Evolve


class TreesState:
    pass


SHELVES: dict[str, Holds] = {}
INDEXES: dict[str, type] = {}
VERSION = 1
EVOLVE: Evolve = {}
