"""What players and game masters write: dice, sheets, powers, gear, rules and narration."""

import json
import random
from contextlib import suppress

from fuzzing.scratch import copies, never_refused, saved, valid

from dreamledger import InvalidInput, Refused
from dreamledger.domain.table.characters.rulebook import Rulebook
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.powers import vocabulary
from support.ledgers import ROOT, open_ledger
from support.table import PASSAGES, stage

STAT_BLOCK = """## Bog Hag
_Medium Fey, Neutral Evil_

**AC** 12 **Initiative** +3 (13)
**HP** 22 (4d8 + 4)

| STR | 14 | +2 | +2 | DEX | 16 | +3 | +5 | CON | 12 | +1 | +1 |
| INT | 2 | −4 | −4 | WIS | 10 | +0 | +0 | CHA | 4 | −3 | −3 |

**Skills** Stealth +5
**Immunities** Lightning; Prone
**CR** 2 (XP 450; PB +2)

### Traits
**_Mending._** The hag regains 5 Hit Points at the start of each of its turns. If the hag takes \
Acid or Fire damage, this trait fails.

### Actions
**_Multiattack._** The hag makes two Bite attacks and uses Reek.

**_Bite._** _Melee Attack Roll:_ +5, reach 5 ft. _Hit:_ 6 (1d6 + 3) Piercing damage plus 2 (1d4) \
Cold damage, and the target has the Poisoned condition for 1 minute.

**_Reek (Recharge 5–6)._** _Constitution Saving Throw:_ DC 12, each creature near. _Failure:_ \
7 (2d6) Poison damage. _Success:_ Half damage.

**_Spellcasting._** She casts, using Wisdom as the spellcasting ability (spell save DC 11):

**1/Day Each:** _Fog Cloud_, _Bless_ (level 2 version)

### Reactions
**_Parry._** _Trigger:_ The hag is hit by a melee attack. _Response:_ She adds 2 to its AC.
"""
SPELL = """## Marsh Fire
_Level 2 Evocation (Wizard)_

**Casting Time:** Action or Ritual
**Range:** Self
**Duration:** Instantaneous

Each creature near makes a Dexterity saving throw, taking 3d6 Fire damage, or half as much damage.

**_Using a Higher-Level Spell Slot._** The damage increases by 1d6 for each slot level above 2.
"""


def fuzz_dice(home):
    def run(text):
        terms = expressions.parse(text)
        assert expressions.parse(expressions.written(terms)) == terms
        expressions.evaluate(terms, lambda sides: random.Random(sides).randint(1, sides))

    return ["1d20 + 5", "4d6kh3-1d4", "2d6!+d%", "d20 adv", "8d6ro<2 + 3", "3d8dl1"], run


def fuzz_sheets(home):
    ledger = open_ledger(home / "ledger")
    ledger.table.open("keep")

    def run(text):
        sheet = saved(home, "sheet.json" if text.startswith("{") else "sheet.md", text)
        ledger.call("table.devolve", master=str(sheet), level=3, loadout=["Shield"], dry_run=True)

    scores = {name: {"value": 14} for name in ("str", "dex", "con", "int", "wis", "cha")}
    growth = [
        {"type": "HitPoints", "value": {"1": "max"}},
        {"type": "ItemGrant", "level": 1, "value": {"added": {"f": "x"}}},
    ]
    items = [
        {
            "_id": "c",
            "type": "class",
            "name": "Fighter",
            "system": {"identifier": "fighter", "levels": 3, "advancement": growth},
        },
        {
            "_id": "f",
            "type": "feat",
            "name": "Second Wind",
            "system": {"uses": {"max": "2", "recovery": [{"period": "sr"}]}},
        },
        {"_id": "s", "type": "spell", "name": "Light", "system": {"level": 0}},
    ]
    actor = {"name": "Ash", "type": "character", "system": {"abilities": scores}, "items": items}
    return [(ROOT / "tests/table/wren.md").read_text("utf-8"), json.dumps(actor)], run


