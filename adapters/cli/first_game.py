"""`table start`: a folder that is ready to play."""

from __future__ import annotations

import shlex
import tomllib
from contextlib import closing
from importlib.resources import files

import click

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.cli.terminal import bold, dim, print_json
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.install import harnesses
from dreamledger.domain.ledger.errors import Refused

_PROGRAMS = {"claude-code": ("claude", "CLAUDE.md"), "codex": ("codex", "AGENTS.md")}
_OPENING = """# This game

The campaign is drowned-bell. The player is Nim, unless they choose another of the four; you run the
rest. Begin with table.scene, after table.open if the table is closed, and then tell the first
scene. Never read the ledger's folder.
"""


@click.command(params=global_options())
@click.argument("directory", metavar="DIR")
@click.option(
    "--harness", type=click.Choice(list(_PROGRAMS)), default="claude-code", show_default=True
)
@click.pass_obj
def start(session: Session, directory: str, harness: str) -> None:
    """Make a folder with four characters, a short adventure and the harness set up."""
    session.require_owner()
    folder, (program, rules) = user_path(directory).resolve(), _PROGRAMS[harness]
    ledger, it = folder / "ledger", harnesses.harness(harness, folder)
    edits = harnesses.edits(it, harnesses.our_command(it, ledger), ["--tools", "table"])
    game = files("dreamledger.adapters.table").joinpath("texts/first-game.toml").read_text("utf-8")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise Refused("exists", f"{shown(folder)} is not empty. Name a new folder.")
        with closing(open_engine(ledger)) as engine:
            for step in tomllib.loads(game)["steps"]:
                engine.execute("owner", step.pop("op"), step)
            guide = engine.execute("owner", "table.guide", {}).result.text
        (folder / rules).write_text(f"{_OPENING}\n{guide}", "utf-8")
    except OSError as error:
        raise storage_error(error, folder) from None
    for each in edits:
        each.write()
    if session.json:
        print_json({"folder": str(folder), "ledger": str(ledger)})
        return
    out = session.terminal
    out.say("The Drowned Bell is ready, for Nim the rogue and three companions. To begin:")
    out.say(bold(f"  cd {shlex.quote(directory)} && {program} 'Let us play'"))
    out.say(dim("There, `dreamledger --ledger ledger --role player table state` shows your side."))
