"""A full disk, a read-only folder and a damaged file each get a plain message."""

import os
import random
import shutil
import sys

import pytest

from support.ledgers import open_ledger
from support.processes import COMMAND, as_lines, run_apart

resource = pytest.importorskip("resource", reason="limits on file size are POSIX's")


def test_a_full_disk_loses_nothing(story, folder):
    before = story.anchor()
    story.close()

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    many = as_lines({"op": "memory.observe", "text": "x " * 2000}) * 200
    for words, stdin in ((["append", "-"], many), (["observe", "-"], "x " * 300_000)):
        ran = run_apart("--ledger", folder, *words, stdin=stdin, preexec_fn=fill)
        assert ran.status == 1 and ("no room" in ran.err or "may be full" in ran.err)
    with open_ledger(folder) as ledger:
        assert (ledger.anchor(), ledger.doctor().ok) == (before, True)


@pytest.mark.parametrize("killed", [False, True])
def test_a_ledger_on_a_full_disk_can_be_read_and_copied_to_another(tmp_path, killed):
    if not shutil.which("unshare") or run_apart(command=["unshare", "-rm", "true"]).status:
        pytest.skip("a small disk of its own takes a mount namespace")
    (small := tmp_path / "small").mkdir()
    end = "os._exit(0)" if killed else "it.close()"
    write = f"import dreamledger, os; it = dreamledger.open(); it.memory.observe('Kept'); {end}"
    script = f"""set -e; mount -t tmpfs -o size=1m none small; export DREAMLEDGER_DIR=small/ledger
        "$0" -c "{write}"; rm -f small/ledger/*-shm; cat /dev/zero > small/filler || true
        for it in log verify "export out.jsonl" "backup copy"; do "$0" -m dreamledger $it; done
        "$0" -m dreamledger observe more || true; rm small/filler; "$0" -m dreamledger doctor"""
    command = ["unshare", "-rm", "sh", "-c", script, sys.executable]
    ran = run_apart(command=command, cwd=small.parent)
    assert ran.status == 0 and "Kept" in ran.out and "may be full" in ran.err, ran.err
    assert "Kept" in (tmp_path / "out.jsonl").read_text()
    assert "Kept" in run_apart("--ledger", tmp_path / "copy", "log").out


@pytest.fixture
def bound_by_permissions():
    if os.geteuid():
        return COMMAND
    if not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not here to change that")
    return ["setpriv", "--bounding-set", "-dac_override", *COMMAND]


def test_a_read_only_ledger_can_be_read_and_says_why_it_cannot_be_written(
    story, folder, bound_by_permissions
):
    story.close()
    for path in (*folder.rglob("*"), folder):
        path.chmod(0o500 if path.is_dir() else 0o400)
    try:
        ran = run_apart("--ledger", folder, "observe", "a", command=bound_by_permissions)
        assert ran.status == 1 and "read-only" in ran.err
        for words in (["log"], ["recall", "mill", "--peek"], ["sql", "from memories"]):
            ran = run_apart("--ledger", folder, *words, command=bound_by_permissions)
            assert ran.status == 0 and "The mill burned" in ran.out
        for verb in ("backup", "fork"):
            copy = folder.with_name(verb)
            ran = run_apart("--ledger", folder, verb, copy, command=bound_by_permissions)
            assert ran.status == 0, ran.err
            assert "The mill burned" in run_apart("--ledger", copy, "log").out
    finally:
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o700)


@pytest.mark.parametrize("keep", [0, 100, 5000])
@pytest.mark.parametrize("noise", [0, 20_000])
def test_a_damaged_file_is_named_and_left_alone(story, folder, cli, keep, noise):
    story.close()
    path = folder / "ledger.db"
    damaged = path.read_bytes()[:keep] + random.Random(keep).randbytes(noise)
    path.write_bytes(damaged)
    for words in (["observe", "a"], ["replay"], ["verify"], ["doctor"]):
        ran = cli(*words)
        assert ran.status == 1 and "damaged" in ran.out + ran.err
    assert path.read_bytes() == damaged


def test_a_ledger_that_was_deleted_while_open_is_not_written_to_in_vain(story, folder):
    shutil.rmtree(folder)
    story.memory.observe("a new start")
    with open_ledger(folder) as ledger:
        assert [memory.text for memory in ledger.memory.list().memories] == ["a new start"]
