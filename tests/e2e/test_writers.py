"""Real processes, killed at random."""

import json
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from support.ledgers import open_ledger, real_clock
from support.processes import COMMAND, as_lines

WRITERS, COMMANDS, KILLS = 10, 60, 3


def start(folder, *words):
    command = [*COMMAND, "--ledger", folder, *words]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def write(folder, writer):
    """Sends each command until it is acknowledged. Returns the id given for each text."""
    chance, ids = random.Random(writer), {}
    texts = [f"writer {writer} note {n}" for n in range(COMMANDS)]
    doomed = {*chance.sample(texts, KILLS), *texts[: writer % 2]}
    while len(ids) < COMMANDS:
        with start(folder, "call") as process:
            for text in texts[len(ids) :]:
                operation = {"op": "memory.observe", "text": text, "key": text, "project": "shared"}
                process.stdin.write(as_lines(operation).encode())
                if text in doomed:
                    doomed.remove(text)
                    time.sleep(chance.uniform(0, 0.004 if ids else 1.5))
                    process.kill()
                    break
                reply = json.loads(process.stdout.readline())
                assert reply["ok"], reply
                ids[text] = reply["result"]["id"]
    return ids


def test_ten_writers_leave_every_acknowledged_command_once(folder):
    with ThreadPoolExecutor(WRITERS) as pool:
        each = pool.map(write, [folder] * WRITERS, range(WRITERS))
        acknowledged = [pair for ids in each for pair in ids.items()]
    with open_ledger(folder, clock=real_clock) as ledger:
        stored = [(memory.text, memory.id) for memory in ledger.memory.list().memories]
        assert len(stored) == WRITERS * COMMANDS
        assert sorted(stored) == sorted(acknowledged)
        types = Counter(event.type for event in ledger.log(limit=9999).events)
        assert (types["ledger.created"], types["memory.project_named"]) == (1, 1)
        assert ledger.doctor().ok


def test_an_append_that_is_killed_leaves_nothing(ledger, folder, tmp_path):
    ledger.memory.observe("before")
    (tmp_path / "many").write_text(as_lines({"op": "memory.observe", "text": "x" * 300}) * 100_000)
    with start(folder, "append", tmp_path / "many") as process:
        while (folder / "ledger.db-wal").stat().st_size < 3e6:
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    ledger.memory.observe("after")
    assert [memory.text for memory in ledger.memory.list().memories] == ["before", "after"]
    assert ledger.doctor().ok


def test_follow_prints_events_as_they_come(ledger, folder):
    ledger.memory.observe("before")
    with start(folder, "--json", "log", "--follow", "--type", "memory") as process:
        try:
            assert json.loads(process.stdout.readline())["text"] == {"text": "before"}
            ledger.quest.open("filtered out")
            ledger.memory.observe("after")
            assert json.loads(process.stdout.readline())["text"] == {"text": "after"}
        finally:
            with suppress(OSError):
                process.kill()
