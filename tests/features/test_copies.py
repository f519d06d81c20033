import json
from threading import Event, Thread

import pytest

from support.ledgers import database, fails, length, open_ledger, records


@pytest.fixture
def other(tmp_path):
    with open_ledger(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def export(story, tmp_path):
    story.memory.observe('tabs\t, quotes " and 東京 \u2028 🎲')
    story.erase(story.show(3).id)
    story.export(tmp_path / "all.jsonl")
    return tmp_path / "all.jsonl"


def test_an_import_has_the_same_bytes(export, folder, other, tmp_path):
    assert other.import_(export).ok
    assert records(tmp_path / "other") == records(folder)
    assert other.import_(export).ok
    other.export(tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_bytes() == export.read_bytes()


def test_an_export_survives_reformatting(export, folder, other, tmp_path):
    lines = [json.loads(line) for line in export.read_bytes().splitlines()]
    export.write_text(json.dumps(lines, indent=2, sort_keys=True), "utf-16", newline="\r\n")
    other.import_(export)
    assert records(tmp_path / "other") == records(folder)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[:-1],
        lambda lines: lines[:4] + lines[-1:],
        lambda lines: lines[:3] + lines[4:],
        lambda lines: [line.replace(b"two silver", b"ten silver") for line in lines],
        lambda lines: [],
    ],
    ids=["no anchor", "cut short", "a line gone", "edited", "empty"],
)
def test_a_spoiled_export_imports_nothing(export, other, spoil):
    export.write_bytes(b"".join(spoil(export.read_bytes().splitlines(keepends=True))))
    with fails("unverified"):
        other.import_(export)
    with fails("no_ledger"):
        other.log()


def test_nothing_is_copied_over_another_ledger_or_file(export, story, other, tmp_path):
    other.memory.observe("mine")
    (tmp_path / "notes.txt").write_text("mine")
    for attempt in (
        lambda: other.import_(export),
        lambda: other.export(export),
        lambda: story.export(tmp_path / "notes.txt"),
        lambda: story.export(tmp_path / "other" / "ledger.db"),
        lambda: story.backup(tmp_path / "other"),
        lambda: story.fork(tmp_path / "other"),
    ):
        with fails("exists"):
            attempt()
    assert length(other) == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_fork_starts_from_the_past_and_says_so(story, other, tmp_path):
    cut = story.bisect("ash.hp < 10").position
    forked = story.fork(tmp_path / "other", at=cut)
    assert forked.parent == story.anchor(at=cut)
    assert forked.fork.ledger != forked.parent.ledger
    assert other.show(cut + 1).data["head"] == forked.parent.head
    assert other.table.state().creatures["ash"].hp == 8
    assert other.replay(at=cut + 1).digest == story.replay(at=cut).digest
    assert other.verify().ok


def test_a_fork_records_the_erasures_past_its_cut(story, other, tmp_path):
    story.erase(story.show(2).id)
    story.fork(tmp_path / "other", at=3)
    assert other.verify().ok
    assert [memory.status for memory in other.memory.list().memories] == ["erased", "active"]


def test_a_fork_saves_what_comes_before_damage(story, folder, other, tmp_path):
    with database(folder) as db:
        db.execute("UPDATE stored_events SET state = x'00' WHERE rowid = 4")
    with fails("unverified", "#4"):
        story.fork(tmp_path / "other")
    story.fork(tmp_path / "other", at=3)
    assert len(other.memory.list().memories) == 2


def test_a_backup_is_whole_while_another_writes(story, folder, tmp_path):
    stop = Event()

    def write():
        with open_ledger(folder) as writer:
            while not stop.is_set():
                writer.quest.complete(writer.quest.open("again").id)

    thread = Thread(target=write)
    thread.start()
    try:
        copies = [story.backup(tmp_path / f"copy-{n}") for n in range(5)]
    finally:
        stop.set()
        thread.join()
    for copy in copies:
        assert copy.ok
        assert story.anchor(at=copy.length) == copy.anchor
