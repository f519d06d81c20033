"""Each tampering must be caught, at the same position, by `verify` and by tools/verify.py."""

import json
import os
import runpy
import shutil
import sqlite3
import sys
from contextlib import closing

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.forgery import rechain
from support.ledgers import ROOT, database, fails, open_ledger, records, tell_story
from support.processes import run_apart

second_opinion = runpy.run_path(str(ROOT / "tools" / "verify.py"))["verify"]
LAST = -1


def sql(*statements):
    def tamper(folder):
        with database(folder) as db:
            for statement in statements:
                assert db.execute(statement).rowcount

    return tamper


def edit(position, change):
    def tamper(folder):
        stored = records(folder)
        at = len(stored) if position == LAST else position
        assert change(stored[at - 1]) != stored[at - 1]
        put(folder, at, change(stored[at - 1]))

    return tamper


def put(folder, position, record):
    with database(folder) as db:
        db.execute("UPDATE stored_events SET state = ? WHERE rowid = ?", (record, position))


def swap(folder):
    stored = records(folder)
    put(folder, 2, stored[2])
    put(folder, 3, stored[1])


def move_a_line(folder):
    stored = records(folder)
    kept, _, moved = stored[1].rpartition(b"\n")
    put(folder, 2, kept)
    put(folder, 3, moved + b"\n" + stored[2])


def forge(position, onwards=True, **fields):
    return lambda folder: rechain(folder, position, lambda it: it.update(fields), onwards=onwards)


TAMPERINGS = {
    "edit a sealed part": (edit(3, lambda r: r.replace(b"episodic", b"semantic")), 3, "edited"),
    "edit the last one": (edit(LAST, lambda r: r.replace(b"owner", b"agent")), LAST, "edited"),
    "edit a hash": (edit(3, lambda r: b"0" * 64 + r[64:]), 3, "edited"),
    "edit text": (edit(2, lambda r: r.replace(b"two silver", b"ten silver")), 2, "text_edited"),
    "add text": (edit(1, lambda r: r + b'{"text":"hello"}'), 1, "text_edited"),
    "drop text": (edit(2, lambda r: r[: r.rindex(b"\n") + 1]), 2, "text_missing"),
    "garble": (edit(4, lambda r: b"\xff\x00"), 4, "edited"),
    "null": (sql("UPDATE stored_events SET state = NULL WHERE rowid = 4"), 4, "edited"),
    "relabel": (sql("UPDATE stored_events SET topic = 'x' WHERE rowid = 4"), 4, "edited"),
    "move a line into the next row": (move_a_line, 2, "unreadable"),
    "swap": (swap, 2, "misplaced"),
    "delete": (sql("DELETE FROM stored_events WHERE rowid = 3"), 3, "missing"),
    "delete the first": (sql("DELETE FROM stored_events WHERE rowid = 1"), 1, "missing"),
    "delete and close up": (
        sql(
            "DELETE FROM stored_events WHERE rowid = 3",
            "UPDATE stored_events SET originator_version = rowid - 1 WHERE rowid > 3",
        ),
        3,
        "misplaced",
    ),
    "duplicate": (lambda folder: put(folder, 3, records(folder)[1]), 3, "misplaced"),
    "cut inside a command": (
        sql("DELETE FROM stored_events WHERE rowid = (SELECT max(rowid) FROM stored_events)"),
        LAST,
        "unfinished",
    ),
    "hash one anew": (forge(3, onwards=False, role="agent"), 4, "unlinked"),
    "backdate and re-chain": (forge(3, recorded="2001-01-01T00:00:00Z"), 3, "out_of_time"),
    "leave a command open and re-chain": (forge(2, more=True), 3, "unfinished"),
    "invent a role and re-chain": (forge(3, role="king"), 3, "unreadable"),
}


@pytest.fixture(autouse=True, params=[1, 2, 500], ids="blocks of {}".format)
def block_size(request, monkeypatch):
    """A short ledger would otherwise never be checked a block at a time."""
    monkeypatch.setattr("dreamledger.replay.verify.BLOCK", request.param)


@pytest.fixture
def anchor(story, tmp_path):
    (tmp_path / "anchor.json").write_bytes(msgspec.json.encode(story.anchor()))
    return tmp_path / "anchor.json"


