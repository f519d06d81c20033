"""Mutates good input for our own parsers. Anything but an answer or a clear error is a failure."""

import argparse
import json
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from dreamledger import InvalidInput, Refused
from dreamledger.domain.sagas import language
from dreamledger.domain.table.dice import expressions
from support.ledgers import ROOT, open_ledger, tell_story
from support.processes import as_lines
from support.transcripts import claude, codex

ODD = [
    *"\0\r\n\t \"'\\[]{}(),:#*&!|>-+%d",
    "\u2028",
    "\ud800",
    "−",
    "٣",
    "²",
    "東",
    "İ",
    "9" * 5000,
    "1e999",
    "null",
    "true",
    "-1",
    "0",
    "[" * 2000,
    "\\ud83d",
    "---\n",
    "&a [*a]",
    "0000-00-00",
    "kh",
    "adv",
]
VALUES = [
    None,
    True,
    -1,
    0,
    21,
    10**30,
    1.5,
    "",
    " ",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    [None],
    {},
    {"a": {}},
]
PATIENCE = 20


def mutated(text, chance):
    if chance.random() < 0.5:
        with suppress(ValueError):
            values = [json.loads(line) for line in text.splitlines()]
            return "\n".join(map(json.dumps, replaced(values, chance, top=True)))
    for _ in range(chance.randint(1, 4)):
        tokens = list(re.finditer(r"\w+|\W", text))
        at, end = chance.choice(tokens).span() if tokens else (0, 0)
        far = min(end + chance.randint(0, 80), len(text))
        text = chance.choice(
            [
                text[:at] + chance.choice(ODD) + text[end:],
                text[:at] + chance.choice(ODD) + text[at:],
                text[:at] + text[end:],
                text[:at] + text[far:],
                text[:far] + text[at:],
                text[:far],
                text[:at] + (chance.choice(tokens)[0] if tokens else "") + text[end:],
            ]
        )
    return text


def replaced(value, chance, top=False):
    if not value or not isinstance(value, list | dict) or (not top and chance.random() < 0.2):
        return [] if top else chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = replaced(value[key], chance)
    return value


def saved(home, name, text):
    (home / name).write_bytes(text.encode(errors="surrogatepass"))
    return home / name


def fuzz_dice(home):
    def run(text):
        terms = expressions.parse(text)
        assert expressions.parse(expressions.written(terms)) == terms
        expressions.evaluate(terms, lambda sides: random.Random(sides).randint(1, sides))

    return ["1d20 + 5", "4d6kh3-1d4", "2d6!+d%", "d20 adv", "8d6ro<2 + 3", "3d8dl1"], run


def fuzz_sagas(home):
    def run(text):
        commands = language.parse(text)
        language.problems(commands)
        assert language.parse("\n".join(map(language.printed, commands))) == commands

    with open_ledger(home / "ledger") as ledger:
        log = ["It's blocked", 'Error: it\'s "blocked"']
        told = [ledger.saga.generate("a", success=it, log=log).commands for it in (True, False)]
    return [form(each) for each in told for form in (json.dumps, "\n".join)], run


def fuzz_sheets(home):
    ledger = open_ledger(home / "ledger")
    ledger.table.open("keep")

    def run(text):
        sheet = saved(home, "sheet.json" if text.startswith("{") else "sheet.md", text)
        ledger.call("table.devolve", master=str(sheet), level=3, loadout=["Shield"], dry_run=True)

    scores = {name: {"value": 14} for name in ("str", "dex", "con", "int", "wis", "cha")}
    growth = [
        {"type": "HitPoints", "value": {"1": "max"}},
        {"type": "ItemGrant", "level": 1, "value": {"added": {"f": "x"}}},
    ]
    items = [
        {
            "_id": "c",
            "type": "class",
            "name": "Fighter",
            "system": {"identifier": "fighter", "levels": 3, "advancement": growth},
        },
        {
            "_id": "f",
            "type": "feat",
            "name": "Second Wind",
            "system": {"uses": {"max": "2", "recovery": [{"period": "sr"}]}},
        },
        {"_id": "s", "type": "spell", "name": "Light", "system": {"level": 0}},
    ]
    actor = {"name": "Ash", "type": "character", "system": {"abilities": scores}, "items": items}
    return [(ROOT / "tests/table/wren.md").read_text("utf-8"), json.dumps(actor)], run


def fuzz_transcripts(home):
    ledger = open_ledger(home / "table")
    tell_story(ledger)

    def run(text):
        path = saved(home, "talk.jsonl", text)
        shutil.rmtree(home / "ledger", ignore_errors=True)
        with open_ledger(home / "ledger") as fresh:
            try:
                fresh.memory.ingest(path)
                assert not fresh.memory.ingest(path).added, "a second run added something"
            except (InvalidInput, Refused) as error:
                raise AssertionError(f"a bad line must be skipped: {error}") from None
        ledger.call("ledger.audit", transcript=str(path))

    use = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "a"}]}
    said = [{"type": "text", "text": "Ash is at 13/20 HP."}, use]
    return [
        as_lines(
            claude(1, "user", "hi"), claude(2, "assistant", said), claude(3, "user", [result])
        ),
        as_lines(
            codex(0, "session_meta", id="abc", cwd="/srv"),
            codex(1, "response_item", role="user", content=[{"text": "go"}]),
            codex(2, "response_item", type="function_call", name="sh", call_id="c", arguments="{}"),
            codex(3, "event_msg", type="agent_message", message="You take 4 damage."),
            codex(
                4,
                "response_item",
                type="message",
                role="assistant",
                content=[{"type": "output_text", "text": "Ouch."}],
            ),
        ),
    ], run


def fuzz_exports(home):
    with open_ledger(home / "source", seed=1) as source:
        source.erase(source.memory.observe("one").id)
        source.quest.open("two")
        head = source.export(home / "good.jsonl").head

    def run(text):
        shutil.rmtree(home / "ledger", ignore_errors=True)
        with open_ledger(home / "ledger") as fresh:
            fresh.import_(saved(home, "export.jsonl", text))
            assert (fresh.verify().ok, fresh.verify().head) == (True, head), "a forgery got in"

    return [(home / "good.jsonl").read_text("utf-8")], run


TARGETS = {name[5:]: target for name, target in list(globals().items()) if name.startswith("fuzz_")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="for each")
    parser.add_argument("--inputs", type=int, default=10**9, help="the most for each")
    parser.add_argument("--seed", type=int, default=1)
    options, failures = parser.parse_args(), set()
    os.environ["DREAMLEDGER_EMBEDDING"] = "none"
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("too slow"))
    for name in options.targets:
        with tempfile.TemporaryDirectory() as home:
            seeds, run = TARGETS[name](Path(home))
            for seed in seeds:
                run(seed)
            chance, end = random.Random(options.seed), time.monotonic() + options.seconds
            for tried in count():
                if tried == options.inputs or time.monotonic() > end:
                    break
                text = mutated(chance.choice(seeds), chance)
                signal.alarm(PATIENCE)
                try:
                    run(text)
                except (InvalidInput, Refused):
                    pass
                except (Exception, SystemExit) as error:
                    place = traceback.extract_tb(error.__traceback__)[-1][:2]
                    if (kind := (place, str(error)[:40])) not in failures:
                        failures.add(kind)
                        traceback.print_exc(limit=-3)
                        print(
                            f"{name}, input {tried}: {text[:1500]!a}\n", file=sys.stderr, flush=True
                        )
                signal.alarm(0)
            print(f"{name}: {tried:,} inputs", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
