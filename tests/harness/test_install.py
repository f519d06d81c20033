import json
import subprocess
import sys
import tomllib

import pytest

from support.ledgers import texts
from support.processes import run_here
from support.transcripts import claude, save

THEIRS = {
    ".claude/settings.json": json.dumps(
        {"model": "é", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a hook"}]}]}},
        indent=4,
        ensure_ascii=False,
    ).replace("\n", "\r\n"),
    ".claude.json": '{\n  "mcpServers": {\n    "other": {}\n  }\n}\n',
    ".codex/config.toml": "# Mine\nmodel = 'x'  # why\n\n[mcp_servers.other]\ncommand = 'y'\n",
    ".codex/hooks.json": "{}\n",
    ".cursor/mcp.json": '\ufeff{\n\t"a": 1\n}',
}
HARNESSES = ["claude-code", "codex", "cursor"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def furnish(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(text.encode())


def contents(home):
    return {
        str(p.relative_to(home)): p.read_bytes().decode() for p in home.rglob("*") if p.is_file()
    }


@pytest.mark.parametrize("harness", HARNESSES)
def test_installing_keeps_the_rest_and_uninstalling_restores_it(cli, home, harness):
    furnish(home, THEIRS)
    assert "+" in cli("install", harness, "--dry-run").out and contents(home) == THEIRS
    assert cli("install", harness).status == 0
    installed = contents(home)
    assert installed != THEIRS
    assert "nothing to change" in cli("install", harness).out and contents(home) == installed
    cli("uninstall", harness)
    assert contents(home) == THEIRS


def test_the_installed_hook_runs_from_anywhere(cli, home, ledger):
    cli("install", "claude-code")
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "hello"})
    command = group["hooks"][0]["command"]
    bare = {"DREAMLEDGER_BACKGROUND": "off"}
    subprocess.run(command, shell=True, input=payload, text=True, cwd="/", env=bare, check=True)
    assert texts(ledger.memory.list()) == ["hello"]


def test_a_module_in_the_project_does_not_shadow_ours(cli, home, ledger, monkeypatch):
    python = home / "python"  # With no script beside it.
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"')
    python.chmod(0o700)
    monkeypatch.setattr("sys.executable", str(python))
    cli("install", "codex")
    (home / "msgspec.py").write_text("raise SystemExit(2)")
    [group] = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    payload = json.dumps({"hook_event_name": "Stop", "last_assistant_message": "hello"})
    command = group["hooks"][0]["command"]
    subprocess.run(command, shell=True, input=payload, text=True, cwd=home, check=True)
    assert " -m " in command and texts(ledger.memory.list()) == ["hello"]


def test_doctor_works_at_once_and_a_dry_run_makes_no_ledger(cli, folder):
    cli("install", "cursor", "--dry-run")
    assert not folder.exists()
    cli("install", "cursor")
    assert cli("doctor").status == 0


def test_installing_again_updates_our_entry(cli, home):
    cli("install", "codex")
    cli("install", "codex", "--tools", "table", "--ledger", home / "other ledger")
    server = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["dreamledger"]
    assert server["args"][-3:] == ["mcp", "--tools", "table"]
    [group] = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["Stop"]
    assert [("other ledger" in each["command"]) for each in group["hooks"]] == [True]


@pytest.mark.parametrize(
    "text",
    ["{,}", "// note\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"a":1,"a":2}'],
)
def test_a_file_that_cannot_be_parsed_stops_everything(cli, home, text):
    furnish(home, {".claude/settings.json": text})
    ran = cli("install", "claude-code")
    assert ran.status == 2 and "settings.json" in ran.err
    assert contents(home) == {".claude/settings.json": text}


def test_it_offers_to_ingest_history(cli, home, ledger):
    save(home / ".claude/projects/shop/a.jsonl", claude(1, "user", "long ago"))
    assert "--ingest" in cli("install", "claude-code").out
    cli("install", "claude-code", "--ingest")
    assert texts(ledger.memory.list()) == ["long ago"]


@pytest.mark.parametrize("harness", HARNESSES)
def test_a_projects_shared_files_name_no_path_of_this_machine(home, monkeypatch, harness):
    monkeypatch.delenv("DREAMLEDGER_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    earlier = {"dreamledger": {"command": sys.executable}, "other": {"command": "x"}}
    furnish(
        home,
        {"shop/.mcp.json": json.dumps({"mcpServers": earlier})}
        if harness == "claude-code"
        else {"shop/a": ""},
    )
    monkeypatch.chdir(home / "shop")
    assert run_here("install", harness, "--project").status == 0
    shared = [text for name, text in contents(home / "shop").items() if ".local." not in name]
    assert shared and not [it for it in shared if sys.prefix in it or str(home) in it]


def test_on_windows_claude_code_runs_the_hook_with_no_shell(cli, home, ledger, monkeypatch):
    cli("install", "claude-code")
    monkeypatch.setattr("dreamledger.adapters.install.harnesses._WINDOWS", True)
    cli("install", "claude-code")
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["Stop"]
    [hook] = group["hooks"]
    payload = json.dumps({"hook_event_name": "Stop", "last_assistant_message": "hello"})
    subprocess.run([hook["command"], *hook["args"]], input=payload, text=True, check=True)
    assert texts(ledger.memory.list()) == ["hello"]
    cli("uninstall", "claude-code")
    assert json.loads((home / ".claude/settings.json").read_text()) == {}
