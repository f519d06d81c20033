"""What takes the room, and letting old tool output go."""

from support.ledgers import files_holding, texts
from support.work import bash, ingested

STEPS = [
    ["prompt", "Go"],
    bash("cat a", "Zanzibarqux " * 5000),
    bash("cat b", "Keep"),
    ["reply", "OK"],
]
"""They were taken 28 days before the tests' clock begins."""


def room(ledger):
    return next(it.detail for it in ledger.doctor().checks if it.name == "room")


def test_by_default_nothing_is_erased_and_doctor_says_what_is_large(ledger, tmp_path, clock):
    ingested(ledger, tmp_path, [bash("cat a", "line " * 100_000)])
    ledger.memory.recall("line")
    clock.advance(days=4000)
    ledger.dream.run()
    assert None not in texts(ledger.memory.list())
    assert room(ledger).startswith("tool output 0.5 MB, ") and "keyword index" in room(ledger)
    assert "erase_tool_output_after_days" in room(ledger)


def test_the_owners_dreams_erase_old_output_and_nothing_else(configured, folder, tmp_path, clock):
    settings = "[memory]\nerase_tool_output_after_days = 30\nlayers.episodic.max_chars = 20000"
    ledger, agent = configured(settings), configured(settings, "agent")
    ingested(ledger, tmp_path, STEPS)
    ledger.memory.pin(ledger.memory.recall("keep").hits[0].id)
    ledger.memory.observe("Noted by hand", source="tool", time="2020-01-01")
    ledger.dream.run()
    ledger.dream.run(force=True, time="2030-01-01")
    clock.advance(days=3)
    ledger.dream.run(force=True, dry_run=True)
    agent.dream.run(due=True)
    assert None not in texts(ledger.memory.list())
    assert ledger.dream.run(due=True).problems == []
    kept = ["Go", "command: cat a", "command: cat b", "Keep", "OK", "Noted by hand"]
    assert list(filter(None, texts(ledger.memory.list()))) == kept
    assert ledger.memory.ingest(tmp_path / "talk.jsonl").added == 0
    before = ledger.anchor()
    ledger.dream.run(due=True)
    assert ledger.anchor() == before and ledger.doctor().ok and "after 30 days" in room(ledger)
    ledger.close()
    agent.close()
    assert files_holding(folder, "anzibarqux") == []
