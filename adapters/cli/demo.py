"""A guided tour. It runs the real commands, on a ledger of its own."""

from __future__ import annotations

import io
import shlex
import sqlite3
import tempfile
from contextlib import closing, redirect_stdout
from pathlib import Path

import click
import msgspec

from dreamledger.adapters.cli.main import run
from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.cli.terminal import Styled, bold, dim, print_json
from dreamledger.adapters.store import sqlite
from dreamledger.api.ledger import Ledger
from dreamledger.domain.ledger.errors import Refused


@click.command(params=global_options())
@click.pass_obj
def demo(session: Session) -> None:
    """Build a small ledger, then replay it, rewind it and catch a forgery.

    It is made in a scratch folder, or in the --ledger folder if one is given.
    """
    if session.folder is None:
        session.folder = tempfile.mkdtemp(prefix="dreamledger-demo-")
    if session.engine.ports.store.head().position:
        place = session.engine.ports.store.place
        raise Refused(
            "exists", f"There is already a ledger in {place}. The demo needs an empty folder."
        )
    ledger = Ledger(session.engine, session.role)
    blow = _tell_story(ledger)
    with tempfile.TemporaryDirectory(prefix="dreamledger-copy-") as scratch:
        if not session.json:
            _tour(session, ledger, blow, Path(scratch))
            return
        with redirect_stdout(io.StringIO()):
            _tour(session, ledger, blow, Path(scratch))
    print_json({"folder": session.folder, **msgspec.structs.asdict(ledger.anchor())})


def _tell_story(ledger: Ledger) -> int:
    """Returns the position of the blow that leaves Wren at 7 HP."""
    memory, table = ledger.memory, ledger.table
    memory.observe("Never roll for me behind the screen.", layer="directive", speaker="Player")
    memory.observe("The lighthouse at Gull Point went dark three nights ago.", speaker="Ferryman")
    quest = ledger.quest.open("Relight the lamp before the herring fleet returns", due="6h")
    table.open("gull-point")
    table.add("wren", max_hp=24, ac=15, classes={"ranger": 3})
    table.add("eel", max_hp=22, ac=12, kind="monster", resistances=["cold"])
    table.damage("eel", amount=9, type="cold", ruling=True, reason="A frost arrow glances off")
    table.damage("wren", amount=11, type="piercing", ruling=True, reason="Bitten on the stairs")
    table.damage("wren", amount=6, type="lightning", ruling=True, reason="The flood water sparks")
    blow = ledger.anchor().length
    table.heal("wren", amount=8, ruling=True, reason="Her last potion")
    table.damage("eel", amount=19, type="slashing", ruling=True, reason="The keeper's boat hook")
    memory.observe("The spare lamp oil is under the ninth stair.", speaker="Keeper")
    ledger.quest.complete(quest.id)
    return blow


def _tour(session: Session, ledger: Ledger, blow: int, scratch: Path) -> None:
    out, folder = session.terminal, str(session.folder)

    def heading(title: str, text: str) -> None:
        out.say()
        out.say(bold(title, "blue"), f"  {text}")

    def show(*words: str, folder: str = folder, status: int = 0) -> None:
        out.say()
        out.say(Styled(f"$ dreamledger {shlex.join(words)}", "green"))
        if run(["--ledger", folder, *words]) != status:
            raise click.ClickException(f"The demo went wrong at `{words[0]}`.")

    out.say(bold("The lamp at Gull Point"), ": one evening of play, as the ledger remembers it.")
    heading("1. Replay", "Memories, hit points and XP are rebuilt from the events alone.")
    show("replay")
    show("recall", "where is the oil?", "--peek")

    heading("2. Rewind", "When was Wren in danger, and how did she get there?")
    show("bisect", "wren.hp < 10")
    show("table", "state", "--at", str(blow))
    show("why", "keeper")

    heading("3. Tamper", f"On a copy, someone edits #{blow} to leave Wren 17 HP instead of 7.")
    ledger.backup(scratch)
    with closing(sqlite3.connect(scratch / sqlite.FILE)) as db, db:
        db.execute("DROP TRIGGER only_erase")
        db.execute(
            "UPDATE stored_events SET state = replace(state, ?, ?) WHERE originator_version = ?",
            ('"hp":7', '"hp":17', blow),
        )
    show("verify", folder=str(scratch), status=1)
    out.say()
    out.say("The original is untouched.")
    show("verify")
    out.say()
    out.say(dim("Look around: "), f"dreamledger --ledger {shlex.quote(folder)} log")
