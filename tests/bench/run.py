"""`make bench`: dreamledger beside a stock eventsourcing Application and raw sqlite3."""

import argparse
import compileall
import multiprocessing
import os
import platform
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from contenders import SINGLE_APPENDS, Ours, OursKeyed, Raw, Stock, StockAsOne, measure

import dreamledger

CLI = Path(sys.executable).with_name("dreamledger")
WORK = {
    "bulk": "Bulk append",
    "replay": "Replay",
    "verify": "Verify",
    "single": "One durable append",
}
CONTENDERS = {
    Ours: "dreamledger",
    OursKeyed: "dreamledger, with keys",
    Stock: "stock, an aggregate each",
    StockAsOne: "stock, one aggregate",
    Raw: "raw sqlite3",
}
TARGETS = {"bulk": "1.5×", "replay": "8×"}
COLD_TARGET = 1.3
COLD_RUNS = 21


def in_new_process(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def throughput(scratch, count, rounds):
    """The contenders take turns, so that a slow minute falls on all of them."""
    times = {}
    for turn in range(rounds):
        folder = scratch / f"round-{turn}"
        folder.mkdir()
        for work in WORK:
            for contender in CONTENDERS:
                if hasattr(contender, work):
                    seconds, _ = in_new_process(contender, work, folder, count)
                    times.setdefault((work, contender), []).append(seconds)
        shutil.rmtree(folder)
    done = dict.fromkeys(WORK, count) | {"single": SINGLE_APPENDS}
    rate = {(work, who): done[work] / min(runs) for (work, who), runs in times.items()}

    print(f"\nEvents a second, on {count:,} events; best of {rounds}\n")
    print(f"| | {' | '.join(WORK.values())} |\n|---|{'--:|' * len(WORK)}")
    for contender, label in CONTENDERS.items():
        cells = (
            f"{rate[work, contender]:,.0f}" if (work, contender) in rate else "" for work in WORK
        )
        print(f"| {label} | {' | '.join(cells)} |")
    for stock in (Stock, StockAsOne):
        cells = (
            f"{rate[work, Ours] / rate[work, stock]:.2f}×"
            f" ({rate[work, OursKeyed] / rate[work, stock]:.2f}×)"
            if (work, stock) in rate
            else ""
            for work in WORK
        )
        print(f"| Against {CONTENDERS[stock]} (with keys) | {' | '.join(cells)} |")
    print(f"| Target | {' | '.join(TARGETS.get(work, '') for work in WORK)} |", flush=True)


def wall_time(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def cold_starts(scratch, count):
    small, large = scratch / "small", scratch / "large"
    in_new_process(OursKeyed, "bulk", small, 9)
    seconds, peak = in_new_process(OursKeyed, "bulk", large, count)
    size = sum(path.stat().st_size for path in large.rglob("*"))
    print(
        f"\n{count:,} events with keys: appended in {seconds:.1f} s with a peak of {peak:,.0f} MB,",
        end=" ",
    )
    print(f"{size / count:,.0f} bytes an event with snapshots")
    for work in ("replay", "verify"):
        seconds, peak = in_new_process(OursKeyed, work, large, count)
        print(f"{WORK[work]}: {seconds:.1f} s, peak {peak:,.0f} MB")

    print(f"\nMilliseconds for a whole process; median of {COLD_RUNS}\n")
    print(f"| Command | 10 events | {count:,} events | Ratio | Target |")
    print("|---|--:|--:|--:|--:|")
    heal = ["table", "heal", "hero-1", "--amount", "1", "--ruling", "--reason", "rest"]
    commands = {
        "observe": lambda n, length: ["observe", "A cold start", "--key", f"cold-{n}"],
        "table heal": lambda n, length: heal,
        "table state --at": lambda n, length: [
            "table",
            "state",
            "--at",
            str(2 + n * 7919 * 61 % length),
        ],
    }
    for name, words in commands.items():
        pairs = [
            [
                wall_time(CLI, "--ledger", at / "OursKeyed", *words(n, length))
                for at, length in ((small, 8), (large, count))
            ]
            for n in range(COLD_RUNS)
        ]
        few, many = (median(column) * 1000 for column in zip(*pairs, strict=True))
        target = f"{COLD_TARGET}×" if name == "observe" else ""
        print(f"| `{name}` | {few:.0f} | {many:.0f} | {many / few:.2f}× | {target} |", flush=True)
    imports = "import click, msgspec, eventsourcing.sqlite"
    floor = median(wall_time(sys.executable, "-c", imports) for _ in range(COLD_RUNS))
    print(f"\n`{imports}` alone: {floor * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=200_000, help="for the comparison")
    parser.add_argument("--large", type=int, default=1_000_000, help="for the cold starts")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # An install compiles the package; a checkout may not have been.
    for layer in ("", "adapters", "domain", "projections", "replay"):
        compileall.compile_dir(Path(dreamledger.__file__).parent / layer, quiet=1)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,", end=" ")
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    with tempfile.TemporaryDirectory(prefix="dreamledger-bench-") as scratch:
        throughput(Path(scratch), options.events, options.rounds)
        cold_starts(Path(scratch), options.large)


if __name__ == "__main__":
    main()
