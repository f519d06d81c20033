"""A ledger that release 0.1.0 itself has made, with all its indexes, in today's hands."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.ledgers import ROOT, files_holding, holds, open_ledger, real_clock, texts
from support.processes import run_apart
from support.trees import listed
from support.vaults import contents

FIRST_RELEASE = "faa3cce"


@pytest.fixture
def made(model, tmp_path):
    archive = subprocess.run(["git", "-C", ROOT, "archive", FIRST_RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout does not have commit {FIRST_RELEASE}")
    (release := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-xf", "-", "-C", release], input=archive.stdout, check=True)
    ran = run_apart(
        command=[sys.executable, Path(__file__).with_name("with_the_first_release.py")],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(release / "src")},
    )
    return ran.json


def test_everything_is_there_and_life_goes_on(made, folder, tmp_path):
    with open_ledger(folder, clock=real_clock) as ledger:
        for name, given, answer in made["answers"]:
            assert holds(ledger.call(name, **given), answer), name
        assert ledger.verify().ok and ledger.doctor().ok

        found = ledger.memory.recall("musical instrument")
        assert (found.mode, texts(found)[0]) == ("hybrid", "My cello needs new strings")
        assert "Never push to main" in ledger.memory.brief(project="/srv/shop").text
        steps = ledger.session.show("monday").steps
        assert [it.kind for it in steps if it.kind != "told"] == ["prompt", "tool", "reply"]
        assert ledger.sql("SELECT count(*) FROM steps WHERE kind = 'tool'").rows == [[1]]
        payload = {"hook_event_name": "SessionStart", "session_id": "next", "cwd": "/srv/shop"}
        assert "Never push" in run_apart("--ledger", folder, "hook", stdin=json.dumps(payload)).out

        cast = ledger.table.cast("mira", "Magic Missile", targets=["wolf"], reason="Out of turn")
        assert cast.creatures["wolf"].hp < 40
        assert ledger.table.close().dice_key and not ledger.audit().problems

        before = contents(vault := tmp_path / "Notes")
        assert ledger.tree.search("Notes", "railway").hits
        assert ledger.tree.import_(vault).changes == []
        written = listed(ledger.tree.sync("Notes").written)
        assert len(written) <= 1 and before.items() <= contents(vault).items()

        assert ledger.dream.undo(made["dream"]).undone
        assert "CI runs on Jenkins" in texts(ledger.memory.list(status="active"))
        assert ledger.dream.run(force=True).id

        assert not ledger.erase(found.hits[0].id).unfinished
        assert ledger.verify().ok and ledger.doctor().ok
    assert files_holding(folder, "cello") == []
