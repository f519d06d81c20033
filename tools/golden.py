"""`python tools/golden.py NAME LEDGER` keeps a ledger that every later release must open."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import dreamledger

_, name, source = sys.argv
target = Path(__file__).parents[1] / "tests" / "golden" / name
with tempfile.TemporaryDirectory() as scratch:
    with dreamledger.open(source) as ledger:
        ledger.backup(scratch)
    with dreamledger.open(scratch) as copy:
        anchor, reads = copy.anchor(), [["memory.list", {}, copy.call("memory.list")]]
    target.mkdir()
    shutil.copy(Path(scratch, "ledger.db"), target)
expected = {"head": anchor.head, "length": anchor.length, "reads": reads}
(target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
