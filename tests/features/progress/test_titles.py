import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.projections.memory.terms import index_terms, query_terms
from dreamledger.projections.progress.titles import Titles
from support.ledgers import fails, files_holding, open_ledger

WORDS = "sent send Odo's odo the lease, Leases re-index reindex dreamLedger 42 café CAFE 东京 C++ a"
texts = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join)


@given(st.lists(texts, min_size=2, max_size=6), texts)
def test_the_index_misses_nothing_that_a_look_at_every_title_finds(titles, text):
    index, terms = Titles(), [frozenset(query_terms(title)) for title in titles]
    index.add({0: terms[0]})
    index.likely(text)  # What it remembers of these words must follow the changes.
    index.add(dict(list(enumerate(terms))[1:]))
    index.remove(0)
    everything = range(1, len(titles))
    assert index.mentioned(text, index.likely(text), set()) == index.mentioned(
        text, everything, set()
    )
    assert all(terms[quest] & set(index_terms(text)) for quest in index.likely(text))


def healed(ledger, text):
    said = ledger.memory.observe(text)
    events = ledger.log(type="quest.healed", limit=10_000).events
    return [it.data["quest"] for it in events if it.command == said.id.partition("-")[2]]


def promise(ledger, count, thing="parcel"):
    ledger.append({"op": "quest.open", "title": f"Deliver {thing} {n}"} for n in range(count))


def test_quests_come_and_go_within_one_batch(ledger, monkeypatch):
    monkeypatch.setattr("dreamledger.domain.progress.limits.WATCHED_QUESTS", 20)
    ledger.append(
        {"op": op, name: f"Deliver parcel {number}"}
        for n in range(300)
        for op, name, number in (
            ("quest.open", "title", n),
            ("memory.observe", "text", n - 19),
            ("memory.observe", "text", n - 20),
        )
        if number >= 0
    )
    quests = [it.data["quest"] for it in ledger.log(type="quest.healed", limit=10_000).events]
    assert len(quests) == len(set(quests)) == 300 - 19


@pytest.fixture
def stash(folder, clock):
    with open_ledger(folder, clock=clock) as ledger:
        promise(ledger, 30, "zebra")
        ledger.memory.observe("Nothing much")
    return folder / "projections" / "titles" / "stash"


@pytest.mark.parametrize("damage", [bytes, lambda it: it[:50], lambda it: it.replace(b"z", b"y")])
def test_a_new_process_finds_the_same_mentions(folder, stash, damage, clock):
    stash.write_bytes(damage(stash.read_bytes()))
    with open_ledger(folder, clock=clock) as ledger:
        late = ledger.quest.open("Mend the roof")
        assert healed(ledger, "Delivered zebra 7") == [9]
        assert healed(ledger, "The roof is mended") == [int(late.id.partition("-")[0])]


def test_the_titles_of_another_history_are_not_believed(tmp_path, stash, clock):
    with open_ledger(tmp_path / "other", clock=clock) as ledger:
        promise(ledger, 30)
    stash.parent.parent.rename(tmp_path / "other" / "projections")
    with open_ledger(tmp_path / "other", clock=clock) as ledger:
        assert healed(ledger, "zebra 7") == []
        assert healed(ledger, "parcel 7") == [9]


def test_a_batch_that_fails_leaves_no_title(folder):
    batch = [{"op": "quest.open", "title": f"Feed quokka {n}"} for n in range(30)]
    batch += [{"op": "memory.observe", "text": "Hello"}, {"op": "quest.tend", "id": "9-0"}]
    with open_ledger(folder) as ledger, fails("not_found"):
        ledger.append(batch)
    assert files_holding(folder, "quokka") == []


def test_an_erased_title_leaves_the_projection(folder, stash):
    with open_ledger(folder) as ledger:
        secret = ledger.quest.open("Feed the quokka")
    stash.unlink()
    with open_ledger(folder) as ledger:
        ledger.memory.observe("Nothing more")
        assert b"quokka" in stash.read_bytes()
        ledger.erase(secret.id)
    with open_ledger(folder) as ledger:
        assert healed(ledger, "Fed the quokka, feed it") == []
        ledger.erase(ledger.memory.list().memories[-1].id)
        ledger.memory.observe("Nothing again")
    assert files_holding(folder, "quokka") == []
