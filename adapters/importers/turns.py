"""What the readers of transcripts share."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory.events import Source
from dreamledger.domain.sessions.calls import call_text
from dreamledger.domain.sessions.drafts import tokens_in
from dreamledger.domain.sessions.events import Harness
from dreamledger.features.memory.ports import Details, Said

OWN_TAG = "dreamledger"
"""What we inject into a harness is wrapped in this tag, so that it is known when it comes back."""

# These are compiled when first needed, which spares a hook most of them.
_INJECTED = (
    rf"(?s)<({OWN_TAG}|system-reminder|environment_context|user_instructions|ide_\w+"
    r"|local-command-\w+|command-(?:name|message|args)|task-notification|turn_aborted)\b[^>]{0,200}>"
    r"(.*?)(?:</\1>|\Z)"
)
# The commands that can print the ledger's text, which would outlive an erasure as a copy.
_OWN_CALL = (
    r"\bdreamledger(?:\.exe)?['\",]*\s[^\n;|&]{0,200}?(?<![\w./-])(?:recall|brief|memory|dream"
    r"|table|canon|world|quest|saga|tree|call|log|show|step|browse|replay|diff|why|bisect|sql"
    r"|audit|export|sessions?|blame)(?![\w./-])"
)
_NOTICE = (
    r"\s*(?:\[(?:Request interrupted|SYSTEM NOTIFICATION)|Stop hook feedback:"
    r"|This session is being continued from a previous conversation"
    r"|<(?:task-notification|subagent_notification|turn_aborted|hook_prompt)\b)"
)
_OUTPUT = r"\s*<(?:bash-(?:input|stdout|stderr)|teammate-message|user_shell_command)"
_COMMAND = r"(?s)<command-(name|args)>(.*?)</command-"
_PREAMBLE = r"(?s)\A(?:\s*<(system[_-]instructions?)>.*?</\1>)+"
_STARTS_AN_AGENT = re.compile(r"\A(?:Agent|Task)\Z|spawn_agent\Z")
_AGENT_ID = r'\bagent(?:Id|_id)"?: ?"?([\w-]+)'
_SHINGLE = 5


class Unknown(Exception):
    """A record of a kind or a shape that this release does not know."""


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:20]


def sound(text: str) -> str:
    """Harnesses cut strings in the middle of a surrogate pair."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def words_of(content: Any) -> str:
    """The text of a string, or of a list of blocks."""
    if isinstance(content, list):
        return "\n\n".join(filter(None, map(words_of, content)))
    if isinstance(content, dict):
        return words_of(content.get("text") or content.get("content") or content.get("output"))
    return content if isinstance(content, str) else ""


class OpenCall(NamedTuple):
    name: str
    time: datetime | None
    is_own: bool
    """Its result is the ledger's own words, which would outlive an erasure as a copy."""


