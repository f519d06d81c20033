import json
import socket
import sys
import threading
import time
from email.utils import formatdate
from typing import Literal

import msgspec
import pytest

from dreamledger.adapters.models import http
from dreamledger.adapters.models.chat import ChatModel
from dreamledger.adapters.models.configured import ConfiguredModels
from dreamledger.adapters.models.programs import ClaudeCode
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.projections.models import ModelFailed
from support.model_server import ModelServer, Reply, answer

KEY = "sk-not-a-real-key"
SAME = {"relation": "same"}


class Note(msgspec.Struct):
    text: str


class Judgement(msgspec.Struct):
    relation: Literal["same", "distinct"]
    notes: list[Note] = []


@pytest.fixture(autouse=True)
def key_and_short_waits(monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    monkeypatch.setattr(http, "FIRST_WAIT", 0.005)


def ask(url, **settings):
    model = ChatModel(
        ModelSettings(url=url, model="tiny", **{"api_key_env": "MODEL_KEY", **settings})
    )
    return model.ask("Judge the pair.", "Are they alike?", Judgement)


def failure(url, **settings):
    with pytest.raises(ModelFailed) as caught:
        ask(url, **settings)
    assert KEY not in caught.value.message
    return caught.value.message


def test_the_request_carries_the_key_and_a_strict_schema():
    with ModelServer(SAME) as server:
        assert ask(server.url + "/?version=2") == Judgement("same")
    (request,) = server.requests
    assert request.path == "/v1/chat/completions?version=2"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.question == "Are they alike?"
    assert request.schema["required"] == ["relation", "notes"]
    assert request.schema["$defs"]["Note"]["additionalProperties"] is False
    assert request.instructions.endswith(msgspec.json.encode(request.schema).decode())


@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "Here it is:\n```\n%s\n```", "<think>{hm}</think>\n%s"]
)
def test_wrapped_json_is_understood(wrapping):
    with ModelServer(wrapping % '{"relation": "same"}') as server:
        assert ask(server.url) == Judgement("same")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (f"They look alike, {KEY}.", "other than JSON"),
        ({"relation": KEY}, "wrong shape"),
        ("```\n{}\n```", "wrong shape"),
        (answer(SAME, "length"), "ran out of tokens"),
        (answer(SAME, "content_filter"), "no answer"),
        (answer(None), "no answer"),
        (Reply({"choices": []}), "no answer"),
        (Reply(b"<html>\xff"), "OpenAI-compatible"),
        (Reply({"error": KEY}), "OpenAI-compatible"),
        (Reply(b" " * (http.REPLY_BYTES + 9)), "sent more than"),
        (Reply({"error": f"bad key {KEY}"}, 401), "Check the key"),
        (Reply(status=404), "ends in /v1"),
        (Reply(status=429, headers={"Retry-After": "3600"}), "limiting requests"),
    ],
)
def test_a_failure_that_would_recur_is_not_retried(reply, message):
    with ModelServer(reply) as server:
        assert message in failure(server.url)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "trouble",
    [
        Reply(status=503),
        Reply(status=429, headers={"Retry-After": "soon"}),
        Reply(cut=0),
        answer(SAME, cut=-5),
    ],
)
def test_passing_trouble_is_retried_a_bounded_number_of_times(trouble):
    with ModelServer(trouble, trouble, SAME) as server:
        assert ask(server.url, retries=2) == Judgement("same")
    with ModelServer(trouble) as server:
        failure(server.url, retries=3)
    assert len(server.requests) == 4


def test_retry_after_is_honoured():
    with ModelServer(Reply(status=429, headers={"Retry-After": "0.2"}), SAME) as server:
        ask(server.url)
    assert server.requests[1].time - server.requests[0].time >= 0.19
    tomorrow = formatdate(time.time() + 86_400, usegmt=True)
    with ModelServer(Reply(status=429, headers={"Retry-After": tomorrow}), SAME) as server:
        assert "HTTP 429" in failure(server.url)


@pytest.mark.parametrize("pace", [{"delay": 30}, {"drip": 0.1}, {"drip": 0.1, "drip_from": "head"}])
def test_the_deadline_holds_against_a_slow_server(pace):
    with ModelServer(answer(SAME, **pace)) as server:
        started = time.monotonic()
        assert "within 0.25 s" in failure(server.url, timeout=0.25)
        for thread in threading.enumerate():
            if thread.name == "model request":
                thread.join()
        assert time.monotonic() - started < 3


def test_a_server_that_is_not_running_is_named():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{held.getsockname()[1]}"
        assert place in failure(f"http://{place}/v1", timeout=1)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(status):
    with (
        ModelServer(SAME) as other,
        ModelServer(Reply(status=status, headers={"Location": other.url})) as server,
    ):
        assert "final address" in failure(server.url)
    assert other.requests == []


