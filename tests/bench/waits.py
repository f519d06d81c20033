"""The waits that a user feels, each beside its baseline in the same run.

All of it goes through the command line, so `--before` can measure another checkout by turns. The
sessions are copied under new ids until they hold enough tool calls, so their vocabulary is smaller
than that of so many real ones.
"""

import argparse
import compileall
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

from locomo import conversations, lines

HERE = Path(__file__).parent
RUNS, PATIENCE = 15, 60
IMPORTS = [sys.executable, "-c", "import click, msgspec, eventsourcing.sqlite"]
BY_KEYWORD = {"DREAMLEDGER_EMBEDDING": "none", "DREAMLEDGER_BACKGROUND": "off"}
_UUID = re.compile(r"\b[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")


class Ran(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    out: str


def run(command, stdin="", env=None, patience=3600):
    """CPU time and memory include the children that it waited for."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as out:
        given.write(stdin)
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], stdin=given, stdout=out, stderr=subprocess.DEVNULL, env=env
        )
        signal.signal(signal.SIGALRM, lambda *_: os.kill(process.pid, signal.SIGKILL))
        signal.alarm(patience)
        _, process.returncode, used = os.wait4(process.pid, 0)
        signal.alarm(0)
        seconds = time.perf_counter() - start
        assert process.returncode in (0, signal.SIGKILL), command
        out.seek(0)
        return Ran(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, out.read())


class Checkout:
    def __init__(self, label, root, scratch):
        self.label, self.scratch = label, scratch / label
        self.env = os.environ | {"PYTHONPATH": str(root / "src"), "XDG_STATE_HOME": str(scratch)}
        for layer in ("src", "adapters", "domain", "projections", "replay"):
            compileall.compile_dir(root / layer, quiet=1)

    def command(self, ledger, *words):
        return [
            sys.executable,
            "-P",
            "-m",
            "dreamledger",
            "--ledger",
            self.scratch / ledger,
            *words,
        ]

    def __call__(self, ledger, *words, stdin="", patience=3600, **variables):
        return run(self.command(ledger, *words), stdin, self.env | variables, patience)

    def hook(self, ledger, event, session, **fields):
        given = {"hook_event_name": event, "session_id": session, "cwd": "/srv/bench", **fields}
        return self(ledger, "hook", stdin=json.dumps(given))

    def index(self, ledger, **variables):
        variables |= {"DREAMLEDGER_BACKGROUND": "off"}
        return self(ledger, "recall", "anything", "--peek", **variables)

    def megabytes(self, path):
        path = self.scratch / path
        return sum(it.stat().st_size for it in (path, *path.rglob("*")) if it.is_file()) / 1e6

    @contextmanager
    def tidily(self, ledger):
        """Ends any resident process that is started inside."""
        try:
            yield
        finally:
            time.sleep(2)
            (self.scratch / ledger / "resident.json").unlink(missing_ok=True)
            time.sleep(1)


def against_the_imports(work, runs=RUNS):
    pairs = [(work(n), run(IMPORTS).seconds) for n in range(runs)]
    ratio = median(ours / imports for ours, imports in pairs)  # Neighbours share the noise.
    return f"{median(ours for ours, _ in pairs):.2f} s, {ratio:.1f}×"


def copied(sessions, folder, calls):
    folder.mkdir()
    for number, path in zip(count(), cycle(sorted(sessions.glob("*.jsonl")))):
        text = _UUID.sub(lambda it, n=number: f"{n:04x}{it[0][4:]}", path.read_text("utf-8"))
        text = re.sub(r"\b(toolu|msg)_", rf"\g<1>_{number}", text)
        (folder / f"{number}.jsonl").write_text(text, "utf-8")
        if (calls := calls - len(re.findall(r'"type": ?"tool_use"', text))) <= 0:
            return folder
    raise ValueError(f"{sessions} holds no transcript")


def with_sessions(it, sessions):
    it("work", "ingest", sessions, **BY_KEYWORD)
    for name in ("words", "first"):
        shutil.copytree(it.scratch / "work", it.scratch / name)
    floor = it("words", "log", "--limit", "1").cpu
    cpu, size = (
        it.index("words", **BY_KEYWORD).cpu - floor,
        it.megabytes("words/projections/keywords"),
    )
    yield (
        "Keyword index",
        f"{cpu:.1f} s of CPU, {size / it.megabytes('words/ledger.db'):.2f}× the ledger",
    )
    with it.tidily("first"):
        imports = median(run(IMPORTS).seconds for _ in range(5))
        first = it("first", "recall", "why did the build fail", patience=PATIENCE)
    said = f"{first.seconds:.2f} s, {first.seconds / imports:.0f}×"
    yield "First recall after `ingest`", said if first.out else f"None in {PATIENCE} s"
    it("words", "observe", "The depot's gate code is kept in the blue folder", **BY_KEYWORD)
    gone = it("words", "observe", "To be erased", **BY_KEYWORD).out.strip()
    it.index("words", **BY_KEYWORD)
    erasure = it("words", "erase", gone, **BY_KEYWORD)
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "where is the depot's gate code?"}
    after = it("words", "hook", stdin=json.dumps(prompt), **BY_KEYWORD)
    told = "has its memories" if "blue folder" in after.out else "has none"
    yield (
        "An erasure, and the next prompt",
        f"{erasure.seconds:.1f} s; {told}, in {after.seconds:.2f} s",
    )


def with_a_year(it, sessions):
    it("year", "ingest", sessions, **BY_KEYWORD)
    first = it("year", "sql", "select type, count(*) from events group by 1", **BY_KEYWORD)
    yield "A year: the first `sql`", f"{first.cpu:.0f} s of CPU, {first.megabytes:,.0f} MB"
    sizes = map(it.megabytes, ("year/ledger.db", "year"))
    yield "A year: the ledger, and its folder", "{:,.0f} MB in {:,.0f} MB".format(*sizes)
    it("year", "observe", "A note", "--project", "small", **BY_KEYWORD)
    listed = against_the_imports(
        lambda _: it("year", "memory", "list", "--project", "small").seconds, 5
    )
    yield "A year: `memory list --project`", listed
    with it.tidily("year"):
        imports = median(run(IMPORTS).seconds for _ in range(5))
        first = it("year", "recall", "why did the build fail", patience=PATIENCE)
    said = f"{first.seconds:.2f} s, {first.seconds / imports:.0f}×"
    yield "A year: the first recall", said if first.out else f"None in {PATIENCE} s"


def with_a_chat(it, data):
    turns, questions = max(data, key=lambda each: len(each[0]))
    note = {"op": "memory.observe", "text": "My daughter is allergic to peanuts"}
    it(
        "chat",
        "append",
        "-",
        stdin="\n".join(json.dumps(each, default=str) for each in [*turns, note]),
    )
    it.index("chat")

    def recall(n):
        return it("chat", "recall", questions[n][0]).seconds

    yield f"A cold `recall`, {len(turns)} memories", against_the_imports(recall, 7)
    prompt = "does my child have any food allergies or intolerances to worry about at dinner"
    with it.tidily("chat"):
        it.hook("chat", "SessionStart", "s", source="startup")
        time.sleep(3)
        yield "The same while a session is open", against_the_imports(recall)
        by_meaning = "peanuts" in it.hook("chat", "UserPromptSubmit", "t", prompt=prompt).out
        took = against_the_imports(
            lambda n: it.hook("chat", "UserPromptSubmit", "s", prompt=questions[n][0]).seconds
        )
        yield "A prompt's reminders", f"{took}, by {'meaning' if by_meaning else 'keyword'}"
    yield "MCP, until its tools are listed", against_the_imports(lambda _: list_tools(it), 7)
    code = """
import json, os, sys, time
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[:1])
from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.domain.memory.policy import Embedding
texts, model = json.load(sys.stdin), LocalEmbedder(Embedding(), True)
start = time.process_time()
model.passages(texts)
print(len(texts) / (time.process_time() - start))"""
    rate = run([sys.executable, "-P", "-c", code], json.dumps(lines(turns)), it.env).out
    yield "Embedding", f"{float(rate):.0f} turns a second of CPU"


def list_tools(it):
    about = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "0"},
    }
    command, pipe = it.command("chat", "mcp"), subprocess.PIPE
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, env=it.env | BY_KEYWORD
    ) as server:
        for message in (
            {"method": "initialize", "id": 0, "params": about},
            {"method": "notifications/initialized"},
            {"method": "tools/list", "id": 1},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            reply = server.stdout.readline() if "id" in message else ""
        assert "memory_recall" in reply
        return time.perf_counter() - start


def appending(it, file):
    code = f"""
