"""Claude Code's transcripts. Their format is not stable, so nothing in a record is assumed."""

from __future__ import annotations

import re
from typing import Any

from dreamledger.adapters.importers.turns import Conversation, Unknown, words_of
from dreamledger.domain.memory.events import Source
from dreamledger.features.memory.ports import Said

_BOOKKEEPING = {
    "summary",
    "system",
    "file-history-snapshot",
    "progress",
    "queue-operation",
    "custom-title",
    "ai-title",
    "last-prompt",
    "permission-mode",
    "agent-name",
    "pr-link",
    "tag",
    "tools-used",
}
_NOT_TYPED = re.compile(r"\s*(?:\[Request interrupted|Caveat: The messages below)")
_OUTPUT = re.compile(r"\s*<(?:bash-(?:input|stdout|stderr)|teammate-message)")


def _is_bookkeeping(kind: str, record: dict[str, Any]) -> bool:
    is_of_a_session = "sessionId" in record and record.keys().isdisjoint(("message", "content"))
    return is_of_a_session or kind.startswith("api-request")


def read(record: dict[str, Any], talk: Conversation) -> list[Said]:
    kind = record.get("type")
    if kind not in ("user", "assistant", "attachment"):
        # Each release adds kinds of bookkeeping. Only a record that holds a message is a loss.
        if isinstance(kind, str) and (kind in _BOOKKEEPING or _is_bookkeeping(kind, record)):
            return []
        raise Unknown
    talk.enter(record.get("sessionId"), record.get("cwd"))
    talk.at(record.get("timestamp"))
    if kind == "attachment":
        attachment = record["attachment"]
        if attachment.get("type") == "hook_additional_context":
            talk.injected(words_of(attachment.get("content")))
        if attachment.get("type") != "queued_command":
            return []
        content = attachment.get("prompt") or attachment.get("content")
    else:
        content = record["message"]["content"]
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("isApiErrorMessage"):
        talk.turn("", "user", words_of(content))  # Only to learn what was injected.
        return []

    # A resumed session repeats earlier lines under its own id, but with the same UUIDs.
    uuid = str(record.get("uuid") or talk.key_by_content(str(content)))
    key = f"claude/{uuid if len(uuid) >= 32 else f'{talk.session}/{uuid}'}"
    blocks = content if isinstance(content, list) else [content]
    if not isinstance(content, list | str):
        raise Unknown
    text = words_of([it for it in blocks if isinstance(it, str) or it.get("type") == "text"])
    # In a subagent's transcript, the "user" is the agent that started it.
    source: Source = "assistant" if kind == "assistant" or record.get("isSidechain") else "user"
    if source == "user" and _OUTPUT.match(text):
        source = "tool"
    said = [] if _NOT_TYPED.match(text) else talk.turn(key, source, text)
    for number, block in enumerate(blocks):
        match block:
            case {"type": "tool_use" | "server_tool_use"}:
                id = block.get("id") or f"{key}/{number}"
                said += talk.call(id, block.get("name"), block.get("input"))
            case {"type": "tool_result"}:
                said += talk.result(
                    block.get("tool_use_id") or f"{key}/{number}", block.get("content")
                )
    return said
