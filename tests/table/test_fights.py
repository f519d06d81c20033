from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger import Refused
from support.ledgers import fails, heal, hurt, open_ledger
from support.table import ruled, seen, showing


@pytest.fixture
def foes(table):
    table.add("ash", max_hp=40, ac=14, zone="door", attacks={"sword": "+5 1d8+3 slashing"})
    table.add("ogre", max_hp=90, ac=11, zone="door", kind="monster", resistances=["fire"])


def rolled(ledger):
    return [each.data for each in ledger.log(type="table.rolled").events]


def turn_of(table, name):
    while table.next().fight.turn != name:
        pass


def test_a_critical_hit_doubles_the_dice_and_not_the_number(ledger, table, foes):
    showing(ledger, table.attack, "ash", "ogre", extra="2d6", faces=20)
    damage = rolled(ledger)[-1]
    assert (damage["dice"], len(damage["faces"])) == ("2d8+4d6+3", 6)
    assert seen(ledger, "ogre").hp == 90 - sum(damage["faces"]) - 3


@pytest.mark.parametrize(
    "face, more, hit", [(5, {}, False), (6, {}, True), (7, {"cover": "half"}, False)]
)
def test_an_attack_and_its_damage_are_one_command(ledger, table, foes, face, more, hit):
    assert showing(ledger, table.attack, "ash", "ogre", faces=face, **more).success == hit
    assert (seen(ledger, "ogre").hp < 90) == hit


