import json
from datetime import timedelta

import pytest

from support.forgery import rechain
from support.ledgers import fails, hurt, length, open_ledger, position
from support.table import ruled, showing


@pytest.fixture
def evening(ledger):
    table = ledger.table
    table.open("keep")
    table.add("seren", max_hp=48, ac=5, classes={"druid": 3}, abilities={"dex": 14})
    table.add("wolf", max_hp=40, ac=5, kind="monster", attacks={"bite": "+20 1d6+2 piercing"})
    hurt(ledger, "seren", 4)
    table.check("seren", task="leap", ability="dex", dc=30, failure_effects=["1d6 bludgeoning"])
    table.heal("seren", roll=table.roll("2d4", reason="a potion").roll, reason="a potion")
    table.cast("seren", "Entangle", slot=1)
    ruled(table.item, "seren", "gp", change=5)
    table.attack("wolf", "seren", advantage=True)
    table.wait("1h")
    table.close()
    return ledger


def forged(ledger, folder, type, nth, edit):
    at = ledger.log(type=type).events[nth].position
    rechain(folder, at, edit)
    with open_ledger(folder) as fresh:
        assert fresh.verify().intact
        return at, fresh.audit()


def data(**fields):
    return lambda sealed: sealed["data"].update(fields)


def vitals(**fields):
    return lambda sealed: sealed["data"]["vitals"].update(fields)


def other_face(sealed):
    rolled = sealed["data"]
    step = 1 if rolled["faces"][0] == 1 else -1
    rolled["faces"][0] += step
    rolled["total"] += step


def test_an_honest_evening_is_clean(evening, cli):
    audit = evening.audit()
    assert (audit.verdict, audit.sessions[0].verified, audit.counts["rulings"]) == ("clean", 5, 5)
    assert cli("audit").status == 0


def test_48_less_4_recorded_as_46(evening, folder, cli):
    at, audit = forged(evening, folder, "table.damaged", 0, vitals(hp=46))
    first = audit.problems[0]
    assert (audit.ok, first.position, first.expected, first.recorded) == (False, at, 44, 46)
    ran = cli("audit")
    assert ran.status == 1 and f"#{at} seren: 48 − 4 is 44, recorded 46" in ran.out


def test_the_player_learns_that_a_foe_was_fudged_but_not_its_figures(ledger, folder):
    ledger.table.open("keep")
    ledger.table.add("wolf", max_hp=40, ac=5, kind="monster")
    hurt(ledger, "wolf", 4)
    at, audit = forged(ledger, folder, "table.damaged", 0, vitals(hp=38))
    with open_ledger(folder, role="player") as player:
        [seen] = player.audit().problems
    assert (audit.problems[0].expected, seen.position, seen.expected) == (36, at, None)
    assert seen.message == "A foe's figure is wrong. Ask the owner."


@pytest.mark.parametrize(
    "type, nth, edit, kind",
    [
        ("table.rolled", 0, other_face, "faces"),
        ("table.rolled", 0, data(total=31), "total"),
        ("table.rolled", 0, data(success=True), "outcome"),
        ("table.rolled", 0, data(dc=5), "dc"),
        ("table.rolled", 0, data(faces=[21]), "impossible"),
        ("table.rolled", 0, data(dice="1d"), "impossible"),
        ("table.rolled", 0, data(counter=None), "attested"),
        ("table.rolled", 2, data(counter=9), "counter"),
        ("table.declared", 0, data(dice="1d20+9"), "modifier"),
        ("table.declared", 1, data(dc=25), "dc"),
        ("table.damaged", 0, data(ruling=False), "unwarranted"),
        ("table.damaged", 0, lambda sealed: sealed.update(role="agent"), "ruling"),
        ("table.damaged", 0, vitals(temp_hp=9), "temp_hp"),
        ("table.damaged", 0, data(target="nobody"), "impossible"),
        ("table.healed", 0, data(roll=None), "unwarranted"),
        ("table.healed", 0, vitals(hp=1), "hp"),
        ("table.cast", 0, vitals(spent={}), "spent"),
        ("table.cast", 0, data(slot=2), "slot"),
        ("table.item_changed", 0, data(count=500), "items"),
        ("table.added", 0, vitals(hp=60), "hp"),
        ("table.time_passed", 0, data(now=1), "time"),
        ("table.closed", 0, data(dice_key="00" * 32), "key"),
    ],
)
def test_a_forgery_with_a_valid_chain_is_found(evening, folder, type, nth, edit, kind):
    at, audit = forged(evening, folder, type, nth, edit)
    assert (at, kind) in [(each.position, each.kind) for each in audit.problems]
    assert audit.verdict == "discrepancies"


def test_a_hit_whose_damage_was_dropped_is_found(evening, folder):
    def blank(sealed):
        sealed.update(type="table.withheld", data={"campaign": "keep"})

    at, audit = forged(evening, folder, "table.damaged", -1, blank)
    found = [(each.position, each.kind) for each in audit.problems]
    assert found == [(at - 2, "unapplied"), (at + 2, "hp")]  # Entangle ends, with the wound in it.


def test_the_close_audits_and_records_what_it_found(ledger, folder):
    ledger.table.open("keep")
    ledger.table.add("seren", max_hp=48, ac=10)
    rechain(folder, position(hurt(ledger, "seren", 4).id), vitals(hp=46))
    with open_ledger(folder) as fresh:
        assert not fresh.table.close().audit.ok
        assert fresh.show(length(fresh)).data["problems"] == 1


