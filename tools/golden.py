"""Keeps a copy of a ledger under tests/golden/, where every later release must open it."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import dreamledger

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", help="A new folder's name.")
parser.add_argument("ledger", help="The ledger to copy. It is left as it is.")
parser.add_argument("reads", nargs="+", help='What it must go on answering: {"op": "quest.list"}')
given = parser.parse_args()
target = Path(__file__).parents[1] / "tests" / "golden" / given.folder
if target.exists():
    parser.error(f"{target} exists, and a golden ledger is never replaced.")
with tempfile.TemporaryDirectory() as scratch:
    # A backup earns a badge, so it is taken from a copy.
    with dreamledger.open(shutil.copytree(given.ledger, Path(scratch, "copy"))) as ledger:
        ledger.backup(kept := Path(scratch, "kept"))
    with dreamledger.open(kept) as ledger:
        asked = [(it.pop("op"), it) for it in map(json.loads, given.reads)]
        anchor, reads = ledger.anchor(), [[op, it, ledger.call(op, **it)] for op, it in asked]
    target.mkdir()
    shutil.copy(kept / "ledger.db", target)
expected = {"head": anchor.head, "length": anchor.length, "reads": reads}
(target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
