"""Dreams with no language model: verdicts on pairs, recall afterwards, and cost."""

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import locomo
from recall_speed import apart, peak_mb

import dreamledger

CASES = Path(__file__).parents[1] / "cases"
START = datetime(2026, 1, 5, tzinfo=UTC)


def verdict(pair):
    """Observed a day apart, in two sessions of a new ledger, and then dreamed on."""
    with tempfile.TemporaryDirectory() as folder, dreamledger.open(folder) as ledger:
        for day, text in enumerate(pair):
            ledger.memory.observe(text, session=f"day-{day}", time=START + timedelta(day))
        ledger.dream.run(time=START + timedelta(2))
        statuses = {memory.status for memory in ledger.memory.list().memories}
    found = {"merged": "same", "superseded": "update", "disputed": "conflict"}
    return next((name for status, name in found.items() if status in statuses), "distinct")


def pairs(paths):
    kinds = ("same", "distinct", "conflict", "update")
    print(f"| Pairs | {' | '.join(kinds)} | False merges | False supersessions | False disputes |")
    print("|---" + "|--:" * 7 + "|")
    for path in paths:
        cases = json.loads(path.read_text("utf-8"))
        got = Counter((kind, verdict(pair)) for kind in kinds for pair in cases[kind])
        right = [f"{got[kind, kind]}/{len(cases[kind])}" for kind in kinds]
        wrong = [sum(got[k, to] for k in kinds if k != to) for to in ("same", "update", "conflict")]
        print(f"| {path.stem} | {' | '.join(map(str, right + wrong))} |", flush=True)


def dreamed(days):
    def prepare(ledger, turns):
        ledger.dream.run(time=turns[-1]["time"] + timedelta(days))

    return locomo.ours(prepare=prepare)


def observations(count, first=0):
    """Statements that repeat, change and conflict, some inside longer turns, among small talk."""
    chance = random.Random(first)
    forms = [
        "The {0} service listens on port {1}",
        "The {0} service now listens on port {1}",
        "The {0} timeout is {1} seconds",
        "{2} owns the {0} service",
        "The {0} service is owned by {2}",
        "Thanks! The {0} queue is written in Go. What next?",
        "Can you look at the {0} logs from run {1}?",
        "Fixed the null check in {0}.py",
    ]
    for n in range(first, first + count):
        thing = chance.randrange(max(n // 3, 1))
        number, owner = 1000 + thing % 8000 + chance.randrange(2), ("Ana", "Tom", "Mei")[thing % 3]
        yield {
            "op": "memory.observe",
            "text": chance.choice(forms).format(f"svc{thing}", number, owner),
            "session": f"s{n // 50}",
            "time": START + timedelta(seconds=n),
        }


def cost(count):
    with tempfile.TemporaryDirectory() as folder:
        taken = []
        for first, many in ((0, count), (count, 100)):
            with dreamledger.open(folder) as ledger:
                ledger.append(observations(many, first))
            with dreamledger.open(folder) as ledger:
                start = time.perf_counter()
                changes = ledger.dream.run(force=True, time=START + timedelta(2)).changes
                taken += [time.perf_counter() - start, len(changes)]
    return *taken, peak_mb()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="a JSON file in the form of LoCoMo's locomo10.json")
    parser.add_argument(
        "--pairs", type=Path, nargs="*", default=sorted(CASES.glob("memory-pairs*"))
    )
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000])
    options = parser.parse_args()
    pairs(options.pairs)
    if options.data:
        contenders = {
            "Before": locomo.ours(),
            "After a dream": dreamed(1),
            "A year later": dreamed(365),
        }
        locomo.report(contenders, list(locomo.conversations(options.data)))
    print("\n| Memories | First dream | Changes | After 100 more | Peak |\n" + "|--:" * 5 + "|")
    for count in options.sizes:
        first, changes, second, _, peak = apart(cost, count)
        later = f"{second:.2f} s ({second / first:.1%})"
        print(f"| {count:,} | {first:.1f} s | {changes:,} | {later} | {peak:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
