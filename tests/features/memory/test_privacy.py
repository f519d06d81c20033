"""Every byte of the ledger's folder is scanned for a planted word."""

import numpy as np
import pytest

from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.adapters.search.matrix import packed
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.domain.memory.policy import Embedding
from support.ledgers import fails, files_holding, open_ledger, texts
from support.transcripts import claude, save

WORD = "Zanzibarqux"
SECRET = f"The {WORD} treaty is signed"


def test_a_credential_reaches_no_file_by_any_door(folder, tmp_path):
    leak = f"deploy with postgres://app:{WORD}@db and <private>{WORD}</private> at 9fceb02d0ae5"
    (tmp_path / "note.md").write_text(f"<private>\n\n# {WORD}\n\n</private>\n\n{leak}")
    with open_ledger(folder) as ledger:
        id = ledger.memory.observe(leak, speaker=leak).id
        ledger.append([{"op": "quest.open", "title": leak}])
        ledger.memory.correct(id, leak)
        ledger.memory.ingest(save(tmp_path / "a.jsonl", claude(1, "user", leak)))
        ledger.memory.ingest(tmp_path / "note.md")
        assert "9fceb02d0ae5" in texts(ledger.memory.recall(leak))[0]
        ledger.sql("from events")
    assert files_holding(folder, WORD) == []


@pytest.mark.parametrize("what", ["memory", "session", "project"])
def test_what_is_erased_is_in_no_file_and_does_not_return(
    folder, tmp_path, model, frequent_snapshots, monkeypatch, what
):
    monkeypatch.setattr("dreamledger.adapters.search.vectors._WORTH_AN_INDEX", 3)
    path = save(tmp_path / "a.jsonl", claude(1, "user", SECRET), claude(2, "assistant", "Noted"))
    with open_ledger(folder) as ledger:
        ledger.memory.observe("The treaty of the river stands", session="other")
        ledger.memory.ingest(path)
        id = ledger.memory.recall(f"{WORD}?", session="asker").hits[0].id
        ledger.memory.dossier(WORD)
        ledger.sql("from events")
    [encoded] = LocalEmbedder(Embedding(), True).encode([SECRET])

    def files_with_its_vector():
        forms = packed(encoded.vector), np.float32(np.float16(encoded.vector)).tobytes()
        stored = {it: it.read_bytes() for it in folder.rglob("*") if it.is_file()}
        return [
            it.suffix
            for form in (*forms, encoded.words)
            for it in stored
            if form[:96] in stored[it]
        ]

    assert {"ledger.db", "projections/keywords/index.db"} <= set(files_holding(folder, WORD))
    assert files_with_its_vector() == [".db", ".lance", ".db"]
    with open_ledger(folder) as ledger:
        receipt = ledger.erase({"memory": id, "session": "talk", "project": "/srv/shop"}[what])
        assert id in receipt.erased and receipt.unfinished is None
    assert (files_holding(folder, WORD), files_with_its_vector()) == ([], [])
    with open_ledger(folder) as ledger:
        assert ledger.memory.ingest(path).added == 0
        if what != "memory":
            save(path, claude(1, "user", SECRET, uuid="by-another-door"))
            assert ledger.memory.ingest(path).withheld == 1
        assert "river" in texts(ledger.memory.recall("peace agreement"))[0]
        assert ("Noted" in texts(ledger.memory.list())) == (what == "memory")
        assert ledger.doctor().ok
    assert files_holding(folder, WORD) == []


def test_an_erasure_does_not_embed_the_rest_again(ledger, model, monkeypatch):
    kept, gone = (ledger.memory.observe(text).id for text in ("A cello", "A bicycle"))
    ledger.memory.recall("instrument")
    ledger.erase(gone)
    monkeypatch.setattr(LocalEmbedder, "encode", None)
    assert [hit.id for hit in ledger.memory.recall("musical instrument").hits] == [kept]


def test_an_erasure_that_was_cut_off_finishes_with_the_next_write(folder, monkeypatch):
    with open_ledger(folder) as ledger, monkeypatch.context() as patch:
        id = ledger.memory.observe(SECRET).id
        ledger.memory.recall("treaty")
        patch.setattr(SqliteStore, "scrub", lambda *_: exit())
        with pytest.raises(SystemExit):
            ledger.erase(id)
    assert files_holding(folder, WORD)
    with open_ledger(folder) as ledger:
        ledger.quest.open("anything")
    assert files_holding(folder, WORD) == []


def test_a_name_that_could_be_two_things_must_be_told_apart(ledger):
    ledger.memory.observe("one", session="x")
    ledger.memory.observe("two", project="x")
    with fails("ambiguous"):
        ledger.erase("x")
    with fails("not_found"):
        ledger.erase("y")
    ledger.erase("x", kind="project")
    assert texts(ledger.memory.list()) == ["one", None]


def test_a_correction_belongs_to_its_session(ledger):
    wrong = ledger.memory.observe("The port is 80")
    right = ledger.memory.correct(wrong.id, "The port is 8080", session="talk")
    ledger.memory.incognito("on", session="talk")
    with fails("incognito"):
        ledger.memory.correct(right.id, "The port is 1", session="talk")
    assert ledger.erase("talk").erased == [right.id]
