"""A guided tour. It runs the real commands, on a ledger of its own."""

from __future__ import annotations

import io
import shlex
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

import click
import msgspec

from dreamledger.adapters.cli.demo_story import CODING, set_the_scene, tell_the_week_before
from dreamledger.adapters.cli.session import Session, global_options, run
from dreamledger.adapters.cli.terminal import Styled, bold, dim, print_json
from dreamledger.adapters.store import sqlite
from dreamledger.api.ledger import Ledger
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import Refused


@click.command(params=global_options())
@click.pass_obj
def demo(session: Session) -> None:
    """Play a short fight, dream on it, replay it, rewind it, and catch a forgery and a false claim.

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
    tell_the_week_before(ledger)
    quest = set_the_scene(ledger)
    with tempfile.TemporaryDirectory(prefix="dreamledger-copy-") as scratch:
        if not session.json:
            _tour(session, ledger, quest, Path(scratch))
            return
        with redirect_stdout(io.StringIO()):
            _tour(session, ledger, quest, Path(scratch))
    print_json({"folder": session.folder, **msgspec.structs.asdict(ledger.anchor())})


def _tour(session: Session, ledger: Ledger, quest: str, scratch: Path) -> None:
    out, folder = session.terminal, str(session.folder)

    def heading(title: str, text: str) -> None:
        out.say()
        out.say(bold(title, "blue"), f"  {text}")

    def show(*words: str, folder: str | Path = folder, status: int = 0) -> None:
        out.say()
        out.say(Styled(f"$ dreamledger {shlex.join(words)}", "green"))
        root = click.get_current_context().find_root().command
        with redirect_stderr(sys.stdout):  # A refusal here is part of the show.
            if run(root, ["--ledger", str(folder), *words]) != status:
                raise click.ClickException(f"The demo went wrong at `{words[0]}`.")

    out.say(bold("The lamp at Gull Point"), ": a week of play, as the ledger remembers it.")
    heading("1. A fight", "Code rolls the dice and keeps the count. The prose has to agree.")
    show("table", "initiative")
    for _ in range(6):
        fight = ledger.table.state().fight
        assert fight and fight.turn
        show("table", "attack", fight.turn, "wren" if fight.turn == "eel" else "eel")
        ledger.table.next()
    ledger.table.end_fight()
    ledger.table.narrate("The eel has had enough, and slides back under the stairs.")
    sparks = ledger.table.damage(
        "wren", amount=6, type="lightning", ruling=True, reason="The flood water sparks"
    )
    blow, hp = int(sparks.id.partition("-")[0]), sparks.creatures["wren"].hp or 0
    show("table", "narrate", f"The water sparks, and you are at {hp + 1}/24 HP.", status=1)
    show("table", "narrate", f"The water sparks, and you are at {hp}/24 HP.")
    ledger.memory.observe("The spare lamp oil is under the ninth stair.", speaker="Keeper")
    ledger.quest.complete(quest)
    show("table", "close")

    heading("2. Dream", "Repeats merge and contradictions are flagged. Each change can be undone.")
    show("dream", "--force")

    heading("3. Replay", "Memories, hit points and XP are rebuilt from the events alone.")
    show("replay", "--limit", "10")
    show("recall", "where is the spare oil?", "--peek")

    heading("4. Rewind", "When was Wren first hurt, and how did things stand before the sparks?")
    show("bisect", "wren.hp < 24")
    show("table", "state", "--at", str(blow - 1))
    show("why", "from_the_brink")

    heading("5. Tamper", f"On a copy, someone edits #{blow} to leave Wren {hp + 2} HP, not {hp}.")
    ledger.backup(scratch)
    _rewrite(scratch, blow, lambda sealed: sealed.replace(b'"hp":%d' % hp, b'"hp":%d' % (hp + 2)))
    show("verify", folder=scratch, status=1)

    heading(
        "6. Fudge",
        "So they hash the history anew. The chain holds. The anchor and the sums do not.",
    )
    _rewrite(scratch, blow, None)
    show("verify", folder=scratch, status=1)
    show("audit", folder=scratch, status=1)

    heading("7. Work", "A coding agent is held to account too: what it said, against what it did.")
    show("session", "show", CODING)
    show("audit", "--session", CODING, status=1)
    show("blame", "tides/times.py")
    out.say()
    out.say(dim("The original is untouched. To scrub through it in your browser:"))
    out.say(f"dreamledger --ledger {shlex.quote(folder)} serve --open")


def _rewrite(folder: Path, start: int, edit: Callable[[bytes], bytes] | None) -> None:
    """Edits the record at `start` or, with no edit, makes the chain whole again from there."""
    with closing(sqlite3.connect(folder / sqlite.FILE)) as db, db:
        db.execute("DROP TRIGGER IF EXISTS only_erase")
        query = "SELECT rowid, state FROM stored_events WHERE rowid >= ? ORDER BY rowid"
        old = new = b""
        for position, record in db.execute(query, (start,)).fetchall()[: 1 if edit else None]:
            hash, sealed, text = chain.split(record)
            if edit:
                record = chain.join(hash, edit(sealed), text)
            else:
                sealed = sealed.replace(old, new)
                old, new = hash, chain.seal_hash(sealed).encode()
                record = chain.join(new, sealed, text)
            db.execute("UPDATE stored_events SET state = ? WHERE rowid = ?", (record, position))
