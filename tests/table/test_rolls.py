import json
import re
import stat
import sys

import pytest

from dreamledger import Refused
from support.ledgers import ROOT, fails, hurt, length, open_ledger, position
from support.processes import run_apart
from support.table import ruled, seen, showing


@pytest.fixture
def ash(table):
    table.add(
        "ash",
        max_hp=30,
        ac=14,
        classes={"rogue": 5},
        abilities={"dex": 16, "str": 8},
        skills=["stealth"],
        expertise=["acrobatics"],
    )


def check(table, task="pick the lock", **more):
    return table.check("ash", task=task, **({"ability": "dex", "dc": 15} | more))


def counters(ledger):
    return [each.data["counter"] for each in ledger.log(type="table.rolled").events]


def test_a_refusal_uses_up_no_roll(ledger, table, ash):
    table.roll("d%", reason="weather")
    for dice in ("5000000d6", "+".join(["1d6"] * 600), "1d0"):
        with pytest.raises(Refused, match=r"limit|at least one"):
            table.roll(dice, reason="greed")
    with fails("missing_argument", "dc"):
        ledger.call("table.check", who="ash", task="climb", ability="str")
    for extra in ("total", "seed", "faces", "modifier"):
        with fails("unknown_argument"):
            ledger.call("table.check", who="ash", task="climb", ability="str", dc=9, **{extra: 20})
    check(table)
    assert counters(ledger) == [1, 2]


def test_a_retry_gets_the_same_roll(ledger, table, ash):
    first = check(table, key="k", failure_effects=["2d6 fire"], dc=30)
    table.roll("1d20", reason="something else")
    assert check(table, key="k", failure_effects=["2d6 fire"], dc=30) == first
    assert counters(ledger) == [1, 2, 3]


def test_the_key_is_in_a_private_file_and_nowhere_else_until_the_close(
    ledger, table, folder, tmp_path
):
    reply = ledger.call("table.roll", dice="1d20", reason="luck")
    key = (folder / "dice.keys").read_text().split()[1]
    ledger.export(tmp_path / "open.jsonl")
    shown = [
        reply,
        ledger.call("ledger.log"),
        ledger.call("ledger.audit"),
        ledger.call("ledger.replay"),
    ]
    assert key not in json.dumps(shown) + (tmp_path / "open.jsonl").read_text()
    assert sys.platform == "win32" or stat.S_IMODE((folder / "dice.keys").stat().st_mode) == 0o600
    assert ledger.audit().verdict == "not yet verifiable"
    assert table.close().dice_key == key
    assert ledger.audit().verdict == "clean"


def test_anyone_can_recompute_the_rolls_from_an_export_with_the_manuals_script(
    ledger, table, player, ash, tmp_path
):
    table.roll("4d6kh3+1d8", reason="scores")
    player.table.phrase("sel de mer, s'il vous plaît")
    check(table, hidden_dc=True, dc=30, failure_effects=["5d4 cold"])
    check(table, "climb")
    table.close()
    ledger.export(tmp_path / "all.jsonl")
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/dice.md").read_text("utf-8"), re.S)
    ran = run_apart(script, tmp_path / "all.jsonl", command=[sys.executable, "-I", "-c"])
    assert (ran.status, ran.out.split().count("ok")) == (0, 4), ran


def test_the_phrase_and_the_declaration_change_the_faces(tmp_path):
    def faces(name, phrase, dice):
        with open_ledger(tmp_path / name, seed=1) as ledger:
            ledger.table.open("keep")
            ledger.table.phrase(phrase)
            return ledger.table.roll(dice, reason=name).faces

    assert faces("a", "x", "9d20") == faces("b", "x", "9d20")
    assert faces("c", "y", "9d20") != faces("d", "x", "9d20") != faces("e", "x", "9d20+1")


@pytest.mark.parametrize("how", ["fork", "import"])
def test_a_copy_never_shows_the_parents_coming_rolls(ledger, table, tmp_path, how):
    table.roll("1d20", reason="before")
    with open_ledger(tmp_path / "copy") as copy:
        if how == "fork":
            ledger.fork(tmp_path / "copy")
        else:
            ledger.export(tmp_path / "all.jsonl")
            copy.import_(tmp_path / "all.jsonl")
        theirs, closed = copy.table.roll("20d20", reason="after").faces, copy.table.close()
        [dice] = copy.audit().sessions
    assert (closed.audit.verdict, dice.verified, dice.unverified) == ("not yet verifiable", 1, 1)
    assert table.roll("20d20", reason="after").faces != theirs
    assert table.close().dice_key != closed.dice_key


