"""The sessions that a caller may read, with the index brought up to date."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import TABLE_SESSION, Entry
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions import limits
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.engine.projector import current, version_of
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.sessions.ports import SessionIndex, Within
from dreamledger.projections.memory.views import project_name
from dreamledger.projections.sessions import rows
from dreamledger.projections.sessions.rows import SessionRow
from dreamledger.projections.sessions.views import Reader, SessionView
from dreamledger.replay.history import entries

LAST = "last"
_GENERATED = re.compile(r"[0-9a-f]{8}[0-9a-f-]{12,}")
_SHORTEST, _SUGGESTED, _AT_ONCE = 8, 5, 5000
_EARLIEST, _EPOCH = float("-inf"), datetime(1970, 1, 1, tzinfo=UTC)


@contextmanager
def session_index(context: Context) -> Iterator[SessionIndex]:
    def with_a_session(start: int, end: int) -> Iterable[Entry]:
        return (it for it in entries(context.ports.store, start, end) if it.seal.session)

    index, version = context.port(SessionIndex), version_of(context, rows.VERSION)
    with current(context, index, "Reading sessions", version, with_a_session, _AT_ONCE):
        yield index


@contextmanager
def sessions_of(context: Context) -> Iterator[Sessions]:
    if context.role == "player" or not context.port(Policy).may_read(context.role, "episodic"):
        raise Refused("forbidden", f"The {context.role} may not read an agent's sessions.")
    with session_index(context) as index:
        yield Sessions(context, index)


def session_meant(context: Context, name: str, generated_only: bool = False) -> str:
    """For an operation that also takes a session of which nothing is recorded yet."""
    if context.role == "player" or name.startswith(TABLE_SESSION):
        return name
    with session_index(context) as index:
        found = Sessions(context, index).find(name)
    is_sure = found and (not generated_only or name == LAST or _GENERATED.fullmatch(found.id))
    return found.id if found and is_sure else name


class Sessions:
    def __init__(self, context: Context, index: SessionIndex) -> None:
        self._context, self.index = context, index
        own = scope.project_named(context, None) if context.confined else None
        self.within = Within(context.position, None if own is None else (0, own))
        self.reader = Reader(context.position, self._entry_at, self._words, context.role == "owner")

    def _entry_at(self, position: int) -> Entry:
        return next(entries(self._context.ports.store, position - 1, position))

    def _words(self, memories: Sequence[int]) -> list[str]:
        context = self._context
        allowed = scope.in_scope(context, None)
        return [
            text
            for at, it in context.state.memories.find_all(memories).items()
            if allowed(it) and scope.may_see(context, it.project)
            if (text := context.texts_at(at).get("text"))
        ]

    def find(self, name: str) -> SessionRow | None:
        """By its id, as `last`, or by a prefix. run-1 is not short for run-12."""
        found = self.index.beginning(name, self.within, 200)
        if found and found[0].id == name:
            return found[0]
        if name == LAST:
            return next(self.index.listed(self.within, _EARLIEST), None)
        found = [
            it
            for it in found
            if _GENERATED.fullmatch(it.id) or not it.id[len(name) - 1 : len(name) + 1].isdigit()
        ]
        found = [it for it in found if it.listed] or [it for it in found if it.ended]
        if len(found) > 1:
            ids = ", ".join(it.id for it in found[:_SUGGESTED])
            raise Refused("ambiguous", f"Several sessions begin with {quoted(name)}: {ids}.")
        return found[0] if found else None

    def named(self, name: str) -> SessionRow:
        if name.startswith(TABLE_SESSION):
            raise InvalidInput(
                "invalid_argument", "That is a table's session. `replay` and `audit` take it."
            )
        if (found := self.find(name)) and self.index.totals(found.id, self.within):
            return found
        latest = (it.id for it in self.index.listed(self.within, _EARLIEST))
        hint = did_you_mean(name, list(islice(latest, 200)))
        raise Refused("not_found", f"There is no session {quoted(name)}.{hint} See session.list.")

    def short(self, id: str) -> str:
        if not _GENERATED.fullmatch(id):
            return id
        others = tuple(self.index.neighbours(id))
        prefixes = (id[:size] for size in range(_SHORTEST, len(id)))
        return next((it for it in prefixes if not any(o.startswith(it) for o in others)), id)

    def view(self, row: SessionRow) -> SessionView | None:
        context, totals = self._context, self.index.totals(row.id, self.within)
        if totals is None:
            return None
        ended = totals.ended if context.in_the_past else max(totals.ended, row.ended)
        counts: dict[str, Any] = totals._asdict() | {
            "started": _time(totals.started),
            "ended": _time(ended),
            "project": self.project(totals.project),
        }
        return SessionView(
            **counts, id=row.id, short=self.short(row.id), parent=row.parent, how=row.how
        )

    def project(self, position: int | None) -> str | None:
        context = self._context
        return project_name(context.state, position, context.texts_at) if position else None

    def steps(self, session: str, upto: int | None = None) -> Iterator[SessionStep]:
        within, after = (
            self.within._replace(upto=min(upto or self.within.upto, self.within.upto)),
            0,
        )
        while page := self.index.page(session, within, after, limits.STEPS_A_PAGE):
            yield from map(self.reader.step, page)
            after = page[-1].position

    def inherited(self, row: SessionRow) -> Iterator[SessionStep]:
        """The steps that a fork shares with the sessions that it goes on from."""
        lineage: dict[str, int | None] = {}
        while row.how == "fork" and row.parent and row.parent not in lineage:
            lineage[row.parent] = row.upto or row.first
            if (parent := self.index.session(row.parent)) is None:
                break
            row = parent
        for session, upto in reversed(lineage.items()):
            yield from self.steps(session, upto)


def _time(timestamp: float) -> datetime:
    return _EPOCH + timedelta(seconds=timestamp)
