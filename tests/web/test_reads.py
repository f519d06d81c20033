"""The reads that the page is built on."""

import math

import pytest

from support.ledgers import fails, heal, hurt, length, position


def observe(ledger, count, **more):
    ledger.append({"op": "memory.observe", "text": f"turn {n}", **more} for n in range(count))


def test_the_timeline_covers_every_event_once(story):
    dream = story.dream.run(force=True)
    outline = story.timeline(buckets=7)
    covered = [at for it in outline.buckets for at in range(it.start, it.end + 1)]
    assert covered == list(range(1, length(story) + 1)) and not outline.sampled
    assert (outline.sessions[0].session, outline.sessions[0].end) == ("road", 3)
    assert [it.id for it in outline.dreams] == [dream.id]
    assert story.timeline(at=0).buckets == []


def test_a_long_timeline_is_sampled(ledger):
    observe(ledger, 999, session="long")
    outline = ledger.timeline(buckets=10)
    assert outline.sampled and [it.domains for it in outline.buckets] == [{"memory": 4}] * 10


def test_a_step_tells_what_one_event_changed(story):
    [change] = story.step(story.log(type="table.damaged").events[0].id).changes
    assert (change.id, change.before, change.after) == ("mill/ash", {"hp": 20}, {"hp": 8})
    assert story.step(1).changes == []


def test_hit_points_over_time(story):
    series = story.series("ash")
    assert [it.values["hp"] for it in series.points] == [20, 8, 13] and not series.sampled
    with fails("no_series"):
        story.series("mill")
    with fails("not_found"):
        story.series("nobody")


def test_every_point_of_a_sampled_series_is_true(frequent_snapshots, story):
    for n in range(30):
        hurt(story, "ash", 1 + n % 3)
        heal(story, "ash", 2)
    series = story.series("ash", points=10)
    assert series.sampled and 5 < len(series.points) <= 10
    assert series.points[-1].position == length(story)
    for it in series.points:
        assert it.values["hp"] == story.table.state(at=it.position).creatures["ash"].hp


def test_retention_falls_after_a_recall(ledger):
    id = ledger.memory.observe("The toll is two silver.").id
    ledger.memory.recall("toll")
    points = ledger.series(id, days=2).points
    retention = [it.values["retention"] for it in points]
    assert (retention[0], max(retention)) == (0, 1)
    assert retention[-1] == pytest.approx(math.exp(-2), abs=1e-3)


def test_an_animus_relaxes(ledger):
    ledger.saga.generate("Mole", success=False, log=["error: rock"])
    points = ledger.series("agent:mole", days=3).points
    assert [points[n].values["resistance"] for n in (0, -1)] == [0.35, 0.175]


def test_a_page_looks_through_only_so_many_and_goes_on(ledger):
    first = ledger.memory.observe("The first turn.").id
    observe(ledger, 600, layer="reference")
    page = ledger.browse("episodic")
    assert page.memories == [] and page.next
    page = ledger.browse("episodic", before=page.next)
    assert [it.id for it in page.memories] == [first] and page.next is None


def test_rewards_are_the_cards_that_were_given(frequent_snapshots, ledger):
    quests = [ledger.quest.open(f"Promise {n}").id for n in range(6)]
    cards = [ledger.quest.complete(id).card for id in quests[:5]]
    found, page = [], ledger.browse("rewards", limit=2)
    while found.extend(page.rewards) or page.next:
        page = ledger.browse("rewards", limit=2, before=page.next)
    assert [it.card for it in found] == cards[::-1]
    assert [it.id for it in ledger.browse("open_quests").quests] == quests[5:]


def test_the_player_browses_no_secret(story, player):
    seen = story.table.roll("1d6", "in the open").roll
    story.table.roll("1d6", "behind the screen", hidden=True)
    story.world.front("The plot", "gold", "digging", "A cave-in.")
    assert [it.id for it in player.browse("rolls").rolls] == [seen]
    assert player.browse("campaigns").campaigns[0].clocks == []
    assert len(story.browse("campaigns").campaigns[0].clocks) == 1
    with fails("forbidden"):
        player.browse("memories")


def test_the_log_reads_back_a_window_at_a_time(ledger):
    needle = position(ledger.memory.observe("a needle").id)
    observe(ledger, 25)
    found, pages, page = [], 1, ledger.log(text="needle", within=10)
    while found.extend(page.events) or page.earlier:
        page, pages = ledger.log(text="needle", within=10, before=page.earlier), pages + 1
    assert ([it.position for it in found], pages) == ([needle], 3)


@pytest.mark.parametrize(
    "words, expected",
    [
        ("timeline", "road"),
        ("series ash", "max_hp"),
        ("step 2", "bridge toll"),
        ("browse memories --limit 1", "--before"),
        ("browse rewards", "Find the miller"),
        ("browse campaigns", "mill open"),
    ],
)
def test_they_are_commands_too(story, cli, words, expected):
    ran = cli(*words.split())
    assert ran.status == 0 and expected in ran.out