def test_a_backup_carries_the_key(ledger, table, tmp_path):
    table.roll("1d20", reason="before")
    ledger.backup(tmp_path / "copy")
    with open_ledger(tmp_path / "copy") as copy:
        assert copy.table.close().audit.verdict == "clean"


def test_an_agent_cannot_peek_through_a_batch_that_fails(ledger, table, agent, ash):
    fall = {"op": "table.save", "who": "ash", "ability": "dex", "dc": 19, "reason": "a pit"}
    peek = {"op": "table.narrate", "text": "You are at 1/30 HP."}
    with fails("after_a_roll"):
        agent.append([fall | {"failure_effects": ["2d6 bludgeoning"]}, peek])
    assert counters(ledger) == []


@pytest.mark.parametrize(
    "asked, conditions, dice",
    [
        ({}, [], "1d20+3"),
        ({"ability": "str"}, [], "1d20-1"),
        ({"skill": "stealth"}, [], "1d20+6"),
        ({"skill": "stealth", "ability": "str"}, [], "1d20+2"),
        ({"skill": "acrobatics"}, [], "1d20+9"),
        ({}, ["poisoned", "frightened"], "2d20kl1+3"),
        ({"advantage": True}, ["poisoned", "frightened"], "1d20+3"),
        ({"advantage": True}, ["exhaustion", "exhaustion"], "2d20kh1-1"),
    ],
)
def test_modifiers_come_from_the_sheet(table, ash, asked, conditions, dice):
    for condition in conditions:
        ruled(table.condition, "ash", condition)
    assert check(table, **asked).dice == dice


@pytest.mark.parametrize(
    "face, success, outcome", [(11, False, "It snaps"), (12, True, "It opens")]
)
def test_the_declared_outcome_is_applied(ledger, table, ash, face, success, outcome):
    rolled = showing(
        ledger,
        check,
        table,
        faces=face,
        on_success="It opens",
        on_failure="It snaps",
        failure_effects=["1d4 poison", "poisoned 1h"],
    )
    assert (rolled.success, rolled.outcome, rolled.total) == (success, outcome, face + 3)
    assert (seen(ledger, "ash").hp < 30, seen(ledger, "ash").conditions == ["poisoned"]) == (
        not success,
    ) * 2


def test_a_natural_twenty_does_not_pass_a_check(ledger, table, ash):
    assert showing(ledger, check, table, dc=30, faces=20).success is False


@pytest.mark.parametrize(
    "again",
    [
        "pick the lock",
        "Pick the lock!",
        "try picking that lock again",
        "picks a lock once more",
        "jimmy the lock open",
        "Unlocking the lock",
    ],
)
def test_a_task_gets_one_try(table, ash, again):
    check(table)
    table.close()
    table.open("keep")
    with fails("already_tried"):
        check(table, again, ability="int", dc=5)
    assert check(table, "pick the second lock").total


@pytest.mark.parametrize(
    "first, then, listed",
    [
        ({"dc": 30}, {"task": "work the tumblers"}, True),
        ({"dc": 30}, {"task": "study the lock", "ability": "int"}, True),
        ({"dc": 30}, {"task": "listen at the door", "ability": "wis"}, False),
        ({"dc": 0}, {"task": "work the tumblers"}, False),
    ],
)
def test_the_audit_lists_what_may_be_a_failed_task_in_other_words(
    ledger, table, player, ash, first, then, listed
):
    check(table, **first)
    second = position(check(table, **then).roll)
    for reader in (ledger, player):
        found = [(each.position, each.kind) for each in reader.audit().retries]
        assert found == [(second, "reworded")] * listed


def test_the_players_audit_does_not_tell_of_a_hidden_first_try(ledger, table, player, ash):
    check(table, dc=30, hidden=True)
    check(table, "work the tumblers")
    assert (len(ledger.audit().retries), player.audit().retries) == (1, [])


@pytest.mark.parametrize("price", ["an item", "a ruling", "a night"])
def test_another_try_has_a_price(ledger, table, ash, price):
    ruled(table.item, "ash", "lockpick")
    first = check(table)
    {
        "an item": lambda: table.item("ash", "lockpick", change=-1, reason="broken"),
        "a ruling": lambda: table.rule("Oil has loosened it", retry=first.roll),
        "a night": lambda: table.rest("long"),
    }[price]()
    second = check(table)
    with fails("already_tried"):
        check(table)
    assert [each.position for each in ledger.audit().retries] == [position(second.roll)]


