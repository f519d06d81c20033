from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.progress import commands
from dreamledger.domain.progress.achievements import ACHIEVEMENTS, EXPLORE_EVENTS
from dreamledger.domain.progress.levels import level_at
from dreamledger.domain.progress.state import agenda, standing
from dreamledger.engine.context import Confined
from support.decider import Story, id_at
from support.ledgers import START, fails, length


def at(hours):
    return START + timedelta(hours=hours)


def look(ledger, hours):
    return ledger.quest.list(time=at(hours)).quests[0]


def healed(ledger):
    return [event.data["quest"] for event in ledger.log(type="quest.healed").events]


@pytest.mark.parametrize(
    "hours, state",
    [(1, "blooming"), (2, "healthy"), (5, "drifting"), (7.5, "cracking"), (10, "shattered")],
)
def test_each_state_begins_at_its_bound(ledger, hours, state):
    ledger.quest.open("Return the book", due="10h", time=START)
    assert (look(ledger, hours).state, look(ledger, hours).decay) == (state, hours / 10)


def test_healing_adds_up_and_halves_every_six_hours(ledger):
    quest = ledger.quest.open("Return the library book", due="100h", time=START)
    assert ledger.quest.tend(quest.id, time=at(80)).decay == 0.58
    ledger.memory.observe("Found the library books under the bed", time=at(86))
    assert [look(ledger, hours).decay for hours in (79, 86, 92)] == [0.79, 0.61, 0.795]
    assert look(ledger, 100).state == "shattered"


def test_what_is_shattered_or_resolved_is_past_tending(ledger):
    quest = ledger.quest.open("Return the book", due="2h", time=START)
    with fails("shattered"):
        ledger.quest.tend(quest.id, time=at(2))
    assert ledger.quest.abandon(quest.id).state == "abandoned"
    for again in (ledger.quest.tend, ledger.quest.complete, ledger.quest.abandon):
        with fails("already_resolved", "abandoned"):
            again(quest.id)
    assert ledger.quest.list(open=True).quests == []


def test_only_abandoning_breaks_a_streak(ledger, clock):
    first, second, third = (ledger.quest.open(title, due="1h").id for title in "abc")
    assert [ledger.quest.complete(each).streak for each in (first, second)] == [1, 2]
    ledger.quest.abandon(third)
    profile = ledger.progress.profile()
    assert (profile.streak, profile.best_streak) == (0, 2)


def test_a_retry_gets_the_first_reply(ledger, clock):
    quest = ledger.quest.open("Return the book", due="2h", key="open")
    clock.advance(hours=1.6)
    tended = ledger.quest.tend(quest.id, key="tend")
    kept = ledger.quest.complete(quest.id, key="keep")
    clock.advance(days=1)
    assert ledger.quest.open("Return the book", due="2h", key="open") == quest
    assert ledger.quest.tend(quest.id, key="tend") == tended
    assert ledger.quest.complete(quest.id, key="keep") == kept


def test_an_alert_fires_once_each_time_a_quest_begins_to_crack(ledger):
    quest = ledger.quest.open("Return the book", due="100h", time=START)

    def fired(*times):
        return [len(ledger.quest.alerts(time=at(hours)).alerts) for hours in times]

    assert fired(74, 76, 77) == [0, 1, 0]
    ledger.quest.tend(quest.id, time=at(78))
    assert fired(79, 95, 96, 101) == [0, 1, 0, 0]


def test_the_brief_has_slipping_quests_and_gives_their_alerts(ledger, clock):
    for title, due in (("Calm", "9d"), ("Drifting", "15h"), ("Late", "1h"), ("Cracking", "10h")):
        ledger.quest.open(title, due=due)
    clock.advance(hours=9)

    def said(**how):
        return [item.text.partition(" (")[0] for item in ledger.memory.brief(**how).items]

    assert said(peek=True) == said() == ["Alert: Cracking", "Drifting", "Alert: Late"]
    assert said() == ["Cracking", "Drifting", "Late"]
    assert ledger.quest.alerts().alerts == []


