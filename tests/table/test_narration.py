import json
import sys
from collections import Counter

import pytest

from dreamledger import Refused
from support.ledgers import fails, hurt, length, open_ledger
from support.model_server import ModelServer
from support.table import score, showing

HELD_OUT = {"caught": 38, "warned": 5, "false alarms": 2}
KNOWN_MISSES = 10


@pytest.fixture
def wounded(ledger, table):
    table.add("seren", max_hp=13, ac=10)
    hurt(ledger, "seren", 3)


def test_a_wrong_figure_is_refused_with_both(ledger, table, wounded):
    before = length(ledger)
    with pytest.raises(Refused, match=r"9/13.*10/13"):
        table.narrate("you are at 9/13 HP")
    assert length(ledger) == before


@pytest.mark.parametrize("text", ["you drop to 0 hit points", "Make a death save."])
def test_the_unhurt_do_not_fall(table, text):
    table.add("seren", max_hp=18, ac=10)
    with fails("contradiction", "18/18"):
        table.narrate(text)


@pytest.mark.parametrize(
    "text", ["ten of your thirteen hit points", "the 9 guards", "3/4 of the way up"]
)
def test_innocent_prose_is_accepted_and_remembered(ledger, table, wounded, text):
    told = table.narrate(text)
    [memory] = ledger.memory.list().memories
    assert (memory.id, memory.text, memory.layer) == (told.id, text, "episodic")


def test_a_figure_holds_for_its_turn_and_then_only_as_the_past(ledger, table, wounded):
    hurt(ledger, "seren", 4)
    table.narrate("You are at 10/13 HP as the second blow falls. You take 7 damage in all.")
    table.narrate("You had 10 hit points a moment ago. That last cut dealt 4 damage.")
    with fails("contradiction", "6/13"):
        table.narrate("You are at 10/13 HP.")


def test_a_secret_is_refused_unnamed_until_it_is_revealed(ledger, table, player):
    fact = ledger.canon.establish("The chest is alive", visibility="true", aliases=["mimic"])
    for caller in (ledger, player):
        with pytest.raises(Refused) as refusal:
            caller.table.narrate("you stay unaware of the mimic")
        assert "mimic" not in refusal.value.message
    ledger.canon.reveal(fact.id)
    assert table.narrate("you stay unaware of the mimic").id


@pytest.mark.parametrize(
    "alias, leak, innocent",
    [
        ("mimic", "It MIMICKED a chest", "pure mimicry"),
        ("thief", "a den of thieves", "a thin chief"),
        ("spy", "the spies' report", "a spice jar"),
        ("the Red Woman", "two red women", "a red-haired woman"),
        ("doppelgänger", "a Doppelganger's face", "a gang"),
        ("steal", "she stole it", "cold steel"),
        ("car", "old cars", "caring hands"),
        ("lich", "the li\u200bch", "grey lichen"),
        ("吸血鬼", "彼は吸血鬼だ", "彼は血を見た"),
        ("C++ (.*)", "written in c", "anything at all"),
    ],
)
def test_an_alias_is_known_in_any_form(ledger, table, alias, leak, innocent):
    ledger.canon.establish("Something", visibility="true", aliases=[alias])
    with fails("leak"):
        table.narrate(leak)
    assert table.narrate(innocent).id


def test_a_reversal_is_warned_of_and_an_interpretation_is_not(ledger, table, wounded):
    for task, text, warnings in (
        ("pick the lock", "You fail the lock, and you hear boots on the stair.", 0),
        ("sneak by", "You rolled a 4, but the guard is distracted, so you slip past.", 1),
    ):
        showing(ledger, table.check, "seren", task=task, ability="dex", dc=15, faces=4)
        assert len(table.narrate(text).warnings) == warnings


