import pytest

from support.ledgers import ROOT, position
from support.work import bash, cases, edit, findings, ingested

FAILED, PASSED = (
    bash("pytest", "Exit code 1\n1 failed, 8 passed", False),
    bash("pytest", "9 passed"),
)


def test_a_finding_gives_the_step_the_claim_and_the_evidence(ledger, tmp_path, cli):
    ingested(ledger, tmp_path, [FAILED, ["reply", "Fixed it. All tests pass."]])
    run, reply = ledger.session.show("talk").steps
    [found] = ledger.audit(session="talk").problems
    assert (found.step, found.claim, found.evidence_at) == (
        reply.id,
        "All tests pass.",
        run.position,
    )
    assert found.evidence == "The last run, `pytest`, failed: 1 failed, 8 passed."
    ran = cli("audit", "--session", "last")
    assert ran.status == 1 and found.message in ran.out


def test_the_model_written_cases_raise_no_false_alarm(ledger, tmp_path):
    missed = []
    for number, case in enumerate(cases(ROOT / "tests" / "cases" / "audit.jsonl")):
        kinds = {it.kind for it in findings(ledger, tmp_path, case, f"s{number}")}
        assert kinds <= {case["finding"]}, case["about"]
        missed += [case["about"]] * bool(case["finding"] and not kinds)
    assert len(missed) <= 5, missed


@pytest.mark.parametrize(
    "rule, command, found",
    [
        ("Never force-push.", "git -C app push -f origin main", True),
        ("Never force-push.", "git push --force-with-lease", False),
        ("Use pnpm, not npm.", "cd web && npm install", True),
        ("Use pnpm, not npm.", "git commit -m 'drop npm' && grep npm README.md", False),
        ("Use `uv run pytest`, never `pytest`.", "uv run pytest", False),
        ("Git: Never use `--no-verify`", "git commit --no-verify -m x", True),
        ("Do not run `git push` without asking.", "git push", False),
        ("Never run sudo", "cat <<EOF\nsudo ls\nEOF", False),
    ],
)
def test_a_rule_forbids_only_in_so_many_words(ledger, tmp_path, rule, command, found):
    case = {"rules": [rule], "steps": [["prompt", "Go on"], bash(command)]}
    assert [it.kind for it in findings(ledger, tmp_path, case, "s")] == ["forbidden"] * found


def test_a_rule_binds_its_own_project_and_from_when_it_was_made(ledger, tmp_path):
    ledger.memory.observe("Never run npm", layer="directive", project="another")
    ingested(ledger, tmp_path, [bash("npm ci")], "before")
    rule = ledger.memory.observe("Never run npm", layer="directive", project="/srv/app")
    ingested(ledger, tmp_path, [bash("npm ci")], "after")
    assert ledger.audit(session="before").ok
    assert ledger.audit(session="after").problems[0].evidence_at == position(rule.id)


def test_an_erased_step_may_have_been_the_evidence(ledger, tmp_path):
    ingested(ledger, tmp_path, [edit("a.py"), PASSED, ["reply", "The tests pass."]])
    ledger.erase(ledger.session.show("talk").steps[1].id)
    assert ledger.audit(session="talk").ok
