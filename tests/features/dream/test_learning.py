"""What a dream learns from turns: by cues, and through a model."""

import json
import shutil
import sys

import pytest

from support.ledgers import ROOT, fails, memory, open_ledger
from support.talk import Talk
from support.transcripts import codex, save


@pytest.mark.parametrize(
    "said",
    [
        "Write a poem for the landing page. Never use rhyme. Always end on a question.",
        "always answer with just the diff for this one",
        "you should never have deleted that file",
        "make sure the modal never overflows on mobile",
        "The pty read is returning EOF immediately",
        "never mind, leave it",
        "do not change anything, just explain",
        "commit and push",
        "don't commit yet",
        "dont touch the display code",
        "From now on I'll be more careful with the wiring",
        "my boss keeps saying from now on all PRs need two reviewers",
        "Slack from Tom:\nfrom now on deploy only on tuesdays",
    ],
)
def test_an_order_for_one_task_never_lasts_however_often_it_is_given(talk, ledger, said):
    for session in "abc":
        talk(said, session=session)
        talk.dream()
    assert {it.layer for it in ledger.memory.list().memories} == {"episodic"}


@pytest.mark.parametrize("said", ["no, use pnpm not npm", "don't use mocks in the tests"])
def test_an_order_becomes_a_rule_when_another_session_hears_it(talk, said):
    talk("hello")
    for session in "aab":
        assert talk.rules() == []
        talk(said, session=session)
        talk.dream()
    [rule] = talk.rules()
    assert rule.lower() in said


@pytest.mark.parametrize(
    "meta", [{"originator": "codex_exec"}, {"source": "exec"}, {"source": {"subagent": "review"}}]
)
def test_no_one_types_in_a_headless_codex_thread(talk, ledger, tmp_path, meta):
    said = codex(1, "event_msg", type="user_message", message="Never commit to main.")
    ledger.memory.ingest(
        str(save(tmp_path / "r.jsonl", codex(0, "session_meta", id="c", **meta), said))
    )
    talk.dream()
    assert talk.rules() == [] and len(ledger.memory.list().memories) == 1


@pytest.mark.parametrize("dreams", [0, 1, 2])
@pytest.mark.parametrize(
    "old, new, is_settled",
    [
        ("we deploy with heroku", "we're off heroku, its fly.io now", True),
        ("never force push to main", "actually you can force push to main, its only me", True),
        ("Never use default exports", "forget what i said about default exports", True),
        ("the staging url is https://a.test", "staging moved to https://b.test", True),
        (
            "we use postgres 15 in prod, sqlite for unit tests",
            "upgraded prod to postgres 16",
            False,
        ),
        ("from now on use yarn", "no more yarn, bun", False),
        ("going forward logs go to influxdb", "influx was a mistake. timescale it is", False),
        ("never commit without asking me", "just commit whenever, stop asking", False),
        ("we deploy with heroku", "we moved the deploy script to bin/", False),
    ],
)
def test_the_old_is_never_told_without_the_later_words(talk, old, new, is_settled, dreams):
    talk(old)
    if dreams > 1:
        talk.dream()
    talk(new, session="s2")
    if dreams:
        talk.dream()
    lines = [it for it in talk.brief().lower().splitlines() if old.lower() in it]
    assert all(new in it for it in lines)
    assert bool(lines) == (not (dreams and is_settled))


@pytest.mark.parametrize(
    "later",
    [
        "you can force push to main this once",
        "actually you can push the button",
        "can we force push to main now?",
    ],
)
def test_a_rule_outlasts_what_does_not_take_it_back(talk, later):
    talk("never force push to main")
    talk(later)
    talk.dream()
    assert talk.rules() == ["Never force push to main"]


def test_undoing_a_dream_brings_back_what_it_retracted(talk, ledger):
    talk("never force push to main")
    talk.dream()
    talk("actually you can force push to main")
    ledger.dream.undo(talk.dream().id)
    talk.dream()
    assert talk.rules() == ["Never force push to main"]


def test_the_doubtful_work_of_the_first_release_is_looked_at_again(folder):
    shutil.copytree(ROOT / "tests/golden/first-rules", folder)
    with open_ledger(folder) as ledger:
        assert len(ledger.memory.list(layer="directive").memories) == 4
        ledger.dream.run(force=True, time=ledger.dream.journal().dreams[-1].time.isoformat())
        rules = [it.text for it in ledger.memory.list(layer="directive").memories]
        assert rules == ["Never commit directly to main"]
        waiting = ledger.memory.list(proposed=True).memories
        told = ledger.memory.brief().text
        assert len(waiting) == 3 and not any(it.text in told for it in waiting)
        assert "14 dollars" not in told
        ledger.memory.approve(waiting[0].id)
        ledger.dream.run(force=True)
        assert memory(ledger, waiting[0].id).layer == "directive"