def test_an_untouched_ledger_and_its_export_pass(story, folder, anchor, tmp_path):
    story.erase(story.show(2).id)
    assert story.verify(anchor=anchor).anchored
    story.export(tmp_path / "all.jsonl")
    story.close()
    for path in (folder, tmp_path / "all.jsonl"):
        verdict = second_opinion(path, anchor)
        assert verdict["intact"] and verdict["anchored"]


@pytest.mark.parametrize("tamper, position, code", TAMPERINGS.values(), ids=TAMPERINGS)
def test_tampering_is_located(story, folder, tamper, position, code):
    position = len(records(folder)) if position == LAST else position
    tamper(folder)
    result = story.verify()
    story.close()
    assert (result.ok, result.first_bad, result.problems[0].code) == (False, position, code)
    assert second_opinion(folder)["first_bad"] == position


@pytest.mark.parametrize(
    "tamper, code",
    [
        (sql("DELETE FROM stored_events WHERE rowid > 3"), "truncated"),
        (forge(3, role="agent"), "rewritten"),
        (forge(1, data={"ledger": "0123456789abcdef"}), "other_ledger"),
    ],
)
def test_only_an_anchor_catches_a_history_that_is_valid_again(story, folder, anchor, tamper, code):
    tamper(folder)
    shutil.rmtree(os.environ["XDG_STATE_HOME"])  # The anchor that was kept unasked.
    assert story.verify().ok
    result = story.verify(anchor=anchor)
    story.close()
    assert (result.ok, result.intact, result.anchor_problems[0].code) == (False, True, code)
    verdict = second_opinion(folder, anchor)
    assert (verdict["intact"], verdict["anchored"]) == (True, False)


def test_erased_text_that_was_put_back_is_caught(story, folder):
    original = records(folder)[1]
    story.erase(story.show(2).id)
    put(folder, 2, original)
    assert [(each.position, each.code) for each in story.verify().problems] == [
        (2, "text_restored")
    ]
    story.close()
    assert second_opinion(folder)["first_bad"] == 2


def test_emptying_the_ledger_is_caught(story, folder):
    sql("DELETE FROM stored_events")(folder)
    story.close()
    assert second_opinion(folder)["first_bad"] == 1
    with open_ledger(folder) as ledger:
        assert ledger.verify().anchor_problems[0].code == "truncated"


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lasting")
    with open_ledger(folder, seed=1) as ledger:
        tell_story(ledger)
        ledger.erase(ledger.show(3).id)
    return folder, records(folder)


@given(st.randoms(use_true_random=True))
def test_both_verifiers_agree_on_any_changed_bit(lasting, random):
    folder, stored = lasting
    at = random.randrange(len(stored))
    record = bytearray(stored[at])
    record[random.randrange(len(record))] ^= 1 << random.randrange(8)
    put(folder, at + 1, record)
    try:
        with open_ledger(folder) as ledger:
            result = ledger.verify()
        assert at + 1 in [problem.position for problem in result.problems]
        assert second_opinion(folder)["first_bad"] == result.first_bad
    finally:
        put(folder, at + 1, stored[at])


def test_an_unknown_event_verifies_but_stops_a_replay(story, folder):
    forge(3, type="memory.invented")(folder)
    assert story.verify().intact
    assert "upgrade" in story.show(3).problem
    with fails("too_new", "upgrade dreamledger"):
        story.replay()


def test_an_unknown_format_gets_no_verdict(story, folder):
    forge(3, format=2, role={"of": "another shape"})(folder)
    with fails("too_new"):
        story.verify()
    story.close()
    with pytest.raises(ValueError, match="format 2"):
        second_opinion(folder)


@pytest.mark.parametrize(
    "statement", ["DELETE FROM stored_events", "UPDATE stored_events SET state = state || 'x'"]
)
def test_the_database_refuses_accidents(story, folder, statement):
    with closing(sqlite3.connect(folder / "ledger.db")) as db, pytest.raises(sqlite3.Error):
        db.execute(statement)


def test_the_second_verifier_needs_only_the_standard_library(story, folder):
    ran = run_apart(folder, command=[sys.executable, "-I", "-S", ROOT / "tools" / "verify.py"])
    assert (ran.status, json.loads(ran.out)["intact"]) == (0, True)
