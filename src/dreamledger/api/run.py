"""Recording a run of one's own, and running it again from what was recorded."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextvars import ContextVar, Token
from threading import RLock
from typing import Any, Literal, NamedTuple, Self

import msgspec

from dreamledger.api import answers
from dreamledger.api.recording import Recording
from dreamledger.domain.ledger.errors import Diverged, InvalidInput, Refused, quoted
from dreamledger.domain.ledger.masking.structured import masked_json
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.sessions.calls import call_text
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.engine.operations import Caller

Kind = Literal["model", "tool"]


class Inside(NamedTuple):
    run: Run
    call: str | None = None
    """The id of the tool call that is being made."""


class Cancelled(NamedTuple):
    """A recorded call that was cancelled after so long."""

    seconds: float


CURRENT: ContextVar[Inside | None] = ContextVar("dreamledger_run", default=None)
OPEN_RERUNS: set[Run] = set()


class Run:
    """One session of a program, from `ledger.run`. While it is incognito, it goes unrecorded."""

    def __init__(
        self,
        ledger: Caller,
        id: str | None,
        project: str | None,
        rerun: str | None,
        live_from: int | str | None,
    ) -> None:
        if live_from is not None and rerun is None:
            raise InvalidInput("invalid_argument", "live_from goes with rerun.")
        self.id = id or f"run-{os.urandom(4).hex()}"
        self._ledger, self._project = ledger, project
        self._rerun, self._live_from = rerun, live_from
        self._recording: Recording | None = None
        self._parted: Diverged | None = None
        self._histories, self._lock = answers.Histories(), RLock()
        self._entered: Token[Inside | None] | None = None

    def prompt(self, text: str, speaker: str | None = None) -> str | None:
        """Records what the agent was asked. Each of these returns the step's id."""
        return self.record("prompt", input=text, name=speaker)

    def reply(self, text: str) -> str | None:
        return self.record("reply", output=text)

    def set(self, values: dict[str, Any] | None = None, /, **more: Any) -> str | None:
        """Records the program's own state, for `bisect` and `why`."""
        return self._step("session.set", values=answers.plain({**(values or {}), **more}))

    def record(self, kind: str, **fields: Any) -> str | None:
        """Any step, with the arguments of `session.record`."""
        return self._step("session.record", kind=kind, **fields)

    def _step(self, operation: str, **fields: Any) -> str | None:
        inside = CURRENT.get()
        parent = inside.call if inside and inside.run is self else None
        place = {"session": self.id, "project": self._project, "parent": parent}
        return self.write(operation, place | fields)

    def write(self, operation: str, given: dict[str, Any]) -> str | None:
        try:
            return str(self._ledger._execute(operation, given).id)
        except Refused as refusal:
            if refusal.code not in ("incognito", "erased"):
                raise
            return None

    def __enter__(self) -> Self:
        self.begin()
        return self.enter()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.leave()
        self.end(error)

    def enter(self) -> Self:
        self._entered = CURRENT.set(Inside(self))
        OPEN_RERUNS.update([self] if self._rerun else [])
        return self

    def leave(self) -> None:
        OPEN_RERUNS.discard(self)
        if self._entered:
            CURRENT.reset(self._entered)

    def begin(self) -> None:
        if self._rerun is None:
            return
        shown = self._ledger._execute("session.show", {"id": self._rerun, "limit": 2**53})
        parent, cut = shown.session.id, self._live_from
        position = position_in(f"{str(cut).removeprefix('#')}-")
        if cut is not None and not any(position in (it.position, it.ended) for it in shown.steps):
            raise Refused("not_found", f"Session {quoted(parent)} has no step {cut}.")
        self._recording = Recording(parent, shown.steps, position)
        self._project = self._project or shown.session.project
        branch = {"session": self.id, "parent": parent, "how": "rerun", "upto": position}
        self.write("session.branch", branch)

    def end(self, error: BaseException | None) -> None:
        """A program may catch the error of a re-run that has parted, and must not hide it."""
        if stop := self._parted or error:
            self.record("notice", output=f"The run stopped. {answers.failure(stop)}")
        if self._parted and error is not self._parted:
            raise self._parted

    def asking(
        self, kind: Kind, name: str, arguments: dict[str, Any]
    ) -> tuple[Any, SessionStep | None]:
        """A call's input as it is recorded, and the step that answers it offline, if one does."""
        with self._lock:
            if self._parted:
                raise self._parted
            given = {label: answers.plain(it) for label, it in arguments.items()}
            given = masked_json(given, [])
            given = self._histories.shortened(given) if kind == "model" else given
            try:
                recording = self._recording
                return given, recording.answer(kind, name, call_text(given)) if recording else None
            except Diverged as parted:
                self._parted = parted
                raise

    def repeat(self, step: SessionStep, function: Callable[..., Any]) -> Any:
        """Records an offline answer again, and gives it as the function did."""
        inside = CURRENT.get()
        with self._lock:
            self._copy(step, inside.call if inside else None)
        if answers.was_cancelled(step):
            return Cancelled(step.seconds or 0)
        if not step.ok:
            raise answers.raised(step)
        return answers.restored(_output(step), function)

    def _copy(self, step: SessionStep, parent: str | None) -> None:
        assert self._recording
        copy: dict[str, Any] = {"parent": parent, "repeats": step.id}
        if step.kind == "set" and step.text:
            self._step("session.set", values=msgspec.json.decode(step.text), **copy)
        elif step.kind in ("prompt", "reply") and step.text:
            self.record(step.kind, input=step.text, name=step.name, **copy)
        elif step.kind in ("tool", "model"):
            ending = {"output": _output(step)} if step.ok else {"error": step.output or True}
            copy |= {
                "name": step.name,
                "input": step.input,
                "described": step.form == "description",
            }
            inner = self._recording.inside(step)
            id = self.record(step.kind, **copy, **({"pending": True} if inner else ending))
            for each in inner:
                self._copy(each, id)
            if inner and id:
                self.write("session.finish", {"id": id, **ending})


def _output(step: SessionStep) -> Any:
    return msgspec.json.decode(step.output or "null") if step.form == "json" else step.output
