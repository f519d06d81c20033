"""A guided tour. It runs the real commands, on a ledger of its own."""

from __future__ import annotations

import io
import shlex
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

import click
import msgspec

from dreamledger.adapters import config, disk
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.cli.demo_story import FIRST, FORGERY, SECOND, tell_the_week
from dreamledger.adapters.cli.session import Session, global_options, run
from dreamledger.adapters.cli.terminal import Styled, bold, print_json
from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.store import sqlite
from dreamledger.api.ledger import Ledger
from dreamledger.domain.ledger.errors import Refused

_SETTINGS = """# The demo downloads nothing, and leaves no process running.
background = false

[memory.embedding]
model = "none"
"""


@click.command(params=global_options())
@click.pass_obj
def demo(session: Session) -> None:
    """See in a minute what dreamledger does for a coding agent.

    It makes a ledger in a scratch folder, or in the --ledger folder if one is given.
    """
    if session.folder is None:
        session.folder = tempfile.mkdtemp(prefix="dreamledger-demo-")
    _prepare(config.ledger_folder(session.folder))
    ledger = Ledger(session.engine, session.role)
    tell_the_week(ledger)
    with tempfile.TemporaryDirectory(prefix="dreamledger-copy-") as scratch:
        if not session.json:
            _tour(session, ledger, Path(scratch))
            return
        with redirect_stdout(io.StringIO()):
            _tour(session, ledger, Path(scratch))
    print_json({"folder": session.folder, **msgspec.structs.asdict(ledger.anchor())})


def _prepare(folder: Path) -> None:
    with closing(open_engine(folder)) as engine:
        if (store := engine.ports.store).head().position:
            raise Refused(
                "exists",
                f"There is already a ledger in {store.place}. The demo needs an empty folder.",
            )
    try:
        disk.make_folder(folder)
        if not (folder / config.FILE).exists():
            (folder / config.FILE).write_text(_SETTINGS, "utf-8")
    except OSError as error:
        raise storage_error(error, folder) from None


def _tour(session: Session, ledger: Ledger, scratch: Path) -> None:
    out, folder = session.terminal, str(session.folder)

    def tell(title: str, *lines: str) -> None:
        out.say()
        out.say(bold(title, "blue"))
        for line in lines:
            out.say(line)

    def show(*words: str, folder: str | Path = folder, status: int = 0) -> None:
        out.say()
        out.say(Styled(f"$ dreamledger {shlex.join(words)}", "green"))
        root = click.get_current_context().find_root().command
        with redirect_stderr(sys.stdout):  # A refusal here is part of the show.
            if run(root, ["--ledger", str(folder), *words]) != status:
                raise click.ClickException(f"The demo went wrong at `{words[0]}`.")

    out.say("You and a coding agent work on a tide table, and dreamledger records each session.")
    out.say("The sessions are made up. The commands below are real, and are running now.")
    tell(
        "1. You give the agent a rule, once.",
        "The agent saves it, and dreamledger checks that these were really your words.",
    )
    show("session", "show", FIRST)

    tell(
        "2. The next day, a new session starts out knowing it.",
        "It is told the rule before its first prompt. Then watch the tests, and its last reply.",
    )
    show("session", "show", SECOND)

    tell("3. The agent's claim is false, and the audit says so.")
    show("audit", "--session", SECOND, status=1)

    tell(
        "4. If someone edits the record to hide that, it shows.",
        'In a copy of the database, we edit the test run from "{}" to "{}".'.format(*FORGERY),
    )
    ledger.backup(scratch)
    _forge(scratch)
    show("verify", folder=scratch, status=1)

    tell(
        "5. See the rest in your browser.",
        "This ledger also holds a short game of D&D, some promises and a tree of notes.",
    )
    out.say()
    out.say(f"  {_program()} --ledger {shlex.quote(folder)} serve --open")


def _program() -> str:
    """After `make demo`, the command is not on the PATH."""
    started = Path(sys.argv[0])
    if started.stem == "dreamledger" and not shutil.which("dreamledger"):
        return shlex.quote(str(started))
    return "dreamledger"


def _forge(folder: Path) -> None:
    with closing(sqlite3.connect(folder / sqlite.FILE)) as db, db:
        db.execute("DROP TRIGGER IF EXISTS only_erase")
        db.execute(
            "UPDATE stored_events SET state = CAST(replace(state, ?, ?) AS BLOB)"
            " WHERE topic = 'session.tool_returned'",
            FORGERY,
        )
