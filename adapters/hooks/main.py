"""`dreamledger hook`. It must never fail the harness, and never keep it waiting."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Lock, Timer
from typing import Any

import msgspec

from dreamledger.adapters import config
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.hooks import current_session
from dreamledger.adapters.hooks.events import HookEvent, heard, parsed
from dreamledger.adapters.hooks.spool import Spool
from dreamledger.adapters.hooks.tail import Tail
from dreamledger.adapters.importers.turns import OWN_TAG, Conversation
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.engine import kept_anchors
from dreamledger.engine.execute import Engine
from dreamledger.features.memory.ports import Said
from dreamledger.features.sessions.hooked import Heard, Telling, capture, capture_waiting, tell
from dreamledger.features.sessions.turns import is_at_a_table

DREAM_AT_START = "--dream-at-start"
"""For a harness that has no event for the end of a session."""

_DEADLINE, _LOCK_WAIT, _DAEMON_WAIT = 3.5, 1.0, 1.5
_BRIEF_BUDGET = 9600
_LOST = "dreamledger: events are missing from the ledger. `dreamledger verify` says what to do."


def main(words: Sequence[str]) -> None:
    """`words` is the whole command line. Nothing in it is an error."""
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


class _Run:
    def __init__(self, folder: Path, dream_at_start: bool) -> None:
        self._folder, self._dream_at_start = folder, dream_at_start
        self.spool = Spool(folder)
        self._unsaved: list[Said] = []
        self._saving = Lock()
        self._catching_up: tuple[str, ...] = ()
        self._owes_context = self._owes_brief = False

    def within_deadline(self) -> None:
        """Whatever is slow or stuck, the turns reach the spool before the harness gives up."""

        def out_of_time() -> None:
            tell = self._give_up if self._owes_brief else self._fail
            tell(f"It ran out of its {_DEADLINE} seconds.")
            if words := ("recall", "warm", "--peek") if self._owes_context else self._catching_up:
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
        with closing(
            open_engine(self._folder, lock_timeout=_LOCK_WAIT, search_models=False)
        ) as engine:
            recording = self._store(engine, event, talk)
            if may_dream and engine.ports.store.head().position:
                self._start_apart("dream", "--due")
            if engine.ports.store.head().position:
                self._answer(engine, event, talk, recording)

    def _store(self, engine: Engine, event: HookEvent, talk: Conversation) -> bool:
        transcript = event.transcript()
        tail = Tail(self._folder, transcript, talk.session) if transcript else None
        if tail and event.source in ("resume", "fork"):
            tail.resume(talk.time)
        # The brief comes first, so a long past is left to later hooks.
        lines = tail.read(talk.folder, self._unsaved) if tail and not self._owes_brief else []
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

    def _answer(
        self, engine: Engine, event: HookEvent, talk: Conversation, recording: bool
    ) -> None:
        name, reply = event.hook_event_name, dict[str, Any]()
        asker = {"session": talk.session, "project": talk.folder, "peek": not recording}
        text, items = "", list[str]()
        if name == "SessionStart":
            text, items = self._ask(engine, "memory.brief", asker | {"budget": _BRIEF_BUDGET})
            if kept_anchors.broken(engine.ports):
                reply["systemMessage"] = _LOST
        elif name == "UserPromptSubmit" and isinstance(event.prompt, str):
            prompt = event.prompt[: limits.QUERY_CHARS].encode(errors="replace").decode()
            text, items = self._ask(engine, "memory.remind", asker | {"prompt": prompt})
        elif name == "Stop" and isinstance(event.last_assistant_message, str):
            said = event.last_assistant_message
            reply = self._check_the_telling(engine, said) or self._check_the_claims(
                engine, talk, said
            )
        if text:
            text = text.replace(f"</{OWN_TAG}", f"<\\/{OWN_TAG}")
            context = (
                f"<{OWN_TAG}>\nThese are notes from the memory ledger.\n\n{text}\n</{OWN_TAG}>"
            )
            reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        if reply:
            _print(reply)
        self._owes_context = self._owes_brief = False
        if text and recording:
            engine.perform(tell, Telling(talk.session, talk.folder, context, items))

    def _ask(self, engine: Engine, op: str, arguments: dict[str, Any]) -> tuple[str, list[str]]:
        """The text to inject, and the ids of what is in it."""
        if op == "memory.remind":
            from dreamledger.adapters.http.client import ask

            if result := ask(self._folder, "owner", op, arguments, _DAEMON_WAIT):
                told = msgspec.json.decode(result)
                return told["text"], [it["id"] for it in told["items"]]
        try:
            told = engine.execute("owner", op, arguments).result
        except DreamledgerError as error:
            if arguments["peek"] or error.code not in ("busy", "read_only", "disk_full"):
                raise
            # A session without its rules is worse than an injection that goes unrecorded.
            told = engine.execute("owner", op, arguments | {"peek": True}).result
            if told.text:
                self.spool.note(f"What a session was told could not be recorded. {error.message}")
        return told.text, [it.id for it in told.items]

    def _check_the_claims(self, engine: Engine, talk: Conversation, said: str) -> dict[str, Any]:
        from dreamledger.domain.sessions.claims import claims_in

        if not any(claims_in(said)):
            return {}
        from dreamledger.features.sessions.findings import in_the_last_reply

        self._catching_up = "sessions", "--limit", "1"
        found = " ".join(it.message for it in engine.perform(in_the_last_reply, talk.session))
        return {"systemMessage": f"dreamledger: {found}"} if found else {}

    def _check_the_telling(self, engine: Engine, told: str) -> dict[str, Any]:
        if not engine.perform(lambda context, _: is_at_a_table(context), None):
            return {}
        from dreamledger.features.table.narration import faults_in

        faults = engine.perform(faults_in, told)
        # The player reads the message, and must not learn that what they heard was a secret.
        for fault in faults:
            if fault.code == "leak":
                self.spool.note(f"A reply to the player leaked. {fault.message}")
        shown = " ".join(fault.message for fault in faults if fault.code == "contradiction")
        return {"systemMessage": f"dreamledger: the ledger disagrees. {shown}"} if shown else {}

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
