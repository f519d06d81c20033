import json
import stat
import sys
from itertools import islice, takewhile

import pytest

from dreamledger.domain.ledger import limits
from dreamledger.features.domains import OPERATIONS
from support.daemon import serving
from support.ledgers import open_ledger
from support.processes import COMMAND, run_apart, run_here


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "config.toml").write_text("memory.embedding.model = 'none'")
    return folder


@pytest.fixture(scope="module")
def daemon(home):
    with serving(home) as running:
        yield running


def test_an_operation_is_answered_beside_other_processes(daemon, home):
    status, reply = daemon.request("/api/v1/ops/memory.observe", {"text": "Über HTTP"})
    assert (status, reply.keys()) == (200, {"ok", "position", "result"})
    with open_ledger(home) as ledger:
        assert ledger.show(reply["position"]).id == reply["result"]["id"]
        ledger.memory.observe("from a zeppelin")
    assert daemon.call("memory.recall", query="zeppelin")["hits"]


@pytest.mark.parametrize(
    "path, body, role, status, code",
    [
        ("memory.list", {}, None, 401, "unauthorized"),
        ("ledger.erase", {"id": "2"}, "agent", 403, "forbidden"),
        ("memory.observe", {"text": "a"}, "player", 403, "forbidden"),
        ("memory.observe", {"text": "a", "role": "owner"}, "agent", 400, "unknown_argument"),
        ("memory.obsreve", {}, "owner", 404, "unknown_operation"),
        ("memory.observe", b"{", "owner", 400, "malformed"),
        ("memory.observe", b'{"text":"\xff"}', "owner", 400, "malformed"),
        ("memory.observe", [], "owner", 400, "malformed"),
        ("memory.observe", None, "owner", 405, "wrong_method"),
        ("ledger.export", {"file": "-"}, "owner", 400, "invalid_argument"),
        ("quest.complete", {"id": "x"}, "owner", 404, "not_found"),
    ],
)
def test_a_failure_has_a_status_and_a_code(daemon, path, body, role, status, code):
    got, reply = daemon.request(f"/api/v1/ops/{path}", body, role)
    assert (got, reply["ok"], reply["error"]["code"]) == (status, False, code)


def test_only_health_and_the_page_are_open(daemon, home):
    assert daemon.request("/health", role=None) == (200, {"ok": True})
    for path in ("/openapi.json", "/mcp", "/api/v1/events", "/dreamlayer/saga", "/nowhere"):
        assert daemon.request(path, role=None, Authorization="Bearer é")[0] == 401
    assert daemon.request("/static/../tokens.json", role=None)[0] == 404
    assert daemon.request("/mcp", {}, "player")[0] == 403
    for name in ("tokens.json", "daemon.json"):
        assert stat.S_IMODE((home / name).stat().st_mode) == 0o600
    assert run_here("--ledger", home, "token", "agent").out.strip() == daemon.tokens["agent"]
    assert run_here("--ledger", home, "--role", "player", "token", "owner").status == 1


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Length": str(limits.BODY_BYTES + 1)}, 413),
    ],
)
def test_hosts_origins_and_sizes_are_checked(daemon, headers, status):
    assert daemon.request("/api/v1/ops/quest.list", {}, **headers)[0] == status
    assert daemon.request("/api/v1/ops/quest.list", {}, Origin=daemon.url)[0] == 200


def test_the_profile_and_its_events_have_routes_of_their_own(daemon):
    status, reply = daemon.request("/dreamlayer/saga/record", {"event": "calendar"})
    assert status == 200 and "Timekeeper" in reply["unlocked"]
    assert daemon.request("/dreamlayer/saga") == (200, reply["saga"])
    assert daemon.request("/dreamlayer/saga/record", {"event": "juggling"})[0] == 400


