"""Class features, masteries, traits and things that are used up. Each ends in a clean audit."""

import pytest

from dreamledger import Refused
from dreamledger.adapters.table.shipped_rules import SRD
from dreamledger.domain.table.characters.classes import CLASSES
from support.ledgers import fails, hurt
from support.table import ruled, seen, showing

STRONG = {"max_hp": 60, "ac": 12, "abilities": {"str": 16, "dex": 16, "wis": 16, "cha": 16}}


@pytest.fixture
def dummy(table):
    table.add("dummy", max_hp=900, ac=10, kind="monster")


def last(ledger, kind="attack"):
    declared = (it.data for it in ledger.log(type="table.declared").events)
    return [it for it in declared if it["kind"] == kind][-1]


def damage(ledger):
    return [it["dice"] for it in last(ledger)["on_success"]["damage"]]


def turn_of(table, name):
    table.initiative()
    while table.state().fight.turn != name:
        table.next()


@pytest.mark.parametrize("name", CLASSES)
def test_every_feature_of_a_class_is_used_or_says_why_not(table, ledger, dummy, name):
    named = [it for it, line in SRD.features.items() if line.startswith("named")]
    table.add("hero", classes={name: 5}, features=named, **STRONG)
    own = [it for it, line in SRD.features.items() if line.startswith(name)]
    used = 0
    for feature in own:
        table.rest("long")
        try:
            table.use("hero", feature, choice="Wolf" if feature == "Wild Shape" else None)
            used += 1
        except Refused as refusal:
            assert refusal.code in ("not_found", "wrong_operation", "over_maximum", "no_hit")
    assert used or name in ("bard", "ranger", "warlock", "wizard")


def test_vex_helps_only_its_wielders_next_attack(table, ledger, dummy):
    for name in ("nim", "ash"):
        table.add(name, classes={"rogue": 1}, attacks={"Rapier": "+5 1d8+3 piercing"}, **STRONG)
    showing(ledger, table.attack, "nim", "dummy", faces=15)
    showing(ledger, table.attack, "ash", "dummy", faces=1)
    showing(ledger, table.attack, "nim", "dummy", faces=[1, 1])
    showing(ledger, table.attack, "nim", "dummy", faces=1)


def test_graze_hurts_on_a_miss_and_only_mastered_weapons_do(table, ledger, dummy):
    arms = dict.fromkeys(("Glaive", "Club", "Greatsword"), "+5 1d10+3 slashing")
    table.add("ash", classes={"paladin": 1}, attacks=arms, **STRONG)
    for weapon in ("Glaive", "Greatsword"):
        showing(ledger, table.attack, "ash", "dummy", weapon, faces=2)
    assert seen(ledger, "dummy").hp == 897


def test_nick_spares_the_bonus_action_once_and_adds_no_modifier(table, ledger, dummy, agent):
    table.add("nim", classes={"rogue": 2}, attacks={"Dagger": "+5 1d4+3 piercing"}, **STRONG)
    turn_of(table, "nim")
    agent.table.attack("nim", "dummy")
    agent.table.attack("nim", "dummy", bonus=True)
    assert damage(ledger) == ["1d4+3", "-3"]
    agent.table.use("nim", "Cunning Action")
    with fails("no_action"):
        agent.table.attack("nim", "dummy", bonus=True)


def test_a_flurry_gives_two_more_attacks(table, dummy, agent):
    table.add("po", classes={"monk": 2}, attacks={"fist": "+5 1d6+3 bludgeoning"}, **STRONG)
    turn_of(table, "po")
    agent.table.use("po", "Flurry of Blows")
    for _ in range(3):
        agent.table.attack("po", "dummy")
    with fails("no_action"):
        agent.table.attack("po", "dummy")


def test_frenzy_needs_both_rage_and_recklessness_and_comes_once_a_turn(table, ledger, dummy):
    arms = {"axe": "+6 1d12+3 slashing"}
    table.add("bru", classes={"barbarian": 5}, features=["Frenzy"], attacks=arms, **STRONG)
    turn_of(table, "bru")
    table.use("bru", "Rage")
    showing(ledger, table.attack, "bru", "dummy", faces=15)
    assert "2d6" not in damage(ledger)
    table.use("bru", "Reckless Attack")
    for is_first in (True, False):
        showing(ledger, table.attack, "bru", "dummy", faces=[15, 15])
        assert ("2d6" in damage(ledger)) == is_first


