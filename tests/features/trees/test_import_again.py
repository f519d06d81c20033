import shutil

import pytest

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.trees import commands
from dreamledger.domain.trees.events import NodeMoved
from dreamledger.engine.operations import step
from dreamledger.engine.writer import commit
from dreamledger.features.trees import notes
from support.ledgers import fails, files_holding, length
from support.trees import ids_by_path, listed, plant, shape
from support.vaults import contents, write

FILES = {
    "Garden/Roses.md": "Prune in February to an outward bud.\n",
    "Garden/Beds.md": "# North\nShady and damp.\n\n# South\nSun all day.\n",
    "Reading/Dune.md": "Ecology as politics. The second half drags.\n",
    "Reading/SPQR.md": "How Rome made citizens.\n",
}


@pytest.fixture
def vault(ledger, tmp_path):
    vault = write(tmp_path / "V", FILES)
    assert ledger.tree.import_(vault).changes is None
    return vault


def recalled(ledger, query):
    return [it.text for it in ledger.memory.recall(query).hits]


def test_an_unchanged_folder_records_nothing(ledger, vault):
    before = length(ledger)
    assert ledger.tree.import_(vault).changes == []
    assert (length(ledger), len(ledger.tree.list().trees)) == (before, 1)


def test_edits_renames_and_deletions_update_the_tree(ledger, vault, tmp_path):
    was, before = ids_by_path(ledger, "V"), length(ledger)
    write(vault, {"Garden/Beds.md": "# East\nNew.\n# North\nShady and dry.\n# Sunny\nSun all day."})
    (vault / "Garden/Roses.md").rename(vault / "Reading/Rose book.md")
    (vault / "Reading/Dune.md").unlink()
    assert listed(ledger.tree.import_(vault).changes) == [
        "edited Garden/Beds.md",
        "moved Garden/Roses.md Reading/Rose book.md",
        "removed Reading/Dune.md",
    ]
    now = ids_by_path(ledger, "V")
    assert now["Reading/Rose book"] == was["Garden/Roses"]
    assert now["Garden/Beds/Sunny"] == was["Garden/Beds/South"]
    assert [it for it in now if "Beds/" in it] == [
        f"Garden/Beds/{it}" for it in ("East", "North", "Sunny")
    ]
    assert recalled(ledger, "shady") == ["Shady and dry."]
    assert recalled(ledger, "ecology") == recalled(ledger, "Dune") == []
    assert ledger.memory.dossier("ecology").count == 0
    assert "Dune" in [it.name for it in ledger.tree.show("V", at=before).nodes]
    assert ledger.tree.place("V", "The north bed is shady").path[0] == "Garden"


def test_a_renamed_folder_keeps_its_id_and_what_was_filed_there(ledger, vault):
    garden = ids_by_path(ledger, "V")["Garden"]
    ledger.tree.note(garden, "Buy twine.")
    (vault / "Garden").rename(vault / "Yard")
    ledger.tree.import_(vault)
    assert ids_by_path(ledger, "V")["Yard"] == garden
    assert shape(ledger, "V")["Yard"] == ["Buy twine."]


def test_what_was_done_in_the_tree_outlasts_an_import(ledger, vault):
    ids = ids_by_path(ledger, "V")
    ledger.tree.move(ids["Reading/Dune"], ids["Garden"])
    ledger.tree.delete(ids["Reading/SPQR"], recursive=True)
    write(vault, {"Reading/Dune.md": "Better the second time."})
    ledger.tree.import_(vault)
    found = shape(ledger, "V")
    assert found["Garden/Dune"] == ["Better the second time."] and "Reading/SPQR" not in found


def test_an_idea_in_a_deleted_file_waits_again(ledger, vault):
    idea = ledger.tree.place("V", "Prune to an outward bud in March")
    assert idea.path == ["Garden", "Roses"]
    (vault / "Garden/Roses.md").unlink()
    ledger.tree.import_(vault)
    assert [it.id for it in ledger.tree.holdings("V", status="pending").items] == [idea.id]


