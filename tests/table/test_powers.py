"""Spells, features and monsters that code works by itself. Each test ends in a clean audit."""

import pytest

from dreamledger.adapters.table.shipped_rules import SRD
from dreamledger.domain.table.powers.vocabulary import checked, filled, read
from support.forgery import rechain
from support.ledgers import fails, hurt, open_ledger
from support.table import seen, showing

CASTER = {"max_hp": 500, "ac": 12, "abilities": {"int": 18, "dex": 14}}


@pytest.fixture
def mira(table):
    table.add("mira", classes={"wizard": 9}, **CASTER)
    table.add("dummy", max_hp=5000, ac=1, kind="monster")
    return table


def declared(ledger):
    return [it.data for it in ledger.log(type="table.declared").events]


def damage_of(terms, outcome="on_success"):
    return [f"{it['dice']} {it['type']}" for it in terms[outcome].get("damage", ())]


def test_all_that_is_shipped_can_be_read():
    features = (it.partition(";")[2] for it in SRD.features.values())
    actions = (it for each in SRD.monsters.values() for it in each.powers.values())
    assert len([checked(it) for it in (*SRD.spells.values(), *features, *actions)]) > 1500


def test_every_spell_that_code_knows_can_be_cast_at_any_slot(table, ledger):
    table.add("mira", classes={"wizard": 20}, slots=[20] * 9, **CASTER)
    for number, (name, text) in enumerate(SRD.spells.items()):
        power = read(filled(text, dict.fromkeys(("slot", "up", "tier", "mod"), 9)))
        if (
            not power.works
            or power.attack == "weapon"
            or power.after_a_hit
            or power.revives
            or power.on_self
        ):
            continue
        table.add(target := f"t{number}", max_hp=900, ac=1, kind="monster")
        slot = power.level and min(power.level + number % 3, 9)
        cast = table.cast("mira", name, slot=slot, targets=[target])
        assert len(cast.events) > 1 or power.then or power.only or power.ends or power.conditions, (
            name
        )
        table.remove(target)
        table.rest("long")


@pytest.mark.parametrize(
    "spell, more, dice",
    [
        ("Fireball", {"slot": 5}, ["10d6 fire"]),
        ("Sacred Flame", {}, ["2d8 radiant"]),
        ("Ice Storm", {"slot": 5}, ["3d10 bludgeoning", "4d6 cold"]),
        ("Spirit Guardians", {"choice": "necrotic"}, ["3d8 necrotic"]),
    ],
)
def test_a_save_has_the_casters_dc_and_the_slots_dice(mira, ledger, spell, more, dice):
    mira.cast("mira", spell, targets=["dummy"], **more)
    [terms] = declared(ledger)
    assert (terms["dc"], damage_of(terms, "on_failure")) == (16, dice)


def test_darts_and_rays_grow_with_the_slot(mira, ledger):
    darts = mira.cast("mira", "magic missile", slot=2, targets=["dummy"])
    assert sum(it.type == "table.damaged" for it in darts.events) == 4
    mira.cast("mira", "Scorching Ray", slot=3, targets=["dummy"])
    assert [damage_of(it) for it in declared(ledger)] == [["2d6 fire"]] * 4


def test_hex_marks_each_hit_and_lasts_by_its_slot(mira, ledger):
    mira.cast("mira", "Hex", slot=3, targets=["dummy"])
    assert seen(ledger, "mira").effects[0].left == 8 * 3600
    mira.cast("mira", "Eldritch Blast", targets=["dummy"])
    assert [damage_of(it) for it in declared(ledger)] == [["1d10 force", "1d6 necrotic"]] * 2
    mira.cast("mira", "Bless", targets=["mira"])
    assert seen(ledger, "dummy").effects == []
    assert mira.save("mira", ability="str", dc=10, reason="a shove").dice == "1d20+1d4"


def test_guiding_bolt_helps_one_attack_and_mage_armor_sets_the_base(mira, ledger):
    while not seen(ledger, "dummy").effects:
        mira.cast("mira", "Guiding Bolt", targets=["dummy"])
    for _ in range(2):
        mira.cast("mira", "Fire Bolt", targets=["dummy"])
    assert ["kh" in it["dice"] for it in declared(ledger)[-2:]] == [True, False]
    assert mira.cast("mira", "Mage Armor", targets=["mira"]).creatures["mira"].ac == 15