def test_a_trip_costs_a_die_of_sneak_attack(table, ledger, dummy):
    table.add("nim", classes={"rogue": 5}, attacks={"Dagger": "+40 1d4+3 piercing"}, **STRONG)
    with fails("no_sneak_attack"):
        table.attack("nim", "dummy", rider="trip")
    table.attack("nim", "dummy", rider="trip", advantage=True)
    assert damage(ledger) == ["1d4+3", "2d6"]
    assert (last(ledger, "save")["ability"], last(ledger, "save")["dc"]) == ("dex", 14)


def test_a_druid_fights_as_the_beast(table, ledger, dummy):
    table.add("fern", classes={"druid": 2}, **STRONG | {"ac": 16})
    with fails("wrong_shape"):
        table.use("fern", "Wild Shape", choice="Brown Bear")
    fern = table.use("fern", "Wild Shape", choice="wolf").creatures["fern"]
    assert (fern.ac, fern.temp_hp, list(fern.attacks)) == (12, 2, ["Bite"])
    assert table.attack("fern", "dummy").dice == "1d20+4"
    table.wait("1h")
    assert seen(ledger, "fern").ac == 16


def test_slots_come_back_by_the_rules(table, ledger):
    table.add("mira", classes={"wizard": 5}, **STRONG)
    table.add("sol", classes={"sorcerer": 5}, **STRONG)
    for name in ("mira", "sol"):
        table.cast(name, "Misty Step")
        table.cast(name, "Shield")
        table.cast(name, "Shield")
    slots = table.use("mira", "Arcane Recovery").creatures["mira"].slots
    assert (slots["1"].left, slots["2"].left) == (3, 3)
    sol = table.use("sol", "Create Spell Slot", choice="2").creatures["sol"]
    assert (sol.slots["2"].left, sol.uses["Sorcery Points"].left) == (3, 2)


def test_a_bards_die_is_the_rules_own(table, ledger):
    table.add("lyr", classes={"bard": 5}, **STRONG)
    table.add("ash", **STRONG)
    roll = table.check("ash", task="leap", ability="str", dc=15).roll
    table.amend(roll, spend="Bardic Inspiration", payer="lyr", add="1d12")
    assert ledger.log(type="table.rolled").events[-1].data["dice"] == "1d8"


def test_a_monk_deflects(table, ledger):
    table.add("po", classes={"monk": 5}, **STRONG)
    table.add("ash", attacks={"club": "+5 30 bludgeoning"}, **STRONG)
    assert showing(ledger, table.attack, "ash", "po", faces=15).reactions == {
        "po": ["Deflect Attacks"]
    }
    table.react("po", "Deflect Attacks")
    assert seen(ledger, "po").hp == 30 + ledger.log(type="table.rolled").events[-1].data["total"]


def test_life_is_preserved_only_up_to_half(table, ledger):
    table.add("os", classes={"cleric": 3}, features=["Preserve Life"], **STRONG)
    table.add("ash", hp=27, **STRONG)
    table.add("nim", hp=1, **STRONG)
    table.use("os", "Preserve Life", targets=["nim", "ash", "os"])
    assert [seen(ledger, it).hp for it in ("os", "ash", "nim")] == [60, 30, 13]


def test_a_kill_blesses_the_warlock(table, ledger):
    table.add("se", classes={"warlock": 3}, features=["Dark One's Blessing"], **STRONG)
    table.add("rat", max_hp=1, ac=1, kind="monster")
    table.cast("se", "Magic Missile", targets=["rat"])
    assert seen(ledger, "se").temp_hp == 6


def test_a_troll_heals_unless_it_was_burnt(table, ledger):
    table.spawn("Troll", name="troll")
    hurt(ledger, "troll", 50)
    table.initiative()
    before = seen(ledger, "troll").hp
    assert table.next().creatures["troll"].hp == before + 15
    ruled(table.damage, "troll", amount=20, type="fire")
    assert table.next().creatures["troll"].hp == before - 5


