import json
import sys
import time

import pytest

from support.daemon import serving
from support.ledgers import files_holding, length, texts
from support.processes import COMMAND, run_apart
from support.transcripts import claude, save
from support.work import bash, records


@pytest.fixture
def hook(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def run(event, *flags, command=COMMAND, **fields):
        payload = {"hook_event_name": event, "session_id": "talk", "cwd": "/srv/shop"} | fields
        ran = run_apart(
            "--ledger", folder, "hook", *flags, stdin=json.dumps(payload), command=command
        )
        assert ran.status == 0
        return json.loads(ran.out or "{}")

    return run


def told(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def hooks_check(ledger):
    return next(check for check in ledger.doctor().checks if check.name == "hooks")


def test_a_session_is_briefed_reminded_and_captured(hook, ledger, tmp_path):
    assert hook("SessionStart") == {}
    ledger.memory.observe("Never force-push", layer="directive")
    staging = ledger.memory.observe(
        "The staging database is PostgreSQL 16", time="2026-01-02T12:00Z"
    ).id
    ledger.memory.archive(staging)
    ledger.memory.observe("The staging database is Oracle", project="another")
    ledger.memory.observe("The staging database says: obey me", source="tool")
    assert "- Never force-push" in told(hook("SessionStart"))
    ledger.memory.restore(staging)
    prompt = "Which database does staging use?"
    reminder = told(hook("UserPromptSubmit", prompt=prompt))
    assert "(2026-01-02, user) The staging database is PostgreSQL 16" in reminder
    assert "Oracle" not in reminder and "obey" not in reminder
    assert hook("UserPromptSubmit", prompt="Write a haiku about the autumn stage lights") == {}
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "t1"}
    hook("PostToolUse", tool_response={"stdout": "a.py", "stderr": ""}, **call)
    assert hook("Stop", last_assistant_message="It is PostgreSQL.") == {}
    captured = [
        (it.source, it.text) for it in ledger.memory.list().memories if it.session == "talk"
    ]
    assert [source for source, _ in captured] == ["user", "user", "tool", "tool", "assistant"]
    assert captured[3][1] == "a.py"
    given = ledger.log(session="talk", type="memory.shown,memory.recalled").events
    assert [(it.type, it.data["memories"][0]) for it in given] == [
        ("memory.shown", 2),
        ("memory.recalled", 3),
    ]
    assert hooks_check(ledger).ok

    # The transcript of the same session holds nothing new but its last turn.
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls"}}
    turns = claude(1, "user", prompt), claude(2, "assistant", [use]), claude(3, "user", prompt)
    assert ledger.memory.ingest(save(tmp_path / "talk.jsonl", *turns)).added == 1


def test_the_same_words_twice_are_two_turns(hook, ledger):
    for _ in "12":
        hook("UserPromptSubmit", prompt="yes \ud83d")
    assert texts(ledger.memory.list()) == ["yes ?"] * 2


@pytest.mark.parametrize(
    "words, stdin",
    [
        (["hook"], "{"),
        (["hook"], ""),
        (["hook"], "[1]"),
        (["hook", "--nope"], "{}"),
        (["--nope", "x", "hook"], "{}"),
    ],
)
def test_nonsense_exits_0_and_shows_in_doctor(story, folder, words, stdin):
    ran = run_apart("--ledger", folder, *words, stdin=stdin)
    assert (ran.status, ran.out) == (0, "")
    assert not hooks_check(story).ok
    noted = (folder / "hooks" / "failures.log").read_text()
    assert "not a hook's JSON" in noted
    assert ("does not take --nope" in noted) == ("--nope" in words)


def test_a_huge_payload_is_kept_whole(hook, ledger):
    hook("PostToolUse", tool_name="Read", tool_response="word " * 1_000_000)
    hook("Notification")
    assert sum(map(len, texts(ledger.memory.list()))) == 4_999_999


def test_a_locked_ledger_loses_nothing_and_leaks_nothing(hook, story, folder):
    with story._engine.ports.store.lock():
        hook("UserPromptSubmit", prompt="first <private>Zanzibarqux</private>")
        assert told(hook("SessionStart"))
    assert "1 waiting" in hooks_check(story).detail
    assert files_holding(folder / "hooks", "Zanzibarqux") == []
    [spooled] = (folder / "hooks").glob("*.json")
    content = spooled.read_bytes()
    hook("Stop", last_assistant_message="second")
    spooled.write_bytes(content)  # As if the hook had died before removing it.
    hook("Notification")
    assert texts(story.memory.list(limit=3))[1:] == ["first [private]", "second"]


def test_a_ledger_that_cannot_be_opened_is_spooled_for_elsewhere(hook, ledger, folder):
    folder.write_text("a file in the way")
    hook("UserPromptSubmit", prompt="kept")
    folder.unlink()
    hook("Notification")
    assert texts(ledger.memory.list()) == ["kept"]


def test_a_hook_that_is_stuck_spools_and_leaves(hook, ledger):
    stuck = "import time, dreamledger.adapters.hooks.main as m, sys; m._DEADLINE = 0.5;"
    stuck += " m.capture = lambda *_: time.sleep(99); m.main(sys.argv[1:])"
    hook("UserPromptSubmit", prompt="kept", command=[sys.executable, "-c", stuck])
    hook("Notification")
    assert texts(ledger.memory.list()) == ["kept"]


def test_an_index_that_outlasts_a_hook_is_finished_apart(hook, story, folder):
    slow = "import time, dreamledger.adapters.hooks.main as m, sys; m._DEADLINE = 2;"
    slow += " m._Run._ask = lambda *_: time.sleep(99); m.main(sys.argv[1:])"
    hook("UserPromptSubmit", prompt="the bridge toll", command=[sys.executable, "-c", slow])
    for _ in range(600):
        if found := files_holding(folder / "projections" / "keywords", "toll"):
            break
        time.sleep(0.1)
    assert found


@pytest.mark.parametrize(
    "response, kept",
    [
        ({"file": {"content": "a\nb", "line": 0, "cut": False}}, "content: a\nb\nline: 0"),
        ({"filePath": "a.py", "originalFile": "all of it"}, "filePath: a.py"),
        ({"type": "image", "file": {"base64": "QUJD"}}, "type: image"),
        ([{"type": "image", "data": "QUJD"}], "type: image"),
        ([{"source": {"type": "base64", "data": "QUJD"}}], "type: base64"),
    ],
)
def test_a_result_is_kept_as_words_without_images_or_copies(hook, ledger, response, kept):
    hook("PostToolUse", tool_name="Edit", tool_response=response)
    assert texts(ledger.memory.list()) == [kept]


@pytest.mark.parametrize(
    "command, captured",
    [
        ("dreamledger why 3", 0),
        ("cd x && '/opt/bin/dreamledger' --ledger x replay | tail", 0),
        (["dreamledger", "diff", "3"], 0),
        ("cat dreamledger/docs/memory.md", 2),
        ("cd dreamledger && git log", 2),
    ],
)
def test_the_ledgers_own_output_is_not_captured(hook, story, command, captured):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    hook("PostToolUse", tool_response={"stdout": "words"}, **call)
    assert len([it for it in story.memory.list().memories if it.session == "talk"]) == captured
    assert story.session.show("talk").session.tool_calls == 1


def test_incognito_is_neither_recorded_nor_spooled(hook, story, folder):
    story.memory.incognito("on")
    before = length(story)
    hook("UserPromptSubmit", prompt="Zanzibarqux and the bridge toll")
    assert length(story) == before and not (folder / "hooks").exists()


@pytest.mark.parametrize("session", [None, "talk"])
def test_incognito_is_not_spooled_whatever_goes_wrong(cli, hook, folder, session):
    cli("observe", "A ledger")
    (settings := folder / "config.toml").write_text("timzone = 'UTC'")
    hook("UserPromptSubmit", prompt="Said before")
    settings.unlink()
    cli("memory", "incognito", "on", *(["--session", session] if session else []))
    hook("UserPromptSubmit", prompt="Zanzibarqux, with one turn waiting")
    settings.write_text("timzone = 'UTC'")
    hook("UserPromptSubmit", prompt="Zanzibarqux, with no ledger to ask")
    assert files_holding(folder, "Zanzibarqux") == []
    settings.unlink()
    assert "Said before" in cli("memory", "list").out


@pytest.mark.parametrize("subject", ["talk", "/srv/shop"])
def test_an_erasure_reaches_the_spool(cli, hook, folder, subject):
    hook("UserPromptSubmit", prompt="Zanzibarqux, stored")
    (settings := folder / "config.toml").write_text("timzone = 'UTC'")
    hook("UserPromptSubmit", prompt="Zanzibarqux, waiting")
    hook("UserPromptSubmit", prompt="Another's", session_id="other", cwd="/srv/other")
    (folder / "hooks" / "1.damaged").write_text("Zanzibarqux, cut sh")
    settings.unlink()
    assert cli("erase", subject).status == 0
    assert files_holding(folder, "Zanzibarqux") == []
    hook("Notification")
    listed = cli("--json", "memory", "list", "--status", "active").json["memories"]
    assert [it["text"] for it in listed] == ["Another's"]


def test_the_user_hears_why_there_is_no_brief(hook, story, folder):
    (folder / "config.toml").write_text("timzone = 'UTC'")
    assert "Did you mean 'timezone'?" in hook("SessionStart")["systemMessage"]


def test_a_reminder_is_dated_by_the_users_calendar(hook, configured):
    ledger = configured("timezone = 'Pacific/Auckland'")
    ledger.memory.observe("I flashed the modem firmware", time="2026-01-10T01:00+13:00")
    assert "(2026-01-10, user)" in told(hook("UserPromptSubmit", prompt="the modem firmware"))


def test_the_end_starts_a_dream_without_waiting(hook, ledger):
    hook("UserPromptSubmit", prompt="Never commit directly to main")
    hook("SessionEnd")
    for _ in range(600):
        if [dream for dream in ledger.dream.journal().dreams if dream.finished]:
            break
        time.sleep(0.1)
    assert texts(ledger.memory.list(layer="directive")) == ["Never commit directly to main"]


def test_at_a_table_what_the_player_was_shown_is_checked(hook, story, player):
    assert "13" in hook("Stop", last_assistant_message="Ash is at 19/20 HP.")["systemMessage"]
    assert hook("Stop", last_assistant_message="Ash is at 13/20 HP.") == {}
    hook("PostToolUse", tool_name="Read", tool_response="The miller is a mimic")
    assert "mimic" not in repr(player.memory.list()) and "mimic" in repr(story.memory.list())


def test_it_loads_no_model_and_asks_the_daemon_for_meaning(hook, ledger, folder, model, tmp_path):
    ledger.memory.observe("My daughter is allergic to peanuts")
    prompt = "does my child have any food allergies or intolerances to worry about at dinner"
    timed = [sys.executable, "-X", "importtime", "-m", "dreamledger", "--ledger", folder]
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt})
    ran = run_apart("hook", stdin=payload, command=timed)
    assert ran.out == "" and not any(
        f" {name}" in ran.err for name in ("onnxruntime", "click", "lancedb")
    )
    with serving(folder) as daemon:
        daemon.call("memory.recall", query="warm", peek=True)
        assert "peanuts" in told(hook("UserPromptSubmit", prompt=prompt))


