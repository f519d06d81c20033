"""The process that starts by itself. Every test ends any that it has caused."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from contextlib import suppress

import msgspec
import psutil
import pytest

import dreamledger
from dreamledger.adapters.resident import client
from dreamledger.adapters.resident.client import Request, ask, running
from support.daemon import serving
from support.ledgers import length
from support.processes import run_apart

MODULE = "dreamledger.adapters.resident.process"
PROMPT = "does my child have any food allergies or intolerances to worry about at dinner"


def residents(folder):
    listed = psutil.process_iter(["cmdline"])
    return [it for it in listed if {MODULE, str(folder)} <= set(it.info["cmdline"] or ())]


def soon(condition):
    until = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < until
        time.sleep(0.05)
    return found


@pytest.fixture(autouse=True)
def background(folder, monkeypatch):
    monkeypatch.delenv("DREAMLEDGER_BACKGROUND")
    yield
    for process in residents(folder):
        with suppress(psutil.Error):
            process.kill()
    soon(lambda: not residents(folder))


@pytest.fixture
def start(folder, ledger):
    ledger.memory.observe("The well is dry")
    started = []

    def start(idle=600):
        started.append(subprocess.Popen([sys.executable, "-m", MODULE, folder, str(idle)]))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def hook(folder, event, session, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": "/srv/shop"} | fields
    return run_apart("--ledger", folder, "hook", stdin=json.dumps(payload)).out


def check(ledger):
    return next(it.detail for it in ledger.doctor().checks if it.name == "background")


def many(ledger):
    ledger.append({"op": "memory.observe", "text": f"parcel {n} " * 99} for n in range(1500))


def test_a_session_starts_it_and_is_reminded_by_meaning(folder, ledger, model):
    ledger.memory.observe("My daughter is allergic to peanuts")
    assert ledger.memory.recall("allergy", peek=True).mode == "hybrid"
    assert "no process" in check(ledger) and not residents(folder)
    hook(folder, "SessionStart", "first")
    soon(lambda: ask(folder, "owner", "memory.recall", {"query": "a", "peek": True}, 60))
    assert "peanuts" in hook(folder, "UserPromptSubmit", "second", prompt=PROMPT)
    [process] = residents(folder)
    assert f"process {process.pid}," in check(ledger)
    if sys.platform == "linux":
        soon(lambda: max(os.getpriority(os.PRIO_PROCESS, it.id) for it in process.threads()) >= 15)
        assert process.nice() == psutil.Process().nice()


def test_a_backlog_starts_it_and_is_finished_there(folder, ledger, cli):
    many(ledger)
    assert run_apart("--ledger", folder, "--json", "recall", "parcel").json["indexing"]
    soon(lambda: running(folder))
    soon(lambda: not cli("--json", "recall", "parcel", "--peek").json["indexing"])
    assert cli("recall", "0", "--limit", 1).out.startswith("parcel 0 ")


def test_a_program_leaves_no_process_behind(folder):
    with dreamledger.open(folder) as ledger:
        many(ledger)
        assert ledger.memory.recall("parcel").indexing
        soon(lambda: running(folder))
    assert not residents(folder) and not running(folder)


def test_it_can_be_turned_off(configured, folder):
    many(ledger := configured("background = false"))
    assert not ledger.memory.recall("parcel").indexing
    assert check(ledger).startswith("off") and not residents(folder)


def test_there_is_one_and_it_ends_when_idle(start, folder):
    both = start(3), start(3)
    notice = soon(lambda: running(folder))
    [second] = (it for it in both if it.pid != notice.pid)
    assert [second.wait(60), *(it.wait(60) for it in both)] == [0, 0, 0]
    assert not (folder / client.NOTICE).exists()


def test_another_release_replaces_it_and_is_not_answered_by_it(
    start, folder, tmp_path, monkeypatch
):
    old = start()
    soon(lambda: ask(folder, "owner", "memory.recall", {"query": "well"}, 60))
    installed = tmp_path / "upgraded" / "dreamledger"
    shutil.copytree(dreamledger.__path__[0], installed)
    with monkeypatch.context() as patch:
        patch.setattr(client, "__file__", str(installed / "adapters" / "resident" / "client.py"))
        assert ask(folder, "owner", "memory.recall", {"query": "well"}, 60) is None
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    new = start()
    assert old.wait(60) == 0 and soon(lambda: running(folder)).pid == new.pid
    (installed / "adapters" / "resident" / "client.py").touch()  # As an upgrade in place does.
    assert new.wait(60) == 0


@pytest.mark.parametrize("cause", ["settings", "folder", "serve"])
def test_it_ends_when_it_is_no_longer_wanted(start, folder, ledger, cause):
    process = start()
    soon(lambda: ask(folder, "owner", "memory.recall", {"query": "well"}, 60))
    if cause == "serve":
        with serving(folder) as daemon:
            assert running(folder).pid == daemon.process.pid
    elif cause == "settings":
        (folder / "config.toml").write_text("memory.decay_floor = 0.5")
    else:
        time.sleep(1)  # Until it has indexed the recall.
        folder.rename(folder.with_name("elsewhere"))
    assert process.wait(60) == 0 and folder.exists() == (cause != "folder")


def test_it_answers_only_searches_with_its_token_and_records_none_that_is_late(
    start, folder, ledger
):
    start()
    notice, before = soon(lambda: running(folder)), length(ledger)

    def sent(line):
        with socket.create_connection(("127.0.0.1", notice.port), 60) as connection:
            connection.sendall(line + b"\n")
            return connection.recv(1 << 16)

    def asked(token, op, deadline=9e9, **arguments):
        return sent(msgspec.json.encode(Request(token, "owner", op, arguments, deadline)))

    assert stat.S_IMODE((folder / client.NOTICE).stat().st_mode) == 0o600
    assert sent(b"GET / HTTP/1.0") == asked("é", "memory.recall", query="well") == b""
    assert asked(notice.token, "memory.observe", text="More") == b""
    assert b"is dry" in asked(notice.token, "memory.recall", deadline=1, query="well")
    assert length(ledger) == before
    assert b"is dry" in asked(notice.token, "memory.recall", query="well")
    assert length(ledger) > before
