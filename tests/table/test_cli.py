import re
import sys
from pathlib import Path

from support.ledgers import ROOT, open_ledger
from support.processes import run_apart


def test_the_manuals_sheet_is_a_master(cli, tmp_path):
    page = (ROOT / "docs" / "rules.md").read_text("utf-8")
    (tmp_path / "wren.md").write_text(re.findall(r"```markdown\n(.*?)```", page, re.S)[0])
    ran = cli("table", "devolve", tmp_path / "wren.md", 5, "--loadout", "Shield", "--dry-run")
    assert "Wren Tallow, druid 5 (Circle of the Land): 43 HP, AC 13" in ran.out


def test_lists_and_objects_are_read_from_options(cli):
    cli("table", "open", "keep")
    attacks = "axe=+4, 1d6 slashing,sling=+2 1d4 bludgeoning ranged"
    ash = cli(
        "--json", "table", "add", "ash", "--max-hp=9", "--ac=9", "--attacks", attacks, "--slots=2,1"
    ).json
    assert (list(ash["attacks"]), ash["slots"]["2"]["max"]) == (["axe", "sling"], 1)
    cli(
        "table",
        "check",
        "ash",
        "--task=leap",
        "--ability=str",
        "--dc=9",
        "--physical",
        "--advantage",
    )
    assert "[14 3] = 14 against 9, success" in cli("--role=player", "table", "attest", "14,3").out
    world = cli("--json", "table", "close", "--loops", "Who, and why?", "--loops", "Where?").json[
        "world"
    ]
    assert "- Who, and why?\n- Where?" in Path(world, "loops.md").read_text("utf-8")


def test_a_roll_loads_nothing_heavy(folder, cli):
    cli("table", "open", "keep")
    command = [sys.executable, "-X", "importtime", "-m", "dreamledger", "--ledger", folder]
    loaded = run_apart("table", "roll", "1d6", "--reason=luck", command=command).err
    assert "table.dice.rolls" in loaded
    assert not re.findall(
        r"duckdb| yaml|table\.\w+\.(?:claims|classes|rulebook)|replay\.audit", loaded
    )


def test_a_first_game_is_ready_to_play_and_keeps_its_secrets(cli, tmp_path):
    game = tmp_path / "a game"
    assert "Let us play" in cli("table", "start", game).out
    assert "dreamledger" in (game / ".claude" / "settings.local.json").read_text()
    assert "table.scene" in (game / "CLAUDE.md").read_text()
    with open_ledger(game / "ledger", "player") as player:
        assert {"Nim", "Brenna", "Oswin", "Sefa"} <= set(player.table.state().creatures)
        assert "Corvin" not in repr((player.table.scene(), player.log(limit=500)))
    again = cli("table", "start", game)
    assert again.status != 0 and "is not empty" in again.err


def test_a_new_session_opens_with_the_last(cli):
    cli("table", "open", "keep")
    cli("quest", "open", "Find the ferryman", "--campaign", "keep")
    cli("table", "close", "--summary", "They crossed the marsh.")
    said = cli("table", "open", "keep").out
    assert "Last time: They crossed the marsh." in said and "Quest: Find the ferryman" in said