class Conversation(Struct, kw_only=True):
    """One transcript, as far as it has been read. A hook keeps it for the next, without words."""

    session: str = ""
    folder: str | None = None
    time: datetime | None = None
    began: datetime | None = None
    agent: str | None = None
    parent: str | None = None
    """The key of the call that began that subagent."""
    harness: Harness | None = None
    headless: bool = False
    """A script gives the prompts."""
    calls: dict[str, OpenCall] = {}
    injections: set[tuple[str, ...]] = set()

    def enter(self, session: Any, folder: Any) -> None:
        self.session = handle(session) or self.session
        if isinstance(folder, str) and folder.strip():
            self.folder = sound(folder)[: limits.LABEL_CHARS]

    def at(self, timestamp: Any) -> None:
        with suppress(TypeError, ValueError, OverflowError):
            time = datetime.fromisoformat(timestamp)
            self.time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
            self.began = min(self.began or self.time, self.time)

    def injected(self, text: str) -> None:
        self.injections.update(_shingles(text))

    def turn(self, key: str, source: Source, text: str) -> list[Said]:
        """What the harness or the ledger put into a message is not the speaker's."""
        for found in re.finditer(_INJECTED, text) if "<" in text else ():
            if found[1] == OWN_TAG:
                self.injected(found[2])
        details, at_first = Details(kind="reply"), text
        if source != "assistant":
            at_first = re.sub(_INJECTED, "", text)
            details, text = _from_the_user(text, at_first)
        echo = bool(
            source == "assistant"
            and self.injections
            and not self.injections.isdisjoint(_shingles(text))
        )
        alias, first = (
            f"turn/{digest(self.session, source, mask(sound(words.strip())))}"
            for mask, words in ((masked, text), (masked_at_first, at_first))
        )
        if self.agent and source == "user":  # There the "user" is the agent that began it.
            source = "assistant"
        if details.kind == "prompt":
            details = replace(details, harness=self.harness, headless=self.headless)
        said = self.step(key, source, text, None, details)
        said = replace(said, echo=echo, alias=alias, first_alias=None if first == alias else first)
        return [said] if said.text else []

    def call(self, id: Any, name: Any, arguments: Any) -> list[Said]:
        name, text = sound(str(name or "tool"))[:200], call_text(arguments)
        is_own = OWN_TAG in name or bool(OWN_TAG in text and re.search(_OWN_CALL, text[:2000]))
        self.calls[str(id)] = OpenCall(name, self.time, is_own)
        key = f"call/{self._of_call(id)}"
        return [self.step(key, "tool", "" if is_own else text, name, Details(kind="tool"))]

    def result(
        self, id: Any, content: Any, ok: bool | None, milliseconds: Any = None, started: Any = None
    ) -> list[Said]:
        """`started` is the id of a subagent that the call began."""
        call, text = self.calls.get(str(id)), words_of(content)
        if call and call.is_own:
            self.injected(text)
            text = ""
        else:
            self.calls.pop(str(id), None)
        if "<system-reminder" in text:
            text = re.sub(_INJECTED, lambda it: "" if it[1] == "system-reminder" else it[0], text)
        if milliseconds is None and call and call.time and self.time:
            milliseconds = (self.time - call.time).total_seconds() * 1000
        if call and _STARTS_AN_AGENT.search(call.name) and (named := re.search(_AGENT_ID, text)):
            started = started or named[1]
        is_duration = isinstance(milliseconds, int | float) and 0 <= milliseconds < 2**40
        details = Details(
            kind="result",
            call=self.key_of_call(id),
            ok=ok,
            milliseconds=round(milliseconds) if is_duration else None,
            started=handle(started),
        )
        key = f"result/{self._of_call(id)}"
        return [self.step(key, "tool", text, call.name if call else None, details)]

    def model(self, key: str, name: Any, usage: Any, failure: str | None = None) -> list[Said]:
        details = Details(kind="model", remembered=False, ok=not failure, tokens=tokens_in(usage))
        return [self.step(key, "tool", failure or "", sound(str(name or "model"))[:200], details)]

    def compaction(self, key: str, summary: str) -> list[Said]:
        details = Details(kind="compaction", remembered=False, since=self.began)
        return [self.step(key, "tool", summary, None, details)]

    def key_of_call(self, id: Any) -> str:
        return f"ingest/call/{self._of_call(id)}"

    def _of_call(self, id: Any) -> str:
        """A real id is unique, and stays the same in a resumed session."""
        return digest(str(id)) if len(str(id)) >= 20 else digest(self.session, str(id))

    def key_by_content(self, *parts: str) -> str:
        """For a record with no id. It is masked first, since a key's hash is not salted."""
        return digest(self.session, str(self.time), *map(masked, parts))

    def step(self, key: str, source: Source, text: str, name: str | None, details: Details) -> Said:
        return Said(
            key=f"ingest/{sound(key)}",
            text=sound(text.strip()),
            source=source,
            session=self.session,
            speaker=name,
            time=self.time,
            folder=self.folder,
            step=replace(details, agent=self.agent, parent=self.parent),
        )


def by_a_script(turns: list[Said]) -> list[Said]:
    return [replace(it, step=it.step and replace(it.step, headless=True)) for it in turns]


def handle(id: Any) -> str | None:
    """A harness's id as it may be sealed."""
    if not (isinstance(id, str) and id):
        return None
    return id if re.fullmatch(rf"[\w.@-]{{1,{limits.HANDLE_CHARS}}}", id, re.ASCII) else digest(id)


def _from_the_user(text: str, typed: str) -> tuple[Details, str]:
    """A harness speaks in the user's name too. `typed` is the text without what it injected."""
    if re.match(_NOTICE, text):
        return Details(kind="notice", remembered=False), text
    if re.match(_OUTPUT, text):
        return Details(kind="notice"), typed
    parts = dict(re.findall(_COMMAND, text))
    if "name" in parts and not typed.strip():
        return Details(kind="prompt", remembered=False), f"{parts['name']} {parts.get('args', '')}"
    return Details(kind="prompt"), re.sub(_PREAMBLE, "", typed)


def _shingles(text: str) -> set[tuple[str, ...]]:
    lines = (re.findall(r"\w+", line) for line in text.replace("\\n", "\n").lower().splitlines())
    return {
        tuple(words[at : at + _SHINGLE])
        for words in lines
        if len(words) >= 3
        for at in range(max(len(words) - _SHINGLE, 0) + 1)
    }
