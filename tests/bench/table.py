"""Times cold table commands in a new campaign and in a long one. See docs/performance.md."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import dreamledger

ROUNDS_A_SESSION = 25
COMMANDS = {
    "table roll": lambda n: ["table", "roll", "2d6", "--reason", "a test"],
    "table check": lambda n: [
        "table",
        "check",
        "ash",
        "--task",
        f"cold {n}",
        "--ability=dex",
        "--dc=9",
    ],
    "table attack": lambda n: ["table", "attack", "ash", "dummy"],
    "table narrate": lambda n: [
        "table",
        "narrate",
        "You are at 9000/9000 HP, and the rain goes on.",
    ],
    "table state": lambda n: ["table", "state"],
    "table scene": lambda n: ["table", "scene"],
}


def beginning():
    yield {"op": "table.open", "campaign": "long"}
    yield {
        "op": "table.add",
        "name": "ash",
        "max_hp": 9000,
        "ac": 12,
        "attacks": {"axe": "+5 1d8+3 slashing"},
    }
    yield {"op": "table.add", "name": "dummy", "max_hp": 10**6, "ac": 12, "kind": "npc"}
    yield {"op": "canon.establish", "text": "The well is cursed", "visibility": "true"}


def session(number):
    """Some 300 events: a fight with a new monster, with narration, and a little canon."""
    foe = f"wolf {number}"
    yield {"op": "table.add", "name": foe, "max_hp": 5000, "ac": 12, "kind": "monster"}
    yield {"op": "table.initiative", "who": ["ash", foe]}
    for round in range(ROUNDS_A_SESSION):
        yield {"op": "table.attack", "who": "ash", "target": foe}
        yield {"op": "table.next"}
        yield {"op": "table.check", "who": foe, "task": f"flee {round}", "ability": "dex", "dc": 15}
        yield {"op": "table.next"}
        yield {"op": "table.narrate", "text": "Steel and teeth, and neither gives ground."}
    yield {"op": "table.end_fight"}
    yield {"op": "table.remove", "who": foe}
    for visibility in ("known", "suspected", "true"):
        text = f"The keeper of gate {number} owes money in town {number}"
        yield {"op": "canon.establish", "text": text, "visibility": visibility}
    yield {"op": "table.close"}
    yield {"op": "table.open", "campaign": "long"}


def build(folder, events):
    with dreamledger.open(folder) as ledger:
        length = ledger.append(beginning()).position
        numbers = count()
        while length < events:
            length = ledger.append(session(next(numbers))).position
        return length


def wall_time(folder, words):
    start = time.perf_counter()
    command = [sys.executable, "-m", "dreamledger", "--ledger", folder, "--json", *words]
    json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return 1000 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        new, long = Path(scratch, "new"), Path(scratch, "long")
        build(new, 0)
        print(
            f"| Command | New | {build(long, options.events):,} events | Ratio |\n|---|--:|--:|--:|"
        )
        for name, words in COMMANDS.items():
            pairs = [[wall_time(it, words(n)) for it in (new, long)] for n in range(options.runs)]
            small, large = map(statistics.median, zip(*pairs, strict=True))
            print(f"| `{name}` | {small:.0f} | {large:.0f} | {large / small:.2f}× |", flush=True)
        print(f"\nAuditing all of it: {wall_time(long, ['audit']) / 1000:.1f} s")


if __name__ == "__main__":
    main()
