from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.ledgers import fails, length
from support.trees import plant

NEW_YORK = ZoneInfo("America/New_York")


def dreams_between(ledger, clock, start, hours):
    """Checks every half hour, and gives the times on the wall at which something dreamt."""
    found = []
    for half in range(2 * hours):
        clock.now = start + timedelta(minutes=30 * half)
        if ledger.dream.run(due=True).dreams:
            found.append(f"{clock.now.astimezone(NEW_YORK):%d %H:%M}")
    return found


@pytest.mark.parametrize(
    "at, month, day, expected",
    [
        ("02:30", 3, 7, ["07 02:30", "08 03:00", "09 02:30"]),  # The clocks skip this time.
        ("01:30", 10, 31, ["31 01:30", "01 01:30", "02 01:30"]),  # They repeat this one.
        ("23:45", 6, 1, ["02 00:00", "03 00:00"]),  # No check falls between it and midnight.
    ],
)
def test_a_tree_dreams_once_a_day(ledger, clock, at, month, day, expected):
    clock.now = start = datetime(2026, month, day, tzinfo=NEW_YORK).astimezone(UTC)
    plant(ledger)
    ledger.tree.schedule("Life", dream_time=at, timezone="America/New_York")
    assert dreams_between(ledger, clock, start, 70) == expected


def test_downtime_is_made_up_with_one_dream(ledger, clock):
    plant(ledger)
    ledger.tree.schedule("Life", dream_time="23:00", timezone="America/New_York")
    ledger.tree.dream("Life")
    back = datetime(2026, 3, 20, 9, tzinfo=NEW_YORK)
    assert dreams_between(ledger, clock, back, 40) == ["20 09:00", "21 23:00"]
    assert ledger.tree.list().trees[0].last_dream_at.astimezone(NEW_YORK).day == 21


def test_nothing_is_written_when_nothing_is_due(ledger):
    plant(ledger, {"Only": ["x"]}, "Small")
    plant(ledger)
    for tree in ("Small", "Life"):
        ledger.tree.schedule(tree, dream_time="00:00")
    assert ledger.tree.schedule("Life").dream_time is None
    before = length(ledger)
    assert ledger.dream.run(due=True).dreams == []
    with fails("too_small"):
        ledger.tree.dream("Small", force=True)
    assert length(ledger) == before
    ledger.tree.dream("Life")
    with fails("too_soon"):
        ledger.tree.dream("Life")


def test_memory_dreams_when_there_is_news_or_a_day_has_passed(ledger, clock):
    ran = []
    for minutes, news in ((0, True), (10, True), (25, False), (60, False), (24 * 60, False)):
        clock.advance(minutes=minutes)
        if news:
            ledger.memory.observe(f"We decided to use port {minutes}.")
        ran.append(bool(ledger.dream.run(due=True).dreams))
    assert ran == [True, False, True, False, True]
    ledger.memory.incognito("on")
    clock.advance(days=2)
    assert ledger.dream.run(due=True).problems == []


def test_one_failure_does_not_stop_the_others(configured):
    ledger = configured('[models.gone]\nurl = "http://127.0.0.1:1/v1"\nmodel = "m"\n')
    first, second = (plant(ledger, name=name)["root"] for name in "AB")
    ledger.tree.assign(first, "understanding", model="gone")
    ledger = configured("")
    for tree in (first, second):
        ledger.tree.schedule(tree, dream_time="00:00")
    ran = ledger.dream.run(due=True)
    assert [it.subject for it in ledger.dream.journal().dreams] == [second]
    assert first in ran.problems[0] and ran.energy == 4


@pytest.mark.parametrize("time", ["24:00", "3pm", "03:60", "03:00:00", "０３:００", "03:00\n"])
def test_a_bad_schedule_is_refused(ledger, time):
    root = plant(ledger, {})["root"]
    with fails("invalid_argument", "HH:MM"):
        ledger.tree.schedule(root, dream_time=time)
    with fails("invalid_argument", "Europe/Paris"):
        ledger.tree.schedule(root, dream_time="03:00", timezone="Europe/Pariss")
    with fails("not_found"):
        ledger.tree.schedule("99-0000000000", dream_time="03:00")
