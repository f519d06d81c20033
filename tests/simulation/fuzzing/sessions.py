"""What harnesses and programs say of their runs: transcripts, hooks, traces and logs."""

import base64
import json

from fuzzing.scratch import copies, never_refused, saved, valid

from dreamledger.adapters.hooks import events
from dreamledger.adapters.sessions.genai import traces_in
from dreamledger.adapters.sessions.otlp import PROTOBUF, spans_in
from dreamledger.adapters.web.reading import readable
from dreamledger.domain.sagas import causes, language
from dreamledger.domain.sessions import claims, edits, shell
from dreamledger.features.sessions.hooked import Heard, capture
from dreamledger.features.sessions.traces import receive
from support.ledgers import ROOT, open_ledger, tell_story
from support.processes import as_lines
from support.transcripts import claude, codex
from support.work import cases, records

WORK = [it["steps"] for it in cases(ROOT / "tests/cases/audit.jsonl")]
LOGS = [it["log"] for it in cases(ROOT / "tests/cases/logs.jsonl")]


def _read_back(ledger, home):
    with never_refused("what was recorded cannot be read"):
        for session in ledger.session.list().sessions:
            readable(ledger.session.show(session.id))
            ledger.session.export(session.id, home / "session.html")
            ledger.audit(session=session.id)
            ledger.saga.review(session=session.id)
        ledger.memory.brief(project="/srv/app")
    assert ledger.verify().ok


def fuzz_transcripts(home):
    table, copy = open_ledger(home / "table"), copies(home)
    tell_story(table)

    def run(text):
        path = saved(home, "talk.jsonl", text)
        with copy() as ledger:
            with never_refused("a bad line must be skipped"):
                ledger.memory.ingest(path)
                assert not ledger.memory.ingest(path).added, "a second run added something"
            _read_back(ledger, home)
        table.call("ledger.audit", transcript=str(path))

    use = {"type": "tool_use", "id": "t", "name": "Task", "input": {"prompt": "Look"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "a"}]}
    said = claude(2, "assistant", [{"type": "text", "text": "Ash is at 13/20 HP."}, use])
    said["message"] |= {"id": "m", "model": "m", "usage": {"input_tokens": 3, "output_tokens": 1}}
    of_claude = as_lines(
        claude(1, "user", "hi", entrypoint="cli"),
        said,
        claude(3, "user", "Look", isSidechain=True, agentId="a"),
        claude(4, "user", [result], toolUseResult={"agentId": "a", "totalDurationMs": 5}),
        claude(5, "user", "So far: a look.", isCompactSummary=True),
    )
    used = {"input_tokens": 3, "output_tokens": 1}
    ouch = [{"type": "output_text", "text": "Ouch."}]
    of_codex = as_lines(
        codex(0, "session_meta", id="abc", cwd="/srv", forked_from_id="ab"),
        codex(1, "turn_context", model="m", cwd="/srv"),
        codex(1, "response_item", role="user", content=[{"text": "go"}]),
        codex(2, "response_item", type="function_call", name="sh", call_id="c", arguments="{}"),
        codex(3, "response_item", type="function_call_output", call_id="c", output="Exit code: 1"),
        codex(3, "event_msg", type="agent_message", message="You take 4 damage."),
        codex(4, "response_item", type="message", role="assistant", content=ouch),
        codex(5, "event_msg", type="token_count", info={"last_token_usage": used}),
    )
    return [of_claude, of_codex] * 3 + [as_lines(*records(it)) for it in WORK[:60:10]], run


def fuzz_hooks(home):
    ledger = open_ledger(home / "ledger")

    def run(text):
        try:
            event = events.parsed(text.encode(errors="surrogatepass"))
        except (ValueError, RecursionError):
            return  # The hook notes that, for `doctor`.
        _, said = events.heard(event)
        events.trouble_in(event, said)
        with never_refused("a turn would stay in the spool"):
            ledger._engine.perform(capture, Heard(said, []))

    usual = {"session_id": "s", "cwd": "/srv/app", "transcript_path": f"{home}/s.jsonl"}
    call = {"tool_name": "Bash", "tool_input": {"command": "make | tail"}, "tool_use_id": "t"}
    payloads = [
        {"hook_event_name": "UserPromptSubmit", "prompt": "Never push to main", "turn_id": "1"},
        {"hook_event_name": "Stop", "last_assistant_message": "Done.", "agent_id": "a"},
        {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "error", "n": [1]}, **call},
        {"hook_event_name": "PostToolUseFailure", "error": "Exit 2", "duration_ms": 5, **call},
    ]
    return [json.dumps(it | usual) for it in payloads], run


