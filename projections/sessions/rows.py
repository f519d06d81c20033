"""From events to one row for each step. A row holds no more of its words than a title."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter
from typing import Any, Protocol

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import TABLE_SESSION, Entry, Texts
from dreamledger.domain.memory.events import MemoriesRecalled, MemoriesShown, MemoryObserved
from dreamledger.domain.memory.state import FILE_SESSION
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.calls import arguments_in, indented, shell_line
from dreamledger.domain.sessions.edits import files_changed, whole
from dreamledger.domain.sessions.prompts import is_command, title_of
from dreamledger.domain.sessions.shell import commands_in
from dreamledger.domain.sessions.steps import Kind

VERSION = 1
"""Raise this when the same events would give other rows."""

_KINDS: dict[type, Kind] = {
    events.Prompted: "prompt",
    events.Replied: "reply",
    events.Noticed: "notice",
    events.ToolCalled: "tool",
    events.ModelCalled: "model",
    events.Compacted: "compaction",
    events.Told: "told",
    events.ValuesSet: "set",
}
_REST_OF_A_NOTICE = "Read the output file to retrieve the result: "
_NOT_RUNS = (TABLE_SESSION, FILE_SESSION)
_LONGEST_PLACE, _LOOK_BACK = 400, 50
_FAILED = re.compile(
    r"(?:Error: )?Exit code:? [1-9]|<tool_use_error>|The user doesn't want to proc"
)


class StepRow(Struct, kw_only=True):
    """Steps are read in the order of `place`. `changed` is the last event to touch the row."""

    position: int
    changed: int
    session: str
    place: str
    kind: Kind
    name: str | None
    project: int | None
    happened: float
    parent: int | None = None
    agent: str | None = None
    ended: int | None = None
    """The event that has a call's result, or the exact words of what was told."""
    ok: bool = True
    milliseconds: int | None = None
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    tokens: int = 0
    title: str | None = None
    files: tuple[str, ...] = ()
    compound: bool = False
    """Several commands, of which some may have changed files before one failed."""
    listed: bool = False
    """Whether it makes its session worth listing."""


class SessionRow(Struct, kw_only=True):
    id: str
    first: int
    ended: float = 0
    project: int | None = None
    listed: bool = False
    parent: str | None = None
    how: str | None = None
    upto: int | None = None
    command: str = ""
    """That of its last event with words, by which the rest of a long text is known."""


class Rows(Protocol):
    def session(self, id: str) -> SessionRow | None: ...

    def put_session(self, row: SessionRow) -> None: ...

    def step(self, position: int) -> StepRow | None: ...

    def put_step(self, row: StepRow) -> None: ...

    def latest(self, session: str, limit: int) -> Sequence[StepRow]:
        """The last to have been recorded, latest first."""

    def steps_of_agent(self, session: str, agent: str) -> Sequence[StepRow]: ...

    def starter(self, session: str, agent: str, by: float) -> int | None:
        """The call known to have begun a subagent, or else the last by then that begins one."""

    def put_starter(self, session: str, agent: str, call: int) -> None: ...


def apply(rows: Rows, entry: Entry) -> None:
    if name := entry.seal.session:
        session = rows.session(name) or SessionRow(id=name, first=entry.seal.position)
        if not name.startswith(_NOT_RUNS):
            _Change(rows, entry, session).make()
        rows.put_session(session)


