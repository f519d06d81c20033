"""OpenTelemetry's own SDK and exporter, and Pydantic AI's instrumentation on a scripted model."""

import asyncio
import gzip
import json

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor

from support.daemon import serving
from support.ledgers import files_holding

OPERATION = "gen_ai.operation.name"


@pytest.fixture
def daemon(folder):
    with serving(folder) as running:
        yield running


@pytest.fixture(params=[SimpleSpanProcessor, BatchSpanProcessor])
def provider(request, daemon):
    exporter = OTLPSpanExporter(
        f"{daemon.url}/v1/traces",
        headers={"Authorization": f"Bearer {daemon.tokens['agent']}"},
        compression=Compression.Gzip,
    )
    made = TracerProvider(resource=Resource({"service.name": "shop"}))
    made.add_span_processor(request.param(exporter))
    yield made
    made.shutdown()


def outline(daemon, id):
    return [
        (it["kind"], it["text"], it["ok"]) for it in daemon.call("session.show", id=id)["steps"]
    ]


def said(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


def test_a_framework_needs_no_glue(daemon, provider):
    from pydantic_ai import Agent, ModelRetry
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.instrumented import InstrumentationSettings

    script = [[ToolCallPart("price", {"item": it})] for it in ("mead", "tea")] + [[TextPart("14.")]]
    agent = Agent(FunctionModel(lambda *_: ModelResponse(script.pop(0))), instructions="Be brief")
    agent.instrument = InstrumentationSettings(tracer_provider=provider)

    @agent.tool_plain
    def price(item: str) -> int:
        if item != "tea":
            raise ModelRetry("No such item")
        return 14

    answer = asyncio.run(agent.run("What does it cost?", conversation_id="chat-1"))
    provider.force_flush()
    assert [it for it in outline(daemon, "chat-1") if it[0] != "model"] == [
        ("notice", "Be brief", True),
        ("prompt", "What does it cost?", True),
        ("tool", "item: mead\n\nNo such item", False),
        ("tool", "item: tea\n\n14", True),
        ("reply", "14.", True),
    ]
    [listed] = daemon.call("session.list")["sessions"]
    assert (listed["project"], listed["tokens"]) == ("shop", answer.usage.total_tokens)


def test_spans_that_end_before_their_conversation_is_named_join_it(daemon, provider, folder):
    span = provider.get_tracer("test").start_as_current_span
    root = {OPERATION: "invoke_agent", "gen_ai.conversation.id": "chat-2"}
    with span("invoke_agent", attributes=root | {"gen_ai.input.messages": said("user", "Go")}):
        with span("GET /health"):
            pass
        with (
            pytest.raises(OSError),
            span("execute_tool ls", attributes={OPERATION: "execute_tool"}),
        ):
            raise OSError("Zanzibarqux")
    provider.force_flush()
    assert [(kind, ok) for kind, _, ok in outline(daemon, "chat-2")] == [
        ("prompt", True),
        ("tool", False),
    ]
    assert len(daemon.call("session.list")["sessions"]) == 1
    assert daemon.call("ledger.sql", query="select distinct session from steps")["rows"] == [
        ["chat-2"]
    ]
    daemon.call("ledger.erase", id="chat-2")
    assert files_holding(folder, "Zanzibarqux") == []


def test_json_is_taken_once_and_what_is_not_a_trace_is_refused(daemon):
    attributes = {
        OPERATION: {"stringValue": "chat"},
        "gen_ai.usage.input_tokens": {"intValue": "12"},
        "gen_ai.output.messages": {
            "stringValue": said("assistant", "The password is Zanzibarqux9")
        },
    }
    span = {"traceId": "AB" * 16, "spanId": "cd" * 8, "startTimeUnixNano": "1770000000000000000"}
    span["attributes"] = [{"key": name, "value": it} for name, it in attributes.items()]
    span["status"] = {"code": "2"}
    body = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    for _ in "12":
        assert daemon.request("/v1/traces", body) == (200, {})
    assert outline(daemon, "ab" * 16) == [
        ("model", "failed", False),
        ("reply", "The password is [masked]", True),
    ]
    assert [daemon.request("/v1/traces", body, role)[0] for role in (None, "player")] == [401, 403]
    for bad in (b"{", b"[]", b'{"resourceSpans": [{"scopeSpans": [{"spans": [{}]}]}]}'):
        assert daemon.request("/v1/traces", bad)[0] == 400
    assert (
        daemon.request("/v1/traces", b"\xff", **{"Content-Type": "application/x-protobuf"})[0]
        == 400
    )
    huge = gzip.compress(b" " * 20_000_000)
    assert daemon.request("/v1/traces", huge, **{"Content-Encoding": "gzip"})[0] == 413