def test_each_damage_type_meets_its_own_resistance_and_owes_one_save(ledger, table, foes):
    table.cast("ogre", "Haste", concentration=True)
    showing(ledger, table.attack, "ash", "ogre", extra="4d6 fire", faces=15)
    steel, fire = (each["total"] for each in rolled(ledger)[-2:])
    assert (seen(ledger, "ogre").hp, len(table.state().owed)) == (90 - steel - fire // 2, 1)


@pytest.mark.parametrize(
    "who, condition, ranged, dice",
    [
        ("ogre", "prone", False, "2d20kh1+5"),
        ("ogre", "prone", True, "2d20kl1+5"),
        ("ogre", "restrained", True, "2d20kh1+5"),
        ("ogre", "invisible", False, "2d20kl1+5"),
        ("ash", "blinded", False, "2d20kl1+5"),
        ("ash", "invisible", False, "2d20kh1+5"),
        ("ash", "exhaustion", False, "1d20+3"),
    ],
)
def test_conditions_bear_on_attacks(table, foes, who, condition, ranged, dice):
    ruled(table.condition, who, condition)
    assert table.attack("ash", "ogre", ranged=ranged).dice == dice


def test_the_paralyzed_cannot_act_or_dodge(ledger, table, foes):
    ruled(table.condition, "ash", "paralyzed")
    with fails("incapacitated"):
        table.attack("ash", "ogre")
    dodge = showing(ledger, table.save, "ash", ability="dex", dc=5, reason="rocks", faces=20)
    assert dodge.success is False


def test_a_sword_does_not_reach_another_zone(table, foes):
    table.move("ogre", zone="gallery")
    with fails("out_of_reach"):
        table.attack("ash", "ogre")


def test_an_area_catches_its_zone_with_one_damage_roll(ledger, table, foes):
    for name, zone in (("elm", "Door"), ("oak", "door"), ("yew", "gallery")):
        table.add(name, max_hp=60, ac=10, zone=zone)
    table.area(
        "door",
        ability="dex",
        dc=11,
        reason="a blast",
        spare=["oak"],
        failure_effects=["6d6 cold"],
        success_effects=["half"],
    )
    saves = {each["who"]: each["success"] for each in rolled(ledger) if "who" in each}
    [total] = [each["total"] for each in rolled(ledger) if "who" not in each]
    assert list(saves) == ["ash", "ogre", "elm"]
    for name, creature in table.state().creatures.items():
        lost = 0 if name not in saves else total // 2 if saves[name] else total
        assert creature.max_hp - creature.hp == lost


def test_turns_go_round_in_order_and_skip_the_dead(ledger, table, foes):
    table.add("rat", max_hp=1, ac=10, kind="monster")
    order = table.initiative().fight.order
    assert list(order.values()) == sorted(order.values(), reverse=True)
    turns = [table.next().fight for _ in range(3)]
    assert [it.turn for it in turns] == [*list(order)[1:], next(iter(order))]
    assert (turns[-1].round, table.state().time) == (2, 6)
    hurt(ledger, "rat", 1)
    assert "rat" not in [table.next().fight.turn for _ in range(4)]
    with fails("in_a_fight"):
        table.rest("short")
    table.end_fight()
    assert list(table.state().creatures) == ["ash", "ogre"]


def test_a_save_that_is_owed_blocks_the_next_turn(ledger, table, foes):
    table.initiative()
    table.cast("ogre", "Haste", concentration=True)
    hurt(ledger, "ogre", 30)
    with fails("owed", "DC 15"):
        table.next()
    assert table.save("ogre").dc == 15
    hurt(ledger, "ash", 40)
    with fails("nothing_owed"):
        table.death_save("ash")
    turn_of(table, "ash")
    with fails("owed", "death"):
        table.next()
    table.death_save("ash")
    assert table.next().fight.turn == "ogre"


def test_a_repeated_save_is_owed_each_turn_until_it_is_made(ledger, table, foes):
    table.initiative()
    table.save("ash", ability="wis", dc=21, reason="a gaze", failure_effects=["frightened save"])
    ruled(table.effect, "ash", "Courage", bonus="5")
    for face, conditions in ((15, ["frightened"]), (16, [])):
        turn_of(table, "ash")
        assert (
            showing(ledger, table.save, "ash", faces=face).creatures["ash"].conditions == conditions
        )


def test_a_rounds_effect_lasts_until_the_same_turn_comes_again(ledger, table, foes):
    last = list(table.initiative().fight.order)[-1]
    table.next()
    ruled(table.effect, last, "Shield", ac=5, duration="1 round")
    armor = [seen(ledger, last).ac for _ in range(2) if table.next()]
    assert armor[0] == armor[1] + 5


def test_a_fight_is_resumed_in_the_next_session(table, foes):
    table.initiative()
    before = table.next().fight
    table.close()
    table.open("keep")
    assert table.state().fight == before


ACTS = [
    lambda it, a, b: it.table.attack(a, b, damage="2d6+1 fire + 1 cold", extra="1d4"),
    lambda it, a, b: it.table.area(
        "hall",
        ability="dex",
        dc=12,
        reason="fire",
        failure_effects=["2d6 fire", "stunned 1r save"],
        success_effects=["half"],
    ),
    lambda it, a, b: it.table.check(
        a,
        task=f"aid {b}",
        ability="wis",
        dc=9,
        target=b,
        success_effects=["stable", "heal 1d4"],
        failure_effects=["exhaustion"],
    ),
    lambda it, a, b: it.table.cast(a, "Ward", slot=1, concentration=True, duration="2r"),
    lambda it, a, b: ruled(it.table.effect, b, "Warded", caster=a, max_hp=4, ac=1, bonus="1d4"),
    lambda it, a, b: ruled(it.table.inspire, a),
    lambda it, a, b: it.table.amend(it.log(type="table.rolled", text=a).events[-1].id),
    lambda it, a, b: it.table.correct(it.log(text=a).events[-1].id, reason="a slip"),
    lambda it, a, b: it.table.save(a),
    lambda it, a, b: it.table.death_save(a),
    lambda it, a, b: hurt(it, a, 9),
    lambda it, a, b: heal(it, a, 6),
    lambda it, a, b: it.table.initiative(),
    lambda it, a, b: it.table.next(),
    lambda it, a, b: it.table.next(),
    lambda it, a, b: it.table.end_fight(),
    lambda it, a, b: it.table.rest("short", hit_dice={a: 1}),
    lambda it, a, b: it.table.rest("long"),
    lambda it, a, b: (it.table.close(), it.table.open("keep")),
]
NAMES = {"ash": "pc", "elm": "pc", "yew": "monster"}
names = st.sampled_from(sorted(NAMES))


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(ACTS), names, names), min_size=40, max_size=60),
    st.integers(),
)
def test_honest_play_keeps_the_invariants_and_audits_clean(tmp_path_factory, acts, seed):
    with open_ledger(tmp_path_factory.mktemp("play"), seed=seed) as ledger:
        ledger.table.open("keep")
        for name, kind in NAMES.items():
            ledger.table.add(name, max_hp=25, ac=10, kind=kind, zone="hall", classes={"cleric": 3})
            ledger.table.save(name, ability="con", dc=1, reason="a first roll")
        for act, one, other in acts:
            with suppress(Refused):
                act(ledger, one, other)
            for it in ledger.table.state().creatures.values():
                assert 0 <= it.hp <= it.max_hp and (it.life == "up") == (it.hp > 0)
                assert all(0 <= pool.left <= pool.max for pool in it.slots.values())
                assert it.life == "up" or it.concentration is None
        ledger.table.close()
        audit = ledger.audit(session=ledger.log().events[-1].session)
        assert (ledger.audit().problems, audit.problems, audit.verdict) == ([], [], "clean")
        assert ledger.replay().tables == [ledger.table.state()]
