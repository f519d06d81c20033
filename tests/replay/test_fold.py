import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger import Refused
from support.forgery import rechain
from support.ledgers import database, fails, heal, hurt, length, open_ledger

names, amounts = st.sampled_from(["ash", "birch"]), st.integers(0, 15)
ACTS = {
    "observe": lambda it, name, n: it.memory.observe(f"{name} saw {n}", project=name, key=str(n)),
    "add": lambda it, name, n: it.table.add(name, max_hp=n + 10, ac=10),
    "hurt": hurt,
    "heal": heal,
    "promise": lambda it, name, n: it.quest.complete(it.quest.open(name).id),
    "record": lambda it, name, n: it.progress.record("cloud" if n % 2 else "calendar"),
}


def views(ledger, **when):
    return ledger.memory.list(**when), ledger.table.state(**when), ledger.progress.profile(**when)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(sorted(ACTS)), names, amounts), min_size=5, max_size=25))
def test_the_past_is_what_the_present_was(tmp_path_factory, frequent_snapshots, acts):
    folder = tmp_path_factory.mktemp("past")
    with open_ledger(folder) as one, open_ledger(folder) as two:
        one.table.open("keep")
        seen = {}
        for turn, (act, name, amount) in enumerate(acts):
            with suppress(Refused):
                ACTS[act](two if turn % 3 else one, name, amount)
            seen[length(one)] = views(one), one.replay().digest
        for position, (then, digest) in seen.items():
            replayed = two.replay(at=position)
            assert views(two, at=position) == then
            assert replayed.digest == digest
            assert (replayed.memories, *replayed.tables) == (then[0].memories, then[1])
        assert one.doctor().ok


def test_the_digest_is_the_same_with_every_projection_deleted(story, folder):
    story.append({"op": "memory.observe", "text": f"note {n}"} for n in range(600))
    before = (
        story.replay().digest,
        views(story),
        story.memory.recall("miller", peek=True).hits[0].id,
    )
    shutil.rmtree(folder / "projections")
    with open_ledger(folder) as ledger:
        found = ledger.memory.recall("miller", peek=True).hits[0].id
        assert (ledger.replay().digest, views(ledger), found) == before


def test_the_digest_follows_the_state(story):
    before = story.replay().digest
    hurt(story, "ash", 1)
    assert story.replay().digest != before


def test_replay_touches_no_file(story, folder):
    story.close()
    shutil.rmtree(folder / "projections", ignore_errors=True)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with open_ledger(folder) as ledger:
        ledger.replay()
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_fast_loop_gives_what_the_careful_one_does(story, monkeypatch):
    careful = story.replay(limit=0)
    monkeypatch.setattr("dreamledger.replay.fold.WORTH_BLOCKS", 0)
    assert story.replay(limit=0) == careful


@pytest.mark.parametrize("hurrying", [0, 1000])
@pytest.mark.parametrize("damage", ["edit", "delete", "replace"])
def test_replay_stops_at_damage(story, folder, monkeypatch, hurrying, damage):
    monkeypatch.setattr("dreamledger.replay.fold.WORTH_BLOCKS", hurrying)
    monkeypatch.setattr("dreamledger.replay.fold.BLOCK", 2)
    if damage == "replace":
        rechain(folder, 2, lambda sealed: sealed.update(role="agent"), onwards=False)
    with database(folder) as db:
        if damage == "edit":
            db.execute("UPDATE stored_events SET state=replace(state,'user','tool') WHERE rowid=3")
        if damage == "delete":
            db.execute("DELETE FROM stored_events WHERE rowid = 3")
    with fails("damaged", "#3"):
        story.replay(limit=0)


def test_a_position_inside_a_command_is_rounded_down(story):
    kept = story.log(type="quest.completed").events[0].position
    assert story.replay(at=kept + 1).position == kept - 1
    assert story.progress.profile(at=kept + 1).xp == 0
    with fails("not_found", "ends at"):
        story.replay(at=999)


def test_a_time_means_the_time_of_recording(ledger, clock):
    ledger.memory.observe("monday", time="2030-01-01")
    clock.advance(days=2)
    ledger.memory.observe("wednesday", time="2001-01-01")
    assert [m.text for m in ledger.replay(at="2026-03-02T12:00Z").memories] == ["monday"]
    assert ledger.replay(at="2020-01-01").position == 0


def test_one_session_is_replayed_step_by_step(story):
    replayed = story.replay(session="road")
    assert [step.event.position for step in replayed.steps] == [2, 3]
    assert replayed.memory_count == 2
    with fails("not_found", "'road'"):
        story.replay(session="raod")
