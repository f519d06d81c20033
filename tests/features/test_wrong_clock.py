"""One write by a clock that is fast leaves its time in `recorded`, and nowhere else."""

from datetime import timedelta

import pytest

from dreamledger.features.memory.ports import Said
from dreamledger.features.sessions.hooked import Heard, capture
from support.ledgers import START, memory, texts


@pytest.fixture
def once_fast(ledger, clock):
    def write(action=lambda: ledger.memory.observe("Too early."), **by):
        clock.advance(**by)
        action()
        clock.now -= timedelta(**by)

    ledger.memory.observe("In good time.")
    return write


def typed(ledger, clock, text):
    ledger._engine.perform(
        capture, Heard([Said(text=text, key=text, session="s", source="user", time=clock())])
    )


@pytest.mark.parametrize("fast", ["another write", "going incognito"])
def test_nothing_typed_incognito_is_stored(ledger, clock, once_fast, fast):
    if fast == "another write":
        once_fast(minutes=10)
        ledger.memory.incognito("on", session="s")
    else:
        once_fast(lambda: ledger.memory.incognito("on", session="s"), minutes=10)
    typed(ledger, clock, "Unrecorded.")
    ledger.memory.incognito("off", session="s")
    typed(ledger, clock, "Recorded.")
    assert [it for it in texts(ledger.memory.list()) if "ecorded" in it] == ["Recorded."]


def test_later_events_quests_and_dreams_go_by_the_clock(ledger, clock, once_fast):
    once_fast(lambda: ledger.dream.run(), days=365)
    said = ledger.memory.observe("Back in time.")
    assert memory(ledger, said.id).time.date() == START.date()
    ledger.quest.complete(ledger.quest.open("Find the miller", due="2h").id)
    assert ledger.dream.run().id
    assert ledger.verify().ok
    [failed] = [check for check in ledger.doctor().checks if not check.ok]
    assert failed.name == "clock" and "2027-03-01" in failed.detail


def test_a_time_still_finds_its_place_in_history(ledger, clock, once_fast):
    once_fast(days=365)
    ledger.memory.observe("Before noon.")
    clock.advance(hours=1)
    then = clock()
    ledger.memory.observe("After noon.")
    assert texts(ledger.memory.list(at=then))[-1] == "Before noon."
    assert texts(ledger.memory.list(at=clock()))[-1] == "After noon."


def test_what_a_fast_clock_dated_can_still_be_superseded(ledger, clock):
    clock.advance(days=365)
    ledger.memory.observe("CI runs on Jenkins")
    ledger.dream.run()
    clock.advance(days=-365)
    ledger.memory.observe("We moved CI from Jenkins to GitHub Actions")
    ledger.dream.run(force=True)
    assert [it.text for it in ledger.memory.list(status="superseded").memories] == [
        "CI runs on Jenkins"
    ]
