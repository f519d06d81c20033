"""In a process of its own, since it forks."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def run(script, *words):
    return subprocess.run([sys.executable, HERE / script, *words], capture_output=True, text=True)


def test_a_short_run_keeps_every_promise():
    ran = run("run.py", "--steps", "300")
    assert ran.returncode == 0, ran.stderr
    done = {name for name, count in json.loads(ran.stdout).items() if count}
    assert {"crashes", "retries", "erasures", "forks", "rebuilds", "dream", "table", "tree"} <= done


@pytest.mark.parametrize(
    "bug, saying",
    [
        ("snapshots_forget_a_shelf", "differs from a replay"),
        ("a_retry_writes_again", "a retry wrote again"),
        ("an_erasure_leaves_the_index", "is in ['projections/keywords"),
        ("replay_decides_again", "differs from a replay"),
        ("the_dice_are_fudged", "fails its audit"),
    ],
)
def test_a_planted_bug_is_found(bug, saying):
    assert saying in run("run.py", "--runs", "5", "--plant", bug).stderr


def test_no_parser_falls_to_a_little_fuzzing():
    ran = run("fuzz.py", "--inputs", "150")
    assert ran.returncode == 0, ran.stderr
