"""What is learned from prompts that developers typed. See docs/performance.md."""

import argparse
import json
import sys
from collections import Counter
from contextlib import contextmanager
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import dreamledger
from dreamledger.domain.memory import cues

HERE = Path(__file__).parent
ANSWERS = HERE.parent / "cases" / "recorded-lessons.jsonl"


class Project:
    def __init__(self, labels):
        self.name = labels.name.partition(".")[0]
        lines = labels.with_name(f"{self.name}.jsonl").read_text().splitlines()
        self.prompts = list(map(json.loads, lines))
        read = json.loads(labels.read_text())
        self.lasting, self.unsure = read["lasting"], set(read["unsure"])

    def labels_met(self, number, words):
        own = (it for it in self.lasting if it["n"] == number)
        return [it for it in own if any(term.lower() in words.lower() for term in it["terms"])]

    def transcript(self, prompts, path):
        with path.open("w") as file:
            for it in prompts:
                for role, text in (("user", it["text"]), ("assistant", it.get("reply"))):
                    record = {"type": role, "uuid": f"{role}{it['n']}", "timestamp": it["time"]}
                    record |= {"sessionId": f"s{it['session']}", "cwd": f"/srv/{self.name}"}
                    print(json.dumps(record | {"message": {"content": text or ""}}), file=file)
        return str(path)


@contextmanager
def _ledger(command):
    with TemporaryDirectory() as name:
        if command:
            settings = f"[models.default]\ncommand = {json.dumps(command)}\ntimeout = 3600\n"
            Path(name, "config.toml").write_text(settings)
        with dreamledger.open(name) as ledger:
            yield ledger, Path(name)


def learned(project, command):
    """The memories that a dream made, the number of each turn's prompt, and the dream."""
    with _ledger(command) as (ledger, folder):
        numbers = {}
        for it in project.prompts:
            ledger.memory.ingest(project.transcript([it], folder / "next.jsonl"))
            numbers = {each.id: it["n"] for each in ledger.memory.list(limit=8).memories} | numbers
        dream = ledger.dream.run(force=True, time=max(it["time"] for it in project.prompts))
        return (
            [it for it in ledger.memory.list().memories if it.layer != "episodic"],
            numbers,
            dream,
        )


def scored(project, command, show):
    made, numbers, dream = learned(project, command)
    counts, found = Counter(calls=dream.calls, tokens=dream.tokens), []
    for memory in made:
        said = [numbers[it] for it in memory.sources]
        met = [it for n in said for it in project.labels_met(n, memory.text)]
        found += met
        if (not met and not project.unsure.isdisjoint(said)) or memory.status == "merged":
            continue
        is_junk = memory.layer == "directive" and not any(it["n"] in said for it in project.lasting)
        counts.update(made=1, right=bool(met), rules=memory.layer == "directive", junk=is_junk)
        if show:
            print(
                "JUNK" if is_junk else "+" if met else "-",
                said,
                memory.layer,
                memory.status,
                memory.text[:200],
            )
    counts.update(lasting=len(project.lasting), found=sum(it in found for it in project.lasting))
    return counts


def reminders(project, command, briefed):
    """Plays the prompts in order, with a brief before each session and a dream after it."""
    with _ledger(command) as (ledger, folder):
        here = {"project": f"/srv/{project.name}"}
        ledger.memory.observe("An empty ledger cannot be asked.", project="elsewhere")
        for session, prompts in groupby(project.prompts, itemgetter("session")):
            ledger.memory.brief(session=f"s{session}", occasion="start", peek=not briefed, **here)
            for it in prompts:
                told = ledger.memory.remind(it["text"][:2000], session=f"s{session}", **here)
                yield from ((it["text"], each.text) for each in told.items)
                ledger.memory.ingest(project.transcript([it], folder / "next.jsonl"))
            ledger.dream.run(force=True, time=it["time"])


def cues_that_others_bear_out(others):
    """Those that are right at least once, and at least half the time, in the other projects."""

    def is_borne_out(cue):
        right = [
            bool(project.labels_met(it["n"], found.quote))
            for project in others
            for it in project.prompts
            if it["n"] not in project.unsure
            for found in cues.found_in(it["text"], cues=[cue])
        ]
        return any(right) and 2 * sum(right) >= len(right)

    return {name: cue for name, cue in cues.CUES.items() if is_borne_out(name)}


def report(title, it):
    print(
        f"{title}: finds {it['found']} of {it['lasting']} ({it['found'] / it['lasting']:.0%}),"
        f" {it['right']} of {it['made']} right ({it['right'] / max(it['made'], 1):.0%}),"
        f" {it['junk']} of {it['rules']} rules junk, {it['calls']} calls, {it['tokens']:,} tokens"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of prompts and their labels.")
    parser.add_argument("--record", metavar="FOLDER", help="Record a model's answers anew.")
    parser.add_argument("--show", action="store_true", help="Print each memory.")
    parser.add_argument("--reminders", action="store_true", help="Print those, to be read.")
    given = parser.parse_args()
    projects = [Project(it) for it in sorted(given.data.glob("*.labels.json"))]
    command = [sys.executable, str(HERE / "recorded_model.py"), str(ANSWERS)]
    if given.reminders:
        for project, model, briefed in product(projects, (None, command), (True, False)):
            for prompt, told in reminders(project, model, briefed):
                print(
                    json.dumps(
                        {
                            "model": bool(model),
                            "briefed": briefed,
                            "prompt": prompt[:600],
                            "told": told,
                        }
                    )
                )
        return
    if given.record:
        ANSWERS.write_text("")
        command.append(given.record)
    else:
        report("No model", sum((scored(it, None, given.show) for it in projects), Counter()))
        every, total = dict(cues.CUES), Counter()
        for project in projects:
            kept = cues_that_others_bear_out([it for it in projects if it is not project])
            cues.CUES.clear()
            cues.CUES.update(kept)
            total += scored(project, None, False)
            cues.CUES.clear()
            cues.CUES.update(every)
        report("No model, each project left out in choosing the cues", total)
    report("A recorded model", sum((scored(it, command, given.show) for it in projects), Counter()))


if __name__ == "__main__":
    main()
