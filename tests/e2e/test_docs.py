import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path

import pytest

from support.ledgers import ROOT, open_ledger
from support.processes import run_apart, run_here

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [it for it in PAGES if blocks(it, language)], ids=lambda page: page.name
    )


@pytest.fixture
def run_example(tmp_path):
    """In a home of its own, since an example may install into a harness's settings."""
    own = {it: os.environ[it] for it in os.environ.keys() - {"CLAUDE_CONFIG_DIR", "CODEX_HOME"}}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return partial(run_apart, cwd=tmp_path, env=own | {"PATH": path, "HOME": str(tmp_path)})


@pages_with("sh")
def test_a_pages_shell_examples_run_one_after_another(run_example, page):
    ran = run_example("".join(blocks(page, "sh")), command=["sh", "-exc"])
    assert ran.status == 0, ran.err


@pages_with("python")
def test_the_python_examples_run(run_example, tmp_path, page):
    (export := tmp_path / "export.jsonl").touch()  # tests/table gives dice.md's script real rolls.
    for example in blocks(page, "python"):
        ran = run_example(example, export, command=[sys.executable, "-c"])
        assert ran.status == 0, ran.err


def test_the_commands_that_are_only_shown_have_real_names_and_options():
    """A `console` block needs a harness, a browser or the reader's own files."""
    shown = "".join(it for page in PAGES for it in blocks(page, "console"))
    commands = re.findall(r"^(?:\$ )?dreamledger ([^>\n]*)", shown.replace("\\\n", ""), re.M)
    assert commands
    for command in commands:
        ran = run_here(*shlex.split(command, comments=True), "--help")
        assert ran.status == 0 and "Usage:" in ran.out, command


def test_the_documented_settings_are_accepted(folder):
    folder.mkdir()
    examples = [example for page in PAGES for example in blocks(page, "toml")]
    assert examples
    for example in examples:
        (folder / "config.toml").write_text(example)
        with open_ledger(folder) as ledger:
            assert ledger.quest.open("Try the settings").id


def test_the_reference_is_up_to_date():
    printed = run_apart(command=[sys.executable, ROOT / "tools" / "reference.py"]).out
    assert printed == (ROOT / "docs" / "reference.md").read_text("utf-8"), "Run `make reference`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = (page.parent / file if file else page).resolve()
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
