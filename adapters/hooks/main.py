"""`dreamledger hook`. It must never fail the harness, and never keep it waiting."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock, Timer
from typing import TYPE_CHECKING, Any

import msgspec

from dreamledger.adapters import config
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.hooks import current_session
from dreamledger.adapters.hooks.events import HookEvent, heard, parsed, trouble_in
from dreamledger.adapters.hooks.spool import Spool
from dreamledger.adapters.hooks.tail import Tail
from dreamledger.adapters.importers import speakers
from dreamledger.adapters.importers.turns import Conversation, by_a_script
from dreamledger.adapters.models.settings import NO_HOOKS
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.engine.execute import Engine
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Said
from dreamledger.features.sessions.hooked import Heard, capture, capture_waiting, tell

if TYPE_CHECKING:
    from dreamledger.adapters.hooks.answers import Answer

DREAM_AT_START = "--dream-at-start"
"""For a harness that has no event for the end of a session."""

_DEADLINE, _LOCK_WAIT = 3.5, 1.0
_ANSWERED = ("SessionStart", "SubagentStart", "UserPromptSubmit", "Stop")


def main(words: Sequence[str]) -> None:
    """`words` is the whole command line. Nothing in it is an error."""
    if os.environ.get(NO_HOOKS):
        return
    with suppress(BaseException):
        named, unknown = None, []
        remaining = iter(words)
        for word in remaining:
            if word == "--ledger" or word.startswith("--ledger="):
                named = word.partition("=")[2] or next(remaining, None)
            elif word not in ("hook", "--json", DREAM_AT_START):
                unknown.append(word)
        run = _Run(config.ledger_folder(named), DREAM_AT_START in words)
        if unknown:
            run.spool.note(f"The hook does not take {' '.join(unknown)}.")
        run.within_deadline()


def _print(reply: dict[str, Any]) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
    sys.stdout.buffer.flush()


def _has_lessons(context: Context, _: None) -> bool:
    return context.ports.store.head().position > 0 and any(context.state.lessons.scan())


class _Run:
    def __init__(self, folder: Path, dream_at_start: bool) -> None:
        self._folder, self._dream_at_start = folder, dream_at_start
        self.spool = Spool(folder)
        self._unsaved: list[Said] = []
        self._saving = Lock()
        self._answer: Answer | None = None
        self._owes_context = self._owes_brief = self._is_typed = False

    def within_deadline(self) -> None:
        """Whatever is slow or stuck, the turns reach the spool before the harness gives up."""

        def out_of_time() -> None:
            tell = self._give_up if self._owes_brief else self._fail
            tell(f"It ran out of its {_DEADLINE} seconds.")
            behind = (
                ("sessions", "--limit", "1") if self._answer and self._answer.reads_sessions else ()
            )
            if words := ("memory", "index") if self._owes_context else behind:
                # An index that is far behind would be begun by every hook, and finished by none.
                with suppress(OSError):
                    self._start_apart(*words, DREAMLEDGER_EMBEDDING="none")
            os._exit(0)

        timer = Timer(_DEADLINE, out_of_time)
        timer.daemon = True
        timer.start()
        try:
            self._handle()
        except DreamledgerError as error:
            self._give_up(error.message)
        except BaseException as error:
            # Only its type, since its message may quote the payload.
            self._give_up(f"It met a fault: {type(error).__name__}.")
        finally:
            timer.cancel()

    def _give_up(self, reason: str) -> None:
        """The user must hear that the session goes without its memory."""
        self._fail(reason)
        if self._owes_context:
            _print(
                {"systemMessage": f"dreamledger could not give this session its memory. {reason}"}
            )

    def _fail(self, reason: str) -> None:
        with self._saving:
            if self._unsaved:
                self.spool.put(self._unsaved)
                self._unsaved = []
            self.spool.note(reason)

    def _handle(self) -> None:
        try:
            event = parsed(sys.stdin.buffer.read(limits.LINE_CHARS))
        except (ValueError, RecursionError):
            self._fail("Its input was not a hook's JSON.")
            return
        talk, self._unsaved = heard(event)
        name = event.hook_event_name
        self._owes_context = name in ("SessionStart", "UserPromptSubmit")
        self._owes_brief = name == "SessionStart"
        if self._owes_brief:
            current_session.begin(self._folder, talk.session)
        may_dream = name == "SessionEnd" or (name == "SessionStart" and self._dream_at_start)
        trouble = trouble_in(event, self._unsaved)
        tail, lines = self._follow(event, talk)
        with closing(
            open_engine(self._folder, lock_timeout=_LOCK_WAIT, search_models=False)
        ) as engine:
            recording = self._store(engine, tail, lines)
            if may_dream and engine.ports.store.head().position:
                self._start_apart("dream", "--due")
                if name == "SessionEnd":
                    self._start_apart("saga", "review", f"--session={talk.session}")
            if trouble and not (recording and engine.perform(_has_lessons, None)):
                trouble = ""
            if (name in _ANSWERED or trouble) and engine.ports.store.head().position:
                self._reply(engine, event, talk, recording, trouble)

    def _follow(self, event: HookEvent, talk: Conversation) -> tuple[Tail | None, list[Said]]:
        """Reads on in the transcript, and learns who is speaking."""
        transcript = event.transcript()
        tail = Tail(self._folder, transcript, talk.session) if transcript else None
        if tail and event.source in ("resume", "fork"):
            tail.resume(talk.time)
        # The brief comes first, so a long past is left to later hooks.
        lines = tail.read(talk.folder, self._unsaved) if tail and not self._owes_brief else []
        headless = None
        if talk.harness != "codex":
            headless = speakers.claude_hook_is_headless(os.environ, talk.session)
        talk.headless = bool(tail and tail.is_headless()) if headless is None else headless
        if talk.headless:
            self._unsaved = by_a_script(self._unsaved)
        kinds = [it.step.kind for it in self._unsaved if it.step and it.source == "user"]
        self._is_typed = kinds == ["prompt"] and not talk.headless
        return tail, lines

    def _store(self, engine: Engine, tail: Tail | None, lines: list[Said]) -> bool:
        try:
            engine.perform(capture_waiting, None)
            if self._unsaved or lines:
                engine.perform(capture, Heard(self._unsaved, lines))
                self._unsaved = []
            if tail and self._folder.is_dir():
                tail.keep()
        except DreamledgerError as error:
            self._fail(error.message)
            return False
        return True

    def _reply(
        self, engine: Engine, event: HookEvent, talk: Conversation, recording: bool, trouble: str
    ) -> None:
        from dreamledger.adapters.hooks.answers import Answer

        self._answer = answer = Answer(engine, self._folder, talk, recording)
        if reply := answer.to(event, self._is_typed, trouble):
            _print(reply)
        self._owes_context = self._owes_brief = False
        if answer.telling and recording:
            engine.perform(tell, answer.telling)

    def _start_apart(self, *words: str, **variables: str) -> None:
        """A command in a process of its own, which the harness does not wait for."""
        import subprocess

        command = [sys.executable, "-P", "-m", "dreamledger", "--ledger", str(self._folder)]
        nowhere = subprocess.DEVNULL
        subprocess.Popen(
            [*command, *words],
            cwd=self._folder,
            env=os.environ | variables,
            start_new_session=True,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
        )
