import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger import DreamledgerError
from dreamledger.adapters.trees.journal import FolderJournal
from support.ledgers import Clock, fails, files_holding, length, open_ledger
from support.trees import ids_by_path, listed, plant, shape
from support.vaults import contents, write

SECRET = "password: hunter2Xy9!"
FILES = {
    "Home.md": b"\xef\xbb\xbf#  Home  ##\r\nSee [[Garden/Roses]].  \r\n\r\n\r\n## Later\r\nNo end",
    "Garden/Roses.md": "Prune in February.\n\n![](rose.png)\n",
    "Garden/Shed.md": (
        f"<private>a\n# Hidden\nb</private>\n\n# Lock\n{SECRET}\n\n# Tools\nA spade.\n"
    ),
    "Garden/rose.png": b"\x89PNG",
    "Reading/Café.md": "# Café\nCrème brûlée à côté.\n\n\n".encode("cp1252"),
    "Reading/Wide.markdown": "# Wide\r\nSixteen bits.".encode("utf-16"),
    "Reading/Blank.md": "\n\n",
}


@pytest.fixture
def vault(ledger, tmp_path):
    ledger.tree.import_(vault := write(tmp_path / "V", FILES))
    return vault


@pytest.fixture
def ids(ledger, vault):
    return ids_by_path(ledger, "V")


def test_what_nothing_changed_is_exported_byte_for_byte(ledger, vault, tmp_path):
    pages = {name: it for name, it in contents(vault).items() if not name.endswith(".png")}
    ledger.tree.export("V", tmp_path / "out")
    assert contents(tmp_path / "out") == pages
    shutil.rmtree(vault)
    ledger.tree.export("V", tmp_path / "without")
    without = contents(tmp_path / "without")
    assert b"[masked]" in without.pop("Garden/Shed.md")
    assert without.items() == pages.items() - {("Garden/Shed.md", pages["Garden/Shed.md"])}


def test_ideas_are_written_and_all_else_is_left(ledger, vault, ids, folder):
    before = contents(vault)
    ledger.tree.note(ids["Garden"], "Plant garlic before the frost. Hardneck is best.")
    ledger.tree.note(ids["Garden/Shed/Lock"], "Oil it.")
    ledger.tree.note(ids["Home/Home/Later"], "Two\nlines.")
    events, planned = length(ledger), ledger.tree.sync("V", dry_run=True)
    assert (length(ledger), contents(vault)) == (events, before)
    assert ledger.tree.sync("V").written == planned.written
    assert contents(vault) == before | {
        "Garden/Plant garlic before the frost.md": (
            b"Plant garlic before the frost. Hardneck is best.\n"
        ),
        "Garden/Shed.md": before["Garden/Shed.md"].replace(
            b"9!\n", b"9!\n\n<!-- next note -->\n\nOil it.\n"
        ),
        "Home.md": before["Home.md"] + b"\r\n\r\n<!-- next note -->\r\n\r\nTwo\r\nlines.",
    }
    events, again = length(ledger), ledger.tree.sync("V")
    assert (again.taken_in, again.written, length(ledger)) == ([], [], events)
    assert files_holding(folder, "hunter2") == []


def test_a_section_takes_its_secret_along(ledger, vault, ids):
    ledger.tree.move(ids["Garden/Shed/Lock"], ids["Garden/Roses"])
    ledger.tree.sync("V")
    after = contents(vault)
    assert after["Garden/Roses.md"].endswith(f"\n\n# Lock\n{SECRET}\n".encode())
    assert after["Garden/Shed.md"] == b"<private>a\n# Hidden\nb</private>\n\n# Tools\nA spade.\n"


def test_a_sync_is_undone_and_no_idea_is_lost(ledger, vault, ids):
    before, was = contents(vault), shape(ledger, "V")
    ledger.tree.move(ids["Garden/Roses"], ids["Reading"])
    ledger.tree.delete(ids["Garden/Shed"], recursive=True)
    ledger.tree.note(ids["Home/Home"], "An idea.")
    assert listed(ledger.tree.sync("V").written) == [
        "edited Home.md",
        "moved Garden/Roses.md Reading/Roses.md",
        "removed Garden/Shed.md",
    ]
    after = contents(vault)
    assert after["Garden/rose.png"] and b"![](../Garden/rose.png)" in after["Reading/Roses.md"]
    assert ledger.tree.sync("V", undo=True, dry_run=True).written and contents(vault) == after
    ledger.tree.sync("V", undo=True)
    assert contents(vault) == before and not (vault / ".dreamledger").exists()
    assert shape(ledger, "V") == was | {"Home/Home": [*was["Home/Home"], "An idea."]}
    with fails("not_found", "no sync"):
        ledger.tree.sync("V", undo=True)


