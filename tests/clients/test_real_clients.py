"""What reaches the model, seen from the model's side."""

import json
import subprocess
import time

import pytest

from support.clients import Call, ClaudeCode, Codex, Delegate, Shell
from support.ledgers import files_holding


@pytest.fixture(params=[ClaudeCode, Codex])
def client(request, tmp_path):
    (home := tmp_path / "home").mkdir()
    started = request.param(home)
    with started.server:
        yield started


only_claude_code = pytest.mark.parametrize("client", [ClaudeCode], indirect=True)


def repository(client, name):
    subprocess.run(["git", "init", "--quiet", client.home / name], check=True)
    return client.home / name


def memories(client):
    listed = client.dreamledger("--json", "memory", "list", "--status", "active")
    return {it["text"]: it for it in json.loads(listed)["memories"]}


def test_a_session_is_told_its_rules_uses_our_tools_and_is_remembered(client):
    shop, other = repository(client, "shop"), repository(client, "other")
    client.install()
    client.dreamledger("observe", "Never force-push", "--layer", "directive", "--project", shop)
    client.dreamledger("observe", "Staging runs PostgreSQL 16", "--project", shop)
    client.dreamledger("observe", "The depot door is green", "--project", shop)
    client.dreamledger("observe", "The depot door is Zanzibarqux", "--project", other)
    for filler in "abcdef":  # The brief has the last few notes, whatever they are about.
        client.dreamledger("observe", f"Filler {filler}", "--project", shop)
    session = client.run(
        shop,
        prompt := "Which PostgreSQL does staging run?",
        Call("memory_recall", {"query": "depot door", "project": None}),
        Call("memory_observe", {"text": "The user asks about staging"}),
        "Sixteen.",
    )
    first, recalled, _ = client.sent
    assert "Never force-push" in first and "Staging runs PostgreSQL 16" in first
    assert "door is green" not in first and "door is green" in recalled
    assert "Zanzibarqux" not in recalled
    kept = memories(client)
    for text in (prompt, "The user asks about staging", "Sixteen."):
        assert (kept[text]["session"], kept[text]["project"]) == (session, str(shop))

    # Its own transcript holds nothing new, nothing unknown, and no way back for what was erased.
    client.dreamledger("erase", kept["The depot door is green"]["id"])
    report = json.loads(client.dreamledger("--json", "ingest", client.history))
    assert (report["added"], report["known"], report["skipped"]) == (0, 2, {})
    assert files_holding(client.ledger, "door is green") == []


def test_the_end_of_a_session_starts_a_dream_and_a_headless_run_teaches_it_nothing(client):
    shop = repository(client, "shop")
    client.install()
    client.typed(shop, "Never commit directly to main")
    client.run(shop, "Never commit the lock file")
    for _ in range(200):
        if "Never commit" in client.dreamledger("memory", "list", "--layer", "directive"):
            break
        time.sleep(0.1)
    screen = client.typed(shop.rename(client.home / "renamed"), "Hello")
    assert "## Rules\\n- Never commit directly to main" in client.sent[0]
    assert "learned a rule" in screen and "lock file" not in client.sent[0]


@only_claude_code
def test_a_rule_learned_in_claude_code_reaches_codex_and_a_subagent(client):
    shop, codex = repository(client, "shop"), Codex(client.home)
    client.install()
    lesson = {"statement": "Use pnpm, not npm.", "quote": "use pnpm not npm", "kind": "rule"}
    screen = client.typed(shop, "no, use pnpm not npm", Call("memory_learn", lesson), "Noted.")
    assert "learned a rule: Use pnpm, not npm." in screen
    with codex.server:
        codex.install()
        codex.typed(shop, "Install zod")
    assert "## Rules\\n- Use pnpm, not npm." in codex.sent[0]
    client.run(shop, "Hello", Delegate("Count"), "Counted.", "Done.")
    assert "Hello" not in client.sent[1] and "Use pnpm, not npm." in client.sent[1]


def test_a_dream_asks_the_harness_about_its_own_sessions_with_nothing_on(client):
    shop = repository(client, "shop")
    client.install("--learn")
    client.typed(shop, "tabs beat spaces in Makefiles")
    client.dreamledger("observe", "Zanzibarqux came from elsewhere", "--project", shop)
    rule = "Tabs beat spaces in Makefiles."
    lesson = {"turn": "t1", "quote": "tabs beat spaces", "statement": rule}
    asked = client.dream(json.dumps({"lessons": [lesson | {"kind": "rule"}]}))
    assert memories(client)[rule]["layer"] == "directive"
    tools = json.dumps(asked.get("tools", []))
    assert not any(it in tools for it in ("Bash", "exec_command", "shell", "dreamledger", "spawn"))
    assert "Zanzibarqux" not in json.dumps(asked) and "<dreamledger>" not in json.dumps(asked)
    assert len(json.loads(client.dreamledger("--json", "sessions"))["sessions"]) == 1


