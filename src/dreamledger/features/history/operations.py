"""Operations that look at history. None of them writes to the ledger."""

from __future__ import annotations

from collections import deque
from datetime import datetime
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import (
    Arguments,
    Count,
    Handle,
    Label,
    Moment,
    Query,
    When,
    about,
)
from dreamledger.domain.ledger.chain import Broken
from dreamledger.domain.ledger.errors import (
    InvalidInput,
    Refused,
    StorageError,
    did_you_mean,
    quoted,
)
from dreamledger.domain.ledger.record import TABLE_SESSION, position_in
from dreamledger.domain.ledger.times import parse_end, parse_time, parse_when
from dreamledger.domain.memory.policy import Policy
from dreamledger.engine.operations import EVERYONE, Operations, reads
from dreamledger.features.domains import Context
from dreamledger.features.history.browse import Browse, browse
from dreamledger.features.history.replay import Replayed, replay
from dreamledger.features.history.sql import query
from dreamledger.features.sessions.reader import session_meant, sessions_of
from dreamledger.features.sessions.values import bisect_values, why_value
from dreamledger.projections.events import EventView
from dreamledger.projections.relations import Rows
from dreamledger.replay.bisect import Bisection, bisect
from dreamledger.replay.diff import Difference, diff
from dreamledger.replay.fold import Step
from dreamledger.replay.history import position_at, position_named, rows, view_at
from dreamledger.replay.log import Filter, Log, log, log_back, may_read
from dreamledger.replay.outline import Outline, outline
from dreamledger.replay.series import Series, series
from dreamledger.replay.subjects import subject_named, unknown
from dreamledger.replay.why import Explanation, effect_of, why

InSession = Annotated[Handle | None, about("Only this session's events. A prefix or last will do.")]
OfSession = Annotated[Handle | None, about("The session whose values it names.")]


class FindEvents(Arguments, frozen=True):
    type: Annotated[
        Label | None, about("Only types that begin so, such as table or memory.observed,quest.")
    ] = None
    session: InSession = None
    since: Annotated[Moment | None, about("Only what happened at or after this time.")] = None
    until: Annotated[Moment | None, about("Only what happened at or before this time.")] = None
    text: Annotated[Query | None, about("Only events that contain this, in any case.")] = None
    after: Annotated[Count | None, about("Read on from this position, not back from the end.")] = (
        None
    )
    limit: Annotated[Count | None, about("The most events to give.")] = None
    before: Annotated[Count | None, about("Only events before this position.")] = None
    within: Annotated[Count | None, about("The most events to look through for one page.")] = None


class Show(Arguments, frozen=True):
    position: Annotated[Count | Handle, about("The event's position, or its id.")]


class Replay(Arguments, frozen=True):
    session: InSession = None
    limit: Annotated[Count, about("How many of the last steps and memories to give.")] = 500


class Diff(Arguments, frozen=True):
    start: Annotated[When, about("A position, or a time of recording.")]
    end: Annotated[When | None, about("The same; by default, now.")] = None
    limit: Annotated[Count, about("The most changes of each kind to give.")] = 500


class Why(Arguments, frozen=True):
    id: Annotated[Label, about("An id, a position, a creature, a badge, or profile.")]
    limit: Annotated[Count, about("How many of the last changes to give.")] = 100
    session: OfSession = None


class Survey(Arguments, frozen=True):
    buckets: Annotated[int, Meta(ge=1, le=1000), about("How many parts to cut it into.")] = 60
    after: Annotated[Count, about("Only what follows this position.")] = 0


class Follow(Arguments, frozen=True):
    id: Annotated[Label, about("A creature, a memory's id, an agent, or profile.")]
    points: Annotated[int, Meta(ge=2, le=2000), about("The most changes to give.")] = 120
    days: Annotated[int, Meta(ge=0, le=36_500), about("How far ahead to draw what fades.")] = 0


class Bisect(Arguments, frozen=True):
    condition: Annotated[Label, about("Such as 'hag.hp < 10', 'hag.life == dead', 'level >= 3'.")]
    session: OfSession = None


class Sql(Arguments, frozen=True):
    query: Annotated[Query, about("One SELECT, in DuckDB's dialect.")]
    limit: Annotated[Count, about("The most rows to give.")] = 100_000


LOG_PAGE = 100
"""How many events `ledger.log` gives when it is not told."""


def _is_stored(context: Context, type: str) -> bool:
    """As the events of a plugin that is not loaded may be."""
    return any(name.startswith(type) for _, name, _ in rows(context.ports.store))


def _meant(context: Context, session: str | None) -> str | None:
    try:
        return session and session_meant(context, session)
    except StorageError:  # The log is read when nothing else can be.
        return session