def test_what_the_user_changed_meanwhile_is_kept(ledger, vault, ids):
    ledger.tree.note(ids["Garden/Roses"], "Feed them.")
    ledger.tree.delete(ids["Reading/Café"], recursive=True)
    ledger.tree.rename(ids["Reading/Wide"], "Mine")
    mine = {"Garden/Roses.md": "Mine.\n", "Reading/Café.md": "Also mine.", "Reading/mine.md": "x"}
    write(vault, mine)
    ledger.tree.sync("V")
    after = contents(vault)
    assert after["Garden/Roses.md"] == b"Mine.\n\n<!-- next note -->\n\nFeed them.\n"
    assert (after["Reading/Café.md"], after["Reading/mine.md"]) == (b"Also mine.", b"x")
    assert after["Reading/Mine 2.markdown"] == FILES["Reading/Wide.markdown"]
    write(vault, {"Garden/Roses.md": "Mine again."})
    with fails("changed_meanwhile", "Roses.md"):
        ledger.tree.sync("V", undo=True)
    assert contents(vault) == after | {"Garden/Roses.md": b"Mine again."}


def test_an_edit_during_the_write_stops_it(ledger, vault, ids, monkeypatch):
    before, put = contents(vault), FolderJournal._put
    ledger.tree.move(ids["Garden/Roses"], ids["Reading"])

    def racing(self, *given):
        put(self, *given)
        write(vault, {"Home.md": "Typed just now."})

    monkeypatch.setattr(FolderJournal, "_put", racing)
    with fails("changed_meanwhile", "Home.md"):
        ledger.tree.sync("V")
    assert contents(vault) == before | {"Home.md": b"Typed just now."}


@pytest.mark.parametrize("writes", range(4))
def test_a_sync_that_was_killed_is_rolled_back(ledger, vault, ids, monkeypatch, writes):
    before, put, done = contents(vault), FolderJournal._put, []
    ledger.tree.move(ids["Garden/Roses"], ids["Reading"])
    ledger.tree.note(ids["Garden/Roses"], "Feed them.")

    def dying(self, *given):
        if len(done) == writes or not given:
            raise KeyboardInterrupt
        done.append(put(self, *given))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(FolderJournal, "_put", dying)
        patch.setattr(FolderJournal, "close", dying)
        ledger.tree.sync("V")
    write(vault, {"Reading/.0a1b2c3d.partial": "What a killed process was writing."})
    ledger.tree.import_(vault)
    assert contents(vault) == before
    ledger.tree.sync("V")
    assert b"".join(contents(vault).values()).count(b"Feed them.") == 1


def test_what_cannot_be_synced_is_refused(ledger, vault, ids, agent, tmp_path):
    plant(ledger)
    with fails("not_linked", "tree.export"):
        ledger.tree.sync("Life")
    with fails("forbidden"):
        agent.tree.sync("V")
    ledger.tree.note(ids["Garden/Roses"], "Feed them.")
    (vault / "Garden/Roses.md").chmod(0o444)
    with fails("forbidden", "read-only"):
        ledger.tree.sync("V")
    assert contents(vault)["Garden/Roses.md"] == FILES["Garden/Roses.md"].encode()


LINKS = [
    ("[[Kitchen/Leek soup]]", "[[Food/Soups/Potage]]"),
    ("![[kitchen/leek soup#Base|the base]]", "![[Food/Soups/Potage#Base|the base]]"),
    ("| [[Leek soup\\|it]] |", "| [[Potage\\|it]] |"),
    ("[[Leek soup.md#^a1]]", "[[Potage.md#^a1]]"),
    ('[it](../Kitchen/Leek%20soup.md#base "Title")', '[it](../Food/Soups/Potage.md#base "Title")'),
    ("[it](<Kitchen/Leek soup.md>)", "[it](<Food/Soups/Potage.md>)"),
    ("[it]: ../Kitchen/Leek%20soup.md", "[it]: ../Food/Soups/Potage.md"),
    ('---\nup: "[[Kitchen/Leek soup]]"\n---', '---\nup: "[[Food/Soups/Potage]]"\n---'),
    ("[[Potage]]", "[[Potage]]"),
    ("[[Soups]] [[Gone/Leek soup]] [x](https://a.example/Kitchen/Leek%20soup.md)", None),
    ("`[[Kitchen/Leek soup]]`\n```\r\n[[Kitchen/Leek soup]]\r\n```\r\n", None),
]


@pytest.mark.parametrize("how", ["sync", "export"])
def test_links_follow_a_file(ledger, tmp_path, how):
    files = {f"Garden/{n}.md": link for n, (link, _) in enumerate(LINKS)}
    files |= {"Food/Soups/Dal.md": "", "Kitchen/Pans.md": ""}
    files["Kitchen/Leek soup.md"] = "[pans](Pans.md), [[Pans]], [[./Pans]]"
    ledger.tree.import_(vault := write(tmp_path / "V", files))
    ids = ids_by_path(ledger, "V")
    ledger.tree.move(ids["Kitchen/Leek soup"], ids["Food/Soups"])
    ledger.tree.rename(ids["Kitchen/Leek soup"], "Potage")
    ledger.tree.sync("V") if how == "sync" else ledger.tree.export("V", vault := tmp_path / "out")
    after = {name: it.decode() for name, it in contents(vault).items()}
    assert [after[f"Garden/{n}.md"] for n in range(len(LINKS))] == [b or a for a, b in LINKS]
    own = "[pans](../../Kitchen/Pans.md), [[Pans]], [[../../Kitchen/Pans]]"
    assert after["Food/Soups/Potage.md"] == own


