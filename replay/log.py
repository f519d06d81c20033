"""Finding events."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Role, Seal, visible
from dreamledger.domain.memory.events import MemoriesRecalled
from dreamledger.domain.table.state import TableState
from dreamledger.projections.events import EventView, event_view
from dreamledger.projections.table.veil import veiled_data, veiled_summary
from dreamledger.replay.history import History, rows, rows_backwards


def may_read(event: Seal | EventView, role: Role) -> bool:
    """What the DM searched for can tell a secret, even when all that was found is public."""
    searching = role == "player" and event.type == MemoriesRecalled.wire
    return visible(event.audience, role) and not searching


def _as_the_player_reads(
    view: EventView, seal: Seal, history: History, table: TableState
) -> EventView:
    if not view.type.startswith("table."):
        return view
    if view.problem:
        return replace(view, data={}, summary="")
    event = history.schema.decode(seal)
    summary = veiled_summary(table, event, view.summary)
    return replace(view, data=veiled_data(table, event, view.data), summary=summary)


class Filter(Struct, frozen=True):
    role: Role
    table: Callable[[], TableState]
    """It is asked for only to tell the player's party from strangers."""
    types: tuple[str, ...] = ("",)
    session: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    text: str | None = None
    damaged: list[str] | None = None
    """If it is given, events that cannot be read are passed over, and told of in it."""

    def admits(self, seal: Seal) -> bool:
        return (
            may_read(seal, self.role)
            and self.session in (None, seal.session)
            and (self.since is None or seal.happened >= self.since)
            and (self.until is None or seal.happened <= self.until)
        )


class Log(Struct, frozen=True):
    """`position` is where the search ended: pass it as `after` to go on.

    Reading back, pass `earlier` as `before`. It is null when there is nothing earlier. With
    `within`, what cannot be read is passed over, and `damaged` says so.
    """

    events: list[EventView]
    position: int
    earlier: int | None = None
    damaged: list[str] = []


def log_back(history: History, wanted: Filter, upto: int, limit: int, within: int | None) -> Log:
    """The last matches, among no more than `within` events."""
    candidates = islice(rows_backwards(history, upto), within)
    events = list(islice(_matches(history, candidates, wanted), limit))[::-1]
    if len(events) == limit:
        reached = events[0].position if events else upto + 1
    else:
        reached = 1 if within is None else upto - within + 1
    return Log(events, upto, reached if reached > 1 else None, wanted.damaged or [])


def log(history: History, wanted: Filter, after: int, upto: int, limit: int) -> Log:
    """The first matches after a position."""
    events = list(islice(_matches(history, rows(history, after, upto), wanted), limit))
    if len(events) < limit:
        return Log(events, max(after, upto))
    return Log(events, events[-1].position if events else after)


def _matches(
    history: History, candidates: Iterable[chain.Row], wanted: Filter
) -> Iterator[EventView]:
    needle = (wanted.text or "").casefold()
    for position, type, record in candidates:
        if not type.startswith(wanted.types):
            continue
        seal = chain.peek(record)
        if seal is None:
            damage = chain.Broken.at(position, "cannot be read")
            if wanted.damaged is None:
                raise damage
            wanted.damaged.append(damage.message)
        elif wanted.admits(seal):
            view = event_view(history.schema, position, record, seal)
            if wanted.role == "player":
                view = _as_the_player_reads(view, seal, history, wanted.table())
            if any(needle in said.casefold() for said in (view.summary, *view.text.values())):
                yield view
