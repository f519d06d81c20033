"""Lost history is noticed without being asked for, and honest moves raise no alarm."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.forgery import rechain
from support.ledgers import database, length, open_ledger
from support.processes import run_apart


def cut_off(folder, after):
    with database(folder) as db:
        db.execute("DELETE FROM stored_events WHERE rowid > ?", (after,))


def write(folder, *texts):
    with open_ledger(folder) as ledger:
        for text in texts:
            ledger.memory.observe(text)


def findings(folder):
    with open_ledger(folder) as ledger:
        result = ledger.verify()
        assert result.ok == ledger.doctor().ok
        return [problem.code for problem in result.anchor_problems]


def test_an_end_that_is_cut_off_fails_verify_and_doctor(folder, cli):
    write(folder, "one", "two", "three")
    assert cli("verify", "--json").json["anchored"] is True
    cut_off(folder, 2)
    for command in ("verify", "doctor"):
        ran = cli(command)
        assert ran.status == 1 and "4 events were written here" in ran.out
        assert "dreamledger restore" in ran.out


def test_writing_on_does_not_hide_the_loss_and_reanchoring_records_it(folder):
    write(folder, "one", "two", "three")
    cut_off(folder, 2)
    write(folder, "four", "five", "six")
    assert findings(folder) == ["rewritten"]
    with open_ledger(folder) as ledger:
        assert [anchor.length for anchor in ledger.reanchor().accepted] == [4]
        assert ledger.log().events[-1].type == "ledger.loss_recorded"
        assert ledger.reanchor().accepted == []
    assert findings(folder) == []


def test_a_history_that_is_hashed_anew_is_noticed(folder):
    write(folder, "one", "two")
    rechain(folder, 2, lambda sealed: sealed.update(role="agent"))
    assert findings(folder) == ["rewritten"]


def test_a_bad_byte_in_the_log_after_a_kill_is_noticed_and_can_be_salvaged(folder, tmp_path, cli):
    write(folder, "before")
    code = """import dreamledger, os, sys
it = dreamledger.open(sys.argv[1])
for n in range(20): it.memory.observe(f"word {n}")
os._exit(0)"""
    run_apart(folder, command=[sys.executable, "-c", code])
    log = bytearray((folder / "ledger.db-wal").read_bytes())
    log[32 + 24 + 200] ^= 1
    (folder / "ledger.db-wal").write_bytes(log)
    saved = cli("salvage", tmp_path / "saved", "--json").json
    assert (saved["kept"], saved["lost"], saved["cut_off"]) == (22, [], 0)
    assert (folder / "ledger.db-wal").read_bytes() == log
    assert findings(folder) == ["truncated"]
    assert "damaged-at-22" in cli("verify").out
    assert cli("salvage", tmp_path / "late", "--json").json["kept"] == 22
    cli("observe", "Carried on")
    carried_on = cli("salvage", tmp_path / "later", "--json").json
    assert (carried_on["anchored"], carried_on["cut_off"]) == (False, 19)
    kept = "--ledger", folder.with_name("ledger.damaged-at-22")
    assert cli(*kept, "salvage", tmp_path / "whole", "--json").json["kept"] == 22


def test_a_database_that_vanished_from_its_folder_is_missed_and_the_harness_hears(folder, cli):
    write(folder, "one", "two", "three")
    (folder / "ledger.db").unlink()
    write(folder, "a hook begins a new one")
    assert findings(folder) == ["truncated"]
    assert "missing" in cli("hook", stdin='{"hook_event_name": "SessionStart"}').out


def test_a_copy_has_an_anchor_of_its_own_and_may_be_made_again(folder, tmp_path):
    write(folder, "one")
    copy = shutil.copytree(folder, tmp_path / "copy")
    write(folder, "two")
    write(copy, "three", "four", "five")
    assert findings(folder) == findings(copy) == []
    cut_off(copy, 2)
    assert findings(copy) == ["truncated"]
    shutil.rmtree(copy)
    assert findings(shutil.copytree(folder, copy)) == []


@pytest.mark.parametrize("way", ["anew", "import", "fork", "backup"])
def test_a_folder_that_is_made_again_raises_no_alarm(folder, tmp_path, way):
    write(folder, "one")
    with open_ledger(folder) as ledger:
        ledger.export(tmp_path / "export.jsonl")
        ledger.backup(tmp_path / "early")
    write(folder, *"abcdefghijklmnop")
    shutil.rmtree(folder)
    with open_ledger(tmp_path / "early") as early, open_ledger(folder) as ledger:
        {
            "anew": lambda: ledger.memory.observe("again"),
            "import": lambda: ledger.import_(tmp_path / "export.jsonl"),
            "fork": lambda: early.fork(folder),
            "backup": lambda: early.backup(folder),
        }[way]()
        assert ledger.verify().anchored is True
        end = length(ledger)
    cut_off(folder, end - 1)
    assert findings(folder) == ["truncated"]


def test_a_write_succeeds_where_no_anchor_can_be_kept_and_doctor_says_so(folder, cli):
    (Path(os.environ["XDG_STATE_HOME"]) / "dreamledger-anchors").touch()
    assert cli("observe", "one").status == 0
    ran = cli("doctor")
    assert ran.status == 1 and "Lost events would go unnoticed" in ran.out
