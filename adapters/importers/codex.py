"""Codex's rollouts."""

from __future__ import annotations

import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.adapters.importers import speakers
from dreamledger.adapters.importers.first_keys import masked_at_first
from dreamledger.adapters.importers.turns import Conversation, Unknown, digest, handle, words_of
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.memory.events import Source
from dreamledger.features.memory.ports import Details, Said

_BOOKKEEPING = ("world_state", "token_usage_record")
_NOT_TYPED = re.compile(r"\s*(?:# AGENTS\.md instructions|<(?:INSTRUCTIONS|permissions|skill)\b)")
_SPEAKERS: dict[str, Source] = {
    "user": "user",
    "user_message": "user",
    "assistant": "assistant",
    "agent_message": "assistant",
}
_EXIT = re.compile(
    r'(?m)\A(?:.*\n){0,3}(?:Process exited with code|Exit code:) (-?\d+)|"exit_code": ?(-?\d+)'
)
_REFUSED = re.compile(
    r"[\w ]{0,30}(?:verification failed|failed to|rejected|unsupported call|aborted)"
)
_HEADER = re.compile(
    r"(?m)\A(?:(?:Chunk ID|Wall time|Original token count|Process|Exit code).*\n)+Output:\n"
)


class Rollout(Struct):
    """A message may be there twice, as an event and as an item. The two get one key."""

    thread: str | None = None
    """Its own id, which for a subagent is not the session's."""
    copies: str | None = None
    """The thread whose lines it begins with."""
    model: str | None = None
    seen: dict[str, int] = {}
    failed: dict[str, bool] = {}
    """For each call whose end has been reported, and whose output is still to come."""

    def read(self, record: dict[str, Any], talk: Conversation) -> list[Said]:
        kind, payload = record.get("type"), record["payload"]
        talk.at(record.get("timestamp"))
        talk.harness = "codex"
        if kind == "session_meta":
            return self._begin(payload, talk)
        if kind == "turn_context":
            talk.enter(None, payload.get("cwd"))
            self.model = str(payload.get("model") or "") or self.model
        elif kind == "compacted":
            return talk.compaction(
                f"codex/{talk.key_by_content()}", words_of(payload.get("message"))
            )
        elif kind in ("event_msg", "response_item"):
            return self._item(kind, payload, talk)
        elif kind not in _BOOKKEEPING:
            raise Unknown
        return []

    def _begin(self, meta: dict[str, Any], talk: Conversation) -> list[Said]:
        id = handle(meta.get("id") or meta.get("session_id"))
        if self.thread:
            self.copies = id if id != self.thread else self.copies
            return []
        self.thread = id
        talk.enter(id, meta.get("cwd"))
        talk.headless = speakers.codex_is_headless(meta)
        match meta:
            case {"source": {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}} | {
                "thread_source": "subagent",
                "parent_thread_id": str(parent),
            }:
                root = meta.get("session_id")
                talk.enter(root if root and root != meta.get("id") else parent, None)
                talk.agent = id
            case {"forked_from_id": str(parent)}:
                self.copies = None if "history_base" in meta else handle(parent)
                details = Details(kind="fork", remembered=False, call=handle(parent))
                return [talk.step(f"codex/{talk.session}/fork", "tool", "", None, details)]
        return []

    def _item(self, kind: str, payload: dict[str, Any], talk: Conversation) -> list[Said]:
        type = str(payload.get("type", "message"))
        match payload:
            case {"type": "token_count", "info": {"last_token_usage": usage} as info}:
                so_far = str(info.get("total_token_usage") or talk.time)
                [said] = talk.model(
                    self._key(self.thread or talk.session, so_far), self.model, usage
                )
                return [replace(said, parent_key=self._parent_key(so_far))]
            case {"type": "item_completed", "item": {"id": str(id), "status": str(status)} as item}:
                return self._ended(id, status, item, talk)
            case {"type": "exec_command_end" | "patch_apply_end", "call_id": str(id)}:
                self.failed[id] = bool(payload.get("exit_code")) or payload.get("success") is False
                return []
        if kind == "response_item" and type.endswith(("_call", "_call_output")):
            id = payload.get("call_id") or talk.key_by_content(str(payload))
            if type.endswith("_output"):
                return self._output(id, words_of(payload.get("output")), talk)
            given = payload.get("arguments") or payload.get("input") or payload.get("action")
            name = payload.get("name") or type.removesuffix("_call")
            server = payload.get("namespace") or payload.get("server_label")
            return talk.call(id, f"{str(server).rstrip('_')}__{name}" if server else name, given)
        return self._message(kind, str(payload.get("role") or type), payload, talk)

    def _ended(self, id: str, status: str, item: dict[str, Any], talk: Conversation) -> list[Said]:
        """This comes before the hook, which is not told how a command ended."""
        failed = status in ("failed", "declined")
        if id in talk.calls and isinstance(output := item.get("aggregated_output"), str):
            code = f"Exit code {item.get('exit_code')}\n" * failed
            return talk.result(id, code + output, not failed)
        self.failed[id] = failed
        return []

    def _output(self, id: Any, text: str, talk: Conversation) -> list[Said]:
        exit = _EXIT.search(text[:400]) if _HEADER.match(text) else _EXIT.search(text[-200:])
        has_failed = (exit[1] or exit[2]) != "0" if exit else bool(_REFUSED.match(text))
        if exit and _HEADER.match(text):
            text = _HEADER.sub(f"Exit code {exit[1]}\n" * has_failed, text)
        return talk.result(id, text, not self.failed.pop(str(id), has_failed))

    def _message(
        self, kind: str, role: str, payload: dict[str, Any], talk: Conversation
    ) -> list[Said]:
        content = payload.get("content") or payload.get("message")
        parts = map(words_of, content if isinstance(content, list) else [content])
        text = words_of([part for part in parts if not _NOT_TYPED.match(part)]).strip()
        source, thread = _SPEAKERS.get(role), self.thread or talk.session
        if source is None:
            talk.turn("", "user", text)  # Only to learn what was injected.
            return []
        clean = masked(text)
        said = digest(thread, source, clean)
        count = self.seen[f"{kind} {said}"] = self.seen.get(f"{kind} {said}", 0) + 1
        other = "event_msg" if kind == "response_item" else "response_item"
        if self.seen.get(f"{other} {said}", 0) >= count:
            return []
        first = f"ingest/codex/{digest(thread, source, masked_at_first(text))}/{count}"
        copied = self.copies and f"{self._parent_key(source, clean)}/{count}"
        turns = talk.turn(f"codex/{said}/{count}", source, text)
        return [replace(it, first_key=first, parent_key=copied) for it in turns]

    def _key(self, thread: str, *parts: str) -> str:
        return f"codex/{digest(thread, *parts)}"

    def _parent_key(self, *parts: str) -> str | None:
        return self.copies and f"ingest/{self._key(self.copies, *parts)}"