def test_a_smite_follows_a_hit_and_doubles_on_a_critical(table, ledger):
    table.add("pal", max_hp=40, ac=18, classes={"paladin": 5}, attacks={"sword": "+5 1d8 slashing"})
    table.spawn("Troll")
    with fails("no_hit"):
        table.cast("pal", "Divine Smite")
    showing(ledger, table.attack, "pal", "Troll", faces=20)
    table.cast("pal", "Divine Smite", slot=2)
    assert ledger.log(type="table.rolled").events[-1].data["dice"] == "6d8"
    hurt(ledger, "pal", 20)
    assert table.use("pal", "Lay On Hands", amount=7, targets=["pal"]).creatures["pal"].hp == 27


def test_rage_and_sneak_attack_add_themselves(table, ledger):
    arms = {"max_hp": 50, "ac": 14, "abilities": {"str": 16, "dex": 17}}
    table.add("bru", classes={"barbarian": 5}, attacks={"axe": "+6 1d12+3 slashing"}, **arms)
    table.add("nim", classes={"rogue": 5}, attacks={"rapier": "+6 1d8+3 piercing"}, **arms)
    table.add("dummy", max_hp=500, ac=1, kind="monster")
    table.attack("nim", "dummy")
    table.use("bru", "Rage")
    hurt(ledger, "bru", 10)
    table.initiative()
    table.attack("bru", "dummy")
    for _ in range(2):
        showing(ledger, table.attack, "nim", "dummy", faces=[10, 10])
    attacks = [damage_of(it) for it in declared(ledger) if it["kind"] == "attack"]
    rapier = "1d8+3 piercing"
    assert attacks == [
        [rapier],
        ["1d12+3 slashing", "2 slashing"],
        [rapier, "3d6 piercing"],
        [rapier],
    ]
    assert seen(ledger, "bru").hp == 45


def test_a_monster_has_every_action_and_its_breath_recharges(mira, ledger, player):
    mira.spawn("young black dragon", name="wyrm")
    assert {*seen(ledger, "wyrm").powers} == {"Amphibious", "Multiattack", "Rend", "Acid Breath"}
    assert player.table.state().creatures["wyrm"].powers == {}
    mira.initiative(who=["wyrm"])
    mira.use("wyrm", "acid breath", targets=["mira", "dummy"])
    assert damage_of(declared(ledger)[-1], "on_failure") == ["14d6 acid"]
    with fails("not_enough"):
        mira.use("wyrm", "Acid Breath", targets=["mira"])
    assert any(mira.next() and seen(ledger, "wyrm").uses["Acid Breath"].left for _ in range(40))


def test_a_stat_block_casts_at_its_own_level_and_its_hits_have_riders(mira, ledger):
    for name in ("Mage", "Ghoul"):
        mira.spawn(name)
    mira.cast("Mage", "Fireball", targets=["dummy"])
    assert damage_of(declared(ledger)[-1], "on_failure") == ["9d6 fire"]
    while not mira.attack("Ghoul", "dummy", attack="Claw").success:
        pass
    assert (declared(ledger)[-1]["ability"], declared(ledger)[-1]["dc"]) == ("con", 10)


@pytest.mark.parametrize("face, averted", [(11, True), (12, False), (20, False)])
def test_shield_turns_only_a_hit_that_it_can(table, ledger, face, averted):
    table.add("mira", classes={"wizard": 1}, spells=["Shield"], **CASTER | {"max_hp": 30})
    table.add("rival", max_hp=9, ac=9, attacks={"club": "+5 1d4+30 bludgeoning"})
    assert showing(ledger, table.attack, "rival", "mira", faces=face).reactions == {
        "mira": ["Shield"]
    }
    if averted:
        assert not ledger.call("table.react", who="mira", **{"with": "shield"})["success"]
        assert (seen(ledger, "mira").hp, seen(ledger, "mira").ac) == (30, 17)
    with fails("too_late" if averted else "incapacitated"):
        table.react("mira", "Shield")


def test_uncanny_dodge_halves(table, ledger, cli):
    table.add("nim", max_hp=40, ac=10, classes={"rogue": 5})
    table.add("rival", max_hp=9, ac=9, attacks={"club": "+5 4d6 bludgeoning"})
    taken = 40 - showing(ledger, table.attack, "rival", "nim", faces=15).creatures["nim"].hp
    assert cli("table", "react", "nim", "Uncanny Dodge").status == 0
    assert seen(ledger, "nim").hp == 40 - taken // 2


