"""From spans to steps, by OpenTelemetry's conventions for generative AI. Others are passed over."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from dreamledger.adapters.importers.turns import Conversation, digest, handle, sound, words_of
from dreamledger.adapters.sessions.otlp import Span
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.sessions import limits
from dreamledger.domain.sessions.calls import as_text
from dreamledger.features.memory.ports import Details, Said
from dreamledger.features.sessions.traces import Trace

_MODEL_CALLS = ("chat", "text_completion", "generate_content", "embeddings")
_AGENTS = ("invoke_agent", "invoke_workflow")


def traces_in(spans: Sequence[Span]) -> list[Trace]:
    by_trace: dict[str, dict[str, Span]] = {}
    for span in sorted(spans, key=lambda it: it.start):
        by_trace.setdefault(span.trace, {})[span.id] = span
    return [_trace(id, own) for id, own in by_trace.items()]


def _trace(id: str, spans: dict[str, Span]) -> Trace:
    named = (
        it.attributes.get(name)
        for name in ("gen_ai.conversation.id", "session.id")
        for it in spans.values()
    )
    conversation = next((str(it) for it in named if it not in (None, "")), None)
    said = [it for span in spans.values() for it in _steps(span, spans)]
    said.sort(key=lambda it: it.time.timestamp() if it.time else 0)
    return Trace(id, handle(conversation), said)


def _operation(span: Span) -> Any:
    return span.attributes.get("gen_ai.operation.name")


def _call_id(span: Span) -> str:
    return f"otel/{span.trace}/{span.id}"


def _steps(span: Span, spans: dict[str, Span]) -> Iterator[Said]:
    given, talk = span.attributes, Conversation(session=span.trace, time=span.start)
    service = str(given.get("service.name", ""))
    talk.enter(None, None if service.startswith("unknown_service") else service.strip("/\\.~"))
    above = span
    for _ in range(limits.SPANS_ABOVE):
        if (above := spans.get(above.parent, span)) is span:
            break
        if _operation(above) == "execute_tool":
            talk.parent = talk.key_of_call(_call_id(above))
            break
    model = given.get("gen_ai.response.model") or given.get("gen_ai.request.model")
    is_model = _operation(span) in _MODEL_CALLS or (model and not _operation(span))
    if _operation(span) == "execute_tool":
        name = given.get("gen_ai.tool.name") or span.name.removeprefix("execute_tool ")
        yield from talk.call(_call_id(span), name, given.get("gen_ai.tool.call.arguments"))
        talk.time, result = span.end, given.get("gen_ai.tool.call.result", span.failure or "")
        yield from talk.result(_call_id(span), as_text(result), not span.failure)
    elif is_model or _operation(span) in _AGENTS:
        asked = _messages(given.get("gen_ai.input.messages"))
        instructions = [{"parts": _messages(given.get("gen_ai.system_instructions"))}]
        for message in instructions + [it for it in asked if it.get("role") == "system"]:
            yield from _words(talk, Details(kind="notice", remembered=False), message)
        # The rest of its history was recorded with the earlier calls.
        new = list(takewhile(lambda it: it.get("role") != "assistant", reversed(asked)))
        for message in (it for it in reversed(new) if it.get("role") == "user"):
            yield from _words(talk, Details(kind="prompt", program=True), message)
        if is_model:
            yield _model_call(span, talk, model)
        talk.time = span.end
        for message in _messages(given.get("gen_ai.output.messages"))[:1]:
            yield from _words(talk, Details(kind="reply"), message)


def _model_call(span: Span, talk: Conversation, model: Any) -> Said:
    usage = {
        name.removeprefix("gen_ai.usage.").replace("cache_read.input", "cached"): count
        for name, count in span.attributes.items()
        if name.startswith("gen_ai.usage.")
    }
    [said] = talk.model(_call_id(span), model, usage, span.failure)
    assert said.step
    took = round((span.end - span.start).total_seconds() * 1000)
    return replace(said, step=replace(said.step, milliseconds=took))


def _messages(value: Any) -> list[dict[str, Any]]:
    """A span may hold them as JSON in a string."""
    if isinstance(value, str):
        text, value = value, [{"type": "text", "content": value}]
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
    return [it for it in value if isinstance(it, dict)] if isinstance(value, list) else []


def _words(talk: Conversation, details: Details, message: dict[str, Any]) -> Iterator[Said]:
    """Keyed by their words, since an agent's span and its model's may both hold them."""
    parts = _messages(message.get("parts"))
    text = words_of([it for it in parts if it.get("type") == "text"] or message.get("content"))
    if text.strip():
        key = f"otel/{talk.session}/{digest(details.kind, masked(sound(text)))}"
        yield talk.step(
            key, "user" if details.kind == "prompt" else "assistant", text, None, details
        )
