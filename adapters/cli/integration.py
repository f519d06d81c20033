"""Commands that join the ledger to other programs."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any, cast

import click

from dreamledger.adapters import config
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.cli.terminal import Styled, bold, dim, print_json
from dreamledger.adapters.hooks import current_session
from dreamledger.adapters.http.client import running
from dreamledger.adapters.http.tokens import tokens_of
from dreamledger.adapters.mcp.tools import listed, offered, sets_in
from dreamledger.adapters.pool import Pool
from dreamledger.adapters.resident.client import Starter, dismiss
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.execute import Engine
from dreamledger.features.memory.ports import Background

if TYPE_CHECKING:
    from dreamledger.adapters.install.settings_files import Edit

_PORT = 7357
_MAY_DREAMS_RUN = (
    "May dreams run {} in the background, to learn from its sessions and to tend any trees of"
    " notes? That can cost money."
    " It is capped for each day"
)
_harness = click.argument("harness", type=click.Choice(["claude-code", "codex", "cursor"]))
_project = click.option("--project", is_flag=True, help="For this folder alone.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
_tools = click.option(
    "--tools",
    default="memory",
    metavar="SETS",
    show_default=True,
    help="Any of memory, table, sessions, trees and progress, with commas; or all.",
)
_all_projects = click.option(
    "--all-projects", is_flag=True, help="Let the agent read and change every project's memories."
)


def _as_owner(session: Session) -> Path:
    session.require_owner()
    return config.ledger_folder(session.folder)


def _link(url: str, role: Role, token: str) -> str:
    from urllib.parse import quote

    return f"{url}/{'player' if role == 'player' else ''}#token={quote(token, safe='')}"


@click.command(params=global_options())
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True, help="0 takes any."
)
@click.option("--open", "open_page", is_flag=True, help="Open the debugger, signed in.")
@click.pass_obj
def serve(session: Session, port: int, open_page: bool) -> None:
    """Serve the API, MCP and the debugger on this machine, and dream on time."""
    folder = _as_owner(session)
    tokens = tokens_of(folder)

    def ready(url: str, token: str = tokens["owner"]) -> None:
        if session.json:
            print_json({"url": url})
        else:
            session.terminal.say("Serving at ", bold(url))
            session.terminal.say(dim("`dreamledger token --url` prints a link that signs you in."))
            sys.stdout.flush()
        if open_page:
            import webbrowser

            Thread(target=webbrowser.open, args=(_link(url, "owner", token),)).start()

    if open_page and (other := running(folder)):
        ready(f"http://127.0.0.1:{other.port}", other.passes["owner"])
        return
    from dreamledger.adapters.http import daemon

    daemon.serve(folder, port, tokens, ready)


@click.command(params=global_options())
@click.argument("whose", type=click.Choice(["owner", "agent", "player"]), required=False)
@click.option("--url", is_flag=True, help="As a link to the page for that role.")
@click.pass_obj
def token(session: Session, whose: Role | None, url: bool) -> None:
    """Print a role's token for the daemon."""
    whose = whose or session.role
    if url and whose == "agent":
        raise click.UsageError("The agent has no page. Leave out --url.")
    folder = config.ledger_folder(session.folder) if whose == session.role else _as_owner(session)
    text = tokens_of(folder)[whose]
    if url:
        port = notice.port if (notice := running(folder)) else _PORT
        text = _link(f"http://127.0.0.1:{port}", whose, text)
    if session.json:
        print_json({"url" if url else "token": text})
    else:
        session.terminal.say(text)


@click.command(params=global_options())
@_tools
@click.option("--project", metavar="NAME", help="Its project. Default: the working folder's.")
@_all_projects
@click.pass_obj
def mcp(session: Session, tools: str, project: str | None, all_projects: bool) -> None:
    """Serve MCP on standard input and output, in the agent's role."""
    from dreamledger.adapters.mcp.opening import Wire, open_with

    if session.role == "player":
        raise Refused("forbidden", "MCP acts as the agent, so the player may not use it.")
    sets, first = (
        sets_in(tools, session.engine.operations),
        os.environ.get("CLAUDE_CODE_SESSION_ID"),
    )
    folder, here = config.ledger_folder(session.folder), Path.cwd()
    # With no folder open, an editor leaves its variable as it was written.
    if not project or project.startswith("${"):
        # A desktop program starts its servers in the root or at home, which is no project.
        project = str(here) if first or here not in (Path.home(), Path(here.anchor)) else None
    wire, operations = Wire(), session.engine.operations

    def first_list() -> list[dict[str, Any]]:
        found = listed(offered(sets, operations), all_projects)
        cast(Starter, session.engine.ports.adapter(Background)).warm()
        return found

    if not open_with(wire, sets, first_list):
        return
    from dreamledger.adapters.mcp.server import Caller, mcp_server, serve_stdio

    caller = Caller(
        project,
        all_projects,
        lambda: first and current_session.current(folder, first),
        f"mcp-{os.urandom(6).hex()}",
    )
    with closing(Pool(partial(_created, session.folder))) as pool:
        serve_stdio(mcp_server(pool, sets, caller), wire)


