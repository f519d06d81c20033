"""The shape of a record in format 1. docs/format.md is the specification."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, ClassVar, Literal, Protocol

from msgspec import Meta, Raw, Struct

FORMAT = 1

TABLE_SESSION = "table:"
"""Begins the id of every table session, and of no other session."""

Role = Literal["owner", "agent", "player"]
Audience = Literal["all", "dm"]
Texts = dict[str, str]
TextsAt = Callable[[int], Texts]
"""The free text at a position; empty once it is erased."""
Instant = Annotated[datetime, Meta(tz=True)]


class Event(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """The exact fields of something that happened. Free text never goes here.

    An event records outcomes, and names other events by their position.
    """

    wire: ClassVar[str]
    version: ClassVar[int] = 1


class Key(Struct, frozen=True, gc=False):
    """What recognises a retry of a command, without holding its key or its text."""

    hash: str
    op: str
    request: str


class Seal(Struct, frozen=True, gc=False, omit_defaults=True):
    """The sealed part of a record: everything that the chain's hash covers."""

    type: str
    version: int
    format: int
    position: int
    prev: str
    command: str
    role: Role
    recorded: Instant
    happened: Instant
    data: Raw
    more: bool = False
    session: str | None = None
    audience: Audience = "all"
    causes: tuple[int, ...] = ()
    key: Key | None = None
    text: str | None = None

    @property
    def id(self) -> str:
        return event_id(self.position, self.command)


class Stamp(Protocol):
    """The part of a seal that the state may depend on. A replay decodes no more than this."""

    @property
    def position(self) -> int: ...
    @property
    def command(self) -> str: ...
    @property
    def session(self) -> str | None: ...
    @property
    def audience(self) -> Audience: ...
    @property
    def happened(self) -> datetime: ...


class Stamped(Struct, gc=False, kw_only=True, tag_field="type"):
    """An event with its stamp and its link: all that a replay needs of a sealed part."""

    position: int
    prev: str
    command: str
    session: str | None = None
    audience: Audience = "all"
    happened: Instant
    data: Event


class Trial(Struct, frozen=True, gc=False):
    """The stamp of a draft that is being tried out on a copy of the state."""

    position: int
    command: str
    session: str | None
    audience: Audience
    happened: datetime


class Entry(Struct, frozen=True, gc=False):
    """A stored record, checked and decoded to the current version of its event."""

    seal: Seal
    event: Event
    hash: str
    text_part: bytes


class Draft(Struct, frozen=True, gc=False):
    """An event that a decision wants recorded."""

    event: Event
    texts: Texts | None = None
    causes: tuple[int, ...] = ()
    session: str | None = None
    audience: Audience = "all"


class CommandContext(Struct, frozen=True, gc=False):
    """All that a decision knows besides the state and the command."""

    role: Role
    now: datetime
    command: str
    position: int
    """Where the decision's first event will stand."""
    operation: str = ""


def visible(audience: Audience, role: Role) -> bool:
    return audience == "all" or role != "player"


def event_id(position: int, command: str) -> str:
    """The position finds the event with no index; the random command id tells forks apart."""
    return f"{position}-{command}"


def names(given: str, id: str) -> bool:
    """Whether it is the id, or the position in it, as in `42` or `#42`."""
    return given == id or given.removeprefix("#") == id.partition("-")[0]


def position_meant(given: str) -> int:
    return position_in(f"{given.removeprefix('#')}-") or 0


def position_in(id: str) -> int | None:
    """The position that an id points at, if it has the shape of an id."""
    number, dash, _ = id.partition("-")
    is_position = number.isascii() and number.isdigit() and len(number) < 19
    return int(number) if dash and is_position else None


def first_of(texts: Texts) -> str:
    """An event's chief text, whatever its name. Empty if it has been erased."""
    return next(iter(texts.values()), "")