def test_a_zombie_may_stay_up_but_not_after_radiant_damage(table, ledger):
    table.add("os", **STRONG)
    stood = []
    for number, type in enumerate(["slashing"] * 8 + ["radiant"] * 8):
        table.spawn("Zombie", name=(name := f"z{number}"))
        for amount in (14, 1):
            ruled(table.damage, name, amount=amount, type=type)
        stood.append((seen(ledger, name).hp, seen(ledger, name).conditions))
    assert (1, []) in stood[:8] and stood[8:] == [(0, [])] * 8


def test_knocking_out_and_a_death_ward_leave_one_hit_point(table, ledger):
    table.add("ash", classes={"cleric": 9}, attacks={"club": "+5 30 bludgeoning"}, **STRONG)
    table.spawn("Bandit", name="bandit")
    showing(ledger, table.attack, "ash", "bandit", knock_out=True, faces=15)
    bandit = seen(ledger, "bandit")
    assert (bandit.hp, bandit.conditions) == (1, ["prone", "unconscious"])
    table.cast("ash", "Death Ward", targets=["ash"])
    ruled(table.damage, "ash", amount=500, type="fire")
    assert (seen(ledger, "ash").hp, seen(ledger, "ash").effects) == (1, [])


def test_protection_hampers_only_the_undead_and_their_kin(table):
    table.add("os", classes={"cleric": 1}, **STRONG | {"max_hp": 500})
    table.cast("os", "Protection from Evil and Good", targets=["os"])
    table.spawn("Zombie")
    table.spawn("Wolf")
    assert ["kl" in table.attack(it, "os").dice for it in ("Zombie", "Wolf")] == [True, False]


def test_a_spell_of_two_parts_and_one_with_a_weapon(table, ledger, dummy):
    table.add("se", classes={"sorcerer": 5}, attacks={"Spear": "+1 1d6-1 piercing"}, **STRONG)
    table.cast("se", "Ice Knife", slot=2, targets=["dummy"])
    assert (damage(ledger), last(ledger, "save")["on_failure"]["damage"][0]["dice"]) == (
        ["1d10"],
        "3d6",
    )
    table.cast("se", "True Strike", targets=["dummy"])
    assert (last(ledger)["dice"], damage(ledger)) == ("1d20+6", ["1d6", "1d6+3"])


def test_potions_and_berries_are_used_up(table, ledger):
    table.add("fern", classes={"druid": 1}, hp=1, items=["Potion of Healing"], **STRONG)
    table.cast("fern", "Goodberry")
    assert table.use("fern", "goodberry").creatures["fern"].hp == 2
    fern = table.use("fern", "potion of healing").creatures["fern"]
    assert 6 <= fern.hp <= 12 and fern.items == {"Goodberry": 9}
    with fails("not_found"):
        table.use("fern", "Potion of Healing")


def test_a_tool_adds_proficiency_and_with_a_skill_advantage(table):
    kit = {"items": ["Thieves' Tools"], "skills": ["sleight_of_hand"], **STRONG}
    table.add("nim", classes={"rogue": 1}, **kit)
    check = {"ability": "dex", "dc": 10, "tool": "thieves’ tools"}
    assert table.check("nim", task="pick the lock", **check).dice == "1d20+5"
    assert (
        table.check("nim", task="jam the trap", skill="sleight_of_hand", **check).dice
        == "2d20kh1+5"
    )
    with fails("not_found"):
        table.check("nim", task="brew", ability="int", dc=10, tool="Herbalism Kit")


def test_a_cleric_prepares_other_spells_of_the_class(table, ledger):
    table.add("os", classes={"cleric": 1}, spells=["Guidance", "Bless"], **STRONG)
    for wrong in ("Magic Missile", "Hold Person"):
        with fails("not_prepared"):
            table.rest("long", caster="os", prepare=[wrong])
    with fails("too_many"):
        table.rest(
            "long", caster="os", prepare=["Bane", "Bless", "Command", "Sanctuary", "Cure Wounds"]
        )
    table.rest("long", caster="os", prepare=["bane", "Command"])
    assert seen(ledger, "os").spells == ["Guidance", "Bane", "Command"]


