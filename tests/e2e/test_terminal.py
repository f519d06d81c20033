"""What only a real terminal, or a process of its own, can show."""

import os
import subprocess
import sys

import pytest

from support.model_server import ModelServer
from support.processes import COMMAND, as_lines, run_apart

HEAVY = {
    "duckdb",
    "lancedb",
    "fastembed",
    "onnxruntime",
    "numpy",
    "pyarrow",
    "rich",
    "mcp",
    "yaml",
    "httpx2",
    "markdown_it",
    "chardet",
    "Stemmer",
}
SETTINGS = """
timezone = "Europe/Paris"  # Café hours.
[models.default]
url = "%s"
model = "tiny"
"""
STOP = {"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "# A\n```\nb\n```"}


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
@pytest.mark.parametrize(
    "write, stdin",
    [
        ("observe a", ""),
        ("observe -", "café"),
        ("hook", as_lines(STOP)),
        ("table roll 1d6 --reason=luck", ""),
    ],
    ids=["observe", "piped", "hook", "roll"],
)
def test_a_write_imports_nothing_heavy(folder, cli, write, stdin, encoding):
    cli("table", "open", "keep")
    timed = [sys.executable, "-X", "importtime", "-m", "dreamledger"]
    with ModelServer("") as server:
        if encoding:
            (folder / "config.toml").write_text(SETTINGS % server.url, encoding)
        ran = run_apart("--ledger", folder, *write.split(), stdin=stdin, command=timed)
    imported = {line.split("|")[-1].strip() for line in ran.err.splitlines()}
    assert ran.status == 0 and "eventsourcing.sqlite" in imported
    assert not imported & HEAVY


def test_long_work_shows_a_bar_on_a_terminal(folder, tmp_path):
    pty = pytest.importorskip("pty", reason="pseudo-terminals are POSIX's")
    (tmp_path / "many").write_text(as_lines({"op": "memory.observe", "text": "x"}) * 3000)
    impatient = "from dreamledger.adapters.cli import main, terminal; terminal._BAR_AFTER = 0"
    command = [sys.executable, "-c", f"{impatient}; main.main()", "--ledger", folder]
    screen, terminal = pty.openpty()
    subprocess.run([*command, "append", tmp_path / "many"], stderr=terminal, check=True)
    assert b"Appending  [###" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)


def test_a_program_that_never_closes_its_ledger_ends_quietly(folder):
    program = f"import dreamledger as d; it = d.open({str(folder)!r}); it.memory.observe('a')"
    assert (
        run_apart(
            f"{program}; cycle = [it]; cycle.append(cycle)", command=[sys.executable, "-c"]
        ).err
        == ""
    )


def test_a_closed_pipe_ends_quietly(ledger, folder):
    ledger.append({"op": "memory.observe", "text": "x" * 500} for _ in range(2000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--ledger", folder, "log"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    "typed, offered",
    [("ver", "verify"), ("table da", "damage"), ("observe --layer sem", "semantic")],
)
def test_the_shell_completes(typed, offered):
    assert "_DREAMLEDGER_COMPLETE" in run_apart("completion", "bash").out
    asking = {
        "_DREAMLEDGER_COMPLETE": "bash_complete",
        "COMP_WORDS": f"dreamledger {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert run_apart(env=os.environ | asking).out.split() == [f"plain,{offered}"]
