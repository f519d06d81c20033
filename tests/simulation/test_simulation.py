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
    ran = run("run.py", "--steps", "200")
    assert ran.returncode == 0, ran.stderr
    done = {name for name, count in json.loads(ran.stdout).items() if count}
    assert {"crashes", "retries", "erasures", "forks", "dream.run", "table.add"} <= done


@pytest.mark.parametrize(
    "story, wanted",
    [
        ("sessions", "memory.ingest; session.record; sessions read back"),
        ("learning", "memory.learn; overheard rules; rules erased"),
        ("reactions", "Shield spared some; Uncanny Dodge spared some; Deflect Attacks spared some"),
        ("vault", "tree.move; tree.note; syncs that wrote; syncs undone; syncs killed"),
        ("indexing", "background steps that left more; rebuilds with the same scores"),
        ("losses", "restores; salvages; events lost"),
    ],
)
def test_the_moves_of_each_story_succeed(story, wanted):
    ran = run("run.py", "--steps", "30", "--favour", story)
    assert ran.returncode == 0, ran.stderr
    assert [it for it in wanted.split("; ") if not json.loads(ran.stdout).get(it)] == []


@pytest.mark.parametrize(
    "bug, story, saying",
    [
        ("snapshots_forget_a_shelf", "moves", "differs from a replay"),
        ("a_retry_writes_again", "moves", "a retry wrote again"),
        ("an_erasure_leaves_the_index", "moves", "is in ['projections/keywords"),
        ("replay_decides_again", "moves", "differs from a replay"),
        ("the_dice_are_fudged", "reactions", "fails its audit"),
        ("a_session_drops_a_result", "sessions", " shows ['"),
        ("a_paste_is_learned", "learning", "the user never said it"),
        ("a_rule_forgets_its_source", "learning", "a rule outlives the words"),
        ("a_dodge_does_not_halve", "reactions", "Uncanny Dodge left"),
        ("a_sync_writes_from_the_ledger", "vault", "has masked the user's own file"),
        ("a_killed_sync_is_not_rolled_back", "vault", "the folder has"),
        ("a_restore_keeps_nothing", "losses", "was not kept"),
        ("a_salvage_drops_later_texts", "losses", "a salvage lost"),
        ("the_background_skips_an_event", "indexing", "a rebuild changes the answer"),
    ],
)
def test_a_planted_bug_is_found(bug, story, saying):
    ran = run("run.py", "--runs", "5", "--favour", story, "--plant", bug)
    assert saying in ran.stderr.rpartition("AssertionError")[2]


def test_no_parser_falls_to_a_little_fuzzing():
    ran = run("fuzz.py", "--inputs", "10")
    assert ran.returncode == 0, ran.stderr