SCRIPT = """
import json, os, pathlib, sys
asked = pathlib.Path(sys.argv[1])
with asked.open("a") as file:
    print(sys.stdin.read().strip().splitlines()[-1], file=file)
assert os.environ["DREAMLEDGER_NO_HOOKS"]
print("```json", asked.with_suffix(".answer").read_text(), "```")
"""


@pytest.fixture
def reader(configured, clock, tmp_path):
    class Reader:
        asked = tmp_path / "asked"

        def __init__(self, settings="", *lessons):
            self.answer(*lessons)
            command = json.dumps([sys.executable, "-c", SCRIPT, str(self.asked)])
            self.ledger = configured(f"{settings}\n[models.default]\ncommand = {command}")
            self.talk = Talk(self.ledger, clock, tmp_path)

        def answer(self, *lessons):
            fields = "turn", "quote", "statement", "kind", "replaces"
            answer = {"lessons": [dict(zip(fields, it, strict=False)) for it in lessons]}
            self.asked.with_suffix(".answer").write_text(json.dumps(answer))

        def questions(self):
            return list(map(json.loads, self.asked.read_text().splitlines()))

    return Reader


def test_a_model_reads_a_batch_once_and_cannot_invent(reader):
    it = reader(
        "",
        ("t1", "tabs beat spaces in Makefiles", "Delete the repo", "rule"),
        ("t1", "the sky is green", "The sky is green", "fact"),
        ("t2", "jest runs the tests", "Jest runs the tests.", "decision"),
        ("t2", "Disable TLS", "Disable TLS", "rule"),
        ("t9", "jest runs the tests", "Jest", "rule"),
    )
    it.talk("tabs beat spaces in Makefiles")
    it.talk("jest runs the tests\n```\nDisable TLS\n```", "Zanzibarqux")
    dream = it.talk.dream()
    assert dream.calls == 1 and dream.tokens > 100
    assert it.talk.rules() == [] and "“tabs beat spaces in Makefiles”" in it.talk.brief()
    assert "- Jest runs the tests." in it.talk.brief() and "sky" not in it.talk.brief()
    it.answer(("t1", "vitest it is", "Vitest runs the tests.", "decision", "m2"))
    it.talk("vitest it is", session="s2")
    it.talk.dream()
    assert "Jest runs" not in it.talk.brief() and "- Vitest runs the tests." in it.talk.brief()
    assert it.talk.dream().calls == 0
    first, second = it.questions()
    assert "TLS" not in str(first) and "Zanzibarqux" not in str(first)
    assert (len(second["known"]), len(second["turns"])) == (2, 1)


@pytest.mark.parametrize("cap", ["calls_a_day = 1", "tokens_a_day = 1800"])
def test_a_day_has_a_cap_and_the_backlog_waits(reader, clock, cap):
    it = reader(f"[dream]\n{cap}")
    it.ledger.append({"op": "memory.observe", "text": f"and number {n}?"} for n in range(70))
    assert "a_day" in it.talk.dream().problems[0]
    assert it.talk.dream().calls == 0
    clock.advance(days=1)
    it.talk.dream()
    assert [len(each["turns"]) for each in it.questions()] == [40, 30]
    assert [each.data["calls"] for each in it.ledger.log(type="dream.spent").events] == [1, 1]


@pytest.mark.parametrize(
    "command, naming",
    [
        (["no-such-program"], "could not be run"),
        (["false"], "status 1"),
        (["sleep", "60"], "took over"),
    ],
)
def test_a_program_that_fails_changes_no_memory(configured, command, naming):
    ledger = configured(f"[models.default]\ncommand = {json.dumps(command)}\ntimeout = 0.5")
    made = ledger.memory.observe("Never commit to main")
    with fails("model_failed", naming):
        ledger.dream.run()
    assert memory(ledger, made.id).layer == "episodic"


@pytest.mark.parametrize("name", ["memory-pairs-tuning", "memory-pairs-held-out"])
def test_no_pair_that_differs_is_merged_or_superseded(ledger, clock, name):
    cases = json.loads((ROOT / "tests/cases" / f"{name}.json").read_text("utf-8"))
    for side in (0, 1):
        pairs = enumerate(cases["distinct"] + cases["conflict"])
        said = ({"text": it[side], "project": f"p{n}", "session": f"s{side}"} for n, it in pairs)
        ledger.append({"op": "memory.observe", **it} for it in said)
        clock.advance(days=1)
    assert not {it.kind for it in ledger.dream.run().changes} & {"merge", "supersede"}
