import json

import pytest


def test_a_profile_goes_to_and_from_a_file(story, cli, tmp_path):
    file, other = tmp_path / "saga.json", ("--ledger", tmp_path / "other")
    assert [cli("progress", "export", file).status for _ in range(2)] == [0, 0]
    saved = json.loads(file.read_text())
    file.write_text(file.read_text(), "utf-16", newline="\r\n")
    assert "Keeper" in cli(*other, "progress", "import", file).out
    assert cli(*other, "progress", "export").json == saved


def test_an_export_spares_other_files(story, cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert cli("progress", "export", tmp_path / "notes").status == 1
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    "content, saying",
    [(b"", "line 1"), (b"[]", "one object"), (b'{"xp":1,"xp":2}', "two"), (b"\n\xe9", "line 2")],
)
def test_a_bad_profile_file_names_its_fault(cli, content, saying):
    ran = cli("progress", "import", "-", stdin=content)
    assert ran.status == 2 and saying in ran.err


def test_a_log_is_not_split_at_commas_and_a_saga_can_be_piped(cli):
    assert cli("saga", "generate", "MOLE", "--log", "x").status == 2
    told = cli(
        "saga",
        "generate",
        "MOLE",
        "--failure",
        "--log-file",
        "-",
        "--log",
        "blocked at (5, 4)",
        "--critique",
        "Stop, think.",
        stdin="dig, dig\r\n",
    ).out
    assert all(words in told for words in ("“dig, dig”", "(5, 4)", "'Stop, think.'"))
    assert cli("saga", "validate", "-", stdin=told).status == 0
    assert cli("saga", "import", "-", stdin=told).out == told
    assert cli("saga", "validate", "-", stdin="vale").status == 1
    assert "OSTENDO" in cli("saga", "instruct", "MOLE", "-", stdin="1. Dig.").out


def test_a_card_is_a_box_whatever_its_title(ledger, cli):
    quest = ledger.quest.open("Return \x1b[2J the book " * 20)
    lines = cli("quest", "complete", quest.id).out.splitlines()
    assert len({len(line) for line in lines}) == 1
    assert "LEVEL UP" in lines[1] and "\x1b" not in "".join(lines)
