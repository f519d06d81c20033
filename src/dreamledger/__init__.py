"""A tamper-evident, append-only ledger for what an agent observes, changes and promises.

    with dreamledger.open("my-ledger") as ledger:
        ledger.memory.observe("CI runs on GitHub Actions")
        print(ledger.memory.recall("where does CI run?").hits[0].text)

The public API is the names in `__all__`, `dreamledger.types` and `dreamledger.extend`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dreamledger.domain.ledger.errors import (
    Diverged,
    DreamledgerError,
    InvalidInput,
    Refused,
    StorageError,
)

__all__ = [
    "AsyncLedger",
    "Diverged",
    "DreamledgerError",
    "InvalidInput",
    "Ledger",
    "Refused",
    "Run",
    "StorageError",
    "model",
    "open",
    "open_async",
    "tool",
]
_HOMES = {
    "ledger": ("Ledger", "open"),
    "awaitable": ("AsyncLedger", "open_async"),
    "run": ("Run",),
    "decorators": ("model", "tool"),
}

if TYPE_CHECKING:
    from dreamledger.api.awaitable import AsyncLedger, open_async
    from dreamledger.api.decorators import model, tool
    from dreamledger.api.ledger import Ledger, open
    from dreamledger.api.run import Run

    __version__: str
else:
    # The API names every operation, and a command or a hook should load only its own.
    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version(__name__)
        if name in ("types", "extend"):
            return import_module(f"{__name__}.{name}")
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.api.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