def _trace(ids):
    def said(role):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": "Tea, please"}]}])

    def span(number, operation, **given):
        given |= {"operation.name": operation, "conversation.id": "chat"}
        kinds = {str: "stringValue", int: "intValue"}
        return {
            "traceId": ids(bytes(range(16))),
            "spanId": ids(bytes([number] * 8)),
            "parentSpanId": ids(bytes([number - 1] * 8)),
            "name": operation,
            "startTimeUnixNano": f"177000000{number}000000000",
            "endTimeUnixNano": "1770000009000000000",
            "status": {"code": number, "message": "No tea"} if number == 2 else {},
            "attributes": [
                {"key": f"gen_ai.{name}", "value": {kinds[type(it)]: it}}
                for name, it in given.items()
            ],
        }

    spans = [
        span(1, "invoke_agent", **{"input.messages": said("user"), "system_instructions": "Hi"}),
        span(2, "execute_tool", **{"tool.name": "brew", "tool.call.arguments": '{"cups": 2}'}),
        span(3, "chat", **{"request.model": "m", "usage.input_tokens": 12}),
        span(4, "chat", **{"output.messages": said("assistant"), "usage.output_tokens": 2}),
    ]
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


def _receiving(home, type):
    copy = copies(home)

    def run(body):
        body = body if isinstance(body, bytes) else body.encode(errors="surrogatepass")
        traces = traces_in(spans_in(body, type, ""))
        with copy() as ledger:
            ledger._engine.perform(receive, traces)
            _read_back(ledger, home)

    return run


def fuzz_traces(home):
    return [json.dumps(_trace(bytes.hex))], _receiving(home, "application/json")


def fuzz_protobuf(home):
    from google.protobuf.json_format import ParseDict
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    given = _trace(lambda it: base64.b64encode(it).decode())
    request = ParseDict(given, ExportTraceServiceRequest())
    return [request.SerializeToString()], _receiving(home, PROTOBUF)


def fuzz_calls(home):
    """The shell's lines, the edits and the claims that blame and the audit read."""

    def run(text):
        text = valid(text)
        for command in shell.commands_in(text):
            assert command.only_looks in (True, False)
        for tool, name in (("Bash", "command: "), ("apply_patch", "")):
            edits.files_changed(tool, name + text, "/srv/app")
            edits.diff_of(tool, name + text)
        list(claims.claims_in(text))

    given = (step[1] for steps in WORK for step in steps if step[0] != "prompt")
    texts = {it if isinstance(it, str) else str(it.get("command", "")) for it in given}
    return sorted(filter(None, texts)), run


def fuzz_causes(home):
    def run(text):
        lines = valid(text).splitlines()
        causes.is_output(lines, False)
        causes.causes_in(lines, loosely=True)
        causes.words_of(valid(text))
        causes.files_in(valid(text))

    return LOGS, run


def fuzz_logs(home):
    ledger = open_ledger(home / "ledger")

    def run(text):
        told = ledger.saga.generate(
            f"a{len(text)}", success=len(text) % 2 == 0, log=text.split("\n")
        )
        assert ledger.saga.validate(told.commands).ok, "a saga of ours is not in the language"

    return LOGS, run


def fuzz_sagas(home):
    def run(text):
        commands = language.parse(text)
        language.problems(commands)
        assert language.parse("\n".join(map(language.printed, commands))) == commands

    with open_ledger(home / "ledger") as ledger:
        log = ["It's blocked", 'Error: it\'s "blocked"']
        told = [ledger.saga.generate("a", success=it, log=log).commands for it in (True, False)]
    return [form(each) for each in told for form in (json.dumps, "\n".join)], run
