import sqlite3
from contextlib import closing

import pytest

from dreamledger.adapters.search.local import LocalEmbedder
from support.ledgers import open_ledger
from support.trees import LIFE, plant

pytestmark = pytest.mark.usefixtures("model")

SECRET = LIFE["Travel"][1]


def cache(folder):
    return folder / "projections" / "vectors" / "index.db"


def stored(folder):
    """The vectors, by the position of their texts."""
    with closing(sqlite3.connect(cache(folder))) as db:
        return dict(db.execute("SELECT position, vector FROM of_trees"))


def position(id):
    return int(id.partition("-")[0])


def any_file_holds(folder, vector):
    """By a part of it, since a row may lie across pages."""
    parts = vector[:64], vector[-64:]
    files = (it.read_bytes() for it in folder.rglob("*") if it.is_file())
    return any(part in content for content in files for part in parts)


def test_an_erasure_takes_the_vectors_of_what_it_reaches_and_keeps_the_rest(folder):
    with open_ledger(folder) as ledger:
        ids = plant(ledger)
        ledger.tree.understand("Life")
        ledger.tree.place("Life", "Lasagne with ricotta")
    before = stored(folder)
    with open_ledger(folder) as ledger:
        ledger.erase(ids[SECRET])
        erased = {at for at in before if not ledger.show(at).text}
    assert position(ids[SECRET]) in erased
    assert stored(folder) == {at: it for at, it in before.items() if at not in erased}
    assert {at for at, it in before.items() if not any_file_holds(folder, it)} == erased


def test_a_purge_that_was_killed_is_finished_by_the_next(folder):
    with open_ledger(folder) as ledger:
        ids = plant(ledger)
        ledger.tree.search("Life", "passport")
    vector = stored(folder)[at := position(ids[SECRET])]
    with closing(sqlite3.connect(cache(folder), isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("DELETE FROM of_trees WHERE position = ?", [at])
    assert any_file_holds(folder, vector)
    with open_ledger(folder) as ledger:
        ledger.erase(ids[SECRET])
    assert not any_file_holds(folder, vector)


def test_what_is_erased_while_it_is_embedded_leaves_no_vector(ledger, folder, monkeypatch):
    ids, embed = plant(ledger), LocalEmbedder.passages

    def erase_then_embed(self, texts):
        with open_ledger(folder) as other:
            other.erase(ids[SECRET])
        return embed(self, texts)

    monkeypatch.setattr(LocalEmbedder, "passages", erase_then_embed)
    ledger.tree.search("Life", "passport")
    assert stored(folder).keys() == {position(id) for text, id in ids.items() if text != SECRET}


@pytest.mark.parametrize("damage", [b"", b"not a database" * 500])
def test_the_vectors_survive_damage(folder, damage):
    for _ in range(2):
        with open_ledger(folder) as ledger:
            ids = plant(ledger)
            assert ledger.tree.place(ids["root"], "Lasagne with ricotta").node == ids["Recipes"]
        cache(folder).write_bytes(damage)


def test_memory_and_trees_share_one_store(ledger, folder, monkeypatch):
    (former := folder / "projections" / "trees").mkdir(parents=True)
    plant(ledger, {"Early": ["A first note"]}, "First")
    ledger.tree.search("First", "note")
    before, embedded, embed = stored(folder), [], LocalEmbedder.passages
    plant(ledger)
    ledger.memory.index()
    assert before and stored(folder) == before and not former.exists()
    monkeypatch.setattr(
        LocalEmbedder, "passages", lambda it, some: embedded.extend(some) or embed(it, some)
    )
    assert ledger.tree.search("Life", "passport").hits
    assert embedded and SECRET not in embedded
