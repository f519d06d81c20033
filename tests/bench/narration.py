"""How many slips `table narrate` flags, and how much innocent prose. It prints its mistakes."""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import dreamledger

HELD_OUT = Path(__file__).parents[1] / "cases" / "narrations-held-out.json"


def flags(staged, folder, text):
    """In a fork, since a passage that is accepted changes what may be told next."""
    staged.fork(folder)
    with dreamledger.open(folder) as ledger:
        try:
            return ledger.table.narrate(text).warnings
        except dreamledger.Refused as refusal:
            return [refusal.message]


def main(path=HELD_OUT):
    case, written, flagged = json.loads(Path(path).read_text("utf-8")), Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch, dreamledger.open(f"{scratch}/staged") as staged:
        for operation in case["setup"]:
            staged.call(operation.pop("op"), **operation)
        for number, passage in enumerate(case["passages"]):
            said = flags(staged, f"{scratch}/{number}", passage["text"])
            kind = "innocent passages" if passage["label"] == "innocent" else "slips"
            written[kind] += 1
            flagged[kind] += bool(said)
            if bool(said) != (kind == "slips"):
                print(f"{passage['label']}: {passage['text']}", *said[:1])
    for kind, count in written.items():
        print(f"Flagged {flagged[kind]} of {count} {kind}")


if __name__ == "__main__":
    main(*sys.argv[1:])
