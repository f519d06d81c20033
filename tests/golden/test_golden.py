"""What users stored with the first release, and what they wrote against it.

The files beside this one are never regenerated. A new event, or a new version of one, gets a new
ledger beside `format-1`. New public names are appended to `surface.txt`.
"""

import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from dreamledger import Ledger
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.hooks.spool import Spool
from dreamledger.domain.ledger.schema import Schema
from dreamledger.features.domains import BUILT_IN
from support.ledgers import ROOT, holds, open_ledger, real_clock, records
from support.processes import run_apart

HERE = Path(__file__).parent
GOLDEN = sorted(path.parent for path in HERE.glob("*/ledger.db"))


def untouchable(*_, **__):
    raise AssertionError("a replay read a clock, drew entropy or asked a model")


@pytest.fixture(params=GOLDEN, ids=lambda path: path.name)
def golden(request, folder, monkeypatch):
    shutil.copytree(request.param, folder)
    monkeypatch.setattr("dreamledger.adapters.models.configured.ConfiguredModels", untouchable)
    monkeypatch.setattr("dreamledger.adapters.search.local.LocalEmbedder", untouchable)
    monkeypatch.delenv("DREAMLEDGER_EMBEDDING")
    with Ledger(open_engine(folder, clock=untouchable, entropy=untouchable), "owner") as ledger:
        yield ledger, json.loads((request.param / "expected.json").read_text("utf-8"))


first_release = pytest.mark.parametrize("golden", [HERE / "format-1"], indirect=True)


def test_it_verifies_and_replays_to_the_same_state(golden, folder):
    ledger, expected = golden
    assert ledger.verify().ok
    assert (ledger.replay(limit=10**6).head, ledger.anchor().length) == (
        expected["head"],
        expected["length"],
    )
    for name, arguments, result in expected["reads"]:
        assert holds(ledger.call(name, **arguments), result), name
    assert not [event.problem for event in ledger.log(limit=10**6).events if event.problem]
    assert ledger.audit().problems == []
    ledger.close()
    assert runpy.run_path(str(ROOT / "tools" / "verify.py"))["verify"](folder)["intact"]


@first_release
def test_it_can_be_moved_and_carried_on(golden, folder, tmp_path, monkeypatch):
    ledger, _ = golden
    ledger.export(tmp_path / "export.jsonl")
    monkeypatch.undo()
    with open_ledger(tmp_path / "moved", clock=real_clock) as moved:
        moved.import_(tmp_path / "export.jsonl")
        assert records(tmp_path / "moved") == records(folder)
        assert not all(dream.finished for dream in moved.dream.journal().dreams)
        assert moved.dream.run(force=True).id and moved.doctor().ok


@first_release
def test_the_files_beside_it_still_serve(golden, folder, tmp_path, monkeypatch):
    golden[0].close()
    monkeypatch.undo()
    monkeypatch.setenv("DREAMLEDGER_EMBEDDING", "none")
    with open_ledger(tmp_path / "moved") as moved:
        assert moved.import_(folder / "export.jsonl").ok
    with open_ledger(folder) as ledger:
        first = ledger.memory.list().memories[0]
        where = {"speaker": first.speaker, "session": first.session, "project": first.project}
        assert ledger.memory.observe(first.text, key="first", **where).id == first.id
        assert ledger.library.search("hiding").hits
        assert ledger.table.close().dice_key, "the open session's dice key was not found"
    [[turn]] = Spool(folder).waiting()
    assert turn.text == "A turn that waits in the spool"


def test_every_event_has_a_fixture(tmp_path):
    stored = set()
    for path in GOLDEN:
        seals = (
            json.loads(it.split(b"\n")[1])
            for it in records(shutil.copytree(path, tmp_path / path.name))
        )
        stored |= {(seal["type"], seal["version"]) for seal in seals}
    assert {(event.wire, event.version) for event in Schema(BUILT_IN).evolve} - stored == set()


def facts(surface):
    lines = (line.partition(" = ") for line in surface.splitlines())
    return {(start, word) for start, _, words in lines for word in words.split(" ")}


def test_the_public_surface_is_kept_and_recorded():
    recorded = facts((HERE / "surface.txt").read_text("utf-8"))
    now = facts(run_apart(command=[sys.executable, ROOT / "tools" / "surface.py"]).out)
    assert recorded - now == set(), "This breaks programs written against a release."
    assert now - recorded == set(), "Run `make reference`."
