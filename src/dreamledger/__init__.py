"""A tamper-evident, append-only ledger for what an agent observes, changes and promises.

    with dreamledger.open("my-ledger") as ledger:
        ledger.memory.observe("CI runs on GitHub Actions")
        print(ledger.memory.recall("where does CI run?").hits[0].text)

The names in `__all__`, and what they return, are the public API. Submodules are not.
"""

from dreamledger.api.ledger import Ledger, open
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused, StorageError

__all__ = ["DreamledgerError", "InvalidInput", "Ledger", "Refused", "StorageError", "open"]
