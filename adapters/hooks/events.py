"""A harness's hook event, and the turns in it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from dreamledger.adapters.importers.turns import Conversation, words_of
from dreamledger.features.memory.ports import Said

# The harness tells a hook more than it tells the model: a whole file for each edit, and images.
_NEVER_SHOWN = ("originalFile", "originalFileContents", "structuredPatch", "base64")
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


def parsed(payload: bytes) -> HookEvent:
    """Through the standard library, which takes the lone surrogates that harnesses send."""
    text = payload.decode(json.detect_encoding(payload), "replace")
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
            return talk, call + talk.result(id, words_of(outcome) or "\n".join(_fields(outcome)))
    return talk, []


def _fields(response: Any, name: str = "") -> Iterator[str]:
    """A line for each value that says something, however deep it lies."""
    if name in _NEVER_SHOWN:
        return
    if isinstance(response, dict):
        is_encoded = response.get("type") in _ENCODED or response.get("isImage") is True
        for inner, value in response.items():
            if not (is_encoded and inner in ("data", "stdout")):
                yield from _fields(value, inner)
    elif isinstance(response, list):
        for each in response:
            yield from _fields(each, name)
    elif response or (response == 0 and response is not False):
        yield f"{name}: {response}" if name else str(response)
