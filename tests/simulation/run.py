"""A seeded mix of operations, retries, crashes, erasures, dreams, forks, losses and rebuilds.

The promises are checked after every step. A failure names the seed that reproduces it. What is
printed at the end is how often each kind of move succeeded.
"""

import argparse
import json
import os
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import indexing
from bugs import BUGS
from simulation import STORIES, Simulation

from dreamledger.engine import live
from dreamledger.features.progress import titles
from dreamledger.replay import fold, verify


def holds(seed, options, tally):
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_STATE_HOME"] = str(Path(home, "state"))
        indexing.use_vectors(seed % 2 == 1)
        simulation = Simulation(seed, Path(home), tally, options.favour)
        try:
            for _ in range(options.steps):
                simulation.step()
            simulation.check_the_table()
        except Exception as error:
            error.add_note(f"Seed {seed}, step {simulation.number}: {simulation.last}")
            traceback.print_exc()
            return False
        finally:
            simulation.ledger.close()
    print(f"Seed {seed} holds", file=sys.stderr)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--favour", choices=STORIES, help="give it most of the steps")
    parser.add_argument("--plant", choices=BUGS, help="and stop at the first failure")
    options, tally = parser.parse_args(), Counter()
    # What only a long ledger would meet, a short one must.
    live.SNAPSHOT_EVERY, fold.BLOCK, verify.BLOCK = 7, 11, 5
    fold.WORTH_BLOCKS, titles.WORTH_STASHING = 0, 1
    indexing.make_steps_small()
    runs = (holds(options.seed + n, options, tally) for n in range(options.runs))
    if options.plant:
        BUGS[options.plant]()
    is_sound = all(runs if options.plant else list(runs))
    print(json.dumps(tally, sort_keys=True))
    return not is_sound


if __name__ == "__main__":
    sys.exit(main())
