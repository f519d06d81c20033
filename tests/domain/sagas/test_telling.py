from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.sagas import narrative
from dreamledger.domain.sagas.animus import perturb, relaxed
from dreamledger.domain.sagas.language import problems
from dreamledger.domain.sagas.state import Animus
from dreamledger.domain.sagas.tale import RunStep
from dreamledger.domain.sagas.turning_points import find, read
from dreamledger.projections.sagas import readings
from support.ledgers import START

VERDICTS = {
    "failure": [
        "ERROR: disk full",
        "KeyError: 'name'",
        "make exited with code 2",
        "GET /users -> 503",
        "3 passed, 1 failed",
        "t=4 move east: blocked",
        "ssh: connection timed out",
        "\x1b[31merror",
        '{"action": "push", "ok": false}',
        "the patch did not work",
        "bash: jq: command not found",
    ],
    "success": ["12 passed, 0 failed", "build finished with no errors", "fixed the import error"],
    "neutral": ["opened errors.py", "curl --timeout 5 host", "went around the barrier", "errors=0"],
}


@pytest.mark.parametrize("text, verdict", [(t, v) for v, each in VERDICTS.items() for t in each])
def test_how_a_step_went(text, verdict):
    assert read(text).verdict == verdict


def test_a_long_output_is_quoted_by_its_fault():
    trace = "Traceback (most recent call last):\n" + "  File x, line 1\n" * 500 + "OSError: full"
    assert read(trace).quote == "OSError: full"


def test_the_turning_points_of_a_run():
    log = [
        "open the repo",
        "12:00:01 attempt 1: port 80 refused after 1.2s",
        "12:00:09 attempt 2: port 80 refused after 3s",
        "disk error",
        "switch to port 8080",
        "deploy succeeded",
        "close the repo",
    ]
    points = find(dict(enumerate(log)), True)
    assert (points.repeated, points.failures[-1], points.worked) == ([[1, 2]], 3, [4, 5])


def test_going_in_circles_is_a_turning_point_too():
    assert find(dict(enumerate(["start", *["left", "right"] * 3])), False).circling == [
        [1, 3, 5],
        [2, 4, 6],
    ]


STEPS = st.builds(
    RunStep,
    st.sampled_from([it for each in VERDICTS.values() for it in each])
    | st.sampled_from(["$ make", "$ cat a -> b", "  ^^^", "    at x.js:1", "error:", "-----"])
    | st.text(min_size=1).filter(str.strip),
    st.sampled_from(["step", "step", "critique"]),
)


@given(st.lists(STEPS, max_size=30), st.booleans())
def test_any_run_has_a_valid_saga(steps, success):
    reading = readings.read(steps, (), success)
    tale = narrative.told("MOLE", success, steps, reading.story, reading.lessons)
    verbs = [line.command.verb for line in tale.lines]
    assert problems([line.command for line in tale.lines]) == []
    assert ("OSTENDO" in verbs, "SUGGERO" in verbs) == (success, not success)
    assert all(0 <= index < len(steps) for line in tale.lines for index in line.cites)


@given(st.lists(st.tuples(st.booleans(), st.integers(-100, 100)), max_size=60))
def test_the_animus_is_bounded_and_each_saga_pushes_one_side(sagas):
    animus = None
    for success, hours in sagas:
        event = perturb(animus, "MOLE", "run", success, START + timedelta(hours=hours))
        before, after = relaxed(animus, event.since), (event.resistance, event.magnetism)
        assert 0 < after[success] <= 1 and after[success] >= round(before[success], 6)
        assert after[not success] == round(before[not success], 6)
        animus = Animus("MOLE", *after, event.since, 1)
