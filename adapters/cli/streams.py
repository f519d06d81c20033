"""Commands that read or write a stream, and so need more than one call and one result."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
import msgspec

from dreamledger.adapters.cli.derive import command_for
from dreamledger.adapters.cli.render.history import replay
from dreamledger.adapters.cli.render.sessions import heading
from dreamledger.adapters.cli.render.transcript import Transcriber
from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.cli.terminal import escaped, note, plural, print_json, progress
from dreamledger.adapters.files import jsonl
from dreamledger.adapters.files.text import open_text
from dreamledger.adapters.replies import answer, failure
from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.features.domains import OPERATIONS
from dreamledger.replay.log import Log

_SCREENFUL = 40
_LOG_PAGE = 500
_FOLLOW_EVERY = 0.2


@click.command(params=global_options())
@click.pass_obj
def call(session: Session) -> None:
    """Answer operations from standard input, one JSON object a line.

    Each gets one line in reply. A refusal does not stop the rest, but makes the exit status 1.
    """
    engine, failed = session.engine, False
    with open_text("-") as text:
        for _, line in jsonl.lines(text):
            try:
                operation, given = engine.operations.asked_by(jsonl.parse(line))
                print_json(answer(engine, session.role, operation.name, given))
            except DreamledgerError as error:
                failed = True
                print_json(failure(error))
    if failed:
        raise click.exceptions.Exit(1)


@click.command(params=global_options())
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
@click.pass_obj
def append(session: Session, file: str) -> None:
    """Apply a file of write operations: all of them, or none.

    FILE: JSON Lines or a JSON array; - is standard input.
    """
    try:
        appended = session.engine.append(session.role, jsonl.read_values(file, progress))
    except DreamledgerError as error:
        raise type(error)(error.code, f"{error.message} Nothing was written.") from None
    session.show("append", appended)


def _log(session: Session, name: str, arguments: dict[str, Any], follow: bool) -> None:
    """A terminal gets the last screenful, and a pipe gets everything, unless they say otherwise."""
    limit = arguments.pop("limit", None)
    on_screen = limit is None and "after" not in arguments and session.terminal.interactive
    if "after" in arguments or (limit is None and not on_screen):
        position = _pages(session, arguments, arguments.get("after", 0), limit)
    else:
        page = session.execute(name, arguments | {"limit": _SCREENFUL if on_screen else limit})
        if on_screen and len(page.events) == _SCREENFUL and page.events[0].position > 1:
            note(
                f"The last {_SCREENFUL} events. For more, give --limit, or pipe the log to a pager."
            )
        position = _print_events(session, page)
    with suppress(KeyboardInterrupt):
        while follow:
            time.sleep(_FOLLOW_EVERY)
            position = _pages(session, arguments, position, None)


def _pages(session: Session, arguments: dict[str, Any], position: int, limit: int | None) -> int:
    while True:
        size = _LOG_PAGE if limit is None else min(limit, _LOG_PAGE)
        page = session.execute("ledger.log", arguments | {"after": position, "limit": size})
        position = _print_events(session, page)
        limit = None if limit is None else limit - len(page.events)
        if len(page.events) < _LOG_PAGE:
            return position


def _print_events(session: Session, page: Log) -> int:
    if session.json:
        for event in page.events:
            print_json(event)
    else:
        session.show("ledger.log", page)
    sys.stdout.flush()
    return page.position


def _replay(session: Session, name: str, arguments: dict[str, Any], step: bool) -> None:
    replayed = session.execute(name, arguments)
    if step and not session.json:
        replay(session.terminal, replayed, lambda: click.pause(""))
    else:
        session.show(name, replayed)


def _show_session(session: Session, name: str, arguments: dict[str, Any], full: bool) -> None:
    """A terminal gets a page, and a pipe gets everything, unless they say otherwise."""
    page = session.execute(name, arguments)
    if session.json:
        print_json(page)
        return
    heading(session.terminal, page.session)
    transcriber = Transcriber(session.terminal, page.session.project, full)
    transcriber.steps(page.steps)
    while page.next and "limit" not in arguments and not session.terminal.interactive:
        page = session.execute(name, arguments | {"id": page.session.id, "after": page.next})
        transcriber.steps(page.steps)
    if page.next:
        note(f"It has {plural(page.session.steps, 'step')}. For the next, add --after {page.next}.")


def _sql(session: Session, name: str, arguments: dict[str, Any], format: str, csv: bool) -> None:
    session.json = session.json or format == "json"
    found = session.execute(name, arguments)
    if csv or format == "csv":
        for row in (found.columns, *found.rows):
            line = ",".join(_csv_cell(value) for value in row) or '""'
            shown = escaped(line) if session.terminal.interactive else line
            sys.stdout.buffer.write(shown.encode() + b"\n")
    else:
        session.show(name, found)
    if found.truncated:
        note(f"Stopped after {plural(len(found.rows), 'row')}. Raise --limit for more.")


def _csv_cell(value: Any) -> str:
    if not isinstance(value, str):
        text = "" if value is None else msgspec.json.encode(value).decode()
    elif re.match(r"[\t\r]|[\s\x00-\x1f]*[-+=@＝＋－＠]", value):
        text = "'" + value  # Or a spreadsheet would run it as a formula.
    else:
        text = value
    # Some spreadsheets split on semicolons and tabs too, which would expose what follows them.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _export(session: Session, name: str, arguments: dict[str, Any]) -> None:
    exported = session.execute(name, arguments)
    if arguments["file"] != "-":
        session.show(name, exported)
    elif not exported.ok:
        note(f"The ledger fails verification at #{exported.first_bad}, and so will this export.")
        raise click.exceptions.Exit(1)


COMMANDS: dict[str, Callable[[], click.Command]] = {
    "call": lambda: call,
    "append": lambda: append,
    "log": lambda: command_for(
        OPERATIONS["ledger.log"],
        "log",
        _log,
        [click.Option(["--follow", "-f"], is_flag=True, help="Keep printing events as they come.")],
    ),
    "replay": lambda: command_for(
        OPERATIONS["ledger.replay"],
        "replay",
        _replay,
        [click.Option(["--step"], is_flag=True, help="Wait for a key after each event.")],
    ),
    "sql": lambda: command_for(
        OPERATIONS["ledger.sql"],
        "sql",
        _sql,
        [
            click.Option(
                ["--format"], type=click.Choice(["table", "json", "csv"]), default="table"
            ),
            click.Option(["--csv"], is_flag=True, help="The same as --format csv."),
        ],
    ),
    "export": lambda: command_for(OPERATIONS["ledger.export"], "export", _export),
    "session.show": lambda: command_for(
        OPERATIONS["session.show"],
        "show",
        _show_session,
        [click.Option(["--full"], is_flag=True, help="Unfold each call's arguments and result.")],
    ),
}
