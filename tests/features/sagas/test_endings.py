"""The saga that a session gets unasked, and its lessons when the error comes again."""

import pytest

from support.ledgers import files_holding, length, memory, open_ledger
from support.work import bash, edit, ingested

MISSING = "Exit code 1\nE   ModuleNotFoundError: No module named 'yaml'\n1 error in 0.1s"
WRONG = "test_cart.py:4: in test_total\nE   AssertionError: assert 4 == 5\n1 failed in 0.1s"
FAILS, PASSES = bash("pytest", MISSING, False), bash("pytest", "3 passed")
FIXED = [["prompt", "make the cart tests pass"], FAILS, bash("pip install pyyaml"), PASSES]
SUMS = [bash("pytest", WRONG, False), edit("cart.py"), PASSES]


@pytest.fixture
def taught(ledger, tmp_path):
    def run(steps, session="talk"):
        sagas = ledger.saga.review(ingested(ledger, tmp_path, steps, session)).sagas
        return [memory(ledger, id).text for it in sagas for id in ledger.saga.show(it.id).lessons]

    return run


def remind(ledger, text, **more):
    return ledger.memory.remind(text, **{"project": "/srv/app"} | more).text


@pytest.mark.parametrize(
    "steps, saying",
    [
        (
            FIXED,
            "“ModuleNotFoundError: No module named 'yaml'”. What fixed it: `pip install pyyaml`.",
        ),
        (SUMS, "What fixed it: editing cart.py (`a = 1` became `a = 2`)."),
        ([bash("pytest 2>&1 | tail", MISSING), bash("uv sync"), PASSES], "it: `uv sync`"),
        ([FAILS, bash("pip install yml"), *FIXED[1:]], "`pip install yml` had not been enough"),
        ([FAILS, bash("ls"), bash("uv run pytest", "3 passed")], "instead: `uv run pytest`"),
        ([FAILS, bash("uv sync && pytest", "3 passed")], "`uv sync && pytest`"),
        ([FAILS, bash("pip install a"), FAILS, FAILS], "This did not help: `pip install a`"),
        ([*SUMS[:2], bash("pytest -q test_cart.py", "1 passed")], "editing cart.py"),
        (
            [bash("python a.py", "sh: 1: python: not found", False), bash("python3 a.py", "7")],
            "instead: `python3 a.py`",
        ),
        (
            [
                bash("git push", "error: the remote has work that you do not have", False),
                bash("git status"),
                bash("git pull --rebase"),
                bash("git push"),
            ],
            "What fixed it: `git pull --rebase`.",
        ),
        (
            [
                ["book_table", {"day": "3/4/2027"}, "ValueError: day must be ISO", False],
                ["book_table", {"day": "2027-04-03"}, "booked", True],
            ],
            "instead: `book_table(day: 2027-04-03)`",
        ),
    ],
    ids=range(11),
)
def test_a_lesson_pairs_the_error_with_its_fix(taught, steps, saying):
    [lesson] = taught(steps)
    assert saying in lesson


@pytest.mark.parametrize(
    "steps",
    [
        [FAILS, PASSES],
        [FAILS, bash("pytest -v", "3 passed")],
        [FAILS, bash("pip install pyyaml")],
        [*SUMS[:2], bash("pytest test_other.py", "1 passed")],
        [*SUMS[:2], bash("pytest", "E   SyntaxError: invalid syntax", False)],
        [*SUMS[:2], bash("pytest | tail -1", "1 failed in 0.1s")],
        [edit("cart.py"), *SUMS],
        [bash("ls a", "ls: a: No such file or directory", False), bash("mkdir a"), bash("ls a")],
        [bash("cat old.log", MISSING), bash("pip install pyyaml"), bash("cat old.log")],
        [edit("a.py", ok=False)] * 3,
        [bash("make", "Exit code 2", False), edit("a.c"), bash("make")],
    ],
    ids=range(11),
)
def test_with_no_cause_or_no_proven_fix_there_is_no_lesson(taught, steps):
    assert taught(steps) == []


def test_a_dream_tells_an_ended_session_once_and_a_resumed_one_further(ledger, tmp_path, clock):
    clock.advance(days=400)
    ingested(ledger, tmp_path, FIXED)
    ingested(ledger, tmp_path, [PASSES], "smooth")
    ledger.dream.run(force=True)
    [saga] = ledger.saga.list().sagas
    assert (saga.success, saga.task) == (True, "make the cart tests pass")
    before = length(ledger)
    assert (ledger.saga.review().sagas, length(ledger)) == ([], before)
    ingested(ledger, tmp_path, FIXED + SUMS)
    ledger.dream.run(force=True)
    later = ledger.saga.show(ledger.saga.list().sagas[1].id)
    assert "cart.py" in str(later.commands) and "yaml" not in str(later.commands)


def test_the_fix_is_told_when_its_error_comes_again_and_only_then(taught, ledger):
    taught(FIXED + SUMS)
    taught([FAILS, bash("pip install pyyaml"), PASSES], "again")
    taught([bash("pytest", MISSING.replace("yaml", "toml"), False), bash("uv sync"), PASSES], "b")
    ledger.dream.run(force=True)
    assert remind(ledger, MISSING, failed=True, session="new").count("pip install pyyaml") == 1
    assert remind(ledger, MISSING, failed=True, session="new") == ""
    assert "uv sync" in remind(ledger, "why do I get No module named 'toml'?")
    assert "cart.py" in remind(ledger, WRONG, failed=True)
    assert remind(ledger, WRONG.replace("cart", "tax"), failed=True) == ""
    assert remind(ledger, MISSING.replace("yaml", "yamlx"), failed=True) == ""
    assert remind(ledger, MISSING, failed=True, project="/srv/other") == ""
    assert "pyyaml" not in remind(ledger, "write a poem about pytest and a yaml module")
    start = ledger.memory.brief(project="/srv/app", session="next", occasion="start")
    assert {it.section for it in start.items}.isdisjoint(("Lessons", "Stance", "Known"))


def test_asking_for_a_sessions_saga_reads_its_calls(ledger, tmp_path):
    session = ingested(ledger, tmp_path, [["Read", {"file_path": "a.py"}, WRONG, True], FAILS])
    assert "named 'yaml'" in ledger.saga.critique(session=session).critique
    commands = str(ledger.saga.generate("ME", False, session=session).commands)
    assert "`pytest` failed" in commands and "assert" not in commands


@pytest.mark.parametrize("subject", ["session", "output"])
def test_erasure_reaches_the_lesson(folder, tmp_path, subject):
    with open_ledger(folder) as ledger:
        steps = [bash("pytest", MISSING.replace("yaml", "zeppelin"), False), *FIXED[2:]]
        assert ledger.saga.review(ingested(ledger, tmp_path, steps)).sagas
        output = next(it for it in ledger.memory.list().memories if "zeppelin" in it.text)
        ledger.erase("talk" if subject == "session" else output.id)
    assert files_holding(folder, "zeppelin") == []
