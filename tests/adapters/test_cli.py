from typing import Any

import pytest

import dreamledger
from dreamledger.features.domains import BUILT_IN, OPERATIONS
from support.processes import as_lines, run_here


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_has_a_command_a_method_and_a_type_of_result(ledger, name):
    group, verb = name.split(".")
    words = [verb] if group == "ledger" else [group, verb]
    assert run_here(*(word.replace("_", "-") for word in words), "--help").status == 0
    holder = ledger if group == "ledger" else getattr(ledger, group)
    assert (getattr(holder, verb, None) or getattr(holder, verb + "_")).__name__ == name
    assert OPERATIONS[name].result is not Any


def test_every_event_has_a_summary():
    assert all(it.shown.summaries.keys() == it.evolve.keys() for it in BUILT_IN)


def test_call_answers_each_line_and_goes_on_after_a_refusal(cli):
    observe = {"op": "memory.observe", "text": "a"}
    ran = cli("call", stdin=as_lines(observe, {"op": "quest.complete", "id": "x"}) + "{\n")
    first, second, third = ran.lines
    assert first == {"ok": True, "position": 2, "result": {"id": first["result"]["id"]}}
    assert (second["ok"], second["error"]["code"]) == (False, "not_found")
    assert (third["error"]["code"], ran.status) == ("malformed", 1)


def test_call_keeps_its_replies_apart_from_an_export(story, cli):
    ran = cli("call", stdin=as_lines({"op": "ledger.export", "file": "-"}))
    assert [reply["ok"] for reply in ran.lines] == [False]


@pytest.mark.parametrize(
    "words, status, saying",
    [
        (["replai"], 2, "'replay'"),
        (["table", "stat"], 2, "'state'"),
        (["observe"], 2, "TEXT"),
        (["show", "999"], 1, "#999"),
        (["replay", "--at", "teatime"], 2, "not a time"),
        (["--role", "player", "observe", "a"], 1, "player"),
        (["--role", "player", "observe", "a", "--role", "owner"], 1, "player"),
    ],
)
def test_a_failure_has_a_status_and_a_message(story, cli, words, status, saying):
    ran = cli(*words)
    assert (ran.status, ran.out) == (status, "")
    assert saying in ran.err
    assert cli("--json", *words).json["ok"] is False


def test_the_folder_comes_from_the_environment(tmp_path):
    assert run_here("observe", "-", stdin="from a pipe\n").status == 0
    with dreamledger.open(tmp_path / "default") as ledger:
        assert ledger.memory.list().memories[0].text == "from a pipe"


def test_lists_and_objects_can_be_typed(cli, ledger):
    cli("table", "open", "keep")
    sheet = ["--classes", "paladin=5,sorcerer=2", "--resistances", "fire", "--resistances", "cold"]
    assert cli("table", "add", "ash", "--max-hp", 9, "--ac", 9, *sheet).status == 0
    stored = ledger.log(type="table").events[-1].data["sheet"]
    assert stored["classes"] == {"paladin": 5, "sorcerer": 2}
    assert stored["resistances"] == ["cold", "fire"]


@pytest.mark.parametrize(
    "words",
    [
        ["log"],
        ["show", "2"],
        ["replay"],
        ["diff", "1"],
        ["why", "2"],
        ["memory", "list"],
        ["recall", "alarm"],
        ["quest", "list"],
        ["sql", "from events"],
        ["--json", "log"],
    ],
    ids=" ".join,
)
def test_stored_text_cannot_drive_the_terminal(ledger, cli, words):
    text = "alarm \x1b[2J\x1b]0;title\x07 \x9b31m \r \u202e"
    ledger.memory.observe(text, speaker=text)
    ledger.quest.open(text)
    ran = cli(*words)
    assert "alarm" in ran.out
    assert not set(ran.out) & set("\x1b\x07\x9b\r\u202e")


def test_a_piped_log_is_whole(ledger, cli):
    ledger.append({"op": "memory.observe", "text": "x"} for _ in range(1100))
    assert [event["position"] for event in cli("--json", "log").lines] == list(range(1, 1102))


def test_the_demo_catches_its_forgery_and_leaves_a_sound_ledger(cli, ledger):
    ran = cli("demo")
    assert ran.status == 0 and "does not match its sealed hash" in ran.out
    assert "told by brief:\n      - Never edit" in ran.out and "1 finding" in ran.out
    assert ledger.verify().ok
    assert cli("demo").status == 1


def test_long_work_is_not_silent_where_there_is_no_terminal(cli, story, monkeypatch):
    assert cli("rebuild").err == ""
    monkeypatch.setattr("dreamledger.adapters.cli.terminal._LINE_EVERY", -1)
    monkeypatch.setattr("dreamledger.features.memory.indexes._A_STEP", 50)
    assert "Indexing: " in cli("rebuild").err