def test_a_link_is_not_captured_by_a_newcomer_of_the_same_name(ledger, tmp_path):
    files = {"A/Index.md": "[[Plan]]", "B/Plan.md": "b", "C/Other.md": "c"}
    ledger.tree.import_(vault := write(tmp_path / "V", files))
    ids = ids_by_path(ledger, "V")
    ledger.tree.move(ids["C/Other"], ids["A"])
    ledger.tree.rename(ids["C/Other"], "Plan")
    ledger.tree.sync("V")
    assert (vault / "A/Index.md").read_text() == "[[B/Plan]]" and not (vault / "C").exists()


def test_a_whole_path_stays_whole(ledger, tmp_path):
    ledger.tree.import_(vault := write(tmp_path / "V", {"A/a.md": "[[B/b]] [[b]]", "B/b.md": "b"}))
    ids = ids_by_path(ledger, "V")
    ledger.tree.move(ids["B"], ids["A"])
    ledger.tree.sync("V")
    assert (vault / "A/a.md").read_text() == "[[A/B/b]] [[b]]"


def test_the_command_line_lists_the_files(cli, tmp_path):
    cli("tree", "import", vault := write(tmp_path / "V", FILES))
    cli("tree", "note", "V", "Ring the bank")
    assert "would be made" in cli("tree", "sync", "V", "--dry-run").out
    assert "added   Ring the bank.md" in cli("tree", "sync", "V").out
    assert (vault / "Ring the bank.md").exists()
    assert "removed Ring the bank.md" in cli("tree", "sync", "V", "--undo").out


VERBS = "note add move rename edit create shift remove import sync sync undo dream".split()
STEPS = st.lists(
    st.tuples(st.sampled_from(VERBS), *[st.integers(0, 99)] * 2), min_size=6, max_size=20
)
START = {
    "A.md": "w0 [[B/C]]\n",
    "A/D.md": "# w1\nw2\n## w3\nw4\n# w5\n",
    "B/C.md": f"w6\r\n\r\n# w7\r\nw8 {SECRET}\r\n",
    "B/E/F.md": "w9",
}


@settings(max_examples=25)
@given(STEPS)
def test_whatever_either_side_does_no_word_is_lost_or_doubled(steps):
    with tempfile.TemporaryDirectory() as scratch:
        vault, words = write(Path(scratch, "V"), START), {"w0", "w2", "w4", "w6", "w8", "w9"}
        with open_ledger(Path(scratch, "ledger"), clock=Clock()) as ledger:
            ledger.tree.import_(vault)
            for number, each in enumerate(steps):
                try:
                    _step(ledger, vault, words, f"x{number}", *each)
                except DreamledgerError as error:
                    assert error.code in ("cycle", "not_found", "changed_meanwhile", "too_small")
            ledger.tree.sync("V")
            again = ledger.tree.sync("V")
            assert (again.taken_in, again.written) == ([], [])
            on_disk = b" ".join(contents(vault).values()).decode()
            in_tree = " ".join(it for notes in shape(ledger, "V").values() for it in notes)
            for text in (on_disk, in_tree):
                counts = Counter(text.split())
                assert {it: counts[it] for it in words} == dict.fromkeys(words, 1)
            assert "[masked]" not in on_disk and ("w8" not in words or SECRET in on_disk)
            assert ledger.doctor().ok


def _step(ledger, vault, words, word, verb, a, b):
    tree, files = ledger.tree, sorted(vault / it for it in contents(vault))
    nodes = tree.show("V").nodes
    node, file = nodes[a % len(nodes)].id, files[a % len(files)]
    items = [it.id for it in nodes[1:]] + [it.id for each in nodes for it in each.notes]
    if verb == "note":
        tree.note(node, f"{word} is an idea")
    elif verb == "add":
        tree.note(tree.add(node, "ABC"[b % 3]).id, word)
    elif verb == "move":
        tree.move(items[b % len(items)], node)
    elif verb == "rename":
        tree.rename(nodes[1 + b % (len(nodes) - 1)].id, "ABc"[b % 3])
    elif verb == "edit":
        file.write_bytes(file.read_bytes() + [f" {word}", f"\n\n## H\n{word}"][b % 2].encode())
    elif verb == "create":
        write(file.parent, {f"N{word}.md": word})
    elif verb == "shift":
        file.rename(files[b % len(files)].with_name(f"S{word}.md"))
    elif verb == "remove" and len(files) > 3:
        words -= set(file.read_bytes().decode().split())
        file.unlink()
    elif verb == "import":
        tree.import_(vault)
    elif verb == "dream":
        tree.dream("V", force=True)
    elif verb in ("sync", "undo"):
        tree.sync("V", undo=verb == "undo")
    if verb in ("note", "add", "edit", "create"):
        words.add(word)
