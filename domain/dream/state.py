"""The state of dreams."""

from dreamledger.domain.ledger.shelf import Holds
from dreamledger.domain.ledger.state import Evolve


class DreamState:
    pass


SHELVES: dict[str, Holds] = {}
INDEXES: dict[str, type] = {}
VERSION = 1
EVOLVE: Evolve = {}
