"""A projection is a cache. Whatever happens to it, the answers stay the same."""

import random
import shutil

import pytest

from dreamledger.adapters.store.sqlite import SqliteStore
from support.ledgers import open_ledger, tell_story

pytestmark = pytest.mark.usefixtures("frequent_snapshots")


def answers(folder):
    with open_ledger(folder) as ledger:
        return (
            ledger.table.state(),
            ledger.memory.list(),
            [hit.id for hit in ledger.memory.recall("mill", peek=True).hits],
            ledger.sql("from memories"),
        )


def told(folder):
    with open_ledger(folder) as ledger:
        tell_story(ledger)
    return answers(folder)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "noise": lambda path: path.write_bytes(random.Random(1).randbytes(9000)),
    "noise after the header": lambda path: path.write_bytes(
        path.read_bytes()[:4096] + random.Random(1).randbytes(max(path.stat().st_size - 4096, 0))
    ),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damaged_projections_rebuild_by_themselves(folder, damage):
    before = told(folder)
    files = [path for path in (folder / "projections").rglob("*") if path.is_file()]
    assert len(files) >= 3
    for path in files:
        damage(path)
    assert answers(folder) == before


def test_projections_of_another_ledger_are_not_believed(folder, tmp_path):
    before = told(folder)
    told(tmp_path / "other")
    shutil.rmtree(folder / "projections")
    shutil.copytree(tmp_path / "other" / "projections", folder / "projections")
    assert answers(folder) == before


def test_projections_may_be_deleted_under_an_open_ledger(story, folder):
    before = story.memory.list()
    shutil.rmtree(folder / "projections")
    assert story.memory.list() == before
    story.memory.observe("after")
    assert story.rebuild().position == story.anchor().length
    assert story.doctor().ok


def test_an_everyday_command_does_not_read_old_events(story, folder, monkeypatch):
    story.append({"op": "memory.observe", "text": "x", "key": str(n)} for n in range(300))
    read, page = [], SqliteStore.page

    def counted(*arguments, **named):
        read.extend(rows := page(*arguments, **named))
        return rows

    monkeypatch.setattr(SqliteStore, "page", counted)
    with open_ledger(folder) as cold:
        cold.memory.observe("x", key="7")
        cold.memory.observe("new")
        cold.table.state(at=150)
    assert 0 < len(read) < 30


def test_a_long_scan_of_snapshots_gives_each_keys_version_of_the_time(ledger, folder):
    ledger.append({"op": "memory.observe", "text": f"note {n}"} for n in range(400))
    ids = [memory.id for memory in ledger.memory.list().memories]
    verbs = ["archive", "restore", "archive"]
    ledger.append({"op": f"memory.{verb}", "id": id} for verb in verbs for id in ids[::2])
    with open_ledger(folder) as cold:
        for at in (401, 700, 1001):
            assert cold.memory.list(at=at).memories == cold.replay(at=at).memories
        assert cold.doctor().ok
