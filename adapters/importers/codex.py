"""Codex's rollouts."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from msgspec.structs import replace

from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.adapters.importers.turns import Conversation, Unknown, digest, words_of
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory.events import Source
from dreamledger.features.memory.ports import Said

_BOOKKEEPING = ("compacted", "world_state", "token_usage_record")
_NOT_TYPED = re.compile(r"\s*(?:# AGENTS\.md instructions|<(?:INSTRUCTIONS|permissions|skill)\b)")
_SPEAKERS: dict[str, Source] = {
    "user": "user",
    "user_message": "user",
    "assistant": "assistant",
    "agent_message": "assistant",
}


class Rollout:
    """A message may be there twice, as an event and as an item. The two get one key."""

    def __init__(self) -> None:
        self._seen = Counter[tuple[str, str]]()

    def read(self, record: dict[str, Any], talk: Conversation) -> list[Said]:
        kind, payload = record.get("type"), record["payload"]
        talk.at(record.get("timestamp"))
        if kind == "session_meta":
            talk.enter(payload.get("id") or payload.get("session_id"), payload.get("cwd"))
        elif kind == "turn_context":
            talk.enter(None, payload.get("cwd"))
        elif kind in ("event_msg", "response_item"):
            return self._item(kind, payload, talk)
        elif kind not in _BOOKKEEPING:
            raise Unknown
        return []

    def _item(self, kind: str, payload: dict[str, Any], talk: Conversation) -> list[Said]:
        type = str(payload.get("type", "message"))
        id = payload.get("call_id")
        if kind == "response_item" and type.endswith(("_call", "_call_output")):
            id = id or talk.key_by_content(str(payload))
            if type.endswith("_output"):
                return talk.result(id, payload.get("output"))
            given = payload.get("arguments") or payload.get("input") or payload.get("action")
            name = payload.get("name") or type.removesuffix("_call")
            server = payload.get("namespace") or payload.get("server_label")
            return talk.call(id, f"{str(server).rstrip('_')}__{name}" if server else name, given)
        content = payload.get("content") or payload.get("message")
        parts = map(words_of, content if isinstance(content, list) else [content])
        text = words_of([part for part in parts if not _NOT_TYPED.match(part)]).strip()
        source = _SPEAKERS.get(str(payload.get("role") or type))
        if source is None:
            talk.turn("", "user", text)  # Only to learn what was injected.
            return []
        said = digest(talk.session, source, masked(text))
        self._seen[kind, said] += 1
        count = self._seen[kind, said]
        other = "event_msg" if kind == "response_item" else "response_item"
        if self._seen[other, said] >= count:
            return []
        turns = talk.turn(f"codex/{said}/{count}", source, text)
        first = digest(talk.session, source, masked_at_first(text))
        return [replace(it, first_key=f"ingest/codex/{first}/{count}") for it in turns]
