"""A harness's hook event, and the turns in it."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import Any

import msgspec

from dreamledger.adapters.files.decoding import encoding_of
from dreamledger.adapters.importers.turns import Conversation, call_text, words_of
from dreamledger.app.memory.ports import Said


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


def parsed(payload: bytes) -> HookEvent:
    """Through the standard library, which takes the lone surrogates that harnesses send."""
    text = payload.decode(encoding_of(payload), "replace").removeprefix("\ufeff")
    given = json.loads(text, strict=False)
    if not isinstance(given, dict) or not isinstance(given.get("hook_event_name"), str):
        raise ValueError("it has no hook_event_name")
    return HookEvent(**{name: given.get(name) for name in HookEvent.__struct_fields__})  # type: ignore[arg-type]


def heard(event: HookEvent) -> tuple[Conversation, list[Said]]:
    talk = Conversation("unknown")
    talk.enter(event.session_id, event.cwd)
    talk.time = datetime.now(UTC)
    match event.hook_event_name:
        case "UserPromptSubmit":
            return talk, talk.turn("", "user", words_of(event.prompt))
        case "Stop":
            return talk, talk.turn("", "assistant", words_of(event.last_assistant_message))
        case "PostToolUse" | "PostToolUseFailure":
            id = event.tool_use_id or talk.key_by_content()
            outcome = event.error if event.tool_response is None else event.tool_response
            call = talk.call(id, event.tool_name, event.tool_input)
            return talk, call + talk.result(id, words_of(outcome) or _fields(outcome))
    return talk, []


def _fields(response: Any) -> str:
    if isinstance(response, dict):
        response = {name: it for name, it in response.items() if it not in ("", None, False, [])}
    return call_text(response)
