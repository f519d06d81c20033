"""What a hook says: to the agent as context, and to the user as a message."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import msgspec

from dreamledger.adapters.hooks.events import HookEvent
from dreamledger.adapters.hooks.spool import Spool
from dreamledger.adapters.importers.turns import OWN_TAG, Conversation
from dreamledger.adapters.resident.client import Starter, ask
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError, StorageError
from dreamledger.engine import kept_anchors
from dreamledger.engine.execute import Engine
from dreamledger.features.domains import Context
from dreamledger.features.memory.announcing import Listener, announce, heed
from dreamledger.features.memory.ports import Background
from dreamledger.features.sessions.hooked import Telling
from dreamledger.features.sessions.turns import is_at_a_table

_RESIDENT_WAIT, _BRIEF_BUDGET, _TROUBLE_CHARS = 1.5, 9600, 15_000
_LOST = "dreamledger: events are missing from the ledger. `dreamledger verify` says what to do."
_NUDGE = "If this message holds something that outlasts the task, call memory_learn with its words."


class Answer:
    """`recording` is false if the ledger takes no writes just now."""

    def __init__(self, engine: Engine, folder: Path, talk: Conversation, recording: bool) -> None:
        self._engine, self._folder, self._talk, self._recording = engine, folder, talk, recording
        self._starter = cast(Starter, engine.ports.adapter(Background))
        self._for_the_user: list[str] = []
        self.telling: Telling | None = None
        self.reads_sessions = False

    def to(self, event: HookEvent, is_typed: bool, trouble: str = "") -> dict[str, Any]:
        """`is_typed` says whether the user has just typed a prompt. `trouble` is a call's error."""
        name, talk, reply = event.hook_event_name, self._talk, dict[str, Any]()
        text, items = "", list[str]()
        if name == "SessionStart":
            occasion = "continued" if event.source in ("resume", "fork") else "start"
            text, items = self._brief(None if talk.headless and occasion == "start" else occasion)
            self._starter.warm()
            self._for_the_user += [_LOST] * bool(kept_anchors.broken(self._engine.ports))
        elif name == "SubagentStart":
            text, items = self._brief("subagent")
        elif name == "UserPromptSubmit" and isinstance(event.prompt, str):
            text, items = self._remind(
                event.prompt[: limits.QUERY_CHARS].encode(errors="replace").decode(), is_typed
            )
        elif trouble:
            if len(trouble) > 2 * _TROUBLE_CHARS:
                trouble = f"{trouble[:_TROUBLE_CHARS]}\n{trouble[-_TROUBLE_CHARS:]}"
            printed = trouble.encode(errors="replace").decode()
            text, items = self._ask("memory.remind", prompt=printed, failed=True)
        elif name == "Stop" and isinstance(said := event.last_assistant_message, str):
            self._for_the_user.append(self._check_the_telling(said) or self._check_the_claims(said))
        if name in ("SessionStart", "Stop") and not talk.headless:
            self._show(announce)
        if shown := "\n".join(filter(None, self._for_the_user)):
            reply["systemMessage"] = shown
        if text:
            text = text.replace(f"</{OWN_TAG}", f"<\\/{OWN_TAG}")
            text = f"<{OWN_TAG}>\nThese are notes from the memory ledger.\n\n{text}\n</{OWN_TAG}>"
            reply["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": text}
            self.telling = Telling(talk.session, talk.folder, text, items)
        return reply

    def _show(self, deed: Callable[[Context, Listener], str], said: str = "") -> None:
        """If it cannot be recorded, a later hook does it."""
        with suppress(StorageError):
            listener = Listener(self._talk.session, self._talk.folder, said)
            self._for_the_user += [self._engine.perform(deed, listener)] if self._recording else []

    def _brief(self, occasion: str | None) -> tuple[str, list[str]]:
        return self._ask("memory.brief", budget=_BRIEF_BUDGET, occasion=occasion)

    def _remind(self, prompt: str, is_typed: bool) -> tuple[str, list[str]]:
        from dreamledger.domain.memory.learning import may_teach

        if is_typed:
            self._show(heed, prompt)
        text, items = self._ask("memory.remind", prompt=prompt)
        is_open = is_typed and self._recording and not any(self._for_the_user)
        return f"{text}\n\n{_NUDGE}".strip() if is_open and may_teach(prompt) else text, items

    def _ask(self, op: str, **arguments: Any) -> tuple[str, list[str]]:
        """The text to inject, and the ids of what is in it."""
        talk, engine = self._talk, self._engine
        arguments |= {"session": talk.session, "project": talk.folder, "harness": talk.harness}
        arguments["peek"] = not self._recording
        if op == "memory.remind" and "failed" not in arguments:
            self._starter.warm(patience=_RESIDENT_WAIT / 2)
            if result := ask(self._folder, "owner", op, arguments, _RESIDENT_WAIT):
                told = msgspec.json.decode(result)
                return told["text"], [id for it in told["items"] for id in (it["id"], *it["also"])]
        try:
            told = engine.execute("owner", op, arguments).result
        except DreamledgerError as error:
            if arguments["peek"] or error.code not in ("busy", "read_only", "disk_full"):
                raise
            # A session without its rules is worse than an injection that goes unrecorded.
            self._recording = False
            told = engine.execute("owner", op, arguments | {"peek": True}).result
            if told.text:
                reason = f"What a session was told could not be recorded. {error.message}"
                Spool(self._folder).note(reason)
        return told.text, [id for it in told.items for id in (it.id, *it.also)]

    def _check_the_claims(self, said: str) -> str:
        from dreamledger.domain.sessions.claims import claims_in

        if not any(claims_in(said)):
            return ""
        from dreamledger.features.sessions.findings import in_the_last_reply

        self.reads_sessions = True
        findings = self._engine.perform(in_the_last_reply, self._talk.session)
        return f"dreamledger: {' '.join(it.message for it in findings)}" if findings else ""

    def _check_the_telling(self, told: str) -> str:
        if not self._engine.perform(lambda context, _: is_at_a_table(context), None):
            return ""
        from dreamledger.features.table.narration import faults_in

        faults = self._engine.perform(faults_in, told)
        for leak in faults.leaks:
            Spool(self._folder).note(f"A reply to the player leaked. {leak}")
        shown = " ".join(faults.contradictions)
        return shown and f"dreamledger: the ledger disagrees. {shown}"
