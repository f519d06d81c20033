import json
import subprocess
from html.parser import HTMLParser

import pytest

from dreamledger.engine.context import Confined
from support.ledgers import fails, position
from support.work import bash, edit, ingested

FIRST, SECOND = "0a1b2c3d-4e5f-6789-abcd-ef0123456789", "0a1b2c3d-9999-6789-abcd-ef0123456789"


def ids(found):
    return [it.id for it in found.sessions]


@pytest.fixture
def two(ledger):
    for session, project, day, words in (
        (FIRST, "shop", 1, "Why is the export slow?"),
        (SECOND, "blog", 2, "Convert the images"),
    ):
        place = {"project": project, "time": f"2026-02-0{day}T10:00Z"}
        ledger.session.record(session, "prompt", input=words, **place)
        ledger.session.record(session, "tool", name="Read", output="export the invoices", **place)
    return ledger


def test_sessions_are_listed_latest_first_filtered_and_searched(two):
    assert ids(two.session.list()) == [SECOND, FIRST]
    assert [it.short for it in two.session.list().sessions] == [SECOND[:10], FIRST[:10]]
    assert ids(two.session.list(project="shop")) == ids(two.session.list(at=5)) == [FIRST]
    assert ids(two.session.list(since="2026-02-02")) == [SECOND]
    assert (
        ids(two.session.list(search="slow exports"))
        == ids(two.session.list(search="export"))
        == [FIRST]
    )
    assert ids(two.session.list(search="invoices")) == [SECOND, FIRST]
    assert two.session.list(limit=1).more and ids(two.session.list(search="nothing")) == []
    assert "No project" in two.session.list(project="shpo").notice


def test_a_prefix_or_last_names_a_session_anywhere(two):
    assert two.session.show("last").session.id == two.replay(session="last").session == SECOND
    assert {it.session for it in two.log(session=FIRST[:10]).events} == {FIRST}
    assert two.audit(session=FIRST[:10]).steps == 2
    with fails("ambiguous", FIRST):
        two.session.show("0a1b")
    two.memory.incognito("on", session=FIRST[:10])
    with fails("incognito"):
        two.session.record(FIRST, "reply", output="No")
    with fails("not_an_id", SECOND):
        two.erase("last")
    assert len(two.erase("last", kind="session").erased) == 3
    two.session.record("run-12", "reply", output="Yes")
    assert two.log(session="run-1").events == []


def test_a_confined_agent_reads_only_its_project_and_a_player_nothing(two, player):
    def call(name, **given):
        return two._engine.execute("agent", name, given, Confined("shop")).result

    two.session.record(FIRST, "reply", output="Of the blog", project="blog")
    assert ids(call("session.list")) == [FIRST]
    assert len(call("session.show", id="last").steps) == 2
    for name, given in (("session.show", {"id": SECOND}), ("ledger.audit", {"session": SECOND})):
        with fails("not_found"):
            call(name, **given)
    with fails("forbidden"):
        player.session.list()
    assert player.log(session="last").events == []


def test_a_long_session_is_paged(ledger, cli):
    ledger.append(
        {"op": "session.record", "session": "s", "kind": "reply", "output": f"n{n}"}
        for n in range(520)
    )
    page = ledger.session.show("s")
    rest = ledger.session.show("s", after=page.next)
    assert [it.text for it in page.steps + rest.steps] == [f"n{n}" for n in range(520)]
    assert rest.next is None and ledger.session.show("s", after=page.steps[-1].id) == rest
    assert "n519" in cli("session", "show", "s").out
    assert "--after" in cli("session", "show", "s", "--limit", 2).err


def test_what_was_observed_in_a_session_is_one_too(ledger, agent):
    ledger.memory.observe("The toll is two silver", session="road", speaker="Odo")
    agent.memory.recall("toll", session="road")
    agent.memory.observe("Odo keeps the bridge", session="road")
    assert [(it.kind, it.text) for it in ledger.session.show("road").steps] == [
        ("prompt", "The toll is two silver"),
        ("told", "- The toll is two silver"),
        ("note", "Odo keeps the bridge"),
    ]


