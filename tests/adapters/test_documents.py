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


def ingested(ledger, path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    ledger.memory.ingest(path)
    return texts(ledger.memory.list(status="active"))


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("café – déjà vu", "cp1252"),
        ("It’s £5", "cp1252"),
        *((it, "utf-8") for it in ("é", "雨。", "Привет", "שלום", "🙂")),
        *(("Tea in 東京", it) for it in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    ],
)
def test_a_short_note_is_read_however_it_was_saved(ledger, tmp_path, text, encoding):
    assert ingested(ledger, tmp_path / "a.md", text.encode(encoding)) == [f"a\n\n{text}"]


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(200))


@pytest.mark.parametrize(
    "matter, title",
    [
        ("title: >\n  Two\n  lines\n", "Two lines"),
        ("title: 'Ann''s' # draft\n", "Ann's"),
        ("title: Note: not YAML\n", "Note: not YAML"),
        (f"title: Deep\nx: {'[' * 100_000}\n", "Deep"),
        (f"title:{' ' * 100_000}Far\n", "Far"),
        (f"{BOMB}title: Bomb\n", "Bomb"),
    ],
    ids=range(6),
)
def test_front_matter_gives_the_title_and_never_loses_the_note(ledger, tmp_path, matter, title):
    assert ingested(ledger, tmp_path / "a.md", f"---\n{matter}---\nText") == [f"{title}\n\nText"]


def test_a_title_that_is_read_better_now_brings_nothing_erased_back(ledger, tmp_path):
    note = "---\ntitle: %s\n---\nSecret\n# Boat\nRed"
    # The first title gives the keys that 0.1.0 made of the second.
    ingested(ledger, tmp_path / "a.md", note % "'Log # draft'")
    ledger.erase(ledger.memory.list().memories[0].id)
    assert ingested(ledger, tmp_path / "a.md", note % "Log # draft") == ["Log › Boat\n\nRed"]


@pytest.mark.parametrize(
    "text, rules",
    [
        ("Then\n2. Push\n\t- Tag", ["Then", "Push\n\t- Tag"]),
        ("1. Test\n  - often", ["Test\n  - often"]),
        ("- Run\n  ```\n# make\n  ```\n- Tag", ["Run\n  ```\n# make\n  ```", "Tag"]),
        ("Run\n    ```\n- a\n    ```\n- Tag", ["Run\n    ```\n- a\n    ```", "Tag"]),
        ("One\ntwo\n---\nThree", ["One\ntwo", "Three"]),
        ("<details>\n# Git\n- Tag", ["<details>", "Git: Tag"]),
    ],
)
def test_rules_are_cut_where_their_author_meant(ledger, tmp_path, text, rules):
    assert ingested(ledger, tmp_path / "CLAUDE.md", text) == rules
