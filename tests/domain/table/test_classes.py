import json
import re

import pytest

from dreamledger.domain.table.characters import classes
from dreamledger.domain.table.characters.classes import CLASSES, INCREASE
from dreamledger.domain.table.characters.levels import devolve
from dreamledger.domain.table.characters.masters import Gain, Master, Recipe
from support.ledgers import shared

USES = {
    "rage_count": "Rage",
    "channel_divinity_charges": "Channel Divinity",
    "wild_shape_uses": "Wild Shape",
    "second_wind_uses": "Second Wind",
    "focus_points": "Focus Points",
    "favored_enemies": "Favored Enemy",
    "sorcery_points": "Sorcery Points",
}
# Where the JSON departs from the SRD's own tables, which the last test here reads.
SLIPS = {("druid", "cantrips_known"): {7, 16}, ("wizard", "prepared_spells"): set(range(14, 21))}


def built(name, level):
    table = CLASSES[name]
    gains = tuple(Gain("A feat", at, name, feat=True) for at in (*table.increases, 19))
    master = Master("it", {name: 20}, {}, {name: table.subclass}, gains=gains)
    return devolve(Recipe(master, {name: level}, {"rope": 1}))


def srd(file):
    return json.loads(shared(f"srd/json/5e-SRD-{file}.json").read_text("utf-8"))


@pytest.mark.parametrize("name", CLASSES)
def test_every_level_matches_the_srd(name):
    rows = [row for row in srd("Levels") if row["class"]["index"] == name]
    [entry] = [each for each in srd("Classes") if each["index"] == name]
    saves = {save["index"] for save in entry["saving_throws"]}
    assert (CLASSES[name].hit_die, set(CLASSES[name].saves)) == (entry["hit_die"], saves)
    for level in range(1, 21):
        sheet, build = built(name, level)
        so_far = [row for row in rows if row["level"] <= level]
        [row] = [each for each in so_far if each["level"] == level and "subclass" not in each]
        gained = [(each["level"], it["name"]) for each in so_far for it in each["features"]]
        slots = {INCREASE, "Epic Boon", f"{name.title()} Subclass"}
        assert set(sheet.features) - {"A feat"} == {it for _, it in gained} - slots
        increases = sorted(at for at, it in gained if it in (INCREASE, "Epic Boon"))
        assert [each.level for each in build.increases] == increases
        assert build.subclass_levels[name] == sorted(r["level"] for r in so_far if "subclass" in r)
        assert (build.proficiency, bool(build.subclasses)) == (row["prof_bonus"], level >= 3)
        casting = row.get("spellcasting", {})
        theirs = {key[-1]: n for key, n in casting.items() if key.startswith("spell_slots") and n}
        assert build.slots | build.pact_slots == theirs
        ours = {"cantrips_known": build.cantrips, "prepared_spells": build.prepared}
        for key, count in ours.items():
            assert (count == casting.get(key, 0)) != (level in SLIPS.get((name, key), ()))
        for key, count in row.get("class_specific", {}).items():
            if key in USES:
                assert (sheet.uses[USES[key]].max if count else 0) == count


@pytest.mark.parametrize("name", [name for name, table in CLASSES.items() if table.cantrips])
def test_cantrips_and_prepared_spells_match_the_srds_own_tables(name):
    text = shared("srd/markdown/classes.md").read_text("utf-8").split(f"\n## {name.title()}\n")[1]
    table = next(each for each in text.split("<table>") if "Prepared Spells" in each[:1500])
    heading = next(row for row in table.split("<tr>") if "Prepared Spells" in row)
    heads = re.findall(r"<th[^>]*>(.*?)</th>", heading)
    rows = [
        re.findall(r"<td>(.*?)</td>", row) for row in table.partition("</table>")[0].split("<tr>")
    ]
    rows = [dict(zip(heads, row, strict=False)) for row in rows if row and row[0].isdigit()]
    assert [int(row["Cantrips"]) for row in rows] == [
        classes.cantrips(name, n) for n in range(1, 21)
    ]
    assert tuple(int(row["Prepared Spells"]) for row in rows) == CLASSES[name].prepared


@pytest.mark.parametrize(
    "levels, slots",
    [
        ({"paladin": 5, "sorcerer": 2}, (4, 3, 2)),
        ({"ranger": 1}, (2,)),
        ({"warlock": 3, "wizard": 3}, (4, 2)),
        ({"fighter": 9}, ()),
    ],
)
def test_several_classes_share_one_table_of_slots(levels, slots):
    assert classes.slots(levels) == slots