def test_a_folder_that_has_moved_is_known_but_a_namesake_is_refused(ledger, vault, tmp_path):
    before = shape(ledger, "V")
    with fails("exists", "name of its own"):
        ledger.tree.import_(write(tmp_path / "other" / "V", {"a.md": "Another's."}))
    moved = shutil.copytree(vault, tmp_path / "new" / "V")
    assert ledger.tree.import_(moved).changes == []
    assert (shape(ledger, "V"), ledger.tree.list().trees[0].folder) == (before, str(moved))
    plant(ledger)
    with fails("exists"):
        ledger.tree.import_(vault, name="Life")


def test_what_cannot_be_read_is_not_taken_for_deleted(ledger, vault):
    before = shape(ledger, "V")
    write(vault, {"Reading/Dune.md": b"\0\1\2\3"})
    (vault / "Reading/SPQR.md").rename(vault / "Reading/.SPQR.md.icloud")
    assert len(ledger.tree.import_(vault).skipped) == 2
    assert ledger.tree.sync("V").written == []
    shutil.rmtree(vault)
    assert "not taken in" in ledger.tree.dream("V").problems[0]
    vault.mkdir()
    assert "not taken in" in ledger.tree.dream("V", force=True).problems[0]
    assert shape(ledger, "V") == before


def test_a_dream_takes_changes_in_and_its_dry_run_only_sees_them(ledger, vault):
    ledger.tree.place("V", "Tune the guitar strings")
    write(vault, {"Music/Guitar.md": "The guitar needs new strings."})
    before = length(ledger)
    [change] = ledger.tree.dream("V", dry_run=True).changes
    assert (change.kind, change.subjects[0].text, length(ledger)) == ("place", "Guitar", before)
    ledger.tree.dream("V")
    assert len(shape(ledger, "V")["Music/Guitar"]) == 2


def test_what_was_erased_does_not_come_back_and_stays_in_the_users_file(ledger, vault, folder):
    ledger.erase(ledger.memory.recall("outward").hits[0].id)
    ledger.erase(ids_by_path(ledger, "V")["Reading/SPQR"])
    (vault / "Garden/Roses.md").rename(vault / "Garden/Rose.md")
    assert "erased" in ledger.tree.import_(vault).skipped[0]
    write(vault, {"Garden/Rose.md": "Prune in March to an outward bud.\n"})
    before = contents(vault)
    assert ledger.tree.sync("V").written == [] and contents(vault) == before
    ledger.tree.export("V", folder / "out")
    assert files_holding(folder, "outward") == files_holding(folder, "SPQR") == []


def test_a_tree_from_the_first_release_is_updated_too(ledger, tmp_path, monkeypatch):
    def as_the_first_release(context, command):
        def decide(context, _, call):
            at = call.position
            nodes = [commands.add(None, "V"), commands.add(at, "Garden")]
            page = commands.add(at + 1, "Roses", 0)
            return [*nodes, page, *notes.filed(context, "Prune in May.", at + 3, at + 2, "")]

        at = commit(context, "tree.import", step(decide), command)[0].seal.position
        dreamt = Draft(NodeMoved(at + 2, at + 1, at, "dream", "", 1))
        commit(context, "tree.dream", step(lambda *_: [dreamt]), command)

    with monkeypatch.context() as patch:
        patch.setattr(vars(type(ledger.tree))["import_"], "handler", as_the_first_release)
        ledger.tree.import_(tmp_path)
    roses = ids_by_path(ledger, "V")["Roses"]
    assert "edited Garden/Roses.md" in listed(
        ledger.tree.import_(write(tmp_path / "V", FILES)).changes
    )
    assert ids_by_path(ledger, "V")["Garden/Roses"] == roses
    assert recalled(ledger, "prune") == [FILES["Garden/Roses.md"].strip()]


def test_a_retry_gives_the_same_answer(ledger, tmp_path):
    vault = write(tmp_path / "V", FILES)
    assert ledger.tree.import_(vault, key="k") == ledger.tree.import_(vault, key="k")