@pytest.mark.parametrize(
    "title, text, heals",
    [
        ("Send Odo the lease", "Drafted the lease for Odo", True),
        ("Send Odo the lease", "Odo likes the rain", False),
        ("Send Odo the lease", "Odo " + "and so on " * 30 + "lease", False),
        ("Fix issue 12", "fixed issue 13", False),
        ("Taxes", "started on my tax forms", True),
        ("提交季度报告", "今天写了季度报告", True),
        ("Return the book", "x " * 500 + "returning the book today", True),
    ],
)
def test_what_counts_as_a_mention(ledger, title, text, heals):
    ledger.quest.open(title)
    said = ledger.memory.observe(text)
    assert bool(healed(ledger)) == heals
    assert ledger.show(said.id).type == "memory.observed"


def test_a_mention_heals_only_the_living_quest_that_it_is_about(ledger):
    lease = ledger.quest.open("Send Odo the lease")
    ledger.quest.open("Send Odo the flowers")
    ledger.quest.open("Send Odo the lease", due="yesterday")
    ledger.quest.complete(ledger.quest.open("Send Odo the lease").id)
    ledger.memory.observe("Sent Odo the lease", time=at(-5))
    ledger.memory.observe("Sent Odo the lease", source="tool")
    ledger.memory.observe("Sent Odo the lease")
    ledger.memory.observe(f"Still on {lease.id}")
    ledger.erase(lease.id)
    ledger.memory.observe("the lease for Odo")
    assert healed(ledger) == [2, 2]


def test_only_turns_said_while_a_quest_was_open_heal_it(ledger, tmp_path):
    ledger.quest.open("Return the book", time=START)
    turn = (
        '{{"type":"user","uuid":"{0}","sessionId":"s","timestamp":"{0}",'
        '"message":{{"role":"user","content":"I will return the book"}}}}\n'
    )
    (tmp_path / "s.jsonl").write_text("".join(turn.format(at(h).isoformat()) for h in (-9, 1)))
    (tmp_path / "notes.md").write_text("Return the book")
    assert sum(ledger.memory.ingest(tmp_path / it).added for it in ("s.jsonl", "notes.md")) == 3
    assert ledger.memory.ingest(tmp_path / "s.jsonl").known == 2
    assert healed(ledger) == [2]


def test_a_promise_at_the_table_is_in_its_session(ledger):
    session = ledger.table.open("mill").session
    quest = ledger.quest.open("Find the miller", campaign="mill")
    ledger.quest.open("Buy milk")
    assert ledger.show(quest.id).session == session
    assert [each.id for each in ledger.quest.list(campaign="mill").quests] == [quest.id]
    ledger.table.close(campaign="mill")
    before = length(ledger)
    with fails("no_open_table"):
        ledger.quest.open("Too late", campaign="mill")
    assert length(ledger) == before


@given(st.lists(st.sampled_from(["keep", "rescue", "abandon", *EXPLORE_EVENTS]), max_size=60))
def test_xp_is_the_sum_of_quests_and_badges_and_only_rises(moves):
    story, quest_xp, was = Story(), 0, 0
    for move in moves:
        if move in EXPLORE_EVENTS:
            story.given(lambda s, o, m=move: commands.record(s, commands.RecordEvent(m), o))
        else:
            story.given(lambda s, o: commands.open_quest("a promise", None))
            quest = commands.OfQuest(id_at(story.position))
            decide = commands.abandon if move == "abandon" else commands.complete
            story.given(timedelta(hours=40 * (move == "rescue")))
            first = story.when(lambda s, o, d=decide, q=quest: d(s, q, o)).accepted()[0]
            quest_xp += getattr(first, "xp", 0)
        now = standing(story.state)
        earned = {id for id, it in ACHIEVEMENTS.items() if it.progress(now) == it.target}
        assert set(story.state.achievements) == earned
        assert was <= now.xp == quest_xp + sum(ACHIEVEMENTS[id].xp for id in earned)
        assert (now.level, agenda(story.state)) == (level_at(now.xp), ())
        was = now.xp


@pytest.mark.parametrize("verb", ["tend", "complete", "abandon"])
def test_a_confined_agent_cannot_reach_another_projects_quest(ledger, verb):
    def call(project, name, **given):
        return ledger._engine.execute("agent", name, given, Confined(project)).result

    id = call("shop", "quest.open", title="Move the invoices").id
    with fails("not_found"):
        call("blog", f"quest.{verb}", id=id)
    call("shop", f"quest.{verb}", id=id)
