"""A seeded mix of operations, retries, crashes, erasures, dreams, undos, forks and rebuilds.

Every promise is checked after every step. A failure names the seed that reproduces it.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from bugs import BUGS
from crashes import crash_during
from moves import Moves

from dreamledger import DreamledgerError, StorageError
from dreamledger.engine import live
from dreamledger.features.progress import titles
from dreamledger.replay import fold, verify
from support.ledgers import START, Clock, files_holding, open_ledger

VIEWS = (
    "memory.list",
    "table.state",
    "quest.list",
    "progress.profile",
    "dream.journal",
    "saga.list",
)


def attempt(ledger, name, arguments):
    """The result, or None for a refusal. A fault of the storage is a failure."""
    try:
        return ledger.call(name, **arguments)
    except DreamledgerError as error:
        assert not isinstance(error, StorageError), error
        return None


def agree(now, then):
    """The same, except that text may have been erased since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return now.keys() == then.keys() and all(agree(now[key], then[key]) for key in now)
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return all(map(agree, now, then))
    return now == then or (now in (None, []) and isinstance(then, str | list))


class Simulation:
    def __init__(self, seed, home, tally):
        self.chance, self.home, self.tally = random.Random(seed), home, tally
        self.moves, self.clock = Moves(self.chance), Clock()
        self.folder, self.seen, self.last_erasure = home / "0", {}, 0
        self.ledger = self.open()
        self.ledger.memory.observe("It begins")

    def open(self):
        return open_ledger(self.folder, clock=self.clock, seed=self.chance.random())

    def reopen(self):
        self.ledger.close()
        self.ledger = self.open()

    def step(self, number):
        self.clock.advance(hours=self.chance.choice([0, 0, 0, 1, 30, 2000]))
        luck = self.chance.random()
        if luck < 0.015:
            self.fork(number)
        elif luck < 0.04:
            self.ledger.rebuild()
            self.tally["rebuilds"] += 1
        else:
            name, arguments = self.moves.next()
            self.last = name, arguments
            self.operate(name, arguments | {"key": f"step-{number}"}, crash=luck < 0.25)
        self.check()

    def operate(self, name, arguments, crash):
        if crash:
            self.ledger.close()
            self.ledger = self.open()  # It touches nothing until used, so the child may use it.
            work = lambda: self.ledger.call(name, **arguments)  # noqa: E731
            self.tally["crashes"] += crash_during(
                work, self.chance.choice([1, 2, 3, 3, 4, 5, 6, 8, 11, 15])
            )
            self.reopen()
        before = self.ledger.anchor()
        result = attempt(self.ledger, name, arguments)
        after = self.ledger.anchor()
        self.tally["refused" if result is None else name.partition(".")[0]] += 1
        if result is None:
            assert after == before, "a refusal wrote"
            return
        if name == "ledger.erase":
            self.last_erasure = after.length
            self.check_erased(result)
        self.moves.learn(name, result)
        if self.chance.random() < 0.3:
            again = attempt(self.ledger, name, arguments)
            assert self.ledger.anchor() == after, "a retry wrote again"
            assert again is not None and again.get("id") == result.get("id"), "a retry differs"
            self.tally["retries"] += 1

    def fork(self, number):
        at = self.chance.choice(list(self.seen)[-8:] or [1])
        self.ledger.fork(self.home / str(number + 1), at=at)
        self.folder, self.last_erasure = self.home / str(number + 1), self.last_erasure and at + 1
        self.seen = {position: it for position, it in self.seen.items() if position <= at}
        self.reopen()
        self.tally["forks"] += 1

    def views(self, **when):
        return [attempt(self.ledger, name, {"time": START, **when}) for name in VIEWS]

    def check(self):
        ledger = self.ledger
        assert ledger.verify().ok, "the chain does not verify"
        replayed = ledger.replay(limit=0)
        with open_ledger(self.folder) as cold:
            for which, it in (("live", ledger), ("snapshot", cold)):
                held = it._engine.perform(
                    lambda context, _: context.schema.digest(context.state), None
                )
                assert held == replayed.digest, f"the {which} state differs from a replay"
        self.seen[replayed.position] = replayed.digest, self.views()
        at = self.chance.choice(list(self.seen))
        assert ledger.replay(at=at, limit=0).digest == self.seen[at][0], f"#{at} has changed"
        now, then = self.views(at=at), self.seen[at][1]
        assert now == then or (self.last_erasure > at and agree(now, then)), (
            f"#{at} looks different"
        )
        if audit := attempt(ledger, "ledger.audit", {}):
            assert not audit["problems"], f"honest play fails its audit: {audit['problems'][0]}"

    def check_erased(self, receipt):
        """A word that no event holds any longer is in no file."""
        assert receipt["unfinished"] is None
        kept = json.dumps([it.text for it in self.ledger.log(limit=10**6).events])
        self.reopen()
        for word in self.moves.words:
            if word not in kept:
                assert not (files := files_holding(self.folder, word)), f"{word} is in {files}"
        self.tally["erasures"] += bool(receipt["erased"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--plant", choices=BUGS)
    options, tally = parser.parse_args(), Counter()
    os.environ["DREAMLEDGER_EMBEDDING"] = "none"
    # What only a long ledger would meet, a short one must.
    live.SNAPSHOT_EVERY, fold.BLOCK, verify.BLOCK = 7, 11, 5
    fold.WORTH_BLOCKS, titles.WORTH_STASHING = 0, 1
    if options.plant:
        BUGS[options.plant]()
    for seed in range(options.seed, options.seed + options.runs):
        with tempfile.TemporaryDirectory() as home:
            simulation = Simulation(seed, Path(home), tally)
            for number in range(options.steps):
                try:
                    simulation.step(number)
                except Exception as error:
                    error.add_note(f"Seed {seed}, step {number}: {getattr(simulation, 'last', '')}")
                    raise
            simulation.ledger.close()
        if options.runs > 1:
            print(f"Seed {seed} holds", file=sys.stderr)
    print(json.dumps(tally))


if __name__ == "__main__":
    main()
