"""Claude Code's transcripts. Their format is not stable, so nothing in a record is assumed."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dreamledger.adapters.importers import speakers
from dreamledger.adapters.importers.turns import (
    Conversation,
    Unknown,
    by_a_script,
    digest,
    handle,
    words_of,
)
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.sessions.limits import SPILLED_BYTES
from dreamledger.features.memory.ports import Said

SPILLS = "tool-results"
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
_UUID_CHARS = 32
_CAVEAT = "Caveat: The messages below"
_SPILLED = re.compile(r"\s*<persisted-output>.{0,200}?saved to: ([^\n]+)", re.DOTALL)


def _is_bookkeeping(kind: str, record: dict[str, Any]) -> bool:
    is_of_a_session = "sessionId" in record and record.keys().isdisjoint(("message", "content"))
    return is_of_a_session or kind.startswith("api-request")


def read(record: dict[str, Any], talk: Conversation, transcript: Path) -> list[Said]:
    kind, data = record.get("type"), record.get("data")
    if kind == "progress" and isinstance(data, dict) and data.get("type") == "agent_progress":
        # A subagent's own record, repeated in its parent's transcript.
        inner = {name: record.get(name) for name in ("sessionId", "cwd", "timestamp")}
        inner |= data["message"] | {"isSidechain": True, "agentId": data.get("agentId")}
        return _message(inner, talk, transcript, record.get("parentToolUseID"))
    if kind in ("user", "assistant", "attachment"):
        return _message(record, talk, transcript, None)
    # Each release adds kinds of bookkeeping. Only a record that holds a message is a loss.
    if isinstance(kind, str) and (kind in _BOOKKEEPING or _is_bookkeeping(kind, record)):
        return []
    raise Unknown


def _message(
    record: dict[str, Any], talk: Conversation, transcript: Path, inside: Any
) -> list[Said]:
    talk.enter(record.get("sessionId"), record.get("cwd"))
    talk.at(record.get("timestamp"))
    headless = speakers.claude_is_headless(record)
    talk.harness, talk.headless = "claude-code", talk.headless if headless is None else headless
    talk.agent = (
        (handle(record.get("agentId")) or "subagent") if record.get("isSidechain") else None
    )
    talk.parent = talk.key_of_call(inside) if inside else None
    if record["type"] == "attachment":
        attachment = record["attachment"]
        if attachment.get("type") == "hook_additional_context":
            talk.injected(words_of(attachment.get("content")))
        if attachment.get("type") != "queued_command":
            return []
        message = {"content": attachment.get("prompt") or attachment.get("content")}
    else:
        message = record["message"]
    content = message["content"]
    if record.get("isMeta"):
        talk.turn("", "user", words_of(content))  # Only to learn what was injected.
        return []
    if not isinstance(content, list | str):
        raise Unknown

    key = _key(talk, record.get("uuid") or talk.key_by_content(str(content)), _UUID_CHARS)
    blocks: list[Any] = content if isinstance(content, list) else [content]
    text = words_of([it for it in blocks if isinstance(it, str) or it.get("type") == "text"])
    if record.get("isCompactSummary"):
        return talk.compaction(key, text)
    if record.get("isApiErrorMessage"):
        return talk.model(key, None, None, text)
    said = []
    if usage := message.get("usage"):  # One message spans several lines.
        call = _key(talk, message["id"], 20) if message.get("id") else key
        said += talk.model(f"{call}/model", message.get("model"), usage)
    if not text.lstrip().startswith(_CAVEAT):
        turn = talk.turn(key, "assistant" if record["type"] == "assistant" else "user", text)
        if turn and talk.time and 0 < len(id := str(record.get("uuid") or "")) < _UUID_CHARS:
            # A short id may be used again, but not for the same words at the same time.
            own = f"ingest/claude/{digest(id, str(talk.time), masked(turn[0].text))}"
            turn = [replace(it, key=own, first_key=it.key) for it in turn]
        said += by_a_script(turn) if speakers.claude_speaks_for_itself(record) else turn
    for number, block in enumerate(blocks):
        match block if isinstance(block, dict) else {}:
            case {"type": "tool_use" | "server_tool_use"}:
                id = block.get("id") or f"{key}/{number}"
                said += talk.call(id, block.get("name"), block.get("input"))
            case {"type": str(type)} if type.endswith("tool_result"):
                outcome, text = record.get("toolUseResult"), words_of(block.get("content"))
                text = in_full(text, transcript, talk.session)
                said += talk.result(
                    block.get("tool_use_id") or f"{key}/{number}",
                    text,
                    not block.get("is_error"),
                    started=outcome.get("agentId") if isinstance(outcome, dict) else None,
                )
    return said


def _key(talk: Conversation, id: Any, unique_from: int) -> str:
    """A fork repeats earlier lines under its own session, but with the same ids."""
    return f"claude/{id if len(str(id)) >= unique_from else f'{talk.session}/{id}'}"


def in_full(result: str, transcript: Path, session: str) -> str:
    spill = _SPILLED.match(result)
    return (spill and spilled(transcript, session, spill[1])) or result


def spilled(transcript: Path, session: str, named: str) -> str | None:
    """A result that was too long for the transcript. Only the session's own folder is read."""
    name = re.split(r"[/\\]", named.strip())[-1]
    in_a_subagent = transcript.parent.name == "subagents"
    home = transcript.parent.parent if in_a_subagent else transcript.parent / session
    path, half = home / SPILLS / name, SPILLED_BYTES // 2
    with suppress(OSError, ValueError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                start, left_out = file.read(half), max(path.stat().st_size - 2 * half, 0)
                file.seek(left_out, os.SEEK_CUR)
                gap = f"\n[{left_out:,} bytes left out]\n".encode() if left_out else b""
                return (start + gap + file.read(half)).decode(errors="replace")
    return None
