"""Salvaging a damaged ledger, and restoring a backup."""

import runpy
import shutil
import sys
from contextlib import suppress

import pytest

from dreamledger import DreamledgerError, Refused
from support.forgery import rechain
from support.ledgers import (
    ROOT,
    database,
    fails,
    files_holding,
    length,
    open_ledger,
    position,
    records,
    texts,
)
from support.processes import run_apart
from support.trees import ids_by_path
from support.vaults import contents as pages
from support.vaults import write

second_verifier = runpy.run_path(str(ROOT / "tools" / "verify.py"))["verify"]


def damage(folder, position, old=b'"role"', new=b'"rule"'):
    record = records(folder)[position - 1]
    assert old in record
    with database(folder) as db:
        db.execute(
            "UPDATE stored_events SET state = ? WHERE rowid = ?",
            (record.replace(old, new, 1), position),
        )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def salvaged(folder, target):
    before = contents(folder)
    with open_ledger(folder) as ledger:
        report = ledger.salvage(target)
    assert contents(folder) == before
    assert report.ok and second_verifier(target)["intact"]
    return report


@pytest.fixture
def notes(folder):
    """Note n is event n. Every tenth is longer than a page."""
    with open_ledger(folder) as ledger:
        ledger.append(
            {"op": "memory.observe", "text": f"note {n}" + " and so on" * 900 * (n % 10 == 0)}
            for n in range(2, 701)
        )
        ledger.memory.recall("note", peek=True)
    return folder


def test_one_damaged_event_costs_one_event(notes, tmp_path, cli):
    with open_ledger(notes) as ledger:
        ids = [memory.id for memory in ledger.memory.list().memories]
    damage(notes, 13)
    ran = cli("rebuild")
    assert ran.status == 1 and "dreamledger salvage" in ran.err
    assert cli("observe", "still writing").status == cli("recall", "note 14").status == 0
    assert "dreamledger salvage" in cli("dream", "--force").err + cli("sql", "from events").err

    report = salvaged(notes, tmp_path / "saved")
    assert (report.lost, report.lost_texts, report.cut_off) == ([13], [], 0)
    assert cli("restore", tmp_path / "saved").status == 0
    with open_ledger(notes) as ledger:
        assert [it.id for it in ledger.memory.list().memories[:-1]] == ids[:11] + ids[12:]
        [recorded] = ledger.log(type="ledger.loss_recorded").events
        assert recorded.data["events"] == [13]
        assert ledger.dream.run(force=True).id and ledger.rebuild()
    assert cli("doctor").status == 0


@pytest.mark.parametrize("page", [0, 1, 40, 41, 42, 43, -1])
def test_a_zeroed_page_costs_only_what_was_on_it(notes, tmp_path, page):
    """Page 0 holds the schema, and page 1 the root of the table."""
    stored = bytearray((notes / "ledger.db").read_bytes())
    start = page * 4096 % len(stored)
    stored[start : start + 4096] = bytes(4096)
    (notes / "ledger.db").write_bytes(stored)
    report = salvaged(notes, tmp_path / "saved")
    gone = len(report.lost) + len(report.lost_texts) + report.cut_off
    assert gone == 0 if page in (0, 1) else 0 < gone < 12
    with open_ledger(tmp_path / "saved") as saved:
        assert len(list(filter(None, texts(saved.memory.list())))) == 699 - gone


def test_damaged_text_is_dropped_and_a_damaged_hash_line_costs_nothing(notes, tmp_path):
    damage(notes, 5, b"note 5", b"note S")
    damage(notes, 8, records(notes)[7][:64], b"f" * 64)
    rechain(notes, 21, lambda sealed: sealed.update(role="agent"), onwards=False)
    report = salvaged(notes, tmp_path / "saved")
    assert (report.lost, report.lost_texts, report.unlinked) == ([], [5], [22])


def test_erased_text_stays_erased_when_its_erasure_is_lost(story, folder, tmp_path):
    story.erase(story.memory.list().memories[0].id)
    [erasure] = story.log(type="ledger.erased").events
    story.close()
    damage(folder, erasure.position)
    assert salvaged(folder, tmp_path / "saved").lost_texts == [2]
    assert files_holding(tmp_path / "saved", "two silver") == []


def test_a_project_that_lost_its_name_is_given_one(story, folder, tmp_path):
    [named] = story.log(type="memory.project_named").events
    story.close()
    damage(folder, named.position)
    [name] = salvaged(folder, tmp_path / "saved").renamed_projects
    with open_ledger(tmp_path / "saved") as saved:
        assert saved.memory.list(project=name).memories[-1].project == name


def first_of_each_type(golden):
    with open_ledger(golden) as ledger:
        events = ledger.log(limit=10**6).events
    return sorted({event.type: event.position for event in reversed(events)}.values())


@pytest.mark.parametrize("part", range(4))
def test_a_ledger_is_usable_whichever_kind_of_event_it_lost(tmp_path, part):
    golden = shutil.copytree(ROOT / "tests" / "golden" / "format-1", tmp_path / "golden")
    for at in first_of_each_type(golden)[part::4]:
        folder = shutil.copytree(golden, tmp_path / f"damaged-{at}")
        damage(folder, at)
        target = tmp_path / f"saved-{at}"
        assert salvaged(folder, target).lost == [at]
        with open_ledger(target) as saved:
            reads = "memory.list memory.brief quest.list tree.list saga.list dream.journal"
            for name in (*reads.split(), "progress.profile", "ledger.replay", "ledger.audit"):
                try:
                    saved.call(name)
                except DreamledgerError as error:
                    pytest.fail(f"{name}, without #{at}: {error}")
            assert saved.dream.run(force=True).id


