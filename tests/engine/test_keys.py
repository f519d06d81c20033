from datetime import UTC, datetime

from support.ledgers import fails, length, open_ledger


def test_a_retry_gets_the_first_reply_however_much_has_happened_since(
    ledger, folder, frequent_snapshots
):
    ledger.table.open("keep")
    ledger.table.add("ash", max_hp=30, ac=10)
    blow = {"target": "ash", "amount": 4, "type": "fire", "ruling": True, "reason": "a spark"}
    first = ledger.call("table.damage", key="k", **blow)
    for _ in range(5):
        ledger.call("table.damage", **blow)
    with open_ledger(folder) as other:
        assert other.call("table.damage", key="k", **blow) == first
        assert other.table.state().creatures["ash"].hp == 6


def test_a_key_with_other_content_is_refused(ledger):
    ledger.memory.observe("one", key="k")
    with fails("key_conflict", "#2"):
        ledger.memory.observe("two", key="k")
    with fails("key_conflict"):
        ledger.quest.open("one", key="k")
    assert length(ledger) == 2


def test_a_retry_may_spell_its_time_and_its_defaults_differently(ledger):
    first = ledger.memory.observe("one", key="k", time="2025-01-01T13:00+01:00")
    noon = datetime(2025, 1, 1, 12, tzinfo=UTC)
    assert ledger.memory.observe("one", key="k", time=noon, layer="episodic") == first


def test_a_refusal_does_not_use_up_its_key(ledger):
    with fails("no_open_table"):
        ledger.table.add("ash", max_hp=5, ac=10, key="k")
    ledger.table.open("keep")
    assert ledger.table.add("ash", max_hp=5, ac=10, key="k").hp == 5


def test_a_command_that_changed_nothing_still_owns_its_key(ledger):
    ledger.progress.record("calendar")
    assert ledger.progress.record("calendar", key="k").unlocked == []
    with fails("key_conflict"):
        ledger.progress.record("cloud", key="k")


def test_a_retry_after_an_erasure_brings_nothing_back(ledger):
    first = ledger.memory.observe("a confidence", key="k")
    ledger.erase(first.id)
    before = length(ledger)
    assert ledger.memory.observe("a confidence", key="k") == first
    assert length(ledger) == before
    assert [memory.text for memory in ledger.memory.list().memories] == [None]
