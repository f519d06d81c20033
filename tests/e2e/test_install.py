"""The package as users get it. Dependencies are borrowed from the tests' own environment."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from support.ledgers import ROOT
from support.processes import run_apart

LAYERS = ("adapters", "domain", "projections", "replay")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    junk = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in (*LAYERS, "src"):
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def install_and_run_the_demo(requirement, home):
    venv.create(home)
    python = home / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", requirement], check=True)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    ran = run_apart("--ledger", "demo", "demo", command=[home / "bin" / "dreamledger"], cwd=home)
    assert ran.status == 0, ran.err
    where = run_apart("import dreamledger.domain as d; print(d.__file__)", command=[python, "-c"])
    assert Path(where.out.strip()).is_relative_to(packages)


def test_the_wheel_holds_every_file_and_works(source, tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info" not in name}
    assert packed == {
        Path(folder, name).relative_to(source / "src").as_posix()
        for folder, _, names in os.walk(source / "src" / "dreamledger", followlinks=True)
        for name in names
    }
    install_and_run_the_demo(wheel, tmp_path / "env")


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_an_install_from_a_git_url_works(source, tmp_path):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", *LAYERS, "src", "*.toml", "README.md", "LICENSE"]):
        subprocess.run([*git, *words], check=True)
    subprocess.run([*git, "commit", "-qm", "Test"], check=True)
    install_and_run_the_demo(f"git+{source.as_uri()}", tmp_path / "env")


def test_a_type_checker_sees_each_operations_signature(tmp_path):
    (tmp_path / "program.py").write_text(
        "import dreamledger\n"
        "with dreamledger.open('x') as ledger:\n"
        "    ac: int = ledger.table.state().creatures['ash'].ac\n"
        "    ledger.memory.observe('fine', speaker='Odo')\n"
        "    ledger.memory.observe('wrong', layer='nowhere')\n"
        "    count: int = ledger.memory.recall('wrong').hits\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    ran = run_apart(command=mypy, cwd=tmp_path, env=os.environ | {"MYPYPATH": str(ROOT / "src")})
    assert re.findall(r"^program.py:(\d+): error", ran.out, re.MULTILINE) == ["5", "6"]
