import os
import re
import sys
from pathlib import Path

import pytest

from support.ledgers import ROOT, open_ledger
from support.processes import run_apart

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "language, command", [("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"])]
)
def test_the_readmes_examples_run(tmp_path, language, command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    examples = [
        it
        for page in ("README.md", "docs/python.md", "docs/agents.md", "docs/extending.md")
        for it in blocks(ROOT / page, language)
    ]
    assert examples
    for example in examples:
        ran = run_apart(example, command=command, cwd=tmp_path, env=os.environ | {"PATH": path})
        assert ran.status == 0, ran.err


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
