import pytest

from dreamledger.domain.progress.levels import level_at, rank_at
from support.ledgers import fails, length


@pytest.mark.parametrize("xp, level", [(0, 1), (99, 1), (100, 2), (300, 3), (600, 4), (10**9, 30)])
def test_the_curve_is_triangular(xp, level):
    assert level_at(xp) == level


def test_ranks():
    assert [rank_at(level) for level in (1, 2, 3, 6, 10, 15, 21, 28)] == [
        "Sleeper",
        "Sleeper",
        "Dreamer",
        "Lucid",
        "Seer",
        "Oracle",
        "Luminary",
        "Architect of Memory",
    ]


def keep(ledger, clock, hours):
    quest = ledger.quest.open("Return the book", due="2h")
    clock.advance(hours=hours)
    return ledger.quest.complete(quest.id)


def test_the_first_kept_promise_levels_up(ledger, clock):
    kept = keep(ledger, clock, 0.1)
    profile = ledger.progress.profile()
    assert (kept.xp, kept.card.title, profile.xp, profile.level) == (50, "LEVEL UP", 130, 2)
    assert {each.name for each in profile.achievements if each.unlocked} == {
        "Keeper",
        "First Light",
    }


def test_a_streak_pays_more_each_time(ledger, clock):
    assert [keep(ledger, clock, 0.1).xp for _ in range(3)] == [50, 62, 74]


@pytest.mark.parametrize("hours, xp, rescued", [(1.8, 90, True), (3, 50, False)])
def test_a_rescue_is_late_but_not_overdue(ledger, clock, hours, xp, rescued):
    kept = keep(ledger, clock, hours)
    assert (kept.xp, kept.rescued, "From the Brink" in kept.card.unlocked) == (xp, rescued, rescued)


def test_a_quest_is_completed_once(ledger):
    quest = ledger.quest.open("Return the book")
    ledger.quest.complete(quest.id)
    with fails("already_resolved"):
        ledger.quest.complete(quest.id)


def test_a_quest_with_no_due_date_shatters_after_two_days(ledger, clock):
    ledger.quest.open("Return the book")
    clock.advance(hours=49)
    assert [quest.state for quest in ledger.quest.list().quests] == ["shattered"]


def test_a_badge_is_earned_once(ledger):
    assert ledger.progress.record("calendar").unlocked == ["Timekeeper", "First Light"]
    before = length(ledger)
    assert ledger.progress.record("calendar").unlocked == []
    assert length(ledger) == before


def test_two_badges_make_a_dreamer(ledger):
    ledger.progress.record("contacts")
    profile = ledger.progress.record("cloud").saga
    assert (profile.xp, profile.level, profile.rank) == (300, 3, "Dreamer")


def test_an_unknown_event_lists_the_known_ones(ledger):
    with fails("unknown_event", "calendar"):
        ledger.progress.record("juggling")
