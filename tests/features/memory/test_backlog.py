"""A search takes in what it can afford, in order of need, and says what it has left."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.adapters.resident.client import Starter
from dreamledger.adapters.search.local import LocalEmbedder
from dreamledger.features.memory import indexes
from dreamledger.projections.memory import passages
from dreamledger.projections.memory.backlog import Backlog, Gap
from dreamledger.projections.memory.terms import distinct_terms, index_terms
from support.ledgers import files_holding, open_ledger, texts
from support.work import bash, ingested


@pytest.fixture
def started(monkeypatch):
    """The background is on, but its process is only asked for. A search affords a few events."""
    asked = []
    monkeypatch.delenv("DREAMLEDGER_BACKGROUND")
    monkeypatch.setattr(Starter, "start", lambda *_: asked.append(True))
    monkeypatch.setattr(indexes, "_ON_THE_SPOT", 1000)
    return asked


def say(ledger, numbers, text="parcel {}", **shared):
    ledger.append({"op": "memory.observe", "text": text.format(n), **shared} for n in numbers)


def test_a_small_backlog_is_indexed_on_the_spot(started, ledger):
    say(ledger, range(3))
    found = ledger.memory.recall("parcel")
    assert (len(found.hits), found.indexing, found.notice, started) == (3, False, None, [])


def test_the_newest_words_come_before_any_tools_and_the_work_is_kept(started, folder, cli):
    with open_ledger(folder) as ledger:
        say(ledger, range(100))
        say(ledger, range(20), "parcel log {}", source="tool", session="s")
        first = ledger.memory.recall("parcel", limit=500, peek=True)
    assert "parcel 99" in texts(first) and "parcel 0" not in texts(first)
    assert "log" not in str(texts(first)) and first.indexing and started
    assert "indexed so far" in cli("recall", "parcel", "--peek").err
    with open_ledger(folder) as ledger:
        assert len(ledger.memory.recall("parcel", limit=500).hits) > 2 * len(first.hits)
    assert "Indexed up to" in cli("memory", "index").out
    last = cli("--json", "recall", "parcel", "--limit", 500).json
    assert (len(last["hits"]), last["indexing"]) == (120, False)


def test_one_long_text_holds_up_no_other(started, ledger):
    say(ledger, range(2))
    ledger.memory.observe("A crate. " * 2000)
    assert len(ledger.memory.recall("parcel").hits) == 2
    assert ledger.memory.recall("crate").indexing
    assert ledger.memory.dossier("crate").count == 1


def test_the_order_of_indexing_changes_no_answer(started, ledger):
    def answers():
        found = (ledger.memory.recall(f"parcel{n}", peek=True).hits for n in range(0, 160, 3))
        return [[(hit.id, round(hit.score, 3)) for hit in hits] for hits in found]

    for start, end in ((0, 3), (3, 70), (70, 72), (72, 160)):
        say(ledger, range(start, end), "parcel{}", session="one")
        ledger.memory.recall("anything", peek=True)
    while ledger.memory.recall("anything", peek=True).indexing:
        pass
    piecemeal = answers()
    ledger.rebuild()
    assert piecemeal == answers() and {len(hits) for hits in piecemeal[1:-1]} == {5}


def test_the_users_words_are_embedded_first_and_a_sessions_tools_never(
    model, started, ledger, tmp_path, monkeypatch
):
    embedded, encode = [], LocalEmbedder.encode
    monkeypatch.setattr(
        LocalEmbedder, "encode", lambda it, some: embedded.extend(some) or encode(it, some)
    )
    steps = [["prompt", "Mend it"], bash("ls", "a.py"), ["reply", "Mended"], ["prompt", "Thanks"]]
    ingested(ledger, tmp_path, [*steps, ["reply", "Welcome"]])
    (tmp_path / "guide.md").write_text("A guide")
    ledger.memory.ingest(tmp_path / "guide.md")
    assert ledger.memory.index().mode == "hybrid"
    assert embedded == ["Thanks", "Mend it", "Welcome", "Mended", "guide\n\nA guide"]
    assert texts(ledger.memory.recall("a.py"))[0] == "a.py"


def test_what_is_erased_while_it_is_being_embedded_is_not_kept(model, ledger, folder, monkeypatch):
    gone, encode, made = ledger.memory.observe("A secret cello").id, LocalEmbedder.encode, []
    ledger.memory.observe("A violin")

    def slowly(it, some):
        made.extend(found := encode(it, some))
        with open_ledger(folder) as other:
            other.erase(gone)
        return found

    monkeypatch.setattr(LocalEmbedder, "encode", slowly)
    assert texts(ledger.memory.recall("instrument")) == ["A violin"]
    ledger.close()
    stored = (folder / "projections" / "vectors" / "index.db").read_bytes()
    assert [it.words in stored for it in made[:2]] == [True, False]


@pytest.mark.parametrize("source", ["user", "tool"])
def test_an_erasure_takes_out_its_own_words_and_indexes_nothing_again(folder, monkeypatch, source):
    with open_ledger(folder) as ledger:
        say(ledger, range(50), session="s", source=source)
        gone = ledger.memory.observe("parcel Zanzibarqux " * 900, session="s", source=source).id
        for n in range(50, 60):  # Each makes a segment of its own.
            say(ledger, [n], session="s", source=source)
            ledger.memory.recall("parcel", peek=True)
    assert "projections/keywords/index.db" in files_holding(folder, "anzibarqux")
    with open_ledger(folder) as ledger:
        assert not ledger.erase(gone).unfinished
        monkeypatch.setattr(passages, "index_terms", None)
        assert len(ledger.memory.recall("parcel", limit=99, peek=True).hits) == 60
    assert files_holding(folder, "anzibarqux") == []


def test_a_tools_output_is_found_by_any_word_and_shown_where_it_matches(ledger, tmp_path):
    log = "compiling another module\n" * 900 + "fatal: Jane Roe holds the lock\n" + "retry\n" * 500
    ingested(ledger, tmp_path, [bash("make", log), bash("who", "Roe is not Jane")])
    hit = ledger.memory.recall("who holds the lock").hits[0]
    assert "holds the lock" in hit.passage and len(hit.passage) <= 900
    assert [it.id for it in ledger.memory.dossier("Jane Roe").mentions] == [hit.id]


@given(st.text() | st.text("aB1 -_.'s#+→é東京\n"))
def test_a_tools_terms_are_those_that_a_query_looks_for(text):
    assert distinct_terms(text) == set(index_terms(text))


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 30), st.integers(0, 30))))
def test_a_backlog_is_what_has_not_been_done(done):
    backlog = (
        Backlog("", 0, 0, "").grown(10, "", 2).without(Gap(*it) for it in done).grown(30, "", 2)
    )
    left = [(lane, at) for lane, after, upto in backlog.gaps for at in range(upto, after, -1)]
    assert left == [
        (lane, at)
        for lane in (0, 1)
        for at in range(30, 0, -1)
        if at > 10 or not any(it[0] == lane and it[1] < at <= it[2] for it in done)
    ]
    assert backlog.waiting == len(left)


def test_a_coloured_word_is_found_and_shown_without_its_codes(ledger, tmp_path):
    ingested(ledger, tmp_path, [bash("make", "\x1b[31mSegfault\x1b[0m in the linker")])
    assert ledger.memory.recall("segfault").hits[0].passage == "Segfault in the linker"
