import re

import pytest

from dreamledger.domain.table.characters.rulebook import Rulebook
from support.ledgers import fails, open_ledger, shared
from support.table import seen

HOUSE = """# House rules

## Wading
Deep mud halves speed.

## Bog Eel
**AC** 12 **Initiative** +3 (13)
**HP** 22 (4d8 + 4)

| STR | 14 | +2 | +2 | DEX | 16 | +3 | +5 | CON | 12 | +1 | +1 |
| INT | 2 | −4 | −4 | WIS | 10 | +0 | +0 | CHA | 4 | −3 | −3 |

**Resistances** Cold
**Immunities** Lightning; Prone

### Actions
**_Bite._** _Melee Attack Roll:_ +5, reach 5 ft. \
_Hit:_ 6 (1d6 + 3) Piercing damage plus 2 (1d4) Lightning damage.

**At Will:** _Fog_ (self, only)
**1/Day Each:** _Marsh Light_

## Marsh Light
_Level 2 Illusion (Wizard)_

**Casting Time:** Action or Ritual
**Duration:** Concentration, up to 10 minutes

A lantern that is not there drifts ahead of you.
"""


@pytest.fixture
def house(ledger, table, tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "house.md").write_text(HOUSE, "utf-8")
    table.add("ash", max_hp=20, ac=12, classes={"wizard": 5}, abilities={"int": 18}, zone="bank")
    return ledger.library.import_(tmp_path / "rules", version="House 1")


def test_monsters_and_spells_come_by_name(ledger, table, house):
    assert (house.monsters, house.spells) == (1, 1)
    eel = table.spawn("bog eel", count=2).creatures["Bog Eel 2"]
    assert (eel.hp, eel.ac, eel.attacks) == (22, 12, {"Bite": "+5 1d6+3 piercing + 1d4 lightning"})
    assert table.save("Bog Eel 1", ability="dex", dc=9, reason="a net").dice == "1d20+5"
    assert table.cast("Bog Eel 1", "Marsh Light").creatures["Bog Eel 1"].spells == ["Fog"]
    with fails("not_enough"):
        table.cast("Bog Eel 1", "Marsh Light")
    ash = table.cast("ash", "marsh light").creatures["ash"]
    assert (ash.slots["2"].left, ash.concentration, ash.effects[0].left) == (2, "Marsh Light", 600)
    assert table.cast("ash", "Marsh Light", ritual=True).creatures["ash"].slots["2"].left == 2
    with fails("slot_too_low"):
        table.cast("ash", "Marsh Light", slot=1)
    with fails("not_found", "'Marsh Light'"):
        table.cast("ash", "Marsh Lite")
    assert ledger.library.search('is it slow to wade in "mud" OR (').hits[0].title == "Wading"


def test_an_attack_may_be_worded_as_in_earlier_rules():
    text = HOUSE.replace("Attack Roll:_ +5", "Weapon Attack:_ +5 to hit")
    assert Rulebook({"a": text}).monster("Bog Eel") == Rulebook({"a": HOUSE}).monster("Bog Eel")


@pytest.mark.parametrize(
    "block",
    [
        "## Wolf\n- **Armor Class** 13\n- **Hit Points** 99\n\n|STR|DEX|\n|6 (-2)|17 (+3)|",
        "> ## Wolf\n> - **Armor Class** 13 (hide)\n> - **Hit Points** 99 (3d4)",
        "{{monster\n## Wolf\n**Armor Class** :: 13\n**Hit Points** :: 99\n}}",
        "## Wolf\nAC 13\nInitiative +2\nHP 99",
    ],
)
def test_a_stat_block_in_another_layout_is_not_taken_for_the_built_in_one(
    ledger, table, tmp_path, block
):
    (tmp_path / "mine.md").write_text(f"# Mine\nA pack.\n{block}\n")
    ledger.library.import_(tmp_path / "mine.md", version="1")
    with fails("bad_stat_block", "the layout of SRD 5.2"):
        table.spawn("Wolf")


