import json

import pytest

from dreamledger.domain.ledger import limits
from support.processes import as_lines

TEXTS = ["café ☕", "two\nlines \u2028 [{", "東京"]
OPERATIONS = [{"op": "memory.observe", "text": text} for text in TEXTS]
LINES = as_lines(*OPERATIONS)
FORMS = {
    "plain": LINES.encode(),
    "BOM": LINES.encode("utf-8-sig"),
    "UTF-16, CRLF": LINES.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": LINES.encode("utf-16-be"),
    "blank lines": ("\n \n" + LINES.replace("\n", "\n\n")).encode(),
    "no last newline": LINES.rstrip().encode(),
    "array": json.dumps(OPERATIONS).encode(),
    "indented array": json.dumps(OPERATIONS, indent=2).encode("utf-16"),
    "indented objects": "\n".join(json.dumps(each, indent=2) for each in OPERATIONS).encode(),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("piped", [False, True])
def test_files_are_taken_as_people_save_them(cli, ledger, tmp_path, content, piped):
    (tmp_path / "in.jsonl").write_bytes(content)
    assert cli("append", "-" if piped else tmp_path / "in.jsonl", stdin=content).status == 0
    assert [memory.text for memory in ledger.memory.list().memories] == TEXTS


@pytest.mark.parametrize(
    "line, saying",
    [
        (b'{"op": "memory.observe", "text": "a"', "not valid JSON"),
        (b'{"op": "memory.observe", "text": "caf\xe9"}', "0xE9"),
        (b'{"op": "memory.observe", "text": NaN}', "NaN is not a number"),
        (b'{"op": "memory.observ", "text": "a"}', "Did you mean 'memory.observe'"),
        (b'{"op": "memory.observe", "test": "a"}', "Did you mean 'text'"),
        (b'{"text": "a"}', 'needs "op"'),
        (b"42", "is an object"),
        (b'{"a":' * 100_000, f"{limits.NESTING} levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_nothing_is_written(cli, folder, line, saying):
    ran = cli("append", "-", stdin=LINES.encode() + b"\n" + line + b"\n" + LINES.encode())
    assert ran.status == 2
    assert "line 5" in ran.err and saying in ran.err and "Nothing was written" in ran.err
    assert not (folder / "ledger.db").exists()


def test_an_array_that_was_cut_short_is_refused(cli):
    ran = cli("append", "-", stdin=json.dumps(OPERATIONS, indent=1)[:-2])
    assert ran.status == 2 and "cut short" in ran.err


def test_a_line_past_the_limit_is_refused_and_call_goes_on(cli, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARS", 200)
    ran = cli("call", stdin=as_lines({"op": "memory.observe", "text": "x" * 999}, OPERATIONS[0]))
    assert [reply.get("error", {}).get("code") for reply in ran.lines] == ["too_large", None]


def test_a_file_that_is_not_there(cli, tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        ran = cli("append", path)
        assert ran.status == 2 and "Cannot read" in ran.err


@pytest.mark.parametrize(
    "content, saying",
    [
        ("timezon = 'UTC'", "'timezone'"),
        ("timezone = 'Europe/Pariss'", "'Europe/Paris'"),
        ("lock_timeout = 'long'", "lock_timeout"),
        ("lock_timeout =", "line 1"),
    ],
)
def test_a_bad_setting_is_named(cli, folder, content, saying):
    folder.mkdir()
    (folder / "config.toml").write_text(content + "\n")
    ran = cli("observe", "a")
    assert ran.status == 2 and "config.toml" in ran.err and saying in ran.err


@pytest.mark.parametrize("name", ["ledger.lock", "ledger.db-journal"])
def test_an_export_does_not_take_the_place_of_a_ledgers_own_file(story, cli, folder, name):
    ran = cli("export", folder / name)
    assert ran.status == 1 and "ledgers use" in ran.err
