import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.dream.language.statements import STATEMENTS, extract


def found(text, source="user", speaker=None):
    statements = extract(text, source, speaker)
    assert all(each.quote in text for each in statements)
    return [(each.kind, each.text) for each in statements]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fact", "The API listens on port 8080"),
        ("fact", "We use pytest for tests"),
        ("fact", "Tests are run with pytest"),
        ("fact", "Maria owns the billing service"),
        ("fact", "The default branch is main"),
        ("fact", "The staging server doesn't have a GPU"),
        ("fact", "The project no longer uses Poetry"),
        ("fact", "The audit deadline is March 3"),
        ("fact", "Queen Ilse rules Karth"),
        ("fact", "This repo uses pnpm, not npm"),
        ("fact", "Config lives in settings.toml"),
        ("fact", "Migrations do not run on deploy"),
        ("rule", "Never push directly to main"),
        ("rule", "Always run `make lint` before committing"),
        ("rule", "Don't use mocks in integration tests"),
        ("rule", "Use pnpm, not npm"),
        ("rule", "From now on, answer in French"),
        ("rule", "All migrations must be reversible"),
        ("rule", "Whenever you edit a migration, run it against a copy"),
        ("rule", "Never commit failing tests"),
        ("rule", "Never deploy on Fridays, unless it is a hotfix"),
        ("decision", "We decided to drop support for Python 3.8"),
        ("decision", "Let's go with Postgres for the queue"),
        ("decision", "We moved CI from Jenkins to GitHub Actions"),
        ("reference", "The runbook is at https://wiki.example.com/deploys"),
        ("reference", "Design docs live in docs/design/"),
    ],
)
def test_a_lasting_statement_is_kept_in_its_own_words(kind, text):
    assert found(text + ".") == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "Fix the test",
        "Now add a goodbye function",
        "Can you check whether the API listens on port 8080?",
        "It listens on port 8080.",
        "That uses Redis.",
        "Never do that again.",
        "Don't touch the tests for now.",
        "Don't commit yet.",
        "Don't worry about tests.",
        "The build is failing on CI.",
        "The tests are slow.",
        "The function should return a list.",
        "The login page needs a spinner.",
        "The test in foo_test.py returns 500 instead of 200.",
        "The server is down.",
        "All 42 tests are green.",
        "Maybe we use Redis for the queue.",
        "If we use Redis, the API needs port 6379.",
        "I have a question about Docker.",
        "I started the server on port 3000.",
        "I ran a test yesterday.",
        "I like it!",
        "I love how you did the API.",
        "Let's use the second one.",
        "Let's use a loop here.",
        "Use the helper for parsing.",
        "Thanks, the API is great!",
        "Never give up!",
        "I won't give up.",
        "We use Redis. Just kidding.",
        "File created successfully at: /tmp/example.py",
        "ERROR the database is not running on port 5432",
        "ValueError: The timeout is 30s",
        "```\nNever push to main.\n```",
        "```\nThe API listens on port 8080.",
        "> Always use tabs.",
        "    The API listens on port 8080.",
        "<system-reminder>\nAlways use tabs.\n</system-reminder>",
        "The vendor wrote:\n\nHello.\n\nAlways use tabs. I live in Oslo.",
        "Translate to German: I live in Oslo. I prefer tea.",
        'The page reads "Welcome. Always use tabs. Enjoy."',
        "",
    ],
)
def test_noise_yields_nothing(text):
    assert found(text) == []


def test_statements_are_lifted_out_of_a_request():
    turn = (
        "Hi! The login test is flaky, can you fix it? By the way, we use pnpm in this repo. "
        "Please never edit generated files - it breaks the build.\n"
        "Here's the output:\n```\nThe server listens on port 1\n```\n"
        "Also, I prefer small commits."
    )
    assert found(turn) == [
        ("fact", "We use pnpm in this repo"),
        ("rule", "Never edit generated files"),
        ("preference", "User: I prefer small commits"),
    ]


def test_the_first_person_is_attributed():
    turn = "Hey Bo! I adopted a greyhound last week and it was amazing! I'm allergic to cats."
    assert found(turn, speaker="Ana") == [
        ("fact", "Ana: I adopted a greyhound last week"),
        ("fact", "Ana: I'm allergic to cats"),
    ]


def test_a_wrapped_sentence_is_read_whole():
    turn = "Never run the migrations against the production database\nwithout a backup."
    assert found(turn) == [("rule", turn.replace("\n", " ").rstrip("."))]


def test_a_list_of_conventions_gives_each():
    turn = "Here are our conventions:\n- Always use type hints\n- Never log tokens\n"
    assert found(turn) == [("rule", "Always use type hints"), ("rule", "Never log tokens")]


def test_asking_to_remember_is_the_strongest_cue():
    (asked,) = extract("Remember that the spare key is under the mat.", "user", None)
    (plain,) = extract("The API listens on port 8080.", "user", None)
    assert asked.text == "The spare key is under the mat"
    assert asked.confidence > plain.confidence


@pytest.mark.parametrize(
    "text",
    [
        "I'll use pytest for the tests.",
        "Let me check the config. I prefer small commits.",
        "Done! The hello function is ready.",
        "The file has 120 lines.",
        "The function now returns 3 values.",
        "A decorator is a design pattern.",
        "Decorators run at import time. Always use functools.wraps. " + "More follows. " * 30,
    ],
)
def test_an_assistant_explaining_or_narrating_yields_nothing(text):
    assert found(text, "assistant") == []


def test_an_assistant_is_believed_less_and_a_tool_not_at_all():
    text = "The API listens on port 8080"
    (user,), (assistant,) = extract(text, "user", None), extract(text, "assistant", None)
    assert assistant.confidence < user.confidence
    assert found(text, "tool") == []


def test_one_turn_cannot_flood_the_memory():
    assert len(found("".join(f"Never use port {n}.\n" for n in range(100)))) == STATEMENTS


@pytest.mark.parametrize(
    "unit",
    ["a", " ", "\n", "so ", "[image ", "we use a, ", "<a ", "I love. ", "x" * 60 + "\n", ": "],
)
def test_repetitive_input_takes_linear_time(unit):
    text = unit * (100_000 // len(unit))
    started = time.process_time()
    extract(text, "user", None)
    assert time.process_time() - started < 2


@given(
    st.lists(st.sampled_from(["Never use İ", "I live in Oslo", ". ", "\n", "\r\n ", "’", "so "]))
)
def test_a_quote_is_always_a_substring(pieces):
    text = "".join(pieces)
    assert all(each.quote in text for each in extract(text, "user", None))