def test_only_a_remote_server_is_reached_through_a_proxy(monkeypatch):
    with ModelServer(SAME) as proxy, ModelServer(SAME) as server:
        monkeypatch.setenv("http_proxy", proxy.origin.replace("//", "//ann:pw@"))
        monkeypatch.setenv("no_proxy", "")
        ask(server.url)
        assert (len(server.requests), proxy.requests) == (1, [])
        monkeypatch.setattr(http, "is_loopback", lambda url: False)
        ask(server.url)
    (request,) = proxy.requests
    assert request.path == f"{server.url}/chat/completions"
    assert request.headers["Proxy-Authorization"] == "Basic YW5uOnB3"


@pytest.mark.parametrize(
    ("key", "message"), [("", "MODEL_KEY is not set"), (f"{KEY}\nX: y", "holds a space")]
)
def test_an_unusable_key_sends_nothing(monkeypatch, key, message):
    monkeypatch.setenv("MODEL_KEY", key)
    with ModelServer(SAME) as server:
        assert message in failure(server.url)
    assert server.requests == []


def test_only_loopback_is_local():
    local = ["localhost:1", "127.0.0.1", "127.3.2.1:9", "[::1]:8080"]
    remote = ["localhost.example", "127.0.0.1.example", "192.0.2.1"]
    hosts = local + remote
    assert [
        h for h in hosts if ChatModel(ModelSettings(f"http://{h}", model="m")).is_local
    ] == local


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "localhost:11434"},
        {"url": f"http://me:{KEY}@localhost/v1"},
        {"api_key_env": KEY},
        {"api_key": KEY},
        {"timeout": 0},
        {"retries": 99},
    ],
)
def test_bad_settings_are_refused_without_repeating_a_key(wrong):
    with pytest.raises(msgspec.ValidationError) as caught:
        msgspec.convert({"url": "http://localhost/v1", "model": "m", **wrong}, ModelSettings)
    assert KEY not in str(caught.value)


def configured(names):
    return ConfiguredModels({n: ModelSettings("http://localhost", model=n) for n in names.split()})


@pytest.mark.parametrize(
    ("names", "chosen", "expected"),
    [
        ("judge placement default", {}, "judge"),
        ("placement default", {}, "placement"),
        ("big default", {}, "default"),
        ("big judge", {"judge": "big"}, "big"),
        ("big judge", {"placement": "big"}, "judge"),
        ("big placement", {"placement": "big"}, "big"),
        ("big", {}, None),
    ],
)
def test_a_stage_falls_back_to_placement_and_then_the_default(names, chosen, expected):
    model = configured(names).for_stage("judge", chosen)
    assert (model and model.name) == expected


def test_choosing_an_unknown_model_does_not_fall_back():
    with pytest.raises(InvalidInput, match="Did you mean 'local'"):
        configured("local default").for_stage("judge", {"judge": "locl"})


def refusing(*fields):
    def serve(request):
        for field in set(fields) & set(request.body):
            return Reply({"error": {"message": f"Unsupported parameter: '{field}'"}}, status=400)
        return SAME

    return serve


@pytest.mark.parametrize(
    "refused, sent",
    [
        ((), {"max_tokens", "temperature"}),
        (("temperature",), {"max_tokens"}),
        (("max_tokens", "temperature"), {"max_completion_tokens"}),
        (("max_tokens", "max_completion_tokens"), {"temperature"}),
    ],
)
def test_a_field_that_a_server_refuses_is_not_sent_again(refused, sent):
    with ModelServer(refusing(*refused)) as server:
        model = ChatModel(ModelSettings(url=server.url, model="tiny"))
        assert [model.ask("", "", Judgement) for _ in "12"] == [Judgement("same")] * 2
    assert len(server.requests) == len(refused) + 2
    assert server.requests[-1].body.keys() - {"model", "messages", "response_format"} == sent


def test_the_users_own_fields_are_sent_and_never_dropped():
    with ModelServer(refusing("temperature")) as server:
        assert "400" in failure(server.url, request={"temperature": 1, "reasoning_effort": "low"})
    [request] = server.requests
    assert (request.body["temperature"], request.body["reasoning_effort"]) == (1, "low")


def test_a_model_that_runs_out_while_thinking_gets_more_room():
    thinking = {"message": {"content": "", "reasoning": "Hmm"}, "finish_reason": "length"}
    with ModelServer(Reply({"choices": [thinking]}), SAME) as server:
        assert ask(server.url) == Judgement("same")
    assert [it.body["max_tokens"] for it in server.requests] == [2048, 16_384]


def test_a_harnesss_answer_may_hold_a_line_separator(tmp_path, monkeypatch):
    result = json.dumps({"text": "one\u2028two"}, ensure_ascii=False)
    printed = json.dumps({"type": "result", "result": result}, ensure_ascii=False).encode()
    program = tmp_path / "claude"
    program.write_text(f"#!{sys.executable}\nimport sys\nsys.stdout.buffer.write({printed!r})")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    model = ClaudeCode(ModelSettings(harness="claude-code"))
    assert model.ask("Copy it.", "one two", Note).text == "one\u2028two"
