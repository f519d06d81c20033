import json
import re
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger.domain.dream.language.comparison import READ_CHARS, compare, read, veto

CASES = Path(__file__).parents[2] / "cases"
RELATIONS = ("same", "distinct", "conflict", "update")


def pairs(name):
    return json.loads((CASES / f"memory-pairs-{name}.json").read_text(encoding="utf-8"))


def relation(older, newer, speakers=(None, None)):
    return compare(read(older, speakers[0]), read(newer, speakers[1])).relation


@pytest.mark.parametrize("name", ["tuning", "held-out"])
@pytest.mark.parametrize("label", RELATIONS)
def test_most_pairs_are_recognised_and_none_is_mistaken(name, label):
    verdicts = [(relation(*pair), pair) for pair in pairs(name)[label]]
    assert [each for each in verdicts if each[0] not in (label, "distinct")] == []
    assert sum(found == label for found, _ in verdicts) >= 0.7 * len(verdicts)


def test_merging_is_symmetric_and_never_against_a_veto():
    cases = pairs("tuning")
    for older, newer in (pair for label in RELATIONS for pair in cases[label]):
        merged = relation(older, newer) == "same"
        assert merged == (relation(newer, older) == "same"), (older, newer)
        assert not (merged and veto(read(older, None), read(newer, None)))


def test_every_conflict_is_vetoed_or_recognised():
    for older, newer in pairs("tuning")["conflict"]:
        assert veto(read(older, None), read(newer, None)) or relation(older, newer) == "conflict"


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("The timeout is 30s", "Requests give up after 300 seconds", "the numbers differ"),
        ("The delay is 30 ms", "The delay is 30 s", "the units differ"),
        ("The audit is March 3", "The audit is on the 4th of March", "the dates differ"),
        ("Fixed user.py", "Fixed users.py", "the identifiers differ"),
        ("Migrations run on deploy", "Migrations never run on deploy", "one is negated"),
        ("Caching is enabled", "Caching is disabled", "one is negated"),
        ("Tom reviewed the PR", "The PR got a review from Tim", "the names differ"),
        ("Jan owns a boat", "Jane owns a boat", "the names differ"),
        ("Staging uses Redis", "Production uses Redis", "the subjects differ"),
        ("The api calls the worker", "The worker calls the api", "the roles differ"),
        ("Lint runs before tests", "Lint runs after tests", "the roles differ"),
        ("So. Then Ana paid Tom.", "So. Then Tom paid Ana.", "the roles differ"),
        ("The job imports contacts", "The job exports contacts", "the actions differ"),
        ("The compiler emits ES2020", "The compiler outputs ES2020", None),
        ("We use pytest for tests", "Tests are run with pytest", None),
    ],
)
def test_a_veto_names_the_difference(a, b, reason):
    assert veto(read(a, None), read(b, None)) == veto(read(b, None), read(a, None)) == reason


def test_the_first_person_belongs_to_its_speaker():
    assert relation("I live in Oslo", "I live in Oslo", ("Ana", "Bo")) == "distinct"
    assert relation("I live in Oslo", "I moved to Bergen", ("Ana", "Bo")) == "distinct"
    assert relation("I live in Oslo", "I moved to Bergen", ("Ana", "Ana")) == "update"
    assert relation("I live in Oslo", "Ana lives in Oslo", ("Ana", "Bo")) == "same"
    assert relation("Ana: I live in Oslo", "I live in Oslo", ("Ana", "Ana")) == "same"
    assert relation("Ana: I live in Oslo", "Bo: I live in Oslo") == "distinct"
    assert relation("The port is 80", "The port is 80", ("Ana", "Bo")) == "same"


def test_a_change_cannot_be_superseded_by_what_it_ended():
    assert relation("We moved CI from Jenkins to Buildkite", "CI runs on Jenkins") == "conflict"
    assert relation("The port is now 90", "The port is 80") == "conflict"


@pytest.mark.parametrize(
    "line",
    ["Exit code: %d", "Found %d files", "Build completed in %ds", "%d passed in 0.5s", "sleep %d"],
)
def test_two_runs_of_a_tool_do_not_conflict(line):
    assert relation(line % 3, line % 5) == "distinct"


def test_alternatives_share_a_term_so_that_they_can_be_nominated():
    assert read("We use npm", None).terms & read("We switched to pnpm", None).terms


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        ("The API  uses PostgreSQL.", "the api uses postgresql", True),
        ("Café is open", "Cafe\u0301 is open", True),
        ("Read userId", "Read userID", False),
        ("Set LOG_LEVEL", "Set log_level", False),
        ("Open src/App.js", "Open src/app.js", False),
        ("Tests pass", "Tests pass?", False),
        ("cd ..", "cd .", False),
        ("if a:\n  b\n  c", "if a:\n  b\nc", False),
    ],
)
def test_a_fingerprint_ignores_only_what_carries_no_meaning(a, b, equal):
    assert (read(a, None).fingerprint == read(b, None).fingerprint) == equal


def test_terms_are_content_words_in_their_plain_form():
    assert read("We keep the logs", None).terms == read("Logs are stored", None).terms != set()
    assert "东京" in read("生产数据库部署在东京", None).terms


def test_long_texts_that_differ_only_at_the_end_stay_apart():
    a, b = (read("collected items\n" * READ_CHARS + end, None) for end in ("passed", "failed"))
    assert compare(a, b).relation == "distinct"
    assert veto(a, b) is not None
    assert compare(a, a).relation == "same"


PIECES = st.sampled_from(
    "zork Quux I we is not now moved from to of and every 3 1.2.3 s May , ; ! ` 's".split()
)


@settings(max_examples=300)
@given(st.lists(PIECES).map(" ".join) | st.text(), st.lists(PIECES).map(" ".join))
def test_any_text_gets_a_reason_that_quotes_nothing(older, newer):
    verdict = compare(read(older, None), read(newer, None))
    assert verdict.relation in RELATIONS
    assert not re.search(r"(?i)zork|quux|\d", verdict.reason)


@pytest.mark.parametrize("subject", ["The worker", "Ana", "We"])
def test_the_same_stems_in_other_roles_never_merge(subject):
    words = "log queue test build cache review store run host check link mail".split()
    ending = "s" * (subject != "We")
    for one, other in permutations(words, 2):
        pair = [
            read(f"{subject} {a}{ending} the {b}", None) for a, b in ((one, other), (other, one))
        ]
        assert compare(*pair).relation != "same" and veto(*pair), (one, other)
