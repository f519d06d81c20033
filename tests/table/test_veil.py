"""What is hidden reaches the player by no way of reading."""

import re

import msgspec
import pytest

from support.ledgers import fails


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