def test_salvage_needs_a_ledger_and_an_empty_folder(story, folder, tmp_path):
    with fails("exists"):
        story.salvage(folder)
    with open_ledger(tmp_path / "none") as empty, fails("no_ledger"):
        empty.salvage(tmp_path / "saved")


def test_restoring_beside_a_leftover_log_restores(story, folder, tmp_path, cli):
    backup = story.backup(tmp_path / "backup")
    story.close()
    code = "import dreamledger, os, sys; it = dreamledger.open(sys.argv[1])"
    run_apart(
        folder, command=[sys.executable, "-c", f"{code}; it.memory.observe('Later'); os._exit(0)"]
    )
    assert (folder / "ledger.db-wal").stat().st_size
    aside = cli("restore", tmp_path / "backup", "--json").json["aside"]
    now = cli("verify", "--json").json
    assert (now["ok"], now["anchored"], now["head"]) == (True, True, backup.head)
    assert "Later" in run_apart("--ledger", aside, "log").out
    assert files_holding(folder, "Later") == []


def test_a_process_that_has_the_ledger_open_goes_on_in_the_restored_one(story, folder, tmp_path):
    backup = story.backup(tmp_path / "backup")
    story.memory.observe("The ferry is gone.")
    assert texts(story.memory.recall("ferry"))
    assert run_apart("--ledger", folder, "restore", tmp_path / "backup").status == 0
    assert length(story) == backup.length and not texts(story.memory.recall("ferry"))
    story.memory.observe("The ford is open.")
    assert "The ford is open." in run_apart("--ledger", folder, "log").out
    assert story.doctor().ok


def test_a_restore_says_which_erased_texts_it_brings_back(story, tmp_path):
    story.backup(tmp_path / "backup")
    first = story.memory.list().memories[0].id
    story.erase(first)
    assert story.restore(tmp_path / "backup").unerased == [first]


def test_a_restore_brings_the_dice_keys_and_needs_no_ledger_to_replace(story, tmp_path):
    story.backup(tmp_path / "backup")
    with open_ledger(tmp_path / "new") as new:
        assert new.restore(tmp_path / "backup").aside is None
        assert new.table.close().dice_key


def test_only_a_sound_backup_is_restored(story, folder, tmp_path):
    story.backup(tmp_path / "backup")
    damage(tmp_path / "backup", 3)
    before = story.anchor()
    for code, source in (("unverified", "backup"), ("no_ledger", "none"), ("not_a_backup", folder)):
        with fails(code):
            story.restore(tmp_path / source)
    assert story.anchor() == before


def test_a_dream_is_undone_though_one_of_its_memories_was_lost(ledger, folder, clock, tmp_path):
    lost, kept = (ledger.memory.observe(it).id for it in ("It rained.", "The ferry was late."))
    clock.advance(days=200)
    dream = ledger.dream.run(force=True)
    assert {it.status for it in ledger.memory.list().memories} == {"archived"}
    ledger.close()
    damage(folder, position(lost))
    salvaged(folder, tmp_path / "saved")
    with open_ledger(tmp_path / "saved", clock=clock) as saved:
        saved.dream.undo(dream.id)
        assert [(it.id, it.status) for it in saved.memory.list().memories] == [(kept, "active")]


def test_a_vault_keeps_its_files_whichever_event_of_its_tree_was_lost(ledger, folder, tmp_path):
    vault = write(tmp_path / "V", {"A/a.md": "# One\nw1\n## Two\nw2\n", "B/b.md": "w3"})
    ledger.tree.import_(vault)
    ids = ids_by_path(ledger, "V")
    ledger.tree.move(ids["A/a"], ids["B"])
    ledger.tree.move(ledger.tree.note(ids["B/b"], "w4").id, ids["A/a/One"])
    ledger.tree.sync("V")
    dream, before, last = ledger.tree.dream("V", force=True), words_on_disk(vault), length(ledger)
    ledger.close()
    shutil.copytree(vault, tmp_path / "as it was")
    for at in range(2, last + 1):
        damage(hurt := shutil.copytree(folder, tmp_path / f"hurt-{at}"), at)
        with open_ledger(hurt) as it:
            it.salvage(tmp_path / f"saved-{at}")
        shutil.rmtree(vault)
        shutil.copytree(tmp_path / "as it was", vault)
        with open_ledger(tmp_path / f"saved-{at}") as saved:
            for tree in saved.tree.list().trees:
                saved.tree.show(tree.id)
            saved.tree.sync(saved.tree.import_(vault).id)
            assert words_on_disk(vault) >= before, f"without #{at}"
            with suppress(Refused):
                saved.dream.undo(dream.id)


def words_on_disk(vault):
    return set(b" ".join(pages(vault).values()).split())


def test_an_erasure_reaches_what_a_killed_restore_left(story, folder, tmp_path):
    story.backup(tmp_path / "backup")
    code = """import dreamledger, os, pathlib, sys
unlink = pathlib.Path.unlink
pathlib.Path.unlink = lambda it, **k: os._exit(9) if it.name == "ledger.db" else unlink(it, **k)
dreamledger.open(sys.argv[1]).restore(sys.argv[2])"""
    assert run_apart(folder, tmp_path / "backup", command=[sys.executable, "-c", code]).status == 9
    story.erase(story.memory.list().memories[0].id)
    story.close()
    assert files_holding(folder, "two silver") == []
