"""`make bench-sessions`: reading sessions as the ledger grows, and what a capture costs."""

import compileall
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

import dreamledger
from support.processes import as_lines
from support.transcripts import save
from support.work import bash, edit, records

CLI = Path(sys.executable).with_name("dreamledger")
IMPORTS = sys.executable, "-c", "import click, msgspec, eventsourcing.sqlite"
RUNS = 41


def turn(n):
    return [
        ["prompt", f"Mend part {n} of the export"],
        ["reply", "Let me look at it."],
        edit(f"src/part{n}.py"),
        bash("pytest -q", "." * 400 + "\n400 passed"),
        ["reply", "It is mended, and all tests pass."],
    ]


def fill(ledger, scratch, names, turns):
    for name in names:
        lines = records([step for n in range(turns) for step in turn(n)], name)
        ledger.memory.ingest(
            save(scratch / "it.jsonl", *(it | {"timestamp": None} for it in lines))
        )


def timed(work, runs=11):
    def once():
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1000

    return median(once() for _ in range(runs))


def reading(ledger, scratch):
    print("| Milliseconds | `list` | `show` | `audit` |\n|---|--:|--:|--:|")
    had = 0
    for count in (100, 1000):
        fill(ledger, scratch, [f"s{n}" for n in range(had, count)], 10)
        row(ledger, f"{count:,} sessions of 50 steps", "s50")
        had = count
    fill(ledger, scratch, ["long"], 2000)
    row(ledger, "And one of 10,000 steps, of which a page is shown", "long")


def row(ledger, title, session):
    ledger.session.list()
    works = (
        ledger.session.list,
        lambda: ledger.session.show(session),
        lambda: ledger.audit(session=session),
    )
    print(f"| {title} |", *(f"{timed(it):,.0f} |" for it in works), flush=True)


def capturing(folder, scratch):
    """Each hook also reads the lines that the transcript has gained."""
    path, ratios = scratch / "live.jsonl", {}
    for n in range(RUNS):
        steps = turn(n)
        lines = json.loads(
            json.dumps(records(steps, "live"))
            .replace('"live-', f'"{n}-')
            .replace('"t3"', f'"t3-{n}"')
            .replace('"t2"', f'"t2-{n}"')
        )
        call = {"tool_name": "Bash", "tool_input": steps[3][1], "tool_use_id": f"t3-{n}"}
        for name, event, written, fields in (
            ("A tool call", "PostToolUse", lines[:5], call | {"tool_response": steps[3][2]}),
            ("A reply", "Stop", lines[5:6], {"last_assistant_message": "It is as you asked."}),
            ("A reply that is checked", "Stop", lines[6:], {"last_assistant_message": steps[4][1]}),
        ):
            with path.open("a") as file:
                file.write(as_lines(*written))
            fields |= {"hook_event_name": event, "session_id": "live", "transcript_path": str(path)}
            ours = whole(
                CLI, "--ledger", folder, "hook", stdin=json.dumps(fields | {"cwd": "/srv/app"})
            )
            ratios.setdefault(name, []).append(ours / whole(*IMPORTS))
    for name, found in ratios.items():
        print(f"{name}: {median(found):.2f}× the imports")


def whole(*command, stdin=""):
    return timed(lambda: subprocess.run(command, input=stdin, text=True, check=True), 1)


if __name__ == "__main__":
    for layer in ("", "adapters", "domain", "projections", "replay"):
        compileall.compile_dir(Path(dreamledger.__file__).parent / layer, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        with dreamledger.open(folder := Path(scratch, "ledger")) as ledger:
            reading(ledger, Path(scratch))
        capturing(folder, Path(scratch))
