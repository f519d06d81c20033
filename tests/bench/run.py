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
    "observe": "Observations alone",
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
TARGETS = {"bulk": "2×", "replay": "10×", "verify": "0.15× raw", "single": "0.8×"}
COLD_RUNS = 41


def in_new_process(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def throughput(scratch, count, rounds):
    """The contenders take turns, so that a slow minute falls on all of them."""
    times, done = {}, dict.fromkeys(WORK, count) | {"observe": count // 5, "single": SINGLE_APPENDS}
    for turn in range(rounds):
        folder = scratch / f"round-{turn}"
        folder.mkdir()
        for work in WORK:
            for contender in CONTENDERS:
                if getattr(contender, work, None):
                    seconds, _ = in_new_process(contender, work, folder, done[work])
                    times.setdefault((work, contender), []).append(seconds)
        shutil.rmtree(folder)
    rate = {(work, who): done[work] / min(runs) for (work, who), runs in times.items()}

    print(f"\nEvents a second, on {count:,} events; best of {rounds}\n")
    print(f"| | {' | '.join(WORK.values())} |\n|---|{'--:|' * len(WORK)}")
    for contender, label in CONTENDERS.items():
        cells = (
            f"{rate[work, contender]:,.0f}" if (work, contender) in rate else "" for work in WORK
        )
        print(f"| {label} | {' | '.join(cells)} |")
    for stock in (Stock, StockAsOne, Raw):
        cells = (
            f"{rate[work, Ours] / rate[work, stock]:.2f}×"
            + (f" ({it / rate[work, stock]:.2f}×)" if (it := rate.get((work, OursKeyed))) else "")
            if (work, stock) in rate
            else ""
            for work in WORK
        )
        print(f"| Against {CONTENDERS[stock]} (with keys) | {' | '.join(cells)} |")
    print(f"| Target | {' | '.join(TARGETS.get(work, '') for work in WORK)} |", flush=True)


def wall_time(*command, stdin=""):
    start = time.perf_counter()
    subprocess.run(command, check=True, input=stdin, text=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def streaming(scratch, count):
    sizes = {"tenth": count // 10, "large": count}
    print(f"\n| With keys | {count // 10:,} events | {count:,} events |\n|---|--:|--:|")
    for work in ("bulk", "replay", "verify", "export"):
        found = [in_new_process(OursKeyed, work, scratch / name, n) for name, n in sizes.items()]
        cells = (f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak in found)
        print(f"| {WORK.get(work, 'Export')} | {' | '.join(cells)} |", flush=True)


def disk(folder):
    def size(inner=""):
        return sum(path.stat().st_size for path in (folder / inner).rglob("*") if path.is_file())

    os.environ["DREAMLEDGER_EMBEDDING"] = "none"
    with dreamledger.open(folder) as ledger:
        ledger.dream.run()
        ledger.memory.recall("a", peek=True)
        count = ledger.sql("select count(*) from events").rows[0][0]
    parts = {"ledger": size() - size("projections")}
    parts |= {it.name: size(it) for it in sorted(folder.glob("projections/*")) if it.is_dir()}
    each = ", ".join(f"{name} {n / count:,.0f}" for name, n in parts.items())
    print(f"\nBytes for each of {count:,} events: {each}")
    before = size()
    with dreamledger.open(folder) as ledger:
        for _ in range(100):
            ledger.dream.run(force=True)
    print(f"A hundred idle dreams add {size() - before:,} bytes")


def cold_starts(scratch, count):
    small, large = scratch / "small", scratch / "large"
    in_new_process(OursKeyed, "bulk", small, 9)
    print(f"\nMilliseconds for a whole process; median of {COLD_RUNS}\n")
    print(
        f"| Command | 10 events | {count:,} events | The imports alone | Ratio to them | Target |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    heal = ["table", "heal", "hero-1", "--amount", "1", "--ruling", "--reason", "rest"]
    commands = {
        "observe": (1.6, lambda n, length: ["observe", "A cold start", "--key", f"cold-{n}"]),
        "table heal": (1.6, lambda n, length: heal),
        "table roll": (1.6, lambda n, length: ["table", "roll", "2d6", "--reason", "a test"]),
        "table state --at": (
            1.6,
            lambda n, length: ["table", "state", "--at", str(2 + n * 483_059 % length)],
        ),
        "hook": (1.5, lambda n, length: ["hook"]),
    }
    payload = '{"hook_event_name": "PostToolUse", "session_id": "s", "tool_response": "a.py"}'
    for name, (target, words) in commands.items():
        runs = [
            [
                wall_time(CLI, "--ledger", small / "OursKeyed", *words(n, 8), stdin=payload),
                wall_time(CLI, "--ledger", large / "OursKeyed", *words(n, count), stdin=payload),
                wall_time(sys.executable, "-c", "import click, msgspec, eventsourcing.sqlite"),
            ]
            for n in range(COLD_RUNS)
        ]
        few, many, floor = (median(column) * 1000 for column in zip(*runs, strict=True))
        ratio = median(ours / imports for _, ours, imports in runs)  # Neighbours share the noise.
        cells = f"{few:.0f} | {many:.0f} | {floor:.0f} | {ratio:.2f}× | {target}×"
        print(f"| `{name}` | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    # An install compiles the package; a checkout may not have been.
    for layer in ("", "adapters", "domain", "projections", "replay"):
        compileall.compile_dir(Path(dreamledger.__file__).parent / layer, quiet=1)
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,", end=" ")
    print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}")
    with tempfile.TemporaryDirectory(prefix="dreamledger-bench-") as scratch:
        throughput(Path(scratch), options.events, options.rounds)
        streaming(Path(scratch), options.events)
        cold_starts(Path(scratch), options.events)
        in_new_process(Ours, "bulk", Path(scratch, "disk"), 20_000)
        disk(Path(scratch, "disk", "Ours"))


if __name__ == "__main__":
    main()