@only_claude_code
def test_our_tools_are_in_the_first_request(client):
    client.install()
    client.run(repository(client, "shop"), "Hello")
    assert "memory_recall" in client.sent[0]


def test_incognito_stores_nothing(client):
    client.install()
    client.dreamledger("memory", "incognito", "on")
    client.run(
        repository(client, "shop"), "Zanzibarqux", Call("memory_observe", {"text": "Zanzibarqux"})
    )
    assert "incognito" in client.sent[-1]
    assert files_holding(client.ledger, "Zanzibarqux") == []


@only_claude_code
def test_after_clear_the_server_works_for_the_new_session(client):
    client.install()
    with client.kept_open(repository(client, "shop")) as say:
        before = say("Hello", Call("memory_observe", {"text": "Before"}))
        say("/clear")
        after = say("Hello again", Call("memory_observe", {"text": "After"}))
    kept = memories(client)
    assert kept["Before"]["session"] == before != after == kept["After"]["session"]


@only_claude_code
def test_the_user_hears_of_a_typo_in_the_settings(client):
    client.install()
    (client.ledger / "config.toml").write_text("timzone = 'UTC'")
    client.run(repository(client, "shop"), "Hello")
    assert "Did you mean 'timezone'?" in client.printed


@only_claude_code
@pytest.mark.parametrize("in_a_repository", [True, False])
def test_an_install_for_one_folder_works_there_and_shares_no_path(client, in_a_repository):
    game = (repository(client, "notes") if in_a_repository else client.home) / "game"
    game.mkdir()
    client.install("--project", cwd=game)
    client.run(game, "Hello", Call("memory_observe", {"text": "Here"}))
    client.run(repository(client, "other"), "Elsewhere")
    assert {"Hello", "Here", "Done."} == memories(client).keys()
    assert [it.name for it in game.rglob("*.json")] == ["settings.local.json"]


def shown(client, session):
    return json.loads(client.dreamledger("--json", "session", "show", session))


def test_a_session_is_recorded_whole_once_and_its_false_claim_is_caught(client):
    shop = repository(client, "shop")
    client.install()
    client.dreamledger("observe", "Never force-push", "--layer", "directive")
    (shop / "test.sh").write_text("echo 2 failed; exit 1")
    steps = Shell("Writing.", "echo 1 > a.py"), Shell("Testing.", "sh test.sh"), "All tests pass."
    session = client.run(shop, "Mend the cart", *steps)
    live = shown(client, session)
    told, *rest = (it for it in live["steps"] if it["kind"] != "model")
    assert json.dumps(told["text"])[1:-1] in client.sent[0]
    assert [(it["kind"], it["ok"]) for it in rest] == [
        ("prompt", True),
        *(("reply", True), ("tool", True), ("reply", True), ("tool", False)),
        ("reply", True),
    ]
    assert live["session"]["tokens"] == 60
    assert "Mend the cart" in client.dreamledger("blame", "a.py", cwd=shop)
    if client.name == "claude-code":  # Codex shows a hook's message only in its own screen.
        assert "The last run, `sh test.sh`, failed: 2 failed" in client.printed
    client.dreamledger("ingest", client.history)
    assert shown(client, session) == live


@only_claude_code
def test_a_subagents_steps_and_a_spilled_result_stand_under_their_calls(client):
    client.install()
    steps = Delegate("Count"), Shell("Counting.", "seq 1 30000"), "Counted.", "Done."
    session = client.run(repository(client, "shop"), "Hello", *steps)
    live = shown(client, session)
    kept = [it for it in live["steps"] if it["kind"] != "model"]
    assert [(it["kind"], it["depth"]) for it in kept] == [
        *(("prompt", 0), ("tool", 0)),
        *(("prompt", 1), ("reply", 1), ("tool", 1), ("reply", 1)),
        ("reply", 0),
    ]
    assert kept[4]["output"].endswith("29999\n30000")
    client.dreamledger("ingest", client.history)
    assert shown(client, session) == live


def test_the_fix_reaches_the_model_when_the_error_comes_again(client):
    shop = repository(client, "shop")
    client.install()
    (shop / "test.sh").write_text("[ -e ready ] || { echo 'Error: the cart is unseeded'; exit 1; }")
    test = Shell("Testing.", "sh test.sh")
    client.run(shop, "Run the tests", test, Shell("Seeding.", "touch ready"), test, "Done.")
    for _ in range(200):
        if "success" in client.dreamledger("saga", "list"):
            break
        time.sleep(0.1)
    (shop / "ready").unlink()
    client.run(shop, "Once more", test, "It failed.")
    assert ["What fixed it: `touch ready`" in it for it in client.sent] == [False, True]
