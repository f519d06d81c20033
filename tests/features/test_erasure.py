import sqlite3
from contextlib import closing

from support.ledgers import fails, files_holding, open_ledger, position

WORD = "Zanzibarqux"


def plant(ledger, **arguments):
    ledger.append({"op": "memory.observe", "text": f"filler {n} " * 20} for n in range(30))
    secret = ledger.memory.observe(f"The vault code is {WORD}. " * 300, speaker=WORD, **arguments)
    ledger.append({"op": "memory.observe", "text": f"padding {n} " * 20} for n in range(30))
    assert ledger.memory.recall(f"what is {WORD}?").hits[0].id == secret.id
    assert ledger.sql(f"from events where text like '%{WORD}%'").rows
    return secret.id


def test_erased_text_is_in_no_file(folder, frequent_snapshots):
    with open_ledger(folder) as ledger:
        id = plant(ledger)
    assert files_holding(folder, WORD)
    with open_ledger(folder) as ledger:
        receipt = ledger.erase(id)
        assert (receipt.erased[0], receipt.unfinished) == (id, None)
        assert "backups" in receipt.out_of_reach
        assert ledger.verify().ok
        assert ledger.sql(f"from events where text like '%{WORD}%'").rows == []
        assert id not in [hit.id for hit in ledger.memory.recall(WORD, peek=True).hits]
    assert files_holding(folder, WORD) == []


def test_erased_text_is_in_no_past_view_and_past_digests_stand(ledger):
    id = plant(ledger)
    then = position(id)
    digest = ledger.replay(at=then).digest
    ledger.erase(id)
    assert ledger.replay(at=then).digest == digest
    assert WORD not in repr((ledger.replay(at=then), ledger.diff(1), ledger.why(id), ledger.log()))
    assert ledger.memory.list(at=then).memories[-1].text is None
    assert [memory.id for memory in ledger.memory.list(status="erased").memories] == [id]


def test_an_erasure_that_a_reader_holds_up_finishes_later(folder):
    with open_ledger(folder) as ledger:
        id = plant(ledger)
        with closing(sqlite3.connect(folder / "ledger.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM stored_events").fetchall()
            assert "still reading" in ledger.erase(id).unfinished
    with open_ledger(folder) as ledger:
        ledger.memory.observe("any write")
    assert not (folder / "erasure.pending").exists()
    assert files_holding(folder, WORD) == []


def test_erasing_twice_changes_nothing_more(ledger):
    id = ledger.memory.observe("gone").id
    ledger.erase(id)
    before = ledger.anchor()
    assert ledger.erase(id).erased == []
    assert ledger.anchor() == before


def test_erasing_takes_a_whole_id_of_something_with_text(story):
    with fails("not_an_id"):
        story.erase("2")
    with fails("not_found"):
        story.erase("2-0000000000")
    with fails("no_text"):
        story.erase(story.show(1).id)
