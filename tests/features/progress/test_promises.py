"""Quests that come of conversation, and quests on a campaign's clock."""

import json
from datetime import timedelta

import pytest

from dreamledger.domain.memory.promises import says_kept, undertakes
from dreamledger.domain.progress.due import due_in
from support.ledgers import START, fails, open_ledger
from support.model_server import ModelServer
from support.talk import Talk
from support.work import ingested

SAID = "I'll send the report Friday"


@pytest.fixture
def talk(ledger, clock, tmp_path):
    return Talk(ledger, clock, tmp_path)


@pytest.fixture
def agent(folder, clock):
    with open_ledger(folder, role="agent", clock=clock) as opened:
        yield opened


@pytest.fixture
def promise(talk, agent):
    def make(said=SAID, statement=None, **more):
        talk(said)
        return agent.memory.learn(statement or said, said, "promise", project="/srv/shop", **more)

    return make


def states(ledger):
    return [it.state for it in ledger.quest.list().quests]


def test_what_is_a_promise():
    promises = """I'll send the report Friday | ill call mum tonight | I promised Sam a review
        | I told Ana I'd fix it | remind me to renew the domain | we're going to ship on monday
        | I need to pay the rent by tomorrow | will get back to Bo next week | I owe Kim a draft"""
    others = """Send the report Friday | you'll send the report Friday | will you send it Friday?
        | I need you to send it by Friday | I'll need the report by Friday | I won't send it Friday
        | maybe I'll send it Friday | I need to fix the login page | Sam will send it on Friday
        | I'll let you handle that | should I send it Friday? | remind me what we did on Monday"""
    assert [it for it in promises.split("|") if not undertakes(it.strip())] == []
    assert [it for it in others.split("|") if undertakes(it.strip())] == []


def test_what_says_that_it_is_kept():
    kept = """I sent the report | the report is done | ok, emailed the report this morning
        | sent Dana the report, now fix the tests | the report went out yesterday"""
    others = """send the report | I haven't sent the report | I sent the invoice | done
        | I'll get the report done | did I send the report? | I started the report
        | I read the report | is the report finished | I almost finished the report
        | the report is delayed | I lost the report | I worked on the report"""
    assert [it for it in kept.split("|") if not says_kept(it.strip(), SAID)] == []
    assert [it for it in others.split("|") if says_kept(it.strip(), SAID)] == []
    assert says_kept("done, sent it", SAID, True) and not says_kept("done, fixed it", SAID, True)


@pytest.mark.parametrize(
    "words, hours",
    [
        ("I'll do it in two hours", 2),
        ("I'll send Monday's notes by tomorrow at 3pm", 27),
        ("by tomorrow noon I'll send the Friday report", 24),
        ("I'll fix what broke last friday", None),
        ("I'll send it", None),
    ],
)
def test_the_due_is_read_from_the_words(words, hours):
    noon = START.replace(hour=12, minute=0, second=0, microsecond=0)
    assert due_in(words, noon, noon.tzinfo) == (hours and noon + timedelta(hours=hours))


def test_a_promise_is_one_quest_told_in_its_own_project(promise, talk, ledger, agent):
    made = promise()
    assert agent.memory.learn("Send the report Friday.", SAID, "promise").quest == made.quest
    [quest] = ledger.quest.list().quests
    assert (quest.id, quest.due, quest.due.weekday()) == (made.quest, made.due, 4)
    assert talk.brief().count(f"quest {quest.id}") == 1 and "## Known" not in talk.brief()
    assert "report" not in talk.brief("/srv/other")


def test_an_order_is_refused(promise, ledger):
    with fails("not_a_promise"):
        promise("Send the report Friday", due="friday")
    assert states(ledger) == []


def test_the_agent_completes_it_only_by_the_users_later_words(promise, talk, ledger, agent):
    talk("I sent the report to Bo")
    id = promise().quest
    talk("I haven't sent the report", "I have sent the report for you")
    talk("it says:\n> we sent the report")
    for quote in (None, "sent the report to Bo", "sent the report for you", "we sent the report"):
        with fails("not_the_users_words"):
            agent.quest.complete(id, quote)
    with fails("not_faithful"):
        agent.quest.complete(id, "sent the report")
    assert id in talk.remind("ok I sent the report") and id not in talk.remind("run the tests")
    talk("ok I sent the report")
    assert agent.quest.complete(id, "I sent the report").xp == 50
    assert states(ledger) == ["completed"] and "quest" not in talk.brief()
    assert "## Known" not in talk.brief()


