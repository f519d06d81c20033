"""What is hidden reaches the player by no way of reading."""

import re
from pathlib import Path

import msgspec
import pytest

from dreamledger.features.table.narration import faults_in
from support.ledgers import fails
from support.transcripts import claude, save


@pytest.fixture
def inn(table):
    table.add("Seren", max_hp=200, ac=1)
    table.spawn("Wererat", name="Odo", kind="npc")
    table.spawn("Ghoul", name="Gnashfang", hidden=True)


def all_read_by(player):
    events = player.log(limit=500).events
    shown = [player.show(it.position) for it in events]
    read = [events, shown, player.table.state(), player.table.scene(), player.memory.list()]
    return msgspec.json.encode(read).decode()


def test_a_strangers_stat_block_is_the_dms(ledger, inn, player):
    assert "Scratch" in all_read_by(ledger)
    seen = all_read_by(player)
    assert "Odo" in seen and "Scratch" not in seen and "Wererat" not in seen


def test_a_hidden_creature_is_not_named_until_it_is_revealed(ledger, table, inn, player):
    with fails("leak"):
        table.narrate("Gnashfang waits under the floor.")
    table.check("Seren", task="hear Gnashfang", ability="wis", dc=10)
    ledger.memory.observe("Gnashfang is under the floor.")
    assert "Gnashfang" not in all_read_by(player)
    table.reveal("Gnashfang")
    table.narrate("Gnashfang bursts through the floor.")
    assert "Gnashfang bursts" in all_read_by(player)


def test_a_running_clock_is_a_secret(ledger, table, inn):
    ledger.world.front(
        name="Ashen Circle", wants="The well", doing="Digging", consequence="A flood", segments=4
    )
    with fails("leak"):
        table.narrate("The Ashen Circle is at work.")


def test_an_unseen_attackers_dice_are_hidden(ledger, table, inn, player):
    for _ in range(3):
        table.attack("Gnashfang", "Seren", "Bite")
    assert table.state().creatures["Seren"].hp < 200
    assert "1d6" in all_read_by(ledger) and "1d6" not in all_read_by(player)


def test_a_foes_hit_points_are_the_dms_until_they_are_opened(ledger, table, player):
    table.add("Seren", max_hp=20, ac=1)
    table.add("Brute", max_hp=7919, ac=5, kind="monster")
    assert player.table.state().creatures["Brute"].health == "unhurt"
    table.damage("Brute", amount=4000, type="fire", ruling=True, reason="a trap")
    brute = player.table.state().creatures["Brute"]
    assert (brute.health, brute.hp, brute.max_hp) == ("bloodied", None, None)
    assert not re.search(r"\b(7919|3919)\b", all_read_by(player))
    assert player.log(text="3919 HP").events == []
    assert player.log(type="table.damaged").events[0].summary == "Brute takes 4000 fire: bloodied"
    table.reveal("Brute", numbers=True)
    assert player.table.state().creatures["Brute"].hp == 3919


def players_pages(closed):
    world = Path(closed.world)
    pages = (it for it in world.rglob("*.md") if it.relative_to(world).parts[0] != "dm")
    return "\n".join(it.read_text("utf-8") for it in pages)


def test_the_players_pages_and_audit_hold_no_strangers_stat_block(ledger, table, player):
    table.add("Seren", max_hp=20, ac=1, items=["Rope"])
    block = {"spells": ["Plane Shift"], "features": ["Change Shape"], "items": ["Heartstone"]}
    table.add("Maud", max_hp=7919, ac=17, kind="npc", classes={"wizard": 9}, **block)
    table.damage("Maud", amount=4000, type="fire", ruling=True, reason="a trap")
    closed = table.close()
    assert "Maud takes 4000 fire: bloodied" in player.audit().rulings[0].message
    assert "3919 HP" in ledger.audit().rulings[0].message
    seen = players_pages(closed)
    assert "Armor Class 17" in seen and "Hit point maximum 20" in seen and "Rope" in seen
    assert not re.search(r"7919|3919|Plane Shift|Change Shape|Heartstone|wizard", seen)
    dms = Path(closed.world, "dm/characters/maud.md").read_text("utf-8")
    assert "7919" in dms and "Change Shape" in dms and "Heartstone" in dms


def test_a_reply_is_contradicted_without_a_foes_figures(ledger, table):
    table.add("Seren", max_hp=20, ac=1)
    table.add("Brute", max_hp=7919, ac=5, kind="monster", slots=[3])

    def shown(reply):
        return " ".join(ledger._engine.perform(faults_in, reply).contradictions)

    for reply in ("Brute has 3 HP left.", "Brute lies dead.", "Brute has 1 spell slot left."):
        assert "but that is not so for Brute." in shown(reply)
    assert "Seren has 20/20 HP" in shown("Seren has 3 HP left.")
    with fails("contradiction", "7919"):
        table.narrate("Brute has 3 HP left.")
    table.reveal("Brute", numbers=True)
    assert "7919" in shown("Brute has 3 HP left.")


def test_what_the_dm_and_its_subagent_say_to_each_other_is_hidden(ledger, table, player, tmp_path):
    aside = {"isSidechain": True, "agentId": "planner"}
    talk = save(
        tmp_path / "talk.jsonl",
        claude(1, "user", "I open the door."),
        claude(2, "user", "Plan an ambush by the cultists.", **aside),
        claude(3, "assistant", "Six cultists wait in the loft.", **aside),
        claude(4, "assistant", "The barn is quiet."),
    )
    ledger.memory.ingest(talk)
    seen = all_read_by(player)
    assert "open the door" in seen and "barn is quiet" in seen and "cultists" not in seen
    assert "cultists" in all_read_by(ledger)


def test_a_ruling_that_spares_a_hidden_creature_waits_for_the_owner(table, inn, agent, player):
    for name in ("Seren", "Gnashfang"):
        table.move(name, zone="cellar")
    blast = {"ability": "dex", "dc": 10, "reason": "a keg", "failure_effects": ["90d10 fire"]}
    assert agent.table.area("cellar", spare=["Gnashfang"], **blast).status == "proposed"
    assert "Gnashfang" not in all_read_by(player) and len(table.state().rulings) == 1


def test_a_hidden_grappler_is_not_named_by_its_hold(ledger, table, player):
    table.add("Seren", max_hp=200, ac=1)
    table.spawn("Giant Octopus", name="Gnashfang", hidden=True)
    for _ in range(5):
        table.attack("Gnashfang", "Seren")
    assert '"held_by":"Gnashfang"' in all_read_by(ledger)
    seen = all_read_by(player)
    assert "grappled" in seen and "Gnashfang" not in seen
