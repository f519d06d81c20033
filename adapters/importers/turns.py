"""What the readers of transcripts share."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory.events import Source
from dreamledger.features.memory.ports import Said

OWN_TAG = "dreamledger"
"""What we inject into a harness is wrapped in this tag, so that it is known when it comes back."""

_INJECTED = re.compile(
    rf"<({OWN_TAG}|system-reminder|environment_context|user_instructions|ide_\w+"
    r"|local-command-\w+|command-(?:name|message|args)|task-notification|turn_aborted)\b[^>]{0,200}>"
    r"(.*?)(?:</\1>|\Z)",
    re.DOTALL,
)
# The commands that can print the ledger's text, which would outlive an erasure as a copy.
_OWN_CALL = re.compile(
    r"\bdreamledger(?:\.exe)?['\",]*\s[^\n;|&]{0,200}?(?<![\w./-])(?:recall|brief|memory|dream"
    r"|table|canon|world|quest|saga|tree|call|log|show|step|browse|replay|diff|why|bisect|sql"
    r"|audit|export)(?![\w./-])"
)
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


def call_text(arguments: Any) -> str:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    if not isinstance(arguments, dict):
        return str(arguments or "")
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )


class Conversation:
    """One transcript, as far as it has been read."""

    def __init__(self, session: str) -> None:
        self.session = ""
        self.enter(session, None)
        self.folder: str | None = None
        self.time: datetime | None = None
        self._tools: dict[str, str] = {}
        self._own_calls: set[str] = set()
        self._injected: set[tuple[str, ...]] = set()

    def enter(self, session: Any, folder: Any) -> None:
        if isinstance(session, str) and session:
            plain = re.fullmatch(rf"[\w.@-]{{1,{limits.HANDLE_CHARS}}}", session, re.ASCII)
            self.session = session if plain else digest(session)
        if isinstance(folder, str) and folder.strip():
            self.folder = sound(folder)[: limits.LABEL_CHARS]

    def at(self, timestamp: Any) -> None:
        with suppress(TypeError, ValueError, OverflowError):
            time = datetime.fromisoformat(timestamp)
            self.time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)

    def injected(self, text: str) -> None:
        self._injected.update(_shingles(text))

    def turn(self, key: str, source: Source, text: str) -> list[Said]:
        """What the harness or the ledger put into a message is not the speaker's."""
        for found in _INJECTED.finditer(text):
            if found[1] == OWN_TAG:
                self.injected(found[2])
        text = _INJECTED.sub("", text) if source == "user" else text
        echo = bool(
            source == "assistant"
            and self._injected
            and not self._injected.isdisjoint(_shingles(text))
        )
        alias, first = (
            f"turn/{digest(self.session, source, mask(sound(text.strip())))}"
            for mask in (masked, masked_at_first)
        )
        turns = self._said(key, source, text, None, echo, alias)
        return turns if first == alias else [replace(it, first_alias=first) for it in turns]

    def call(self, id: Any, name: Any, arguments: Any) -> list[Said]:
        name, text = sound(str(name or "tool"))[:200], call_text(arguments)
        self._tools[str(id)] = name
        if OWN_TAG in name or _OWN_CALL.search(text[:2000]):
            self._own_calls.add(str(id))
            return []
        return self._said(f"call/{self._of_call(id)}", "tool", text, name)

    def result(self, id: Any, content: Any) -> list[Said]:
        if str(id) in self._own_calls:
            self.injected(words_of(content))
            return []
        text = _INJECTED.sub(
            lambda it: "" if it[1] == "system-reminder" else it[0], words_of(content)
        )
        return self._said(f"result/{self._of_call(id)}", "tool", text, self._tools.get(str(id)))

    def _of_call(self, id: Any) -> str:
        """A real id is unique, and stays the same in a resumed session."""
        return digest(str(id)) if len(str(id)) >= 20 else digest(self.session, str(id))

    def key_by_content(self, *parts: str) -> str:
        """For a record with no id. It is masked first, since a key's hash is not salted."""
        return digest(self.session, str(self.time), *map(masked, parts))

    def _said(
        self,
        key: str,
        source: Source,
        text: str,
        speaker: str | None,
        echo: bool = False,
        alias: str | None = None,
    ) -> list[Said]:
        if not text.strip():
            return []
        said = Said(
            key=f"ingest/{sound(key)}",
            text=sound(text.strip()),
            source=source,
            session=self.session,
            speaker=speaker,
            time=self.time,
            folder=self.folder,
            echo=echo,
            alias=alias,
        )
        return [said]


def _shingles(text: str) -> set[tuple[str, ...]]:
    lines = (re.findall(r"\w+", line) for line in text.replace("\\n", "\n").lower().splitlines())
    return {
        tuple(words[at : at + _SHINGLE])
        for words in lines
        if len(words) >= 3
        for at in range(max(len(words) - _SHINGLE, 0) + 1)
    }