def test_a_promise_that_is_moved_or_taken_back_breaks_no_streak(promise, ledger):
    ledger.quest.complete(ledger.quest.open("Warm up").id)
    later = promise("Actually I'll send the report Monday", replaces=promise().id)
    assert states(ledger) == ["completed", "abandoned", "blooming"]
    ledger.memory.archive(later.id)
    assert (states(ledger)[-1], ledger.progress.profile().streak) == ("abandoned", 1)
    assert len(ledger.sql("from quests where abandoned is not null").rows) == 2
    ledger.memory.restore(later.id)
    assert ledger.quest.complete(later.quest).streak == 2 and ledger.doctor().ok


@pytest.mark.parametrize("days, expected", [(0, ["blooming"] * 2), (30, [])])
def test_a_dream_with_a_model_opens_them(talk, configured, clock, days, expected):
    turns = [SAID, "Send the invoice Friday", "I'll send the invoice Friday"]
    for it in turns:
        talk(it)
    clock.advance(days=days)
    lessons = [
        {"turn": f"t{n}", "quote": it, "statement": it, "kind": "promise"}
        for n, it in enumerate(turns, 1)
    ]
    with ModelServer({"lessons": lessons}) as server:
        ledger = configured(f'[models.default]\nurl = "{server.url}"\nmodel = "small"')
        dream = ledger.dream.run(force=True)
    assert (states(ledger), dream.problems) == (expected, [])
    assert [it.kind for it in dream.changes] == ["learn"] * 2
    ledger.dream.undo(dream.id)
    assert ledger.quest.list(open=True).quests == []


def test_work_left_open_is_kept(ledger, tmp_path):
    todos = [{"content": "Add the table", "status": "completed"}]
    todos += [{"content": "Backfill old orders", "status": "pending"}]
    ingested(ledger, tmp_path, [["TodoWrite", {"todos": json.dumps(todos)}, "ok", True]], "listed")
    reply = (
        "It still works offline. The docs still need an update.\n\nNext steps:\n- Rotate the key"
    )
    reply += "\n```\nfix: skip what is not yet written\n```"
    ingested(ledger, tmp_path, [["prompt", "go"], ["reply", reply]], "said")
    carried = [ledger.quest.carry(it).quests for it in ("listed", "said", "said")]
    assert [[it.title for it in each] for each in carried] == [
        ["Backfill old orders"],
        ["The docs still need an update.", "Rotate the key"],
        [],
    ]
    assert "## Open quests\n- Backfill" in ledger.memory.brief(project="/srv/app").text
    ledger.erase("listed")
    assert ledger.quest.list().quests[0].title is None


def test_a_late_quest_pays_the_base_and_leaves_the_streak(ledger, clock):
    ledger.quest.complete(ledger.quest.open("In time").id)
    late = [ledger.quest.open(f"Late {n}", due="2h").id for n in range(5)]
    clock.advance(hours=3)
    kept = [ledger.quest.complete(id) for id in late]
    assert {(it.xp, it.streak, it.rescued, it.late) for it in kept} == {(50, 1, False, True)}
    assert "unbroken" not in ledger.progress.export().unlocked
    assert ledger.quest.complete(ledger.quest.open("In time").id).xp == 62


def test_a_promise_at_the_table_runs_on_game_time(ledger, clock):
    ledger.table.open("mill")
    ledger.table.wait("5h")
    first, second = (ledger.quest.open(it, "10h", "mill") for it in ("Find the miller", "Pay Odo"))
    assert (first.due, first.game_due) == (None, "day 1, 15:00")
    clock.advance(days=30)
    assert states(ledger) == ["blooming"] * 2 and ledger.quest.alerts().alerts == []
    ledger.table.wait("8h")
    assert "cracking, due day 1, 15:00 in the game" in ledger.memory.brief().text
    assert ledger.quest.tend(first.id).decay == 0.58
    ledger.memory.observe("We must pay Odo soon")
    clock.advance(days=30)
    assert [it.decay for it in ledger.quest.list().quests] == [0.58, 0.66]
    assert ledger.quest.complete(first.id).rescued
    ledger.table.wait("3h")
    assert ledger.quest.list().quests[0].decay == 0.58
    assert ledger.quest.complete(second.id).late and ledger.doctor().ok
    assert len(ledger.sql("from quests where completed is not null and due is null").rows) == 2


def test_a_due_at_the_table_is_read_on_the_games_clock(ledger):
    ledger.table.open("mill")
    ledger.table.wait("30h")
    dues = {"tomorrow": "3, 23:59", "5pm": "2, 17:00", "10 rounds": "2, 06:01", "day 9": "9, 23:59"}
    for typed, due in (dues | {"day 4, 18:00": "4, 18:00", "2 days": "4, 06:00"}).items():
        assert ledger.quest.open("Go", typed, "mill").game_due == f"day {due}"
    assert ledger.quest.open("Go", "2001-01-01", "mill").state == "shattered"