def test_a_trees_dream_time_has_a_route(daemon):
    path = f"/api/v1/root/{daemon.call('tree.create', name='Ideas')['id']}/dream-time"
    assert daemon.request(path, {"dreamTime": "03:00"}) == (
        200,
        {"success": True, "dreamTime": "03:00"},
    )
    for body in ({}, {"dreamTime": None}):
        assert daemon.request(path, body) == (200, {"success": True, "dreamTime": None})
    for time in ("25:00", 3, ""):
        assert daemon.request(path, {"dreamTime": time})[0] == 400
    assert daemon.request(path, {"dream_time": "03:00"})[0] == 400
    assert daemon.request("/api/v1/root/9-abc/dream-time", {"dreamTime": "03:00"})[0] == 404


def test_openapi_describes_every_operation_and_its_references_resolve(daemon):
    described = daemon.request("/openapi.json")[1]
    assert {f"/api/v1/ops/{name}" for name in OPERATIONS} < described["paths"].keys()
    names = {
        part.partition('"')[0] for part in json.dumps(described).split("#/components/schemas/")[1:]
    }
    assert len(names) > 100 and names <= described["components"]["schemas"].keys()


def test_the_stream_follows_and_resumes(daemon):
    with daemon.stream() as events:
        for text in ("one", "two"):
            daemon.call("memory.observe", text=text)
        first, second = islice(events, 2)
    assert (first["text"], second["text"]) == ({"text": "one"}, {"text": "two"})
    with daemon.stream("?after=0", **{"Last-Event-ID": str(first["position"])}) as events:
        assert next(events) == second
    assert daemon.request("/api/v1/events?after=soon")[0] == 400


def test_a_secret_reaches_the_player_by_no_route(daemon):
    daemon.call("table.open", campaign="keep")
    fact = daemon.call(
        "canon.establish", text="The chest is a mimic", visibility="true", aliases=["mimic"]
    )
    daemon.call("table.narrate", text="The mimic stirs.", hidden=True)
    daemon.call("memory.recall", query="mimic")
    last = daemon.call("memory.observe", text="the end")["id"]
    with daemon.stream("?after=0", "player") as events:
        seen = list(takewhile(lambda event: event["id"] != last, events))
    given = {"query": "chest stirs", "entity": "chest", "position": fact["id"], "id": fact["id"]}
    for name, row in OPERATIONS.items():
        arguments = {each: given.get(each, "x") for each in row.positional}
        seen.append(daemon.request(f"/api/v1/ops/{name}", arguments, "player"))
    assert "mimic" not in json.dumps(seen).lower()
    assert "mimic" in json.dumps(daemon.call("ledger.log"))


def test_recall_uses_the_daemons_model_and_the_daemon_stops_cleanly(
    folder, ledger, model, monkeypatch
):
    ledger.memory.observe("I play the cello")
    monkeypatch.setenv("DREAMLEDGER_TOKEN", "chosen")
    with serving(folder) as daemon:
        _, reply, *_ = daemon.request("/api/v1/role", role=None, Authorization="Bearer chosen")
        assert reply["role"] == "owner"
        timed = [sys.executable, "-X", "importtime", *COMMAND[1:]]
        ran = run_apart("--ledger", folder, "recall", "musical instrument", command=timed)
        assert "cello" in ran.out and "onnxruntime" not in ran.err
        assert "daemon already" in run_apart("--ledger", folder, "serve", "--port", 0).err
        with daemon.stream(role="agent"):
            daemon.process.terminate()
            assert daemon.process.wait(30) == 0
    assert not (folder / "daemon.json").exists() and not (folder / "resident.json").exists()
    monkeypatch.setenv("DREAMLEDGER_EMBEDDING", "none")
    assert run_here("--ledger", folder, "--json", "recall", "cello").json["mode"] == "keyword"


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them():
    wrong = "import mimetypes; mimetypes.add_type('text/plain', '.js')"
    code = (
        f"{wrong}; import dreamledger.adapters.http.routes; print(mimetypes.guess_type('a.js')[0])"
    )
    assert run_apart(command=[sys.executable, "-c", code]).out == "text/javascript\n"