def _log(context: Context, wanted: FindEvents) -> Log:
    zone, known = context.ports.zone, context.schema.names
    types = tuple(each.strip().rstrip("*") for each in (wanted.type or "").split(","))
    groups = {name.partition(".")[0] for name in known}
    for type in types:
        if not any(name.startswith(type) for name in known) and (
            type.partition(".")[0] in groups or not _is_stored(context, type)
        ):
            hint = did_you_mean(type, known) or f" The types: {', '.join(known)}."
            raise InvalidInput("invalid_argument", f"No event type begins {quoted(type)}.{hint}")
    since = None if wanted.since is None else parse_time("since", wanted.since, zone)
    until = None if wanted.until is None else parse_end("until", wanted.until, zone)
    filter = Filter(
        context.role,
        lambda: context.state,
        types,
        _meant(context, wanted.session),
        since,
        until,
        wanted.text,
    )
    limit = LOG_PAGE if wanted.limit is None else wanted.limit
    store, upto = context.ports.store, context.position
    if wanted.before is not None:
        upto = max(min(upto, wanted.before - 1), 0)
    if wanted.after is None:
        filter = replace(filter, damaged=None if wanted.within is None else [])
        return log_back(store, filter, upto, limit, wanted.within)
    if wanted.within is not None:
        upto = min(upto, wanted.after + wanted.within)
    return log(store, filter, wanted.after, upto, limit)


def _show(context: Context, wanted: Show) -> EventView:
    store = context.ports.store
    position = position_named(store, str(wanted.position), context.position)
    view = view_at(store, position)
    if not may_read(view, context.role):
        raise Refused("forbidden", f"Event #{position} is hidden from the player.")
    if context.role != "player":
        return view
    return log(store, Filter("player", lambda: context.state), position - 1, position, 1).events[0]


def _step(context: Context, wanted: Show) -> Step:
    position = position_named(context.ports.store, str(wanted.position), context.position)
    return effect_of(context.timeline, position)


def _timeline(context: Context, wanted: Survey) -> Outline:
    try:
        state = context.state
    except Broken:
        state = None
    return outline(context.ports.store, state, context.position, wanted.buckets, wanted.after)


def _series(context: Context, wanted: Follow) -> Series:
    subject = subject_named(context.schema, context.state, wanted.id)
    if subject is None:
        raise unknown(context.schema, context.state, wanted.id)
    moment = context.position, context.port(Policy), context.now
    return series(context.timeline, subject, *moment, wanted.days, wanted.points)


def _replay(context: Context, wanted: Replay) -> Replayed:
    session = _meant(context, wanted.session)
    with context.ports.progress("Replaying", context.position) as reached:
        replayed = replay(context.ports.store, context.position, session, wanted.limit, reached)
    if session is None or session.startswith(TABLE_SESSION):
        return replayed
    with sessions_of(context) as sessions:
        return replace(replayed, transcript=list(deque(sessions.steps(session), wanted.limit)))


def _diff(context: Context, wanted: Diff) -> Difference:
    def resolve(name: str, when: int | str | datetime) -> int:
        parsed = parse_when(name, when, context.ports.zone)
        return position_at(context.ports.store, parsed, context.position, context.ports.clock)

    start = resolve("start", wanted.start)
    end = context.position if wanted.end is None else resolve("end", wanted.end)
    if start > end:
        raise InvalidInput("invalid_argument", f"#{start} is after #{end}. Give the earlier first.")
    timeline = context.timeline
    with context.ports.progress("Comparing", end - start) as reached:
        return diff(timeline, start, end, wanted.limit, lambda at: reached(at - start))


def _why(context: Context, wanted: Why) -> Explanation:
    if wanted.session and not _is_an_event(context, wanted.id):
        return why_value(context, wanted.session, wanted.id, wanted.limit)
    moment = context.timeline, context.state, context.position
    with context.ports.progress("Tracing", context.position) as reached:
        return why(*moment, wanted.id, wanted.limit, reached)


def _is_an_event(context: Context, name: str) -> bool:
    """An event's position or id names no session's value."""
    return position_in(f"{name.removeprefix('#')}-") is not None


def _bisect(context: Context, wanted: Bisect) -> Bisection:
    if wanted.session:
        return bisect_values(context, wanted.session, wanted.condition)
    moment = context.timeline, context.state, context.position
    with context.ports.progress("Searching", context.position) as reached:
        return bisect(*moment, wanted.condition, reached)


def _sql(context: Context, wanted: Sql) -> Rows:
    return query(context, wanted.query, wanted.limit)


# What follows shows the whole state, so it is not for the player.


class HistoryOperations(Operations, group="ledger"):
    log = reads(FindEvents, _log, "List events, oldest first.", EVERYONE)
    show = reads(Show, _show, "Show one event whole.", EVERYONE)
    browse = reads(
        Browse,
        browse,
        "Page through memories, quests, rewards, campaigns, rolls or the story, newest first.",
        EVERYONE,
    )
    step = reads(Show, _step, "Show what one event changed.")
    timeline = reads(
        Survey, _timeline, "Outline the history: its pace, its sessions and its dreams."
    )
    series = reads(
        Follow, _series, "Follow hit points, a memory's retention, an Animus or XP over time."
    )
    replay = reads(Replay, _replay, "Rebuild the state from the events alone, step by step.")
    diff = reads(Diff, _diff, "Show what changed between two points.")
    why = reads(Why, _why, "Show the events behind a memory, a creature, a quest or a badge.")
    bisect = reads(
        Bisect, _bisect, "Find the first position at which a condition holds, and every later one."
    )
    sql = reads(Sql, _sql, "Query the events and the state with read-only SQL.")
