from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

import dreamledger
from dreamledger.domain.ledger import limits
from dreamledger.features.domains import OPERATIONS
from support.ledgers import fails, length, open_ledger


def test_reading_needs_a_ledger_and_makes_none(ledger, folder):
    for read in (ledger.memory.list, ledger.verify, ledger.replay, ledger.log, ledger.doctor):
        with fails("no_ledger"):
            read()
    assert not folder.exists()


def test_a_refused_first_write_leaves_no_ledger(ledger, folder):
    with fails("not_found"):
        ledger.quest.complete("3-abc")
    assert not (folder / "ledger.db").exists()


def test_create_makes_a_ledger_that_can_be_read_at_once(folder):
    with dreamledger.open(folder, create=True) as ledger:
        assert ledger.memory.list().memories == []
    with fails("closed"):
        ledger.memory.list()


@pytest.mark.parametrize(
    "name, arguments, code, saying",
    [
        ("memory.obsreve", {}, "unknown_operation", "'memory.observe'"),
        ("observe", {}, "unknown_operation", "'memory.observe'"),
        ("memory.observe", {"txet": "a"}, "unknown_argument", "'text'"),
        ("memory.observe", {}, "missing_argument", "text"),
        ("memory.observe", {"text": " \n"}, "invalid_argument", "blank"),
        ("memory.observe", {"text": 7}, "invalid_argument", "a string"),
        ("memory.observe", {"text": "\ud800"}, "invalid_argument", "Unicode"),
        ("table.close", {"loops": ["a"] * 501}, "invalid_argument", "at most 500 items"),
        ("table.close", {"loops": ["a" * 2**23]}, "too_large", "an item with too many"),
        ("table.close", {"loops": ["Who is \ud800?"]}, "invalid_argument", "Unicode"),
        ("memory.observe", {"text": "a", "layer": "semantik"}, "invalid_argument", "'semantic'"),
        ("memory.observe", {"text": "a", "time": "noonish"}, "invalid_argument", "ISO 8601"),
        ("memory.observe", {"text": "a", "at": 1}, "invalid_argument", "present"),
        ("memory.observe", {"text": "a", "role": "owner"}, "unknown_argument", "role"),
        ("memory.observe", {"text": "a", "session": "table:1"}, "reserved_session", "table"),
        ("table.add", {"name": "a", "max_hp": 0, "ac": 1}, "invalid_argument", "at least 1"),
        ("table.add", {"name": "a", "max_hp": True, "ac": 1}, "invalid_argument", "whole number"),
        ("table.open", {"campaign": "a\x1b[2J"}, "invalid_argument", "one line"),
    ],
)
def test_bad_input_names_its_cause(ledger, name, arguments, code, saying):
    with fails(code, saying):
        ledger.call(name, **arguments)


def test_a_whole_number_may_have_a_point(ledger):
    ledger.table.open("keep")
    assert ledger.call("table.add", name="ash", max_hp=12.0, ac=10)["hp"] == 12
    with fails("invalid_argument", "whole number"):
        ledger.call("table.add", name="elm", max_hp=12.5, ac=10)


def test_text_up_to_the_limit_is_kept_whole(ledger):
    text = ("é\r\n\x00 \u2028'\"" * limits.TEXT_CHARS)[: limits.TEXT_CHARS]
    ledger.memory.observe(text)
    assert ledger.memory.list().memories[0].text == text
    with fails("too_large", f"{limits.TEXT_CHARS:,}"):
        ledger.memory.observe(text + "x")


@pytest.mark.parametrize("verb", ["erase", "fork", "import", "export", "backup", "rebuild"])
def test_upkeep_is_the_owners(story, agent, player, verb):
    for caller in (agent, player):
        with fails("forbidden"):
            caller.call(f"ledger.{verb}")


def test_an_agent_cannot_set_the_time_or_speak_as_the_user(agent):
    with fails("forbidden"):
        agent.memory.observe("a", time="2020-01-01")
    with fails("forbidden"):
        agent.memory.observe("a", source="user")
    agent.memory.observe("a")
    assert agent.memory.list().memories[0].source == "assistant"
    assert agent.show(2).role == "agent"


def test_no_read_writes(story):
    before = story.anchor()
    given = {"query": "select 1", "position": 2, "start": 1, "id": "ash", "condition": "xp > 1"}
    reads = [row for row in OPERATIONS.values() if row.effect == "read"]
    reads = [row for row in reads if given.keys() >= set(row.positional)]
    for row in reads:
        try:
            story.call(row.name, **{name: given[name] for name in row.positional})
        except dreamledger.Refused:
            assert not row.name.startswith("ledger.")
    assert len(reads) > 10
    assert story.anchor() == before


def test_when_it_happened_is_kept_beside_when_it_was_recorded(ledger, clock):
    event = ledger.show(ledger.memory.observe("old news", time="1999-12-31T23:00-02:00").id)
    assert event.happened == datetime(2000, 1, 1, 1, tzinfo=UTC)
    assert event.recorded.date() == clock.now.date()


def test_the_time_of_recording_does_not_follow_a_clock_backwards(ledger, clock):
    ledger.memory.observe("first")
    clock.advance(days=-3)
    ledger.memory.observe("second")
    assert ledger.show(3).recorded == ledger.show(2).recorded
    assert ledger.verify().ok


def test_a_time_without_an_offset_is_in_the_configured_zone(folder):
    folder.mkdir()
    (folder / "config.toml").write_text('timezone = "Europe/Paris"')
    with open_ledger(folder) as ledger:
        assert (
            ledger.show(ledger.memory.observe("a", time="2026-07-01 12:00").id).happened.hour == 10
        )
        with fails("invalid_argument", "ambiguous"):
            ledger.memory.observe("a", time="2026-10-25 02:30")


def test_threads_may_share_a_ledger(ledger):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda n: ledger.memory.observe(f"note {n}").id, range(80)))
    assert (len(ids), length(ledger), ledger.verify().ok) == (80, 81, True)
