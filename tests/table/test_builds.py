import json
from pathlib import Path

import pytest
import yaml

from support.ledgers import fails, shared
from support.table import seen

WREN = Path(__file__).with_name("wren.md")
KIT = ["Leather Armor", "Shield", "+1 Scimitar", "2 Potion of Healing"]


def preview(ledger, file, level, **more):
    return ledger.table.devolve(file, level, loadout=KIT, dry_run=True, **more)


@pytest.fixture
def edited(tmp_path):
    def write(old, new):
        assert old in WREN.read_text("utf-8")
        (tmp_path / "sheet.md").write_text(WREN.read_text("utf-8").replace(old, new), "utf-8")
        return tmp_path / "sheet.md"

    return write


def test_a_master_is_wound_back_and_seated(ledger, table):
    build = table.devolve(WREN, 5, loadout=KIT)
    assert build.abilities == {"str": 8, "dex": 13, "con": 15, "int": 10, "wis": 19, "cha": 12}
    assert (build.max_hp, build.ac, build.cantrips, build.prepared) == (
        8 + 4 * 5 + 10 + 5,
        14,
        3,
        9,
    )
    assert {"Wild Resurgence", "Land's Aid", "Stonecunning"} <= {it.name for it in build.features}
    assert not {"Gift of the Tide", "Grappler", "Natural Recovery"} & {
        it.name for it in build.features
    }
    wren = seen(ledger, "Wren Tallow")
    assert wren.items == {"Leather Armor": 1, "Shield": 1, "+1 Scimitar": 1, "Potion of Healing": 2}
    assert wren.attacks["+1 Scimitar"] == "+5 1d6+2 slashing"
    table.cast("Wren Tallow", "call lightning", slot=3)
    with fails("not_prepared"):
        table.cast("Wren Tallow", "Tree Stride", slot=3)


def test_there_is_no_subclass_before_level_three(ledger):
    assert [preview(ledger, WREN, level).subclasses for level in (2, 3)] == [
        {},
        {"druid": "Circle of the Land"},
    ]


def test_gear_is_never_inherited(ledger):
    with fails("needs_loadout", "Staff of the Woodlands"):
        ledger.table.devolve(WREN, 5, dry_run=True)


@pytest.mark.parametrize(
    "old, new, code, saying",
    [
        ("level: 7, ", "", "needs_level", "Gift of the Tide"),
        ("{level: 4, wis: 2}", "{wis: 2}", "needs_level", "wis +2"),
        ("  - {level: 12, wis: 1, con: 1}\n", "", "needs_level", "druid level 12"),
        ("level: 12\n", "level: 4\n", "bad_sheet", "Grappler"),
        ("Druid\n", "Driud\n", "bad_sheet", "'druid'"),
        ("features:", "featurs:", "bad_sheet", "'features'"),
        ("wis: 20", "wis: high", "bad_sheet", "wis"),
        ("str: 8, ", "", "bad_sheet", "lacks str"),
        ("species: Dwarf", "level: 3", "bad_sheet", "'level' twice"),
        ("[nature,", "[[nature,", "bad_sheet", "line 1"),
        ("Dwarf", "[" * 100 + "]" * 100, "too_large", "deep"),
        ("Dwarf", "!!python/object/apply:os.getcwd []", "bad_sheet", "species"),
    ],
    ids=lambda value: value[:16],
)
def test_a_sheet_that_cannot_be_placed_or_read_is_refused_by_name(
    ledger, edited, old, new, code, saying
):
    with fails(code, saying):
        preview(ledger, edited(old, new), 3)