import json, sys
sys.path.insert(0, {str(HERE)!r})
from itertools import islice
from eventsourcing.application import Application
from contenders import Memory
app = Application({{"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": sys.argv[1]}})
lines = map(json.loads, open(sys.argv[2]))
while some := [Memory(it["text"], it["session"], it["speaker"]) for it in islice(lines, 1000)]:
    app.save(*some)"""
    pairs = []
    for n in range(3):
        ours = it(f"append-{n}", "append", file)
        stock = run(
            [sys.executable, "-P", "-c", code, it.scratch / f"stock-{n}.db", file], env=it.env
        )
        pairs.append((ours.cpu, stock.cpu / ours.cpu, stock.seconds / ours.seconds))
        shutil.rmtree(it.scratch / f"append-{n}")
    said = "{:.1f} s of CPU; {:.2f}× stock's rate by CPU, {:.2f}× by the clock"
    yield "`append` of 200,000 observations", said.format(*map(median, zip(*pairs, strict=True)))


def observations(file):
    import contenders

    file.write_text("".join(json.dumps(it) + "\n" for it in contenders.observations(200_000)))
    return file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a JSON file in the form of LoCoMo's locomo10.json")
    parser.add_argument("sessions", type=Path, help="a folder of Claude Code transcripts")
    parser.add_argument("--before", type=Path, help="another checkout, to measure too")
    parser.add_argument("--rival", help="a command to time beside the cold recall")
    parser.add_argument("--only", nargs="+", choices=["sessions", "chat", "append", "year"])
    options = parser.parse_args()
    roots = {"Before": options.before, "Now": HERE.parents[1]}
    with tempfile.TemporaryDirectory(prefix="dreamledger-bench-") as made:
        scratch = Path(made)
        checkouts = [Checkout(name, root, scratch) for name, root in roots.items() if root]
        parts = {
            "sessions": (with_sessions, lambda: copied(options.sessions, scratch / "few", 3000)),
            "chat": (with_a_chat, lambda: list(conversations(options.data))),
            "append": (appending, lambda: observations(scratch / "observations.jsonl")),
            "year": (with_a_year, lambda: copied(options.sessions, scratch / "many", 30_000)),
        }
        print(f"| | {' | '.join(it.label for it in checkouts)} | Load |")
        print(f"|---|{'---|' * len(checkouts)}--:|")
        for work, prepare in map(parts.get, options.only or parts):
            given = prepare()
            for cells in zip(*(work(it, given) for it in checkouts), strict=True):
                said = " | ".join(cell for _, cell in cells)
                print(f"| {cells[0][0]} | {said} | {os.getloadavg()[0]:.1f} |", flush=True)
                if options.rival and cells[0][0].startswith("A cold"):
                    rival = against_the_imports(
                        lambda _: run(shlex.split(options.rival)).seconds, 7
                    )
                    print(f"| The rival | {rival} |", flush=True)


if __name__ == "__main__":
    main()