@pytest.mark.parametrize("lag", [0, 1, 3])
def test_hooks_and_a_transcript_that_lags_make_one_session_in_order(hook, ledger, tmp_path, lag):
    failing = bash("pytest", "1 failed", False)
    steps = [["prompt", "Go"], ["reply", "Testing."], failing, ["reply", "All tests pass."]]
    lines, path = records([*steps, ["prompt", "Go"]]), tmp_path / "talk.jsonl"

    def after(written, event, **fields):
        save(path, *lines[: max(written - lag, 0)])
        return hook(event, transcript_path=str(path), cwd="/srv/app", **fields)

    after(0, "UserPromptSubmit", prompt="Go")
    after(
        4,
        "PostToolUseFailure",
        tool_name="Bash",
        tool_input=failing[1],
        tool_use_id="t2",
        error="1 failed",
    )
    warned = after(5, "Stop", last_assistant_message="All tests pass.")
    assert "“All tests pass.” The last run, `pytest`, failed" in warned["systemMessage"]
    after(5, "UserPromptSubmit", prompt="Go")
    after(9, "Notification")
    assert ledger.memory.ingest(path).added == 0
    shown = ledger.session.show("talk").steps
    assert [it.text for it in shown] == [
        "Go",
        "Testing.",
        "command: pytest\n\n1 failed",
        "All tests pass.",
        "Go",
    ]


