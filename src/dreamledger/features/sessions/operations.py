"""Operations that read sessions."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable
from itertools import chain
from typing import Annotated

from msgspec import Meta, Struct

from dreamledger.domain.ledger.arguments import (
    Arguments,
    Count,
    FileName,
    Handle,
    Label,
    Moment,
    Query,
    about,
)
from dreamledger.domain.ledger.chain import Broken
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.times import parse_time
from dreamledger.domain.sessions import limits
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.engine.operations import OWNER, Operations, reads, writes
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.indexes import keyword_index
from dreamledger.features.memory.ports import Scope
from dreamledger.features.sessions.blame import Blame, blame
from dreamledger.features.sessions.ports import SessionFiles
from dreamledger.features.sessions.reader import Sessions, sessions_of
from dreamledger.projections.memory.terms import query_terms
from dreamledger.projections.sessions.comparison import Parting, parting
from dreamledger.projections.sessions.rows import SessionRow, StepRow
from dreamledger.projections.sessions.views import SessionView, Transcript
from dreamledger.replay.history import position_named

Named = Annotated[Handle, about("A session's id, a prefix of it, or last.")]


class ListSessions(Arguments, frozen=True):
    project: Annotated[Label | None, about("Only this project's.")] = None
    since: Annotated[Moment | None, about("Only those with a step at or after this time.")] = None
    search: Annotated[Query | None, about("Only those in which all these words come up.")] = None
    limit: Annotated[Count, about("The most to give.")] = limits.SESSIONS_A_PAGE


class ShowSession(Arguments, frozen=True):
    id: Named
    after: Annotated[Count | Handle | None, about("Read on from this step's position or id.")] = (
        None
    )
    limit: Annotated[int, Meta(ge=1, le=2**53), about("The most steps to give.")] = (
        limits.STEPS_A_PAGE
    )


class CompareSessions(Arguments, frozen=True):
    a: Named
    b: Named


class ExportSession(Arguments, frozen=True):
    id: Named
    file: Annotated[FileName, about("Where to write it: a name that ends in .html or .jsonl.")]


class SessionList(Struct, frozen=True):
    """`more` is true if the limit left some out. `notice` says if the project matched nothing."""

    sessions: list[SessionView]
    more: bool
    notice: str | None = None


class SessionExported(Struct, frozen=True):
    session: str
    file: str
    steps: int


def _list(context: Context, wanted: ListSessions) -> SessionList:
    since = float("-inf")
    if wanted.since is not None:
        since = parse_time("since", wanted.since, context.ports.zone).timestamp()
    project = None if wanted.project is None else scope.project_named(context, wanted.project)
    mentions = _mentions(context, wanted.search) if wanted.search else None
    with sessions_of(context) as sessions:
        within = sessions.within
        if project is not None and not context.confined:
            within = within._replace(projects=[project] if project else [])
        found: Iterable[SessionRow] = sessions.index.listed(within, since)
        if mentions is not None:
            matching = _matching(sessions, mentions)
            found = (
                it for it in found if it.id in matching or it.id.startswith(wanted.search or "")
            )
        page = _latest(sessions, found, wanted.limit + 1)
    notice = scope.notice_of(context, wanted.project)
    notice = notice and notice.replace(", so this has only what is global", "")
    return SessionList(page[: wanted.limit], len(page) > wanted.limit, notice)


def _latest(sessions: Sessions, rows: Iterable[SessionRow], count: int) -> list[SessionView]:
    """The rows come by when they end now. Seen from the past, one may end earlier, never later."""
    page: list[SessionView] = []
    for row in rows:
        if len(page) == count and row.ended <= page[-1].ended.timestamp():
            break
        if view := sessions.view(row):
            insort(page, view, key=lambda it: -it.ended.timestamp())
            del page[count:]
    return page


def _mentions(context: Context, search: str) -> list[list[int]]:
    """For each word, the memories that hold it."""
    with keyword_index(context) as index:
        return [list(index.mentions([it], Scope(context.position))) for it in query_terms(search)]


def _matching(sessions: Sessions, mentions: list[list[int]]) -> set[str]:
    """Tools read about many things, so they are searched only if nobody spoke of it."""
    spoken = "prompt", "command", "reply", "note"
    for kinds in (spoken, (*spoken, "tool", "notice")) if mentions else ():
        if found := set.intersection(*(sessions.index.holding(it, kinds) for it in mentions)):
            return found
    return set()


def transcript(context: Context, wanted: ShowSession) -> Transcript:
    after = wanted.after or 0
    if isinstance(after, str):
        after = 0 if after == "0" else position_named(context.ports.store, after, context.position)
    with sessions_of(context) as sessions:
        row = sessions.named(wanted.id)
        page = sessions.index.page(row.id, sessions.within, after, wanted.limit + 1)
        view = sessions.view(row)
        steps = [_step(context, sessions, it) for it in page[: wanted.limit]]
    assert view is not None
    return Transcript(
        session=view, steps=steps, next=steps[-1].position if len(page) > len(steps) else None
    )


def _step(context: Context, sessions: Sessions, row: StepRow) -> SessionStep:
    """A damaged one says so, and leaves the rest to be read."""
    try:
        return sessions.reader.step(row)
    except Broken as damage:
        at, said = row.position, damage.message
        return SessionStep(
            id=str(at),
            position=at,
            kind="notice",
            name="damaged",
            text=said,
            ok=False,
            time=context.now,
        )


def _diff(context: Context, wanted: CompareSessions) -> Parting:
    with sessions_of(context) as sessions:
        a, b = sessions.named(wanted.a), sessions.named(wanted.b)
        return parting(*(chain(sessions.inherited(it), sessions.steps(it.id)) for it in (a, b)))


def _export(context: Context, wanted: ExportSession) -> SessionExported:
    from dreamledger.projections.sessions import exports

    file = str(wanted.file)
    form = exports.FORMS.get(file.rpartition(".")[2].lower())
    if form is None:
        raise InvalidInput("invalid_argument", "file must end in .html or .jsonl.")
    with sessions_of(context) as sessions:
        view = sessions.view(row := sessions.named(wanted.id))
        assert view is not None
        content = form.write(view, map(exports.own, sessions.steps(row.id)), context.ports.zone)
        context.port(SessionFiles).write(file, content, form.mark)
    return SessionExported(row.id, file, view.steps)


class SessionOperations(Operations, group="session"):
    list = reads(ListSessions, _list, "List agents' sessions, latest first.")
    show = reads(ShowSession, transcript, "Show a session, step by step.")
    diff = reads(CompareSessions, _diff, "Find where two runs part ways.")
    blame = reads(Blame, blame, "Say which sessions changed a file, when, and on what prompt.")
    export = writes(
        ExportSession,
        _export,
        "Write one session as a page, or as JSON Lines.",
        OWNER,
        takes_at=True,
    )
