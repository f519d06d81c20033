"""What real tools printed. Only docker-build is written by hand."""

import pytest

from support.ledgers import ROOT, memory
from support.work import cases

LOGS = {it["name"]: it for it in cases(ROOT / "tests" / "cases" / "logs.jsonl")}


def lessons(ledger, log, success=False, **more):
    saga = ledger.saga.generate("BUILDER", success, log=log, **more)
    assert ledger.saga.validate(saga.commands).ok
    return [memory(ledger, id).text for id in saga.lessons]


def test_each_lesson_is_a_cause_and_each_cause_a_lesson(ledger):
    for name, case in LOGS.items():
        found = lessons(ledger, case["log"].split("\n"))
        assert len(found) == len(case["causes"]), (name, found)
        assert all(map(str.__contains__, found, case["causes"])), (name, found)


def test_a_run_that_went_well_teaches_nothing(ledger):
    for name, case in LOGS.items():
        assert case["causes"] or lessons(ledger, case["log"].split("\n"), True) == [], name


@pytest.mark.parametrize(
    "lead", ["build\tTest\t2026-02-16T10:17:37.0909263Z ", "@shop/api:test: ", "#8 0.412 "]
)
def test_a_log_reads_alike_however_it_was_relayed(ledger, lead):
    for log in (LOGS[it]["log"] for it in ("pytest", "cargo-build", "npm-start")):
        expected = lessons(ledger, log.split("\n"))
        assert lessons(ledger, [f"{lead}{it}\r" for it in log.split("\n")]) == expected
        assert lessons(ledger, [log]) == expected


def test_a_terminals_screen_gives_the_fix(ledger):
    screen = """$ cat notes.txt
ValueError: an old note
$ pytest
E   ModuleNotFoundError: No module named 'yaml'
$ pip install pyyaml
$ pytest
3 passed"""
    [lesson] = lessons(ledger, screen.split("\n"), True)
    assert "named 'yaml'”. What fixed it: `pip install pyyaml`" in lesson


def test_source_code_in_a_list_of_steps_is_no_error(ledger):
    assert lessons(ledger, ["open units.py", 'saw: raise ValueError("bad unit")', "stop"]) == []


def test_a_task_gets_only_the_lessons_that_bear_on_it(ledger):
    lessons(ledger, LOGS["make"]["log"].split("\n"), task="build the parser")
    lessons(ledger, LOGS["pip"]["log"].split("\n"))

    def told(task):
        items = ledger.memory.brief(agent="BUILDER", task=task).items
        return [it.text for it in items if it.section == "Lessons"]

    assert told("write a poem") == told("fix the error in the file about running") == []
    assert ["yamlx.h" in it for it in told("build it again")] == [True]
    assert ["numpyy" in it for it in told("install numpyy")] == [True]
