"""Reading the stored sequence. Nothing in this layer is given a way to write."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Block, Broken, Row
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Entry, Seal, Texts, position_in
from dreamledger.domain.ledger.schema import Schema
from dreamledger.projections.events import EventView, event_view
from dreamledger.projections.ledger import Reached

END = 2**63 - 1
BLOCK = 500
"""Records that a replay or a verification takes at once, while all is well."""


class Checkpoint(NamedTuple):
    """How far something has got, and in which history."""

    position: int = 0
    hash: str = chain.ORIGIN


class History(Protocol):
    schema: Schema[Any]
    """What its records are read by."""

    def head(self) -> Checkpoint:
        """The last position and the hash stored there; the origin if there is no ledger."""

    def page(self, after: int, upto: int, *, reverse: bool = False) -> Sequence[Row]:
        """As many rows of (after, upto] as suit one read, from the start or from the end."""

    def rows_at(self, positions: Sequence[int]) -> Iterable[Row]:
        """Those of the positions that are there, in order, all held in memory at once."""

    def block(self, after: int, size: int) -> Block | None:
        """The next so many records. None if any is missing or odd, or if they are large."""


def unwatched(position: int) -> None:
    """For work that nobody is waiting on."""


def rows(
    history: History, after: int = 0, upto: int = END, reached: Reached = unwatched
) -> Iterator[Row]:
    while after < upto and (page := history.page(after, upto)):
        yield from page
        after = page[-1][0]
        reached(after)


def rows_backwards(history: History, upto: int, after: int = 0) -> Iterator[Row]:
    while page := history.page(after, upto, reverse=True):
        yield from page
        upto = page[-1][0] - 1


def entries(
    history: History, after: int, upto: int, prev: str | None = None, reached: Reached = unwatched
) -> Iterator[Entry]:
    """The events of (after, upto], each checked against its hash and the one before it.

    `prev` is the hash at `after`, where the caller knows it.
    """
    unseal, decode = chain.unseal, history.schema.decode
    for position, _, record in rows(history, after, upto, reached):
        after += 1
        if position != after:
            raise Broken.at(after, "is missing")
        seal, hash, text_part = unseal(position, record)
        if seal.prev != prev and prev is not None:
            raise Broken.at(position, "does not follow the event before it")
        prev = hash
        yield Entry(seal, decode(seal), hash, text_part)
    if after < upto:
        raise Broken.at(after + 1, "is missing")


def record_at(history: History, position: int) -> bytes:
    for _, _, record in history.page(position - 1, position):
        return record
    raise Broken.at(position, "is missing")


def seal_at(history: History, position: int) -> Seal:
    return chain.unseal(position, record_at(history, position))[0]


def hash_at(history: History, position: int) -> str | None:
    """The hash stored at a position, or None if the ledger does not reach it."""
    if not position:
        return chain.ORIGIN
    for _, _, record in history.page(position - 1, position):
        return record[:64].decode(errors="replace")
    return None


def texts_at(history: History, position: int) -> Texts:
    seal, _, text_part = chain.unseal(position, record_at(history, position))
    return chain.read_texts(seal, text_part)


def texts_of(history: History, positions: Sequence[int]) -> Iterator[tuple[int, Texts]]:
    """`texts_at` for many short texts, in one read."""
    records = {position: record for position, _, record in history.rows_at(positions)}
    for position in positions:
        if position not in records:
            raise Broken.at(position, "is missing")
        seal, _, text_part = chain.unseal(position, records[position])
        yield position, chain.read_texts(seal, text_part)


def view_at(history: History, position: int) -> EventView:
    record = record_at(history, position)
    seal = chain.peek(record)
    if seal is None:
        raise Broken.at(position, "cannot be read")
    return event_view(history.schema, position, record, seal)


def position_named(history: History, name: str, upto: int) -> int:
    """The position of the event that `42`, `#42` or an id stands for."""
    if number := re.fullmatch(r"#?([0-9]{1,18})", name):
        if 0 < int(number[1]) <= upto:
            return int(number[1])
        raise Refused("not_found", f"There is no event #{number[1]}: the last is #{upto}.")
    position = position_in(name)
    if position and position <= upto and view_at(history, position).id == name:
        return position
    raise Refused("not_found", f"Nothing in this ledger has the id {quoted(name)}.")


def command_end(history: History, position: int) -> int:
    """The position itself if a command ends there, or else the end of the command before."""
    while position and seal_at(history, position).more:
        position -= 1
    return position


def command_ending_at(history: History, position: int) -> list[Entry]:
    return list(entries(history, command_end(history, position - 1), position))


def command_starting_at(history: History, position: int) -> list[Entry]:
    end = position
    while seal_at(history, end).more:
        end += 1
    return list(entries(history, position - 1, end))


def position_at(
    history: History, when: int | datetime, length: int, clock: Callable[[], datetime]
) -> int:
    """Where the ledger stood at a position or a time of recording: always the end of a command."""
    if isinstance(when, datetime):
        when = _recorded_by(history, when, length, clock)
    elif when > length:
        raise Refused("not_found", f"There is no position {when}: the ledger ends at {length}.")
    return command_end(history, when)


def _recorded_by(
    history: History, time: datetime, length: int, clock: Callable[[], datetime]
) -> int:
    # Times of recording never decrease, so they can be searched by halves.
    found = bisect_right(range(1, length + 1), time, key=lambda at: seal_at(history, at).recorded)
    if found == length or seal_at(history, found + 1).recorded <= (now := clock()):
        return found
    # A clock was fast. What was written since bears its time, and tells the true one as `happened`.
    for position, _, record in rows(history, found, length):
        if time < chain.unseal(position, record)[0].happened <= now:
            return position - 1
    return length