def test_the_pin_holds_against_changed_files(ledger, table, house, folder, tmp_path):
    (tmp_path / "rules" / "house.md").write_text(HOUSE.replace("22", "99"), "utf-8")
    with fails("already_pinned"):
        ledger.library.import_(tmp_path / "rules", version="House 1")
    assert table.spawn("Bog Eel").creatures["Bog Eel"].hp == 22
    ledger.fork(tmp_path / "fork")
    kept = folder / "libraries" / f"{house.hash}.json"
    kept.write_bytes(kept.read_bytes().replace(b"22", b"99"))
    with fails("library_missing"):
        table.spawn("Bog Eel")
    with open_ledger(tmp_path / "fork") as fork:
        assert fork.library.search("Bog Eel").hits[0].title == "Bog Eel"


def test_the_srds_spells_are_rolled_by_code(ledger, table):
    ledger.library.import_(shared("srd/markdown"), version="SRD 5.2.1")
    table.add("ash", max_hp=20, ac=12, hp=1, classes={"wizard": 7}, abilities={"int": 18})
    table.spawn("Troll", count=2, zone="bridge")
    table.cast("ash", "Fireball", slot=4, zone="bridge")
    table.cast("ash", "Fire Bolt", targets=["Troll 1"])
    table.cast("ash", "Cure Wounds", slot=2, targets=["ash"])
    rolls = {
        (it.data["purpose"], it.data["dice"], it.data.get("dc"))
        for it in ledger.log(type="table.rolled").events
    }
    assert {
        ("save", "1d20+1", 15),
        ("damage", "9d6", None),
        ("attack", "1d20+7", 15),
        ("healing", "4d8+4", None),
    } <= rolls
    assert seen(ledger, "Troll 2").hp < 94 and seen(ledger, "ash").hp > 8
    with fails("cannot_apply"):
        table.cast("ash", "Fog Cloud", targets=["Troll 1"])
    for query, title in (
        ("how does grappling work?", "Grappling"),
        ("exhaustion", "Exhaustion [Condition]"),
    ):
        assert ledger.library.search(query).hits[0].title == title


def test_every_stat_block_and_spell_of_the_srd_is_read():
    files = {path.name: path.read_text("utf-8") for path in shared("srd/markdown").glob("*.md")}
    book = Rulebook({name: files[name] for name in ("animals.md", "monsters-A-Z.md")})
    blocks = [each for each in book.sections if "**HP**" in each.markdown]
    assert len(blocks) == len(book.monster_names()) == 330
    for block in blocks:
        if block.title == "Will-o'-Wisp":  # Its table of scores is garbled in this copy.
            with fails("bad_stat_block", "table.add"):
                Rulebook({"it": f"# {block.title}{block.markdown}"}).monster(block.title)
            continue
        _, sheet = Rulebook({"it": f"# {block.title}{block.markdown}"}).monster(block.title)
        assert (
            f"**HP** {sheet.max_hp} (" in block.markdown and f"**AC** {sheet.ac} " in block.markdown
        )
        assert len(sheet.attacks) == len(re.findall(r"Attack Roll:.*Hit:_ \d", block.markdown)), (
            block.title
        )
    spells = Rulebook({"spells.md": files["spells.md"]})
    assert len([spells.spell(name)[1] for name in spells.spell_names()]) == 339


@pytest.mark.parametrize(
    "ac, hp",
    [("9 + the spell's level", "9"), ("9", "5 + 5 per level"), ("9", "9 (Small), 18 (Large)")],
)
def test_a_stat_block_whose_figures_vary_is_not_guessed_at(ac, hp):
    scores = " ".join(f"{name} 10 +0 +0" for name in "str dex con int wis cha".split())

    def block(ac, hp):
        return Rulebook({"it": f"# Wisp\n**AC** {ac}\n**HP** {hp}\n\n{scores}"}).monster("Wisp")

    assert block("9", "9 (2d6 + 2)")[1].max_hp == 9
    with fails("bad_stat_block", "table.add"):
        block(ac, hp)