def _created(folder: str | None) -> Engine:
    engine = open_engine(folder)
    engine.create()
    return engine


@click.command(params=global_options())
@click.option(
    "--dream-at-start", is_flag=True, help="For a harness with no event for a session's end."
)
@click.pass_obj
def hook(session: Session, dream_at_start: bool) -> None:
    """Take a harness's event on standard input. It always exits 0."""
    from dreamledger.adapters.hooks.main import DREAM_AT_START, main

    named = ["--ledger", session.folder] if session.folder else []
    main([*named, DREAM_AT_START] if dream_at_start else named)


@click.command(params=global_options())
@_harness
@_tools
@_all_projects
@_project
@_dry_run
@click.option(
    "--ingest/--no-ingest", default=None, help="Remember its past sessions. Default: ask."
)
@click.option(
    "--learn/--no-learn",
    default=None,
    help="Let dreams run the harness to learn and to tend trees. It can cost money. Default: ask.",
)
@click.pass_obj
def install(
    session: Session,
    harness: str,
    tools: str,
    all_projects: bool,
    project: bool,
    dry_run: bool,
    ingest: bool | None,
    learn: bool | None,
) -> None:
    """Add the MCP server and the hooks to a harness's settings."""
    from dreamledger.adapters.install import harnesses

    folder, it = _as_owner(session), harnesses.harness(harness, Path.cwd() if project else None)
    sets_in(tools, session.engine.operations)
    named = session.folder or os.environ.get("DREAMLEDGER_DIR")
    options = ["--tools", tools] * (tools != "memory") + ["--all-projects"] * all_projects
    edits = harnesses.edits(it, harnesses.our_command(it, folder if named else None), options)
    if not dry_run:
        session.engine.create()  # A hook could not say that the folder is unusable.
    if it.hooks and (as_a_model := harnesses.as_a_model(harness, folder / config.FILE)):
        if learn is None and not (dry_run or session.json) and sys.stdin.isatty():
            learn = click.confirm(_MAY_DREAMS_RUN.format(harness), err=True)
        edits += [as_a_model] if learn else []
    _apply(session, edits, dry_run, it.afterwards)
    history = [path for path in it.history if path.exists()]
    if dry_run or not history:
        return
    if ingest is None and not session.json:
        if sys.stdin.isatty():
            ingest = click.confirm("Remember its past sessions and rules too?", err=True)
        else:
            session.terminal.say("To remember its past sessions, run this again with --ingest.")
    for path in history if ingest else ():
        session.show("memory.ingest", session.execute("memory.ingest", {"path": str(path)}))


@click.command(params=global_options())
@_harness
@_project
@_dry_run
@click.pass_obj
def uninstall(session: Session, harness: str, project: bool, dry_run: bool) -> None:
    """Take our entries out of a harness's settings. The ledger stays."""
    from dreamledger.adapters.install import harnesses

    folder, it = _as_owner(session), harnesses.harness(harness, Path.cwd() if project else None)
    if not dry_run:
        dismiss(folder)
    _apply(session, harnesses.edits(it, None), dry_run, "")


def _apply(session: Session, edits: list[Edit], dry_run: bool, afterwards: str) -> None:
    from difflib import unified_diff

    for each in () if dry_run else edits:
        each.write()
    if session.json:
        print_json({"changed": [str(each.path) for each in edits], "dry_run": dry_run})
        return
    out = session.terminal
    for each in edits:
        out.say("Would change " if dry_run else "Changed ", bold(str(each.path)))
        lines = unified_diff(each.before.splitlines(), each.after.splitlines(), n=0, lineterm="")
        for line in list(lines)[2:] if dry_run else ():
            out.say(Styled(line, {"+": "green", "-": "red"}.get(line[0])))
    if not edits:
        out.say("There is nothing to change.")
    elif afterwards and not dry_run:
        out.say(afterwards)


COMMANDS = {each.name: each for each in (serve, token, mcp, hook, install, uninstall)}
