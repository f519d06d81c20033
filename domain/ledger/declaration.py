"""How a domain is declared. The built-in ones and a user's own are declared alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from msgspec import Struct

from dreamledger.domain.ledger.catalog import Upcasters
from dreamledger.domain.ledger.record import Event
from dreamledger.domain.ledger.state import Evolve, State

Summaries = Mapping[type[Event], Callable[[Any], str]]


class Views(Struct, frozen=True, kw_only=True):
    """How the log, SQL and the debugger show a domain. What is left out is shown field by field."""

    summaries: Summaries = {}
    """For each event, its line in the log."""
    tables: Mapping[str, str] | None = None
    """For a shelf, the columns of a table that gets a row whenever a value changes."""
    sql: Mapping[str, str] = {}
    """Views. `{history[name]}` is a table up to a position; `{latest[name]}` its last rows."""
    find: Callable[[Any, str], tuple[str, str] | None] | None = None
    """From the state and a name that a person types, the shelf and the key that they mean."""
    names: Callable[[Any], Iterable[str]] = lambda state: ()
    """The names to suggest when none is found."""


class Deferred(NamedTuple):
    """Operations at `module:Class`, imported when needed. A command has no time to load all."""

    group: str
    place: str


class Domain(Struct, frozen=True):
    name: str
    state: type[State]
    evolve: Evolve
    """Its events, each with how it changes the state."""
    operations: Sequence[type | Deferred] = ()
    """Subclasses of `Operations`."""
    version: int = 1
    """Raise it when the shelves, or how events change them, differ. What is cached is rebuilt."""
    upcasters: Upcasters = {}
    views: Views | str = Views()
    """Or the module that has them as `VIEWS`, which a write then need not import."""
    admit: Callable[[Any], None] | None = None
    """Given the state before any command, it may refuse that command."""
    follows: Evolve = {}
    """Other domains' events that change its state too, after they have changed their own."""
    screen: str | None = None
    """A module whose `screen(context, drafts, call)` may hide any command's from the player."""

    @property
    def shown(self) -> Views:
        return import_module(self.views).VIEWS if isinstance(self.views, str) else self.views
