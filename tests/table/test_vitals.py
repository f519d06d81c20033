import pytest

from support.ledgers import fails, hurt, length
from support.table import ruled, seen, showing


def owed(table):
    return [(each.kind, each.who, each.dc) for each in table.state().owed]


def test_a_maximum_that_falls_owes_no_save(ledger, table):
    table.add("ash", max_hp=20, ac=10)
    table.cast("ash", "Guidance", concentration=True)
    ruled(table.effect, "ash", "Aid", max_hp=5, duration="8h")
    assert (seen(ledger, "ash").hp, seen(ledger, "ash").max_hp) == (25, 25)
    table.wait("8h")
    ash = seen(ledger, "ash")
    assert (ash.hp, ash.max_hp, ash.concentration, owed(table)) == (20, 20, "Guidance", [])


@pytest.mark.parametrize(
    "faces, life, hp, tally",
    [
        ([4, 9, 1], "dead", 0, (0, 3)),
        ([12, 10, 15], "stable", 0, (0, 0)),
        ([12, 1], "dying", 0, (1, 2)),
        ([3, 20], "up", 1, (0, 0)),
    ],
)
def test_death_saves(ledger, table, faces, life, hp, tally):
    table.add("ash", max_hp=20, ac=10, hp=0)
    for face in faces:
        showing(ledger, table.death_save, "ash", faces=face)
    ash = seen(ledger, "ash")
    assert (ash.life, ash.hp, (ash.death_saves.successes, ash.death_saves.failures)) == (
        life,
        hp,
        tally,
    )
    assert ("unconscious" in ash.conditions) == (life in ("stable", "dying"))


def test_a_melee_hit_on_the_dying_is_critical(ledger, table):
    table.add("ash", max_hp=20, ac=10, hp=0)
    table.add("elm", max_hp=20, ac=10)
    hit = showing(ledger, table.attack, "elm", "ash", damage="1d4 piercing", faces=[12, 2])
    assert hit.critical and seen(ledger, "ash").death_saves.failures == 2


def test_a_ruling_revives(ledger, table):
    table.add("rat", max_hp=3, ac=10, kind="monster")
    assert hurt(ledger, "rat", 3).creatures["rat"].life == "dead"
    assert ruled(table.heal, "rat", amount=1, revive=True).creatures["rat"].life == "up"


def test_a_long_rest_restores_all_but_exhaustion(ledger, table):
    table.add("ash", max_hp=44, ac=10, hp=1, classes={"fighter": 5}, abilities={"con": 14})
    rested = table.rest("short", hit_dice={"ash": 5})
    faces = [each.data["faces"][0] for each in ledger.log(type="table.rolled").events]
    assert rested.creatures["ash"].hp == min(1 + sum(faces) + 10, 44) and len(faces) == 5
    with fails("not_enough"):
        table.rest("short", hit_dice={"ash": 1})
    ruled(table.temp_hp, "ash", amount=4)
    for _ in range(2):
        ruled(table.condition, "ash", "exhaustion")
    ash = table.rest("long").creatures["ash"]
    assert (ash.hp, ash.hit_dice["d10"].left, ash.temp_hp, ash.exhaustion) == (44, 5, 0, 1)
    assert table.state().time == 9 * 3600


def test_a_short_rest_gives_back_pact_slots_and_no_others(ledger, table):
    table.add("ash", max_hp=30, ac=10, classes={"warlock": 3, "wizard": 3})
    for how in [{"slot": 1}] * 4 + [{"slot": 2}] * 2 + [{"pact": True}] * 2:
        table.cast("ash", "Shatter", **how)
    before = length(ledger)
    for how in ({"slot": 1}, {"slot": 3}, {"pact": True}):
        with fails("no_slot"):
            table.cast("ash", "Shatter", **how)
    assert length(ledger) == before
    table.rest("short")
    ash = ledger.call("table.state")["creatures"]["ash"]
    assert ash["pact_slots"] == {"level": 2, "left": 2, "max": 2}
    assert ash["slots"] == {"1": {"left": 0, "max": 4}, "2": {"left": 0, "max": 2}}


def test_a_paladin_sorcerer_has_the_slots_of_a_fifth_level_caster(table):
    added = table.add("ash", max_hp=50, ac=18, classes={"paladin": 5, "sorcerer": 2})
    assert [pool.max for pool in added.slots.values()] == [4, 3, 2]


