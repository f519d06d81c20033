"""A harness's hook event, and the turns in it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from dreamledger.adapters.importers.claude_code import in_full, spilled
from dreamledger.adapters.importers.turns import Conversation, handle, words_of
from dreamledger.domain.sessions.events import Harness
from dreamledger.features.memory.ports import Said

# The harness tells a hook more than it tells the model: a whole file for each edit, and images.
_NEVER_SHOWN = ("originalFile", "originalFileContents", "structuredPatch", "base64")
_MAY_HAVE_FAILED = r"(?i)error|exception|fail|fatal|panic|not found"
_ENCODED = ("base64", "image", "audio")


class HookEvent(msgspec.Struct):
    hook_event_name: str
    session_id: Any = None
    cwd: Any = None
    prompt: Any = None
    last_assistant_message: Any = None
    tool_name: Any = None
    tool_input: Any = None
    tool_response: Any = None
    tool_use_id: Any = None
    error: Any = None
    duration_ms: Any = None
    source: Any = None
    agent_id: Any = None
    transcript_path: Any = None
    agent_transcript_path: Any = None
    turn_id: Any = None
    """Only Codex gives it."""

    def harness(self) -> Harness | None:
        name = Path(self.transcript_path).name if isinstance(self.transcript_path, str) else ""
        if self.turn_id or name.startswith("rollout-"):
            return "codex"
        return "claude-code" if name == f"{self.session_id}.jsonl" else None

    def transcript(self) -> Path | None:
        """That of the agent which the event is about."""
        named = self.agent_transcript_path or self.transcript_path
        if not (isinstance(named, str) and named):
            return None
        path, agent = Path(named), handle(self.agent_id)
        if agent and not self.agent_transcript_path and not self.turn_id:
            return path.parent / path.stem / "subagents" / f"agent-{agent}.jsonl"
        return path


def parsed(payload: bytes) -> HookEvent:
    """Through the standard library, which takes the lone surrogates that harnesses send."""
    text = payload.decode(json.detect_encoding(payload), "replace")
    given = json.loads(text, strict=False)
    if not isinstance(given, dict) or not isinstance(given.get("hook_event_name"), str):
        raise ValueError("it has no hook_event_name")
    return HookEvent(**{name: given.get(name) for name in HookEvent.__struct_fields__})  # type: ignore[arg-type]


def heard(event: HookEvent) -> tuple[Conversation, list[Said]]:
    talk = Conversation(session="unknown", time=datetime.now(UTC), agent=handle(event.agent_id))
    talk.enter(event.session_id, event.cwd)
    talk.harness = event.harness()
    match event.hook_event_name:
        case "UserPromptSubmit":
            return talk, talk.turn("", "user", words_of(event.prompt))
        case "Stop":
            return talk, talk.turn("", "assistant", words_of(event.last_assistant_message))
        case "PostToolUse" | "PostToolUseFailure":
            return talk, _call(event, talk)
    return talk, []


def trouble_in(event: HookEvent, turns: list[Said]) -> str:
    """What a call printed, if it failed. A shell's may have, unmarked, behind a pipe."""
    if not event.hook_event_name.startswith("PostToolUse") or not turns:
        return ""
    result, given = turns[-1], event.tool_input
    if event.hook_event_name == "PostToolUseFailure" or (result.step and result.step.ok is False):
        return result.text
    line = isinstance(given, dict) and (given.get("command") or given.get("cmd"))
    if not line or not re.search(_MAY_HAVE_FAILED, result.text):
        return ""
    from dreamledger.domain.sessions.shell import commands_in

    acting = [it for it in commands_in(str(line)) if not it.only_looks and it.program != "git"]
    return result.text if any(event.turn_id or not it.decides for it in acting) else ""


def _call(event: HookEvent, talk: Conversation) -> list[Said]:
    id, response = event.tool_use_id or talk.key_by_content(), event.tool_response
    outcome = event.error if response is None else response
    fields = response if isinstance(response, dict) else {}
    given = event.tool_input.values() if isinstance(event.tool_input, dict) else ()
    text = words_of(outcome) if not fields.keys() & {"filePath"} else ""
    text = text or "\n".join(_fields(outcome, {it for it in given if isinstance(it, str)}))
    if isinstance(spill := fields.get("persistedOutputPath"), str) and (path := event.transcript()):
        text = spilled(path, talk.session, spill) or text
    elif "<persisted-output>" in text and (path := event.transcript()):
        text = in_full(text, path, talk.session)
    failed = event.hook_event_name == "PostToolUseFailure" or fields.get("isError") is True
    ok = False if failed else None if event.turn_id else True
    call = talk.call(id, event.tool_name, event.tool_input)
    talk.calls[str(id)] = talk.calls[str(id)]._replace(time=None)
    return call + talk.result(id, text, ok, event.duration_ms, fields.get("agentId"))


def _fields(response: Any, arguments: set[str], name: str = "") -> Iterator[str]:
    """A line for each value that says something new, however deep it lies."""
    if name in _NEVER_SHOWN:
        return
    if isinstance(response, dict):
        is_encoded = response.get("type") in _ENCODED or response.get("isImage") is True
        for inner, value in response.items():
            if not (is_encoded and inner in ("data", "stdout")):
                yield from _fields(value, arguments, inner)
    elif isinstance(response, list):
        for each in response:
            yield from _fields(each, arguments, name)
    elif name in ("stdout", "stderr"):
        yield from [str(response)] if response else []
    elif (response or (response == 0 and response is not False)) and response not in arguments:
        yield f"{name}: {response}" if name else str(response)
