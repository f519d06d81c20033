import pytest

from dreamledger.domain.table import commands
from dreamledger.domain.table.commands import Add, Damage, Delta, Open
from support.decider import Story
from support.ledgers import fails


def given(max_hp=20, **sheet):
    story = Story()
    story.when(lambda state, when: commands.open_table(state, Open("keep"), when))
    story.when(lambda state, _: commands.add(state, Add("ash", max_hp, 12, **sheet)))
    return story


def damage(story, amount, type="fire", critical=False):
    command = Damage("ash", "why", amount, True, type=type, critical=critical)
    return story.when(lambda state, _: commands.damage(state, command))[0].vitals


def delta(story, decide, amount, ruling=True):
    return story.when(lambda state, _: decide(state, Delta("ash", "why", amount, ruling)))[0].vitals


@pytest.mark.parametrize(
    "sheet, left",
    [
        ({}, 25),
        ({"resistances": ["fire"]}, 33),
        ({"vulnerabilities": ["fire"]}, 10),
        ({"resistances": ["fire"], "vulnerabilities": ["fire"]}, 26),
        ({"immunities": ["fire"], "vulnerabilities": ["fire"]}, 40),
        ({"resistances": ["cold"]}, 25),
    ],
)
def test_fifteen_fire_is_halved_before_it_is_doubled(sheet, left):
    assert damage(given(40, **sheet), 15).hp == left


def test_temporary_hit_points_go_first_and_never_add_up():
    story = given(10)
    delta(story, commands.offer_temp_hp, 8)
    after = damage(story, 3)
    assert (after.hp, after.temp_hp) == (10, 5)
    assert delta(story, commands.offer_temp_hp, 7).temp_hp == 7
    assert delta(story, commands.offer_temp_hp, 2).temp_hp == 7


@pytest.mark.parametrize("amount, life", [(4, "up"), (5, "dying"), (24, "dying"), (25, "dead")])
def test_massive_damage_kills(amount, life):
    assert damage(given(hp=5), amount).life == life


def test_a_monster_dies_at_zero():
    assert damage(given(kind="monster"), 20).life == "dead"


def test_damage_at_zero_fails_death_saves():
    story = given(hp=0)
    assert damage(story, 1, critical=True).failures == 2
    assert damage(story, 1).life == "dead"
    with fails("dead"):
        delta(story, commands.heal, 5)


def test_healing_wakes_the_dying_who_stay_prone():
    story = given(hp=0)
    damage(story, 1)
    after = delta(story, commands.heal, 3)
    assert (after.hp, after.life, after.conditions, after.failures) == (3, "up", ("prone",), 0)
    assert delta(story, commands.heal, 99).hp == 20


def test_an_amount_must_be_called_a_ruling():
    with fails("needs_ruling"):
        delta(given(), commands.heal, 3, ruling=False)


def test_a_name_is_used_once_and_hit_points_fit_the_maximum():
    with fails("name_taken"):
        given().when(lambda state, _: commands.add(state, Add("ash", 5, 10)))
    with fails("over_maximum"):
        given(hp=21)
