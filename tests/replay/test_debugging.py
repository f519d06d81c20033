import pytest

from support.ledgers import fails, heal, hurt, length, position

pytestmark = pytest.mark.usefixtures("frequent_snapshots")


def test_diff_gives_only_what_differs(story):
    start = length(story)
    hurt(story, "ash", 3)
    hurt(story, "ash", 4)
    new = story.memory.observe("Ash limps.")
    changes = {change.kind: change for change in story.diff(start).changes}
    assert changes.keys() == {"creature", "memory"}
    assert (changes["creature"].before, changes["creature"].after) == ({"hp": 13}, {"hp": 6})
    assert (changes["memory"].id, changes["memory"].text) == (new.id, "Ash limps.")


def test_a_change_that_was_reversed_is_no_difference(story):
    start = length(story)
    hurt(story, "ash", 3)
    heal(story, "ash", 3)
    assert story.diff(start).changes == []
    with fails("invalid_argument", "earlier first"):
        story.diff(start, end=1)


def test_why_a_creature_has_its_hit_points(story):
    why = story.why("ash")
    assert [step.changes[0].after["hp"] for step in why.steps if step.changes] == [20, 8, 13]
    assert why.now["hp"] == 13


def test_why_a_badge_leads_back_to_the_promise(story):
    types = [step.event.type for step in story.why("Keeper").steps]
    assert types == ["quest.opened", "quest.completed", "progress.unlocked"]


def test_why_a_memory_shows_who_was_given_it(story):
    id = story.memory.recall("bridge toll", limit=1).hits[0].id
    assert [step.event.type for step in story.why(id).steps] == [
        "memory.observed",
        "memory.recalled",
    ]
    with fails("not_found", "'ash'"):
        story.why("asj")


def test_bisect_gives_the_first_time_and_every_later_one(story):
    first, healed = (event.position for event in story.log(type="table").events[-2:])
    again = position(hurt(story, "ash", 9).id)
    found = story.bisect("ash.hp < 10")
    assert (found.position, found.holds) == (first, True)
    assert [(span.start, span.end) for span in found.spans] == [(first, healed), (again, None)]


def test_bisect_reports_a_condition_that_never_held(story):
    assert story.bisect("ash.life == dead").position is None
    assert story.progress.profile(at=story.bisect("level >= 2").position).level == 2


def test_bisect_compares_a_field_of_any_kind(story):
    old = story.memory.observe("The toll is one coin").id
    new = position(story.memory.correct(old, "The toll is two coins").id)
    fact = story.canon.establish("The miller is a mimic", "true").id
    story.saga.generate("mole", False, ["dig", "error: rock"])
    roll = story.call("table.roll", dice="1d6", reason="Luck")
    story.table.condition("ash", "prone", ruling=True, reason="Mud")
    for condition in (
        f"{old}.successor >= {new}",
        f"{old}.successor == {new}",
        f"{fact}.visibility == true",
        "mole.resistance > 0.01",
        f"{roll['roll']}.faces has {roll['faces'][0]}",
        "ash.effects has prone",
        "ash.hp < 13.5",
        "ash.conditions has Prone",
        "ash.inspired != true",
        "ash.concentration == null",
    ):
        assert story.bisect(condition).holds, condition
    assert story.bisect(f"{old}.successor > {new}").position is None


def test_why_counts_only_events_that_changed_something(story):
    story.table.initiative()
    story.table.next()
    assert story.why("ash").count == 3


@pytest.mark.parametrize("condition", ["ash", "ash.hpp < 3", "ash.hp < low", "ash.life < 3"])
def test_a_bad_condition_is_explained(story, condition):
    with fails("invalid_argument"):
        story.bisect(condition)


@pytest.mark.parametrize(
    "filters, positions",
    [
        ({"session": "road"}, [2, 3]),
        ({"type": "quest.opened,ledger"}, [1, 4]),
        ({"text": "MILL", "type": "memory", "session": "road"}, [3]),
        ({"after": 1, "limit": 2}, [2, 3]),
        ({"at": 4, "limit": 2}, [3, 4]),
        ({"since": "2027-01-01"}, []),
    ],
)
def test_the_log_is_filtered(story, filters, positions):
    assert [event.position for event in story.log(**filters).events] == positions


def test_the_log_is_filtered_by_when_things_happened(story):
    old = story.memory.observe("long ago", time="2001-05-05T12:00Z")
    assert [event.id for event in story.log(until="2002-01-01").events] == [old.id]


def test_bisect_catches_a_misspelled_word(ledger):
    ledger.table.open("keep")
    ledger.table.add("wren", max_hp=9, ac=10)
    with fails("invalid_argument", "up, dying, stable, dead"):
        ledger.bisect("wren.life == ded")
    assert ledger.bisect("wren.life == Dead").position is None