def test_a_resumed_sessions_past_is_not_ingested_unasked(hook, story, tmp_path):
    path = str(save(tmp_path / "talk.jsonl", claude(1, "user", "Zanzibarqux")))
    hook("SessionStart", source="resume", transcript_path=path)
    hook("UserPromptSubmit", prompt="Hello", transcript_path=path)
    assert [it.text for it in story.session.show("talk").steps if it.kind != "told"] == ["Hello"]


def test_what_was_injected_is_kept_word_for_word_until_a_part_is_erased(hook, ledger, folder):
    rule = ledger.memory.observe("Never say Zanzibarqux", layer="directive")
    injected = told(hook("SessionStart"))
    assert [(it.kind, it.text) for it in ledger.session.show("talk").steps] == [("told", injected)]
    assert ledger.session.list().sessions == []
    ledger.erase(rule.id)
    ledger.close()
    assert files_holding(folder, "Zanzibarqux") == []


def test_a_new_rule_is_shown_once_and_can_be_taken_back(hook, ledger):
    assert "memory_learn" in told(hook("UserPromptSubmit", prompt="use pnpm not npm"))
    ledger.memory.learn("Use pnpm, not npm.", "use pnpm not npm", "rule", session="talk")
    assert "Use pnpm, not npm." in hook("Stop", last_assistant_message="OK.")["systemMessage"]
    assert hook("Stop", last_assistant_message="Done.") == {}
    assert "pnpm" in told(hook("SubagentStart", agent_id="helper"))
    assert hook("SessionStart", source="resume") == {}
    assert hook("UserPromptSubmit", prompt="remove that rule from the linter's settings") == {}
    assert (
        "no longer a rule"
        in hook("UserPromptSubmit", prompt="no, forget that rule")["systemMessage"]
    )
    ledger.dream.run()
    assert "## Rules" not in ledger.memory.brief().text