def test_going_over_the_turns_actions_needs_a_reason(table, ledger, agent):
    table.add("fia", max_hp=40, ac=10, classes={"fighter": 5}, attacks={"axe": "+5 1d8 slashing"})
    table.add("dummy", max_hp=500, ac=1, kind="monster")
    table.initiative(who=["fia"])
    for surge in (False, True):
        agent.table.use("fia", "Action Surge") if surge else None
        for _ in range(2):
            agent.table.attack("fia", "dummy")
        with fails("no_action"):
            agent.table.attack("fia", "dummy")
    agent.table.attack("fia", "dummy", reason="a potion of speed")
    assert [it.kind for it in ledger.audit().rulings] == ["over"]


def test_homebrew_is_written_in_the_same_words(mira, ledger):
    lance = "level 1; ranged attack; {2+up}d6 cold; restrained; for 1 round"
    mira.add("yan", classes={"wizard": 3}, powers={"Frost Lance": lance}, **CASTER)
    mira.cast("yan", "frost lance", slot=2, targets=["dummy"])
    assert damage_of(declared(ledger)[-1]) == ["3d6 cold"]
    with fails("invalid_argument", "'explodes'"):
        mira.add("zed", max_hp=1, ac=1, powers={"Boom": "area; explodes"})


def test_homebrew_is_read_in_any_case_and_spacing(mira, ledger):
    powers = {
        "Lance": "Level 1;Ranged Attack ;  {2+UP}D6 Cold;Then Gives 1 Ice Shard;",
        "Duck": "Reaction; Halves",
        "Hide": "Always; Disadvantage on Against",
        "Breath": "Area; 2d6 Fire; Recharge 5–6",
    }
    yan = mira.add("yan", classes={"wizard": 3}, powers=powers, **CASTER)
    assert yan.powers["Lance"] == "level 1; ranged attack; {2+up}d6 cold; then gives 1 Ice Shard"
    mira.cast("yan", "Lance", slot=2, targets=["dummy"])
    assert damage_of(declared(ledger)[-1]) == ["3d6 cold"]
    hit = showing(
        ledger, mira.attack, "mira", "yan", damage="1d4 cold", ability="int", faces=[19, 18]
    )
    assert (hit.dice, hit.reactions["yan"]) == ("2d20kl1+8", ["Duck"])


def test_a_modifier_in_homebrew_may_be_negative(mira):
    mira.add("yan", max_hp=9, ac=12, abilities={"str": 8}, powers={"Brace": "self; ac +{str}"})
    assert mira.use("yan", "Brace").creatures["yan"].ac == 11


@pytest.mark.parametrize(
    "power, saying",
    [("always; ac +2", "does not change"), ("always; attacks {str}", "'attacks -1'")],
)
def test_homebrew_that_could_not_work_is_refused_at_once(table, power, saying):
    with fails("invalid_argument", saying):
        table.add("yan", max_hp=9, ac=12, abilities={"str": 8}, powers={"Knack": power})


def test_a_change_that_its_rule_does_not_call_for_is_caught(ledger, folder):
    ledger.table.open("keep")
    ledger.table.add("mira", classes={"wizard": 9}, **CASTER)
    ledger.table.cast("mira", "Mage Armor", targets=["mira"])
    [cast] = ledger.log(type="table.cast").events
    rechain(folder, cast.position, lambda it: it["data"].update(rule="level 1"))
    with open_ledger(folder) as fresh:
        assert [it.kind for it in fresh.audit().problems] == ["unwarranted"]


def test_gear_works_when_it_changes_hands(table, ledger):
    table.add("pal", max_hp=40, ac=18, abilities={"str": 16}, items=["Chain Mail", "Shield"])
    table.add("thug", max_hp=9, ac=11, kind="npc", items=["+1 Mace"])
    table.item("thug", "shield", giver="pal", reason="a gift")
    table.item("pal", "+1 mace", giver="thug", reason="loot")
    assert (seen(ledger, "pal").ac, seen(ledger, "thug").ac) == (16, 13)
    assert seen(ledger, "pal").attacks == {"+1 Mace": "+6 1d6+4 bludgeoning"}


@pytest.mark.parametrize(
    "has, pays, left",
    [(["2 gp"], ("cp", 3), {"gp": 1, "sp": 9, "cp": 7}), (["1 gp", "25 sp"], ("gp", 3), {"sp": 5})],
)
def test_coins_make_change(table, ledger, has, pays, left):
    table.add("pal", max_hp=40, ac=18, items=has)
    table.item("pal", pays[0], change=-pays[1], reason="bread")
    assert seen(ledger, "pal").items == left
    with fails("not_enough"):
        table.item("pal", "gp", change=-2, reason="wine")
