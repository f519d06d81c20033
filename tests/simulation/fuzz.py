"""Mutates good input for our own parsers. Anything but an answer or a clear error is a failure.

Each `fuzz_NAME` under fuzzing/ gives some good inputs, and a function that tries one.
"""

import argparse
import logging
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from fuzzing import mutations, notes, programs, sessions, storage, table, words
from fuzzing.found import FOUND

from dreamledger import InvalidInput, Refused

PATIENCE = 5
"""Seconds of the processor's time for one input."""
TARGETS = {
    name.removeprefix("fuzz_"): target
    for module in (table, sessions, notes, words, programs, storage)
    for name, target in vars(module).items()
    if name.startswith("fuzz_")
}


def attempt(run, given):
    """Whether it was taken."""
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        run(given)
    except (InvalidInput, Refused):
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return True


def fuzz(name, home, options):
    """How many different failures there were."""
    seeds, run = TARGETS[name](home)
    assert any(attempt(run, it) for it in seeds), f"{name} takes none of its good inputs"
    chance, start, failures = random.Random(options.seed), time.process_time(), set()
    tried, taken, known = 0, 0, iter(FOUND.get(name, ()))
    while tried < options.inputs and time.process_time() < start + options.seconds:
        given, tried = next(known, None) or mutations.mutated(seeds, chance), tried + 1
        try:
            taken += attempt(run, given)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = frames[-2 if isinstance(error, SystemExit) else -1][:2]
            if (kind := (place, str(error)[:12])) not in failures:
                failures.add(kind)
                traceback.print_exc(limit=-4)
                print(f"{name}, input {tried}: {given[:1500]!a}\n", file=sys.stderr, flush=True)
    spent = time.process_time() - start
    print(f"{name}: {tried:,} inputs in {spent:.0f} s, {taken:,} of them taken", flush=True)
    return len(failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    parser.add_argument("--seconds", type=float, default=120, help="of the processor, for each")
    parser.add_argument("--inputs", type=int, default=10**9, help="the most for each")
    parser.add_argument("--seed", type=int, default=1)
    options, failures = parser.parse_args(), 0
    os.environ |= {"DREAMLEDGER_EMBEDDING": "none", "DREAMLEDGER_BACKGROUND": "off"}
    logging.disable()
    signal.signal(signal.SIGPROF, lambda *_: sys.exit("too slow"))
    for name in options.targets:
        with tempfile.TemporaryDirectory() as home:
            os.environ |= {"HOME": home, "XDG_STATE_HOME": str(Path(home, "state"))}
            failures += fuzz(name, Path(home), options)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