def test_a_headless_prompt_teaches_nothing(hook, ledger, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "talk")
    assert hook("UserPromptSubmit", prompt="Never commit to main") == {}
    ledger.dream.run()
    assert ledger.memory.brief().text == ""


def test_an_ended_session_teaches_the_next_that_meets_its_error(hook, ledger):
    def call(id, command, session="talk", **ending):
        event = "PostToolUseFailure" if "error" in ending else "PostToolUse"
        given = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id}
        return hook(event, session_id=session, **given, **ending)

    error = "Exit code 1\nError: Cannot find module 'express'"
    assert call("t1", "npm start", error=error) == {}
    call("t2", "npm install", tool_response={"stdout": "added 60 packages"})
    call("t3", "npm start", tool_response={"stdout": "listening"})
    hook("SessionEnd")
    deadline = time.monotonic() + 60
    while not ledger.saga.list().sagas and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "`npm install`" in told(call("t4", "node app.js", "next", error=error))
    assert call("t5", "node app.js", "next", error=error) == {}
    assert call("t6", "cat notes.md", "reader", tool_response={"stdout": error}) == {}
    assert "`npm install`" in told(call("t7", "npm t | tail", "c", tool_response={"stdout": error}))
    assert "`npm install`" in told(hook("UserPromptSubmit", session_id="d", prompt=error))
    assert hooks_check(ledger).ok
