import pytest

from support.ledgers import fails
from support.trees import plant, shape
from support.vaults import read, write

VAULT = {
    "Home.md": "---\ntags: [index]\n# not a heading\n---\nSee [[Beds]]. #garden\n",
    "Garden.md": "All about it.\n",
    "Garden/Beds.md": "# Beds\n\nRaised.\n\n### North\n\n```sh\n# code\n```\n\n## South\n\nSun.\n",
    "Garden/Empty.md": "",
    "日記/今日.md": "雨。\n",
}


def test_a_vault_comes_back_as_it_went_in(ledger, tmp_path):
    others = {".obsidian/x.md": "Settings.", "photo.png": b"\x89PNG", "Bad.md": b"\x01\x02\x03\0"}
    imported = ledger.tree.import_(write(tmp_path / "Vault", VAULT | others))
    assert imported.skipped == ["'Bad.md' is not text."]
    found = shape(ledger, "Vault")
    assert found["Garden"] == ["All about it."]
    assert found["Garden/Beds/Beds/North"] == ["```sh\n# code\n```"]
    assert ledger.tree.export("Vault", tmp_path / "out").notes == imported.notes == 6
    assert read(tmp_path / "out") == VAULT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(ledger, tmp_path, encoding):
    content = "# Café\r\n\r\nCrème brûlée.\r\n".encode(encoding)
    ledger.tree.import_(write(tmp_path / "V", {"a.md": content}))
    assert shape(ledger, "V")["a/Café"] == ["Crème brûlée."]


def test_secrets_are_masked_on_the_way_in(ledger, tmp_path):
    ledger.tree.import_(write(tmp_path / "V", {"a.md": "<private>x\n# Hidden\ny</private> z"}))
    assert shape(ledger, "V") == {"": [], "a": ["[private] z"]}


def test_an_export_neither_escapes_nor_overwrites(ledger, tmp_path):
    names = ["../up", "/abs", "..", "CON", "same", "Same", "same.md", "x" * 500, "a\x1bb"]
    plant(ledger, {name: [f"Note {n}."] for n, name in enumerate(names)})
    ledger.tree.place("Life", "zxqv")
    ledger.tree.export("Life", out := tmp_path / "deep" / "out")
    written = read(tmp_path / "deep")
    assert all(name.startswith("out/") and name.count("/") == 1 for name in written)
    assert len({name.casefold() for name in written}) == len({*written.values()}) == len(names) + 1
    with fails("exists"):
        ledger.tree.export("Life", out)
    assert read(tmp_path / "deep") == written


def test_a_tree_made_by_hand_survives_export_and_import(ledger, tmp_path):
    ids = plant(ledger)
    ledger.tree.note(ledger.tree.add(ids["Travel"], "Asia").id, "Visas.")
    ledger.tree.export("Life", tmp_path / "Copy")
    ledger.tree.import_(tmp_path / "Copy")
    assert shape(ledger, "Copy") == shape(ledger, "Life")


def test_one_section_can_be_exported(ledger, tmp_path):
    ledger.tree.import_(write(tmp_path / "V", {"a.md": "# One\nx\n## Two\ny"}))
    ledger.tree.export(ledger.tree.search("V", "One").hits[0].id, tmp_path / "out")
    assert read(tmp_path / "out") == {"One.md": "x\n\n## Two\n\ny\n"}


def test_a_folder_without_markdown_is_refused(ledger, tmp_path):
    with fails("unreadable", "no Markdown"):
        ledger.tree.import_(write(tmp_path / "V", {"a.txt": "x"}))
    with fails("unreadable", "No such file"):
        ledger.tree.import_(tmp_path / "missing")