def test_a_fight_shares_the_xp_of_those_overcome(table, ledger):
    for name in ("ash", "nim"):
        table.add(name, classes={"fighter": 1}, **STRONG)
    table.spawn("Ogre", count=3)
    table.initiative()
    ruled(table.damage, "Ogre 1", amount=100, type="fire")
    assert table.end_fight(overcome=["Ogre 2"]).creatures["nim"].xp == 450
    assert "has the XP for level 2" in table.scene().text


def test_a_sheet_gets_attacks_from_its_items_and_features_from_its_subclass(table, ledger, dummy):
    kit = {"items": ["3 javelins", "Rope"], "features": ["Berserker"], **STRONG}
    bru = table.add("bru", classes={"barbarian": 3}, **kit)
    assert bru.attacks == {"javelins": "+5 1d6+3 piercing"} and "Frenzy" in bru.features
    table.use("bru", "Rage")
    table.attack("bru", "dummy", ranged=True)
    assert damage(ledger) == ["1d6+3", "2"]


def test_only_a_spell_at_a_point_catches_its_caster(table):
    table.add("os", classes={"cleric": 5}, zone="pool", **STRONG)
    table.add("eel", max_hp=900, ac=10, kind="monster", zone="pool")
    assert table.cast("os", "Spirit Guardians", zone="pool").creatures["os"].hp == 60
    assert table.cast("os", "Fireball", zone="pool").creatures["os"].hp < 60


def test_a_grapple_ends_with_the_grappler(table, ledger):
    table.add("ash", **STRONG | {"ac": 1})
    table.spawn("Crocodile", name="croc")
    while "grappled" not in seen(ledger, "ash").conditions:
        table.attack("croc", "ash")
    hurt(ledger, "croc", 100)
    assert seen(ledger, "ash").conditions == []


def test_a_specter_drains_what_it_deals(table, ledger):
    table.add("ash", **STRONG | {"ac": 1})
    table.spawn("Specter")
    for _ in range(3):
        table.attack("Specter", "ash")
    assert seen(ledger, "ash").max_hp == seen(ledger, "ash").hp < 60


def test_modest_loot_needs_no_ruling_and_is_listed(table, ledger, agent):
    table.add("nim", classes={"rogue": 3}, **STRONG)
    loot = {"found": True, "reason": "in the chest"}
    assert agent.table.item("nim", "Potion of Healing", **loot).status == "applied"
    assert any("Potion of Healing" in it.message for it in ledger.audit().rulings)
    assert agent.table.item("nim", "Potion of Supreme Healing", **loot).status == "proposed"


@pytest.mark.parametrize("order", [("ash", "mira"), ("mira", "ash")])
def test_a_shield_lasts_until_its_casters_turn(table, ledger, order):
    table.add("ash", attacks={"club": "+0 1d4 bludgeoning"}, **STRONG)
    table.add("mira", classes={"wizard": 1}, spells=["Shield"], **STRONG)
    while tuple(table.initiative().fight.order) != order:
        table.end_fight()
    if order[0] == "mira":
        table.next()
    showing(ledger, table.attack, "ash", "mira", faces=13)
    table.react("mira", "Shield")
    assert seen(ledger, "mira").ac == 17
    table.next()
    assert seen(ledger, "mira").ac == 12


def test_damage_breaks_a_turning_and_an_attack_a_hiding(table, ledger):
    arms = {"attacks": {"club": "+5 1 bludgeoning"}, "features": ["Life Domain"]}
    table.add("os", classes={"cleric": 3}, spells=["Command"], **arms, **STRONG)
    table.add("bones", max_hp=50, ac=1, kind="monster")
    table.add("ghast", max_hp=50, ac=1, powers={"Gaze": "frightened; until damage"})
    table.use("ghast", "Gaze", targets=["bones"])
    table.cast("os", "Aid", targets=["os"])
    hide = {"task": "hide", "ability": "dex", "dc": 10, "success_effects": ["invisible"]}
    showing(ledger, table.check, "os", faces=15, **hide)
    assert [seen(ledger, it).conditions for it in ("os", "bones")] == [
        ["invisible"],
        ["frightened"],
    ]
    showing(ledger, table.attack, "os", "bones", faces=[10, 10])
    assert [seen(ledger, it).conditions for it in ("os", "bones")] == [[], []]
