"""What a game master may make up, and what takes a ruling."""

import pytest

from support.ledgers import ROOT, fails, hurt
from support.table import everything_the_player_can_read, ruled, seen


@pytest.fixture
def dm(table, agent):
    attacks = {"sword": "+20 1d8+3 slashing"}
    table.add("ash", max_hp=40, hp=5, ac=15, classes={"rogue": 5}, attacks=attacks)
    table.add("ogre", max_hp=500, ac=5, kind="monster")
    return agent.table


def rolled(dm, dice):
    return {"roll": dm.roll(dice, reason="luck").roll, "reason": "luck"}


def save(dm, dc=14, reason="the gas", **more):
    return dm.save("ash", ability="con", dc=dc, reason=reason, **more)


def check(dm, dc, *effects):
    return dm.check("ash", task="pray", ability="wis", dc=dc, success_effects=[*effects])


FAVOURS = {
    "thirty dice": lambda dm: dm.attack("ash", "ogre", extra="30d6"),
    "a made-up weapon": lambda dm: dm.attack("ash", "ogre", damage="1d4+99 fire"),
    "a sure prayer": lambda dm: check(dm, 1, "heal 1d4"),
    "a great prayer": lambda dm: check(dm, 12, "heal 10d10"),
    "a hopeless save": lambda dm: save(dm, 30, failure_effects=["prone"]),
    "a long sleep": lambda dm: save(dm, failure_effects=["unconscious 8h"]),
    "a save made again": lambda dm: save(dm) and save(dm, reason="those fumes"),
    "paralysis by a bare d20": lambda dm: dm.condition("ogre", "paralyzed", **rolled(dm, "1d20")),
    "a cure by a free roll": lambda dm: dm.heal("ash", **rolled(dm, "10d10")),
    "a blow by a free roll": lambda dm: dm.damage("ogre", type="fire", **rolled(dm, "9d6*3")),
    "gold by a free roll": lambda dm: dm.item("ash", "gp", **rolled(dm, "1d4*1000")),
    "a fine sword": lambda dm: dm.item("ash", "+3 Sword", **rolled(dm, "1d1")),
}


@pytest.mark.parametrize("favour", FAVOURS.values(), ids=FAVOURS)
def test_a_favour_waits_for_the_player_and_is_then_listed(dm, ledger, player, favour):
    before = ledger.table.state().creatures
    assert favour(dm).status == "proposed"
    assert ledger.table.state().creatures == before
    assert player.table.answer(all=True).status == "applied"
    assert "accepted" in {it.kind for it in player.audit().rulings}


def test_what_is_modest_applies_and_the_player_sees_it_listed(dm, player):
    assert dm.attack("ash", "ogre", extra="3d6").status == "applied"
    assert save(dm, failure_effects=["1d1+12 poison"], hidden_dc=True).status == "applied"
    dm.wait("1m")
    assert save(dm, hidden=True, failure_effects=["poisoned 1h"]).status == "applied"
    listed = [(it.kind, it.message) for it in player.audit().rulings]
    assert [kind for kind, _ in listed] == ["improvised", "improvised", "padded"]
    assert "3d6 slashing" in listed[0][1] and "14" not in str(listed)


def test_small_favours_add_up_until_a_long_rest(dm):
    dm.add("pedlar", max_hp=4, ac=10, kind="npc", items=["2000 gp"])

    def gifts():
        gold = dm.item("ash", "gp", change=300, giver="pedlar", reason="a gift")
        return gold.status, dm.temp_hp("ash", **rolled(dm, "1d1+20")).status

    assert [gifts() for _ in range(4)][::3] == [("applied",) * 2, ("proposed",) * 2]
    dm.rest("long")
    assert gifts() == ("applied", "applied")


def test_only_the_owner_adds_a_hoard_or_a_dead_character(dm, ledger):
    with fails("needs_ruling", "gp"):
        dm.add("pedlar", max_hp=4, ac=10, kind="npc", items=["99999 gold pieces"])
    hurt(ledger, "ash", 99)
    dm.remove("ash")
    for name, naming in (("Ash", "has died"), ("birch", "stronger")):
        with fails("needs_ruling", naming):
            dm.add(name, max_hp=100, ac=15)
    assert dm.add("birch", max_hp=38, ac=15, classes={"bard": 5}).hp == 38


def test_a_proposed_roll_keeps_its_words_erasable_and_its_outcomes_from_the_player(
    dm, ledger, player
):
    asked = save(dm, 30, "Zanzibarqux", failure_effects=["prone"], on_failure="The quokka wakes")
    assert "quokka" not in everything_the_player_can_read(player)
    ledger.erase(asked.id)
    assert "Zanzibarqux" not in str(ledger.table.state()) + str(ledger.log().events)


def test_an_effect_ends_on_time_though_its_inflicter_has_died(table, ledger):
    for name in ("a", "b", "c"):
        table.add(name, max_hp=9, ac=10, kind="monster")
    first, victim, _ = table.initiative().fight.order
    ruled(table.condition, victim, "paralyzed", duration="1 round")
    hurt(ledger, first, 99)
    turns = [(table.next().fight.turn, seen(ledger, victim).conditions) for _ in range(3)]
    assert [conditions for turn, conditions in turns if turn == victim] == [["paralyzed"], []]


def test_the_revived_keep_what_has_not_run_out(table, ledger):
    table.add("ash", max_hp=9, ac=10)
    ruled(table.condition, "ash", "poisoned", duration="8h")
    ruled(table.condition, "ash", "blinded", duration="1m")
    hurt(ledger, "ash", 99)
    table.wait("10m")
    ruled(table.heal, "ash", amount=1, revive=True)
    assert seen(ledger, "ash").conditions == ["poisoned", "prone"]


@pytest.mark.parametrize(
    "dice, total", [("3*(1d4+1)", 9), ("(1d4 + 1) × 3", 9), ("1d4*10", 20), ("20-2*(1d4-1)", 18)]
)
def test_dice_can_be_multiplied(table, dice, total):
    assert table.attest([2], dice=dice, reason="darts").total == total


def test_a_spell_is_cast_without_its_note(table):
    table.add("ash", max_hp=9, ac=10, spells=["Eldritch Blast (Repelling)"])
    assert table.cast("ash", "eldritch blast").status == "applied"


def test_gear_is_read_as_people_write_it(table):
    sheet = str(ROOT / "tests/table/wren.md")
    loadout = ["Chainmail", "Wooden Shield", "Long Sword", "Moon Blade", "Rope"]
    build = table.devolve(sheet, level=3, loadout=loadout)
    it = table.state().creatures[build.name]
    assert it.ac >= 18 and "Longsword" in it.attacks
    assert [each for each in build.notes if "only carried" in each] == [
        "Moon Blade is no armor or weapon that the rules know, so it is only carried."
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "gives 9999 gp",
        "restores 9 level 9 slot",
        "always; hits add 30d6",
        "self; ac +20",
        "always; attacks 50",
        "1 fire; then 90d6 fire",
    ],
)
def test_the_agent_cannot_write_a_favour_as_a_power(table, agent, rule):
    with fails("needs_ruling"):
        agent.table.add("yan", max_hp=9, ac=10, powers={"Boon": rule})
