import os

import pytest

from support.ledgers import files_holding, open_ledger
from support.trees import kinds, shape
from support.vaults import DAYS, NOT_PAGES, PAGES, read, write


@pytest.fixture
def vault(ledger, tmp_path):
    assert ledger.tree.import_(write(tmp_path / "Vault", PAGES | NOT_PAGES)).skipped == []
    return ledger


@pytest.mark.skipif(os.name == "nt", reason="there, a name may not end in a dot")
def test_every_page_comes_back_under_the_name_that_links_use(ledger, tmp_path):
    pages = PAGES | {"Tech/What is a pod?.md": "Some containers.\n"}
    ledger.tree.import_(write(tmp_path / "Vault", pages | NOT_PAGES))
    ledger.tree.export("Vault", tmp_path / "out")
    assert read(tmp_path / "out") == pages


def test_a_comment_holds_no_heading_and_a_rule_is_no_front_matter(vault):
    found = shape(vault, "Vault")
    assert "Recipes/Stock/not a heading" not in found
    assert "Tech/Rules/Real" in found


def test_a_dream_leaves_a_well_kept_vault_as_it_is(ledger, tmp_path, clock, mode):
    ledger.tree.import_(write(tmp_path / "Vault", PAGES))
    clock.advance(days=4)
    assert ledger.tree.dream("Vault").changes == []


def test_a_twin_made_by_hand_merges_into_the_file(vault):
    films = vault.tree.search("Vault", "Films").hits[0].id
    vault.tree.note(vault.tree.add(films, "alien").id, "In space.")
    assert kinds(vault.tree.dream("Vault")) == ["merge"]
    assert shape(vault, "Vault")["Films/Alien"][-1] == "In space."


def test_summaries_tell_of_what_a_reader_sees(vault):
    vault.tree.understand("Vault")
    nodes = vault.tree.show("Vault").nodes
    everything = " ".join(it.summary for it in nodes)
    for mark in "cssclasses created wide false jpg a8kd92 == [ butcher dataview cursor".split():
        assert mark not in everything
    said = {it.name: it.summary for it in reversed(nodes)}
    assert said["Dal"].startswith("Make ahead. It keeps for three days. Covers Method.")
    assert said["Method"].startswith("Simmer the red lentils, as in stock.")


def test_aliases_and_tags_are_matched_but_the_editors_properties_are_not(vault):
    assert vault.tree.place("Vault", "Upgrade k8s").path == ["Tech", "Kubernetes"]
    assert ["Areas", "Money", "Taxes"] in [
        it.path for it in vault.tree.search("Vault", "money").hits
    ]
    assert vault.tree.search("Vault", "created wide publish").hits == []


def test_an_idea_is_not_filed_in_a_day_that_is_past(ledger, tmp_path):
    ledger.tree.import_(write(tmp_path / "V", {"Daily/2024-03-01.md": DAYS[0], "Work.md": "Tax."}))
    assert ledger.tree.place("V", "Run by the river").path == ["Daily"]


def test_the_command_line_shows_a_note_and_not_its_properties(cli, tmp_path):
    cli("tree", "import", write(tmp_path / "Vault", PAGES))
    found = cli("tree", "search", "Vault", "--query", "pods").out
    assert "It schedules pods" in found and "created" not in found


def test_what_was_mirrored_into_a_vault_is_not_imported(folder, tmp_path):
    mirrors = (("obsidian", "Vault"), ("block", "Vault/CLAUDE.md"))
    settings = (f"[[dream.mirrors]]\nkind = '{a}'\npath = '../{b}'\n" for a, b in mirrors)
    write(folder, {"config.toml": "".join(settings)})
    write(tmp_path / "Vault", {"CLAUDE.md": "Mine.\n"})
    with open_ledger(folder) as ledger:
        secret = ledger.memory.observe("The Zanzibarite box is retired", layer="semantic").id
        assert ledger.dream.sync().written == 3
        ledger.tree.import_(tmp_path / "Vault")
        assert shape(ledger, "Vault") == {"": [], "CLAUDE": ["Mine."]}
        ledger.erase(secret)
    assert files_holding(tmp_path, "Zanzibarite") == []