def test_uses_come_back_as_their_feature_says(ledger, table):
    table.add("ash", max_hp=30, ac=10, classes={"fighter": 4}, uses={"Luck": "2/long"})
    for resource, amount in (("second wind", 3), ("Action Surge", 1), ("luck", 2)):
        table.use("ash", resource, amount=amount)
    with fails("not_enough"):
        table.use("ash", "Luck")
    uses = table.rest("short").creatures["ash"].uses
    assert {name: it.left for name, it in uses.items()} == {
        "Luck": 0,
        "Second Wind": 1,
        "Action Surge": 1,
    }
    assert ruled(table.restore, "ash", "Luck").creatures["ash"].uses["Luck"].left == 1


def test_six_levels_of_exhaustion_kill(ledger, table):
    table.add("ash", max_hp=9, ac=10)
    lives = [ruled(table.condition, "ash", "exhaustion").creatures["ash"].life for _ in range(6)]
    assert lives == ["up"] * 5 + ["dead"]


@pytest.mark.parametrize("how", ["a failed save", "another spell", "a stun", "falling", "time"])
def test_what_a_spell_holds_ends_with_its_concentration(ledger, table, how):
    table.add("ash", max_hp=9, ac=10)
    table.add("elm", max_hp=9, ac=10)
    table.cast("ash", "Bless", concentration=True, duration="1m")
    ruled(table.effect, "elm", "Blessed", caster="ash", bonus="1d4", bonus_to=["save"])
    assert table.save("elm", ability="wis", dc=10, reason="fear").dice == "1d20+1d4"
    {
        "a failed save": lambda: (
            hurt(ledger, "ash", 1),
            showing(ledger, table.save, "ash", faces=9),
        ),
        "another spell": lambda: table.cast("ash", "Fog Cloud", concentration=True),
        "a stun": lambda: ruled(table.condition, "ash", "stunned"),
        "falling": lambda: hurt(ledger, "ash", 9),
        "time": lambda: table.wait("10 rounds"),
    }[how]()
    assert seen(ledger, "ash").concentration != "Bless"
    assert (seen(ledger, "elm").effects, owed(table)) == ([], [])


def test_items_are_counted(ledger, table):
    table.add("ash", max_hp=9, ac=10, items=["3 torch", "Rope"])
    table.add("elm", max_hp=9, ac=10)
    table.item("ash", "Torch", change=-1, reason="lit")
    table.item("elm", "torch", change=2, giver="ash", reason="shared")
    with fails("not_enough"):
        table.item("ash", "torch", change=-1, reason="lit")
    with fails("needs_ruling"):
        table.item("ash", "gp", change=50, reason="found")
    loot = table.roll("3d6", reason="loot")
    table.item("ash", "gp", roll=loot.roll, reason="found")
    assert seen(ledger, "ash").items == {"Rope": 1, "gp": loot.total}
    assert seen(ledger, "elm").items == {"torch": 2}


def test_there_is_no_way_to_set_a_number(ledger, table):
    table.add("ash", max_hp=20, ac=10, hp=3)
    with fails("needs_ruling"):
        table.heal("ash", amount=3, reason="why not")
    with fails("name_taken"):
        table.add("ASH", max_hp=20, ac=10)
    with fails("still_playing"):
        table.remove("ash")
    with fails("bad_dice", "no dice"):
        table.roll("17", reason="healing")
    with fails("over_maximum"):
        table.add("elm", max_hp=20, ac=10, hp=21)


@pytest.mark.parametrize("use", ["level 1 slot", "d6 hit die"])
def test_a_spell_is_not_paid_for_with_a_lower_slot_called_a_use(table, use):
    table.add("mara", max_hp=30, ac=12, classes={"wizard": 5})
    with fails("wrong_resource"):
        table.cast("mara", "Fireball", slot=3, use=use)


def test_aura_of_protection_lapses_while_the_paladin_is_incapacitated(table):
    table.add("dame", max_hp=50, ac=18, classes={"paladin": 6}, abilities={"cha": 18})
    assert table.save("dame", ability="wis", dc=15, reason="a hold").dice == "1d20+7"
    ruled(table.condition, "dame", "paralyzed")
    assert table.save("dame", ability="wis", dc=15, reason="a hold").dice == "1d20+3"