def test_loose_ends_are_listed(ledger, table, agent, cli):
    table.add("ash", max_hp=30, ac=10)
    first, second = (table.roll("2d6", reason="trap damage").roll for _ in range(2))
    table.roll("1d20", reason="wandering monsters")
    table.cast("ash", "Guidance", concentration=True)
    blow = table.damage("ash", roll=second, type="acid", reason="the trap")
    padded = table.roll("1d1+3", reason="a gift").roll
    table.heal("ash", roll=padded, reason="a gift")
    hurt(agent, "ash", 1)
    audit = ledger.audit()
    assert [each.position for each in audit.unapplied] == [position(first)]
    assert [each.position for each in audit.retries] == [position(second)]
    assert [(each.position, each.kind) for each in audit.owed] == [
        (position(blow.id), "concentration")
    ]
    assert [each.kind for each in audit.rulings] == [
        "improvised",
        "padded",
        "improvised",
        "unanswered",
    ]
    ran = cli("audit")
    assert ran.status == 0 and "not yet verifiable" in ran.out and "clean" not in ran.out.lower()


def test_one_session_can_be_audited_alone(evening, folder):
    first = evening.audit().sessions[0].session
    second = evening.table.open("keep").session
    rechain(folder, position(hurt(evening, "wolf", 4).id), vitals(hp=40))
    with open_ledger(folder) as fresh:
        assert [fresh.audit(session=it).ok for it in (first, second)] == [True, False]
        with fails("not_found", second):
            fresh.audit(session="table:9-nothing")


def test_an_erasure_leaves_the_rolls_verifiable(evening):
    evening.erase(evening.log(type="table.declared").events[0].id)
    assert evening.audit().verdict == "clean"


def test_loaded_dice_and_soft_dcs_show_in_the_statistics(ledger, table):
    table.add("ash", max_hp=30, ac=10)
    table.roll("600d6", reason="a sample")
    table.attest([6] * 50 + [1] * 10, dice="60d6", reason="my lucky dice")
    for n, face in enumerate((3, 12, 20, 11)):
        showing(ledger, table.check, "ash", task=f"task {n}", ability="str", dc=11, faces=face)
    fairness = ledger.audit().fairness
    ours, theirs = (each for each in fairness.dice if each.sides == 6)
    assert (ours.count, ours.p > 0.01, theirs.attested, theirs.p) == (600, True, True, 0)
    assert [(it.count, it.mean_dc, it.successes, it.expected) for it in fairness.dcs] == [
        (4, 11, 3, 2)
    ]


def test_a_transcript_is_held_against_the_ledger(ledger, table, agent, tmp_path):
    table.add("ash", max_hp=13, ac=10)
    ledger.canon.establish("The chest bites", visibility="true", aliases=["mimic"])
    showing(ledger, table.check, "ash", task="climb", ability="str", dc=10, faces=7)
    hurt(ledger, "ash", 3)
    file = tmp_path / "shown.md"
    file.write_text(
        "DM: You rolled a 7 and fall. You are at 10/13 HP.\n"
        "Player: Surely I rolled a 19? Is it a mimic?\n"
        "DM: You roll an 18.\nYou are at 12/13 HP.\n\nThe mimic waits.\n"
    )
    found = [(each.line, each.kind) for each in ledger.audit(transcript=file).problems]
    assert found == [(3, "invented roll"), (4, "transcript"), (6, "leak")]
    with fails("forbidden"):
        agent.audit(transcript=file)


def test_a_harnesss_transcript_is_held_to_each_turn(ledger, table, clock, tmp_path):
    lines = []

    def say(role, *blocks):
        time = (clock.now + timedelta(seconds=5)).isoformat()
        lines.append(
            {"type": role, "timestamp": time, "message": {"role": role, "content": blocks}}
        )
        clock.advance(minutes=1)

    table.add("ash", max_hp=13, ac=10)
    for amount, told in ((3, "You are at 10/13 HP."), (4, "You are at 13/13 HP.")):
        say("user", {"type": "text", "text": "I press on."})
        hurt(ledger, "ash", amount)
        say("user", {"type": "tool_result", "content": "1/13 HP"})
        say(
            "assistant", {"type": "thinking", "thinking": "2/13 HP"}, {"type": "text", "text": told}
        )
    file = tmp_path / "session.jsonl"
    file.write_text("\n".join(map(json.dumps, lines)) + '\n{"cut sho')
    audit = ledger.audit(transcript=file)
    assert (audit.passages, [each.line for each in audit.problems]) == (2, [6])


def test_the_close_gives_the_statistics_of_its_own_session(evening):
    session = evening.table.open("keep").session
    evening.table.roll("3d8+2d4", reason="a mixed handful")
    evening.table.check("seren", task="swim", ability="str", dc=11)
    fairness = evening.table.close().audit.fairness
    assert [(it.sides, it.count) for it in fairness.dice] == [(4, 2), (8, 3), (20, 1)]
    assert [(it.side, it.mean_dc, it.expected) for it in fairness.dcs] == [
        ("player characters", 11, 0.5)
    ]
    assert fairness == evening.audit(session=session).fairness


def test_the_players_statistics_hold_nothing_hidden(ledger, table, player):
    table.add("ash", max_hp=30, ac=10)
    table.roll("1d6", reason="ambushers", hidden=True)
    table.check("ash", task="swim", ability="str", dc=11, hidden_dc=True)
    theirs, whole = player.audit().fairness, ledger.audit().fairness
    assert ([it.sides for it in theirs.dice], theirs.dcs) == ([20], [])
    assert ([it.sides for it in whole.dice], len(whole.dcs)) == ([6, 20], 1)