@pytest.mark.parametrize(
    "encoding, newline", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_sheet_is_read_however_it_was_saved(ledger, tmp_path, encoding, newline):
    (tmp_path / "sheet.md").write_text(WREN.read_text("utf-8"), encoding, newline=newline)
    assert preview(ledger, tmp_path / "sheet.md", 9) == preview(ledger, WREN, 9)


def test_several_classes_need_their_order(ledger, edited):
    sheet = edited("class: Druid\nlevel: 12", "class: Druid 12 / Fighter 2")
    with fails("needs_classes"):
        preview(ledger, sheet, 5)
    build = preview(ledger, sheet, 5, classes={"druid": 4, "fighter": 1})
    assert (build.slots, build.max_hp) == ({"1": 4, "2": 3}, 8 + 15 + 6 + 10 + 5)


def test_a_build_levels_up_to_its_master_and_past_it(ledger, table, agent, player):
    table.import_master(WREN)
    with fails("not_found"):
        agent.table.devolve(WREN, 6, loadout=KIT)
    agent.table.devolve("wren tallow", 6, loadout=KIT, name="wren")
    player.table.answer(agent.table.level_up("wren").id)
    assert seen(ledger, "wren").uses["Gift of the Tide"].max == 2
    for _ in range(8):
        table.level_up("wren")
    with fails("needs_choice"):
        table.level_up("wren")
    with fails("over_maximum"):
        table.level_up("wren", increase={"wis": 2})
    wren = table.level_up("wren", increase={"con": 2}).creatures["wren"]
    assert (wren.classes, wren.abilities["con"], wren.hp) == ({"druid": 16}, 18, 8 + 75 + 64 + 16)


def actor(name):
    return yaml.load(shared(f"sheets/{name}.yml").read_text("utf-8"), yaml.CSafeLoader)


@pytest.mark.parametrize("name", ["akra", "beiro", "krusk", "quillathe", "randal", "zanna"])
def test_a_level_17_actor_devolves_to_the_real_level_5_one(ledger, name):
    build, real = preview(ledger, shared(f"sheets/{name}-17.yml"), 5), actor(f"{name}-5")
    system = real["system"]
    assert build.abilities == {key: it["value"] for key, it in system["abilities"].items()}
    assert build.max_hp == system["attributes"]["hp"]["value"]
    slots = {str(n): system["spells"][f"spell{n}"]["value"] for n in range(1, 10)}
    assert build.slots == {level: count for level, count in slots.items() if count}
    named = {
        kind: {it["name"] for it in real["items"] if it["type"] == kind}
        for kind in ("feat", "subclass")
    }
    assert set(build.subclasses.values()) == named["subclass"]
    ours, theirs = (
        {it.name.casefold() for it in build.features},
        {it.casefold() for it in named["feat"]},
    )
    assert ours == theirs


def test_an_actor_in_json_is_the_same_and_its_homebrew_needs_a_level(ledger, tmp_path):
    file, randal = tmp_path / "randal.json", actor("randal-17")
    file.write_text(json.dumps(randal))
    assert preview(ledger, file, 7) == preview(ledger, shared("sheets/randal-17.yml"), 7)
    randal["items"].append({"_id": "x", "name": "Wyrm's Favour", "type": "feat", "system": {}})
    file.write_text(json.dumps(randal))
    with fails("needs_level", "Wyrm's Favour"):
        preview(ledger, file, 7)
    randal["items"][-1]["system"] = {"prerequisites": {"level": 7}}
    file.write_text(json.dumps(randal))
    has = ["Wyrm's Favour" in [it.name for it in preview(ledger, file, n).features] for n in (6, 7)]
    assert has == [False, True]


def test_a_sheet_may_be_pasted_with_spaces_that_do_not_break(ledger, tmp_path):
    text = WREN.read_text("utf-8")
    (tmp_path / "pasted.md").write_text(text.replace(" ", "\xa0"), "utf-8")
    assert ledger.table.import_master(tmp_path / "pasted.md").name == "Wren Tallow"


@pytest.mark.parametrize("wrapping", ["```markdown\n%s\n```", "\n~~~~\n%s\n~~~~\nEnjoy!"])
def test_a_sheet_may_come_in_a_fence(ledger, tmp_path, wrapping):
    (tmp_path / "fenced.md").write_text(wrapping % WREN.read_text("utf-8"), "utf-8")
    assert preview(ledger, tmp_path / "fenced.md", 9) == preview(ledger, WREN, 9)
