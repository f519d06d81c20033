"""A grid navigator that fails at a barrier, gets a saga, and does better.

    python examples/navigator.py [--grids 50] [--seed 0]

The navigator is blind: it finds a wall only by walking into it. Each run starts afresh, with only
the lessons in its brief and its Animus. Its guide sees the run's log, never the grid.
"""

import argparse
import random
import re
import tempfile
from collections import deque
from statistics import mean
from typing import NamedTuple

import dreamledger

SIZE = 12
STEPS = 40
RUNS = 3
TASK = "cross the grid"
CARRIED = {
    "Nothing": (False, False),
    "The Animus": (False, True),
    "The lessons": (True, False),
    "Both": (True, True),
}
"""Whether the lessons and the Animus are carried from one run to the next."""

Cell = tuple[int, int]


class Grid(NamedTuple):
    seed: int
    start: Cell
    goal: Cell
    walls: frozenset[Cell]


class Run(NamedTuple):
    success: bool
    log: list[str]


def distances(goal: Cell, walls: frozenset[Cell] | set[Cell]) -> dict[Cell, int]:
    found, waiting = {goal: 0}, deque([goal])
    while waiting:
        here = waiting.popleft()
        for cell in neighbours(here):
            if cell not in walls and cell not in found:
                found[cell] = found[here] + 1
                waiting.append(cell)
    return found


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    around = (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)
    return [each for each in around if min(each) >= 0 and max(each) < SIZE]


def make_grid(seed: int) -> Grid:
    """A barrier with one gap, and some rocks. The goal can be reached within the steps allowed."""
    dice = random.Random(seed)
    while True:
        start, goal = (0, dice.randrange(SIZE)), (SIZE - 1, dice.randrange(SIZE))
        column, gap = dice.randrange(3, SIZE - 3), dice.randrange(SIZE)
        walls = {(column, y) for y in range(SIZE) if y != gap}
        walls |= {(dice.randrange(1, SIZE - 1), dice.randrange(SIZE)) for _ in range(12)}
        if distances(goal, walls).get(start, STEPS + 1) <= STEPS:
            return Grid(seed, start, goal, frozenset(walls))


def navigate(grid: Grid, attempt: int, lessons: list[str], resistance: float) -> Run:
    """Takes the shortest way that it believes open. The more cautious, the less it pushes."""
    dice = random.Random(f"{grid.seed}/{attempt}")
    believed = {cell for lesson in lessons for cell in walls_in(lesson)}
    patience = max(1, round(3 * (1 - resistance)))
    here, log = grid.start, []
    while len(log) < STEPS and here != grid.goal:
        far = distances(grid.goal, believed)
        ahead = dice.choice([it for it in neighbours(here) if far.get(it) == far[here] - 1])
        if ahead in grid.walls:
            log += [f"blocked by a wall at {ahead}"] * patience
            believed.add(ahead)
        else:
            here = ahead
            log.append(f"reached the goal at {here}" if here == grid.goal else f"moved to {here}")
    return Run(here == grid.goal, log[:STEPS])


def walls_in(text: str) -> set[Cell]:
    return {(int(x), int(y)) for x, y in re.findall(r"wall at \((\d+), (\d+)\)", text)}


def guide(log: list[str]) -> list[str]:
    met = [f"the wall at {cell}" for cell in sorted(walls_in("\n".join(log)))]
    return [f"Plan a way around {', '.join(met)}."] if met else []


def play(
    ledger: dreamledger.Ledger, grid: Grid, agent: str, with_lessons: bool, with_animus: bool
) -> list[Run]:
    runs = []
    for attempt in range(RUNS):
        lessons, resistance = [], 0.0
        if with_lessons:
            brief = ledger.memory.brief(agent=agent, task=TASK, project=agent)
            lessons = [item.text for item in brief.items if item.section == "Lessons"]
        if with_animus:
            resistance = ledger.saga.animus(agent).resistance
        runs.append(run := navigate(grid, attempt, lessons, resistance))
        if with_lessons or with_animus:
            ledger.saga.generate(
                agent, run.success, log=run.log, critiques=guide(run.log), task=TASK, project=agent
            )
    return runs


def compare(ledger: dreamledger.Ledger, grids: list[Grid]) -> dict[str, list[list[Run]]]:
    """Every grid under every condition, each with an agent of its own and the same dice."""
    return {
        name: [play(ledger, grid, f"NAVIGATOR-{grid.seed}-{n}", *carried) for grid in grids]
        for n, (name, carried) in enumerate(CARRIED.items())
    }


def tell_of_one(ledger: dreamledger.Ledger, grids: list[Grid], played: list[list[Run]]) -> None:
    """The first grid on which a saga turned failure into success."""
    for grid, runs in zip(grids, played, strict=True):
        if not runs[0].success and runs[1].success:
            marks = dict.fromkeys(grid.walls, "#") | {grid.start: "S", grid.goal: "G"}
            for y in range(SIZE):
                print(" ".join(marks.get((x, y), ".") for x in range(SIZE)))
            first = ledger.saga.list(agent=f"NAVIGATOR-{grid.seed}-{len(CARRIED) - 1}").sagas[0]
            print("", *ledger.saga.show(first.id).commands, sep="\n")
            print(f"\nThe next run reached the goal in {len(runs[1].log)} steps.\n")
            return


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare a navigator with and without sagas.")
    parser.add_argument("--grids", type=int, default=50, help="how many grids")
    parser.add_argument("--seed", type=int, default=0, help="the first grid's seed")
    options = parser.parse_args()
    if options.grids < 1:
        parser.error("--grids must be at least 1")
    grids = [make_grid(options.seed + n) for n in range(options.grids)]
    with tempfile.TemporaryDirectory() as folder, dreamledger.open(folder, create=True) as ledger:
        results = compare(ledger, grids)
        tell_of_one(ledger, grids, results["Both"])

    print(f"Successes on {len(grids)} grids, and mean steps. A failed run takes {STEPS}.")
    print("Carried over", *(f"{f'Run {n + 1}':>13}" for n in range(RUNS)))
    for name, played in results.items():
        cells = (
            f"{sum(run.success for run in runs):7} {mean(len(run.log) for run in runs):5.1f}"
            for runs in zip(*played, strict=True)
        )
        print(f"{name:12}", *cells)


if __name__ == "__main__":
    main()