def test_hidden_narration_is_the_dms_memory_alone(ledger, table, player):
    ledger.canon.establish("The chest is alive", visibility="true", aliases=["mimic"])
    table.narrate("The mimic creeps closer.", hidden=True)
    assert len(ledger.memory.recall("mimic").hits) == 1
    assert player.memory.recall("mimic").hits == player.memory.list().memories == []


def test_the_rates_on_held_out_passages_are_as_documented(ledger):
    found = Counter((label, verdict) for label, verdict, _ in score(ledger, "held-out.txt"))
    assert found.total() >= 100
    assert found["refuse", "refuse"] >= HELD_OUT["caught"]
    assert found["warn", "warn"] >= HELD_OUT["warned"]
    assert found["ok", "refuse"] + found["ok", "warn"] <= HELD_OUT["false alarms"]


def test_no_innocent_development_passage_is_flagged(ledger):
    wrong = [
        (label, text)
        for label, verdict, text in score(ledger, "development.txt")
        if label != verdict
    ]
    assert [text for label, text in wrong if label == "ok"] == []
    assert len(wrong) <= KNOWN_MISSES


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("The ghoul lunges at you.", "Ghoul acts here, but is dead"),
        ("Seren beheads the ogre.", "death of Ogre"),
        ("Seren uncorks a potion.", "Seren carries no potion"),
        ("Seren pays fifty gold.", "Seren has only 3 gp"),
        ("You step over the dead ghoul, and the ogre charges.", None),
        ("The ogre is dead set on the door.", None),
        ('"The ghoul walks again," the ogre says.', None),
    ],
)
def test_a_slip_with_no_number_is_warned_of(ledger, table, text, warning):
    table.add("Seren", max_hp=13, ac=10, items=["3 gp"])
    table.spawn("Ogre", name="Ogre")
    table.spawn("Ghoul", name="Ghoul")
    hurt(ledger, "Ghoul", 100)
    table.narrate("The dust settles.")
    warnings = table.narrate(text).warnings
    assert [warning in it for it in warnings] == [True] if warning else warnings == []


def test_a_secret_in_other_words_is_warned_of(model, ledger, table):
    table.add("Odo", max_hp=4, ac=10, kind="npc")
    fact = ledger.canon.establish("Odo sells the missing dockhands to the cult", visibility="true")
    told = table.narrate("The cultists pay Odo for each vanished dock worker.")
    assert told.warnings == [f"This may tell the secret {fact.id} in other words."]
    assert table.narrate("Odo wrings his cap, and asks about a delivery.").warnings == []
    ledger.canon.establish("The abbot poisoned the well", visibility="true")
    assert (
        table.narrate("The last abbot is dead, and the new one keeps to his cell.").warnings == []
    )


def test_a_proofreading_model_is_heeded_only_where_it_quotes(folder):
    answer = {"slips": [{"quote": "sings"}, {"quote": "words that were never told"}]}
    command = json.dumps([sys.executable, "-c", f"print({json.dumps(answer)!r})"])
    for stage, warnings in (
        ("default", []),
        ("narrate", ["This may be at odds with the table: sings"]),
    ):
        (folder / stage).mkdir(parents=True)
        (folder / stage / "config.toml").write_text(f"[models.{stage}]\ncommand = {command}\n")
        with open_ledger(folder / stage) as ledger:
            ledger.table.open("keep")
            assert ledger.table.narrate("The skull sings.").warnings == warnings


def test_others_can_write_while_a_model_proofreads(configured, folder):
    def proofread(request):
        with open_ledger(folder, "player") as player:
            player.table.phrase("meanwhile")
        return {"slips": [{"quote": "sings"}]}

    with ModelServer(proofread) as server:
        model = f"[models.narrate]\nurl = '{server.url}'\nmodel = 'm'\nretries = 0\n"
        ledger = configured(f"lock_timeout = 0\n{model}")
        ledger.table.open("keep")
        told = ledger.table.narrate("The skull sings.")
    assert told.warnings == ["This may be at odds with the table: sings"]
    assert ledger.log(limit=1).events[0].summary.endswith("meanwhile")