def _powers():
    files = (ROOT / "adapters/table/srd" / it for it in ("spells.txt", "features.txt"))
    lines = (line for it in files for line in it.read_text("utf-8").splitlines())
    rules = [line.partition(" = ")[2] for line in lines if not line.startswith("#")]
    found = []
    for rule in filter(None, rules):
        for text in (rule, rule.partition("; ")[2]):  # A feature's line begins with who has it.
            with suppress(InvalidInput):
                found += [vocabulary.checked(text)] * bool(text)
    return found


def fuzz_vocabulary(home):
    def run(text):
        vocabulary.checked(text := valid(text))
        for number in (0, 1, 5, 20):
            vocabulary.read(vocabulary.filled(text, dict.fromkeys(vocabulary.NAMES, number)))

    return [it for it in _powers() if "{" not in it] + ["{2+up*2,1}d6 {fire|cold}"], run


def _set_a_table(ledger):
    ledger.table.open("keep")
    ledger.table.add("rat", max_hp=60, ac=5, attacks={"bite": "+20 1d4 piercing"}, zone="hall")


def _play(ledger, who, powers):
    """A power may be refused. Having it, or having used it, must not stop the game."""
    table = ledger.table
    for name in powers:
        for use in (table.cast, table.use):
            with suppress(InvalidInput, Refused):
                use(who, name, targets=["rat"])
                break
    with never_refused("a power stops the game"):
        for step in (
            lambda: table.attack("rat", who),
            lambda: table.attack(who, "rat", damage="1d4 cold", ability="str"),
            lambda: table.check(who, task="climb", ability="str", dc=10),
            table.initiative,
            table.next,
            table.next,
            table.end_fight,
        ):
            with suppress(Refused):  # By the rules, as when one of them is down.
                step()
        table.state()
        table.scene()
    assert not (problems := ledger.audit().problems), f"honest play fails its audit: {problems}"


def fuzz_homebrew(home):
    copy = copies(home, _set_a_table)
    sheet = {"max_hp": 60, "ac": 9, "classes": {"wizard": 17}, "abilities": {"int": 16, "str": 8}}

    def run(text):
        vocabulary.checked(valid(text))  # Which is quicker than a ledger.
        with copy() as ledger:
            ledger.table.add("yan", powers={"Knack": text}, zone="hall", **sheet)
            _play(ledger, "yan", ["Knack"])

    return _powers(), run


def fuzz_stat_blocks(home):
    def run(text):
        book = Rulebook({"house.md": valid(text)})
        for name in book.monster_names():
            book.monster(name)
        for name in book.spell_names():
            vocabulary.checked(book.spell(name)[1])

    return [STAT_BLOCK, SPELL], run


def fuzz_monsters(home):
    copy = copies(home, _set_a_table)

    def run(text):
        with copy() as ledger:
            ledger.library.import_(saved(home, "house.md", text), version="1")
            hag = ledger.table.spawn("Bog Hag", name="hag", zone="hall").creatures["hag"]
            _play(ledger, "hag", list(hag.powers))

    return [STAT_BLOCK], run


def fuzz_loadouts(home):
    ledger = open_ledger(home / "ledger")
    ledger.table.open("keep")

    def run(text):
        given = {"master": str(ROOT / "tests/table/wren.md"), "level": 3, "dry_run": True}
        ledger.call("table.devolve", loadout=text.split(","), **given)

    return [
        "Chainmail,Long Sword,+1 Shield",
        "Studded leather armor,Crossbow (light),2 Daggers",
    ], run


def fuzz_narration(home):
    copy = copies(home, stage)

    def run(text):
        with copy() as ledger:
            ledger.table.narrate(text)

    lines = (PASSAGES / "development.txt").read_text("utf-8").splitlines()
    return [it.partition(" ")[2] for it in lines if it[:1] not in ("", "#")], run
