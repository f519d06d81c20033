"""Compiles the monsters, and each spell's level, cost and duration, from SRD 5.2 in Markdown."""

import argparse
from pathlib import Path

import msgspec

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.table.characters.classes import CLASSES
from dreamledger.domain.table.characters.rulebook import Rulebook, heading_of

TARGET = Path(__file__).parents[1] / "adapters" / "table" / "srd"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="That of downfallx/dnd-5e-srd-markdown.")
folder = parser.parse_args().folder


def book_of(*names: str) -> Rulebook:
    return Rulebook({name: (folder / name).read_text("utf-8") for name in names})


spells = book_of("spells.md")
names = set(spells.spell_names())
headings = {it.title: heading_of(it) for it in spells.sections if it.title in names}
lines = ["# Made by tools/compile_srd.py.", *(f"{name} = {it}" for name, it in headings.items())]
(TARGET / "spells-compiled.txt").write_text("\n".join(lines) + "\n", "utf-8")

kinds = {it.title: it.markdown.strip().partition("\n")[0].lower() for it in spells.sections}
lists = (f"{name} = {'; '.join(it for it in headings if name in kinds[it])}" for name in CLASSES)
(TARGET / "spell-lists.txt").write_text(
    "\n".join((lines[0], *(it.strip() for it in lists))) + "\n", "utf-8"
)

bestiary, rows = book_of("monsters-A-Z.md", "animals.md"), []
for name in sorted(set(bestiary.monster_names())):
    try:
        found = bestiary.monster(name)
    except Refused as refusal:
        print(refusal.message)
    else:
        rows += [msgspec.json.encode(dict([found]))[1:-1]] if found else []
(TARGET / "monsters.json").write_bytes(b"{\n" + b",\n".join(rows) + b"\n}\n")
print(f"{len(headings)} spells and {len(rows)} monsters")