def test_blame_names_the_session_and_the_prompt_of_each_change(ledger, tmp_path):
    steps = [
        ["prompt", "Round the total"],
        edit("src/cart.py", ok=False),
        edit("src/cart.py"),
        edit("src/shopcart.py"),
        ["prompt", "Now rename it"],
        bash("cd src && sed -i 's/a/b/' cart.py"),
        bash("cat src/cart.py > /dev/null"),
    ]
    ingested(ledger, tmp_path, steps)
    for path in ("cart.py", "./src/cart.py", "/srv/app/src/cart.py"):
        found = [(it.session, it.name, it.prompt) for it in ledger.session.blame(path).steps]
        assert found == [("talk", "Edit", "Round the total"), ("talk", "Bash", "Now rename it")]
    assert ledger.session.blame("/srv/other/src/cart.py").steps == []


def test_blame_in_a_repository_means_that_repositorys_file(ledger, tmp_path, monkeypatch):
    for name in ("a", "b"):
        subprocess.run(["git", "init", "--quiet", root := tmp_path / name], check=True)
        (root / "README.md").touch()
        given = {"path": str(root / ("README.md" if name == "a" else "docs/README.md"))}
        ledger.session.record(name, "tool", name="write_file", input=given, project=str(root))
    for name, sessions in (("a", ["a"]), ("b", [])):
        monkeypatch.chdir(tmp_path / name)
        assert [it.session for it in ledger.session.blame("README.md").steps] == sessions


def test_a_diff_gives_the_first_steps_that_differ(ledger, tmp_path, cli):
    start = [["prompt", "Count them"], bash("ls", "a")]
    for name, rest in {"a": [bash("wc", "1")], "b": [bash("wc", "2")], "c": [], "d": []}.items():
        ingested(ledger, tmp_path, start + rest, name)
    parted = ledger.session.diff("a", "b")
    assert (parted.same, parted.shared, parted.what, parted.diff) == (False, 2, "output", "-1\n+2")
    assert ledger.session.diff("a", "c").b is None and ledger.session.diff("c", "d").same
    assert "they get different answers" in cli("session", "diff", "a", "b").out


def test_the_transcript_folds_calls_marks_failures_and_keeps_the_terminal_safe(
    ledger, tmp_path, cli
):
    steps = [
        ["prompt", "Two\nlines \x1b[2J"],
        bash("ls", "one\nfolded"),
        edit("cart.py"),
        bash("pytest", "\x1b[31m1 failed", False),
    ]
    ingested(ledger, tmp_path, steps)
    shown = cli("session", "show", "last").out
    for line in (
        "  lines \\x1b[2J",
        "Edit cart.py",
        "+a = 2",
        "Bash (failed) pytest",
        "  1 failed",
    ):
        assert line in shown and line in cli("replay", "--session", "last").out
    assert "folded" not in shown and "\x1b" not in shown
    assert "folded" in cli("session", "show", "last", "--full").out


def test_an_export_holds_that_session_alone_and_its_text_is_inert(two, tmp_path):
    attack = "<script>x</script><img src=x onerror=y> [a](http://e.example) ![b](http://e.example)"
    two.memory.recall("images", session=FIRST)
    for kind in ("prompt", "reply", "tool", "model"):
        two.session.record(FIRST, kind, name=attack, input=attack, output=attack)
    two.session.record(FIRST, "tool", name="Edit", input={"path": attack, "new_string": attack})
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    for name in ("it.html", "it.html", "it.jsonl"):
        two.session.export(FIRST, tmp_path / name)
        assert "Convert the images" not in (tmp_path / name).read_text("utf-8")
    parser.feed((tmp_path / "it.html").read_text("utf-8"))
    assert "details" in tags and not {"script", "img", "a", "src", "href", "onerror"} & set(tags)
    lines = [json.loads(it) for it in (tmp_path / "it.jsonl").read_text("utf-8").splitlines()]
    assert [it["position"] for it in lines] == [
        position(it.id) for it in two.session.show(FIRST).steps
    ]
    (tmp_path / "mine.html").write_text("<p>Mine")
    with fails("exists"):
        two.session.export(FIRST, tmp_path / "mine.html")
    with fails("invalid_argument", ".html or .jsonl"):
        two.session.export(FIRST, tmp_path / "it.pdf")


def test_the_past_does_not_show_a_project_that_a_session_came_to_later(ledger):
    ledger.session.record("s", kind="prompt", input="Hello")
    then = ledger.anchor().length
    ledger.session.record("s", kind="prompt", input="Mend the shop", project="shop")
    assert [ledger.session.list(at=at).sessions[0].project for at in (then, None)] == [None, "shop"]
