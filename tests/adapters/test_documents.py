import pytest

from support.ledgers import texts


@pytest.mark.parametrize(
    "text",
    [
        "--- \ntitle: x\n--- \n## Git \n\n- Sign commits \n- Rebase ",
        "---\n---\n## Git\n- Sign commits\n- Rebase\n\n---\n",
        "##\tGit\n-\tSign commits\n1.\xa0Rebase",
        "## Git\n\n  - Sign commits\n  - Rebase",
        "Rules\n=====\n\nGit\n---\n• Sign commits\n\n* * *\n• Rebase\n---",
    ],
)
def test_rules_are_read_however_their_markdown_is_typed(ledger, tmp_path, text):
    (tmp_path / "CLAUDE.md").write_text(text, "utf-8")
    ledger.memory.ingest(tmp_path / "CLAUDE.md")
    assert texts(ledger.memory.list()) == ["Git: Sign commits", "Git: Rebase"]


@pytest.mark.parametrize(
    "first",
    ["Show it so\n````md\n```\n- no rule\n```\n````", "Build with\n```make```", "Test\n  - often"],
)
def test_code_and_inner_lists_stay_with_their_rule(ledger, tmp_path, first):
    (tmp_path / "CLAUDE.md").write_text(f"- {first}\n- Rebase")
    ledger.memory.ingest(tmp_path / "CLAUDE.md")
    assert texts(ledger.memory.list()) == [first, "Rebase"]


def test_a_world_folder_is_not_read_back(ledger, player, folder):
    ledger.table.open("vault")
    ledger.canon.establish("The chest is a mimic.", "true")
    ledger.table.close()
    ingested = ledger.memory.ingest(folder.parent)
    assert ingested.files and not ingested.added
    assert player.memory.recall("chest").hits == []


def test_a_torn_transcript_beside_a_memory_file_is_passed_over(ledger, tmp_path):
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory" / "MEMORY.md").write_text("- Deploys go out on Mondays")
    (tmp_path / "talk.jsonl").write_text(r'{"cwd": "C:\Users"}')
    assert ledger.memory.ingest(tmp_path / "memory").added == 1