class _Change:
    def __init__(self, rows: Rows, entry: Entry, session: SessionRow) -> None:
        self._rows, self._seal, self._event = rows, entry.seal, entry.event
        self._session, self._text_part = session, entry.text_part

    def make(self) -> None:
        event, session, rows = self._event, self._session, self._rows
        match event:
            case events.Branched():
                session.parent, session.how, session.upto = event.parent, event.how, event.upto
            case events.Joined() if trace := rows.session(event.trace):
                self._join(trace)
            case events.Confirmed(ok=False) if call := rows.step(event.step):
                self._put(_failed(call))
            case events.ToolReturned():
                self._returned(event)
            case events.Told(of=int(of)) if given := rows.step(of):
                given.ended = self._seal.position
                self._put(given)
            case events.Taken():
                self._taken(event)
            case MemoriesShown():
                self._put(self._new("told", event.form))
            case MemoriesRecalled():
                self._put(self._new("told", "recall"))
            case MemoryObserved() if self._seal.command != session.command:
                self._observed(event)

    def _join(self, trace: SessionRow) -> None:
        for row in self._rows.latest(trace.id, -1):
            row.session = self._session.id
            self._put(row)
        self._session.first = min(self._session.first, trace.first)
        self._session.ended = max(self._session.ended, trace.ended)
        self._rows.put_session(SessionRow(id=trace.id, first=trace.first))

    def _texts(self) -> Texts:
        return chain.read_texts(self._seal, self._text_part)

    def _new(self, kind: Kind, name: str | None, **fields: Any) -> StepRow:
        at = self._seal.position
        return StepRow(
            position=at,
            changed=at,
            session=self._session.id,
            place=_place("", at),
            kind=kind,
            name=name,
            project=getattr(self._event, "project", self._session.project),
            happened=self._seal.happened.timestamp(),
            listed=bool(self._text_part) and kind not in ("told", "notice"),
            **fields,
        )

    def _put(self, row: StepRow) -> None:
        row.changed, session = self._seal.position, self._session
        self._rows.put_step(row)
        session.command, session.project = self._seal.command, session.project or row.project
        session.listed |= row.listed
        if not isinstance(self._event, events.Confirmed | events.Joined):
            session.ended = max(session.ended, self._seal.happened.timestamp())

    def _taken(self, event: events.Taken) -> None:
        texts, session = self._texts(), self._session.id
        row = self._new(_KINDS[type(event)], texts.get("speaker"), agent=event.agent)
        if event.agent and event.parent:
            self._rows.put_starter(session, event.agent, event.parent)
        inside = event.parent or (
            event.agent and self._rows.starter(session, event.agent, row.happened)
        )
        if (parent := self._own_step(inside or None)) and len(parent.place) < _LONGEST_PLACE:
            row.parent, row.place = parent.position, _place(parent.place, row.position)
        later = self._own_step(event.before)
        if isinstance(event, events.Prompted) and event.program:  # A trace's may come last.
            since = takewhile(
                lambda it: it.happened >= row.happened, self._rows.latest(session, _LOOK_BACK)
            )
            later = min(
                (it for it in since if it.happened > row.happened),
                key=attrgetter("place"),
                default=later,
            )
        if later and later.parent == row.parent and len(later.place) < _LONGEST_PLACE:
            row.place = _place(f"{later.place[:-1]}a", row.position)
        if isinstance(event, events.ModelCalled):
            row.ended, row.ok, row.milliseconds = row.position, event.ok, event.milliseconds
            row.tokens_in, row.tokens_out = event.tokens_in, event.tokens_out
            row.tokens_cached, row.tokens = event.tokens_cached, event.tokens
        self._put(_described(row, texts))

    def _own_step(self, position: int | None) -> StepRow | None:
        found = self._rows.step(position) if position else None
        return found if found and found.session == self._session.id else None

    def _returned(self, event: events.ToolReturned) -> None:
        call = self._own_step(event.call) or self._new("tool", self._texts().get("speaker"))
        if call.position == self._seal.position:
            call.agent = event.agent
        call.kind, call.ended, call.milliseconds = "tool", self._seal.position, event.milliseconds
        self._put(_failed(call) if event.ok is False else call)
        if event.started:
            self._rows.put_starter(call.session, event.started, call.position)
            for row in self._rows.steps_of_agent(call.session, event.started):
                if row.parent != call.position and row.position != call.position:
                    row.parent, row.place = call.position, _place(call.place, row.position)
                    self._put(row)

    def _observed(self, event: MemoryObserved) -> None:
        """What 0.1.0 captured, and what `memory.observe` is given with a session."""
        texts = self._texts()
        name, text = texts.get("speaker"), texts.get("text", "")
        is_captured = self._seal.key and self._seal.key.op == "memory.ingest"
        if event.layer != "episodic" or (self._seal.role != "owner" and not is_captured):
            self._put(self._new("note", name))
        elif is_captured and text.startswith(_REST_OF_A_NOTICE):
            self._put(self._new("notice", name))
        elif event.source != "tool":
            row = self._new("prompt" if event.source == "user" else "reply", name)
            self._put(_described(row, texts))
        elif name is None:
            self._put(self._new("notice", name))
        elif call := self._answered_call(name, text):
            call.ended = self._seal.position
            self._put(_failed(call) if _FAILED.match(text) else call)
        else:
            row = self._new("tool", name, title=_first_name(text))
            self._put(_described(row, texts | {"text": indented(text)}))

    def _answered_call(self, name: str, text: str) -> StepRow | None:
        """0.1.0 stored calls and results alike. A call begins as the tool's other calls do."""
        latest = self._rows.latest(self._session.id, _LOOK_BACK)
        calls = takewhile(lambda row: row.kind not in ("prompt", "reply"), latest)
        waiting = [it for it in calls if it.kind == "tool" and it.name == name and not it.ended]
        if not waiting or (_first_name(text) or "") in {it.title for it in waiting}:
            return None
        # A hook stored both at once. In a transcript, calls made together are answered in order.
        now = self._seal.happened.timestamp()
        answered = max((it.position for it in latest if it.ended and it.kind == "tool"), default=0)
        unanswered = [it for it in waiting if it.position > answered] or waiting
        return waiting[0] if waiting[0].happened == now else unanswered[-1]


def _place(within: str, position: int) -> str:
    """Ends in m, so that what ends in a sorts before it, and its own steps follow it."""
    return f"{within}{position:010x}m"


def _first_name(text: str) -> str | None:
    found = re.match(r"([\w-]{1,40}): ", text)
    return found[1] if found else None


def _described(row: StepRow, texts: Texts) -> StepRow:
    text = texts.get("text", "")
    if row.kind == "prompt" and text:
        row.title = title_of(text)
        if is_command(text):
            row.kind, row.listed = "command", False
    elif row.kind == "tool" and "files" in texts:
        row.files = tuple(whole(it, "") for it in texts["files"].split("\n"))
    elif row.kind == "tool" and row.name:
        row.files = files_changed(row.name, text, texts.get("folder"))
        line = shell_line(row.name, arguments_in(text)) if row.files else None
        row.compound = sum(it.program != "cd" for it in commands_in(line or "")) > 1
    return row


def _failed(call: StepRow) -> StepRow:
    call.ok, call.files = False, call.files if call.compound else ()
    return call
