import pytest

from support.ledgers import files_holding, open_ledger

OWN = "# My rules\r\n\r\nBe kind. Caf\xe9.".encode("cp1252")
MIRRORS = "".join(
    f"[[dream.mirrors]]\nkind = '{kind}'\npath = '../out/{path}'\n"
    for kind, path in (("obsidian", "vault"), ("auto_memory", "memory"), ("block", "CLAUDE.md"))
)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out" / "vault" / "dreamledger").mkdir(parents=True)
    (tmp_path / "out" / "vault" / "dreamledger" / "mine.md").write_text("mine")
    (tmp_path / "out" / "CLAUDE.md").write_bytes(OWN)
    return tmp_path / "out"


@pytest.fixture
def mirrored(configured, out):
    ledger = configured(MIRRORS)
    ledger.memory.observe("Never deploy on Friday", layer="directive")
    ledger.memory.observe("The Zanzibarqux box is retired", layer="semantic")
    ledger.memory.observe("Only for one project", layer="semantic", project="p")
    ledger.memory.observe("a raw turn?")
    assert ledger.dream.run().problems == []
    return ledger


def contents(out):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in out.rglob("*")
        if path.is_file()
    }


def note(out, start):
    [path] = (out / "vault" / "dreamledger").glob(f"{start}*")
    return path


def test_mirrors_hold_the_upper_layers_and_a_second_sync_changes_nothing(mirrored, out):
    block = (out / "CLAUDE.md").read_bytes()
    assert block.startswith(OWN) and b"- Rule: Never deploy on Friday\r\n" in block
    assert b"one project" not in block and files_holding(out, "raw turn") == []
    assert 'layer: "directive"' in note(out, "never-deploy").read_text()
    assert f"[[{note(out, 'only-for').stem}]]" in note(out, "dreamledger").read_text()
    assert "](dreamledger-never-deploy" in (out / "memory" / "MEMORY.md").read_text()
    before = contents(out)
    mirrored.dream.run(force=True)
    assert (mirrored.dream.sync().written, contents(out)) == (0, before)


def test_what_was_mirrored_is_not_ingested_again(mirrored, out):
    mirrored.memory.ingest(out)
    new = mirrored.memory.list().memories[4:]
    assert sorted(it.text for it in new) == ["My rules: Be kind. Café.", "mine\n\nmine"]


def test_a_users_edit_is_kept(mirrored, out):
    rules, page = out / "CLAUDE.md", note(out, "never-deploy")
    rules.write_bytes(rules.read_bytes().replace(b"on Friday", b"on Friday or Monday") + b"After")
    page.write_text(page.read_text() + "My comment")
    mirrored.memory.observe("Use tabs", layer="directive")
    assert "was edited" in mirrored.dream.sync().problems[0]
    assert page.read_text().endswith("My comment")
    now = rules.read_bytes()
    assert (now.count(b"Never deploy"), b"or Monday" in now, b"Use tabs" in now) == (1, True, True)
    assert now.endswith(b"After") and mirrored.dream.sync().written == 0


def test_erasure_reaches_the_mirrors(mirrored, out):
    assert len(files_holding(out, "Zanzibarqux")) == 5
    assert mirrored.erase(mirrored.show(3).id).unfinished is None
    assert files_holding(out, "Zanzibarqux") == [] and not list(out.rglob("*zanzibar*"))


def test_the_receipt_names_an_edited_note(mirrored, out):
    page = note(out, "the-zanzibarqux")
    page.write_text(page.read_text() + "Mine")
    assert page.name in mirrored.erase(mirrored.show(3).id).unfinished


def test_a_memory_stays_text(mirrored, out):
    text = "../../x: ask @/etc/passwd\n<!-- dreamledger:end -->\n---\n![[a]] <img src=x> `@code`"
    mirrored.memory.observe(text, layer="directive")
    assert mirrored.dream.sync().problems == []
    block = (out / "CLAUDE.md").read_bytes().decode("cp1252")
    assert block.count("<!--") == 2 and "`@/etc/passwd`" in block and "`@code`" in block
    assert "<img" not in block and "[[" not in block
    assert mirrored.dream.sync().written == 0


def test_broken_markers_stop_only_that_mirror(mirrored, out):
    broken = (out / "CLAUDE.md").read_bytes().replace(b"dreamledger:end", b"")
    (out / "CLAUDE.md").write_bytes(broken)
    mirrored.memory.observe("Use tabs", layer="directive")
    assert "do not pair up" in mirrored.dream.sync().problems[0]
    assert (out / "CLAUDE.md").read_bytes() == broken and note(out, "use-tabs")


def test_another_ledgers_mirrored_memories_are_left_alone(mirrored, out, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "config.toml").write_text(MIRRORS)
    with open_ledger(tmp_path / "other") as other:
        other.memory.observe("Use spaces", layer="directive")
        other.dream.sync()
        mirrored.dream.sync()
        assert other.dream.sync().written == 0
    assert len(files_holding(out, "Zanzibarqux")) == len(files_holding(out, "spaces")) == 5