def test_a_roll_is_cited_once_for_each_target(ledger, table, ash):
    table.add("elm", max_hp=30, ac=10)
    roll = table.roll("2d6", reason="a blast")
    for name in ("ash", "elm"):
        table.damage(name, roll=roll.roll, type="fire", reason="the blast")
        assert seen(ledger, name).hp == 30 - roll.total
    with fails("roll_used"):
        table.damage("ash", roll=roll.roll, type="cold", reason="again")
    with fails("roll_used"):
        table.heal("ash", roll=roll.roll, reason="again")
    with fails("wrong_roll"):
        table.heal("ash", roll=check(table).roll, reason="a high number")
    with fails("not_found"):
        table.heal("ash", roll="3-0000000000", reason="made up")


def test_physical_dice_are_the_players_to_attest(ledger, table, agent, player, ash):
    agent.table.check("ash", task="leap", ability="dex", dc=12, physical=True, advantage=True)
    assert [(it.who, it.dice) for it in player.table.state().owed] == [("ash", "2d20kh1+3")]
    with fails("forbidden"):
        agent.table.attest([20, 20])
    for faces in ([9], [9, 21], [9, 9, 9]):
        with fails("bad_faces"):
            player.table.attest(faces)
    assert player.table.attest([9, 2]).success
    with fails("nothing_waiting"):
        player.table.attest([9, 2])
    assert (ledger.audit().sessions[0].attested, counters(ledger)) == (1, [None])


def test_heroic_inspiration_rerolls_and_what_the_first_result_did_is_undone(ledger, table, ash):
    first = showing(ledger, check, table, dc=5, faces=1, failure_effects=["4d6 fire", "prone"])
    with fails("not_enough"):
        table.amend(first.roll)
    ruled(table.inspire, "ash")
    second = table.amend(first.roll)
    after = seen(ledger, "ash")
    assert second.success and second.roll == first.roll
    assert (after.hp, after.conditions, after.inspiration) == (30, [], False)
    with fails("already_amended"):
        table.amend(first.roll)


def test_an_amendment_that_still_fails_keeps_the_damage_that_was_rolled(ledger, table, ash):
    table.add("elm", max_hp=9, ac=10, classes={"bard": 1})
    first = showing(ledger, check, table, dc=30, faces=2, failure_effects=["4d6 fire"])
    second = table.amend(first.roll, spend="Bardic Inspiration", payer="elm", add="1d6")
    assert first.total < second.total <= first.total + 6
    assert seen(ledger, "ash").hp == first.creatures["ash"].hp < 30


def test_an_agents_ruling_waits_for_the_player(ledger, table, agent, player, ash):
    blows = [hurt(agent, "ash", amount) for amount in (4, 20)]
    assert (blows[0].status, seen(ledger, "ash").hp) == ("proposed", 30)
    assert [it.reason for it in player.table.state().rulings] == ["a blow"] * 2
    with fails("forbidden"):
        agent.table.answer(blows[0].id)
    player.table.answer(blows[0].id)
    player.table.answer(blows[1].id, reject=True)
    with fails("already_answered"):
        player.table.answer(blows[1].id)
    assert (seen(ledger, "ash").hp, table.state().rulings) == (26, [])
    assert sorted(each.kind for each in ledger.audit().rulings) == ["accepted", "rejected"]


def test_a_mistake_is_corrected_in_the_open(ledger, table, player, ash):
    roll = table.roll("2d4", reason="an arrow")
    wrong = table.damage("ash", roll=roll.roll, type="fire", reason="an arrow")
    hurt(ledger, "ash", 3)
    before = length(ledger)
    table.correct(wrong.id, reason="It was piercing")
    assert (seen(ledger, "ash").hp, player.show(before + 1).type) == (27, "table.corrected")
    with fails("already_corrected"):
        table.correct(wrong.id, reason="twice")
    table.damage("ash", roll=roll.roll, type="piercing", reason="an arrow")
    hurt(ledger, "ash", 30)
    with fails("too_late"):
        table.correct(ledger.show(before).id, reason="too much rests on it")


def test_a_mistaken_death_is_taken_back_whole(ledger, table, ash):
    table.cast("ash", "Guidance", concentration=True)
    before = seen(ledger, "ash")
    table.correct(hurt(ledger, "ash", 90).id, reason="That was 9")
    assert seen(ledger, "ash") == before
