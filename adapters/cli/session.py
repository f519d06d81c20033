"""One run of the command line: its global options, its ledger, and how results are shown."""

from __future__ import annotations

import io
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import Any, get_args

import click
import msgspec

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.cli.render import renderer
from dreamledger.adapters.cli.terminal import Terminal, note, print_json, progress
from dreamledger.adapters.config import ledger_folder
from dreamledger.adapters.projects import locate
from dreamledger.adapters.replies import failure, masking_notice
from dreamledger.adapters.resident.client import ask
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.execute import Engine
from dreamledger.features.domains import OPERATIONS

_RESIDENT_WAIT = 600
_ROLES = get_args(Role)


class Session:
    def __init__(self) -> None:
        self.folder: str | None = None
        self.json = False
        self.role: Role = "owner"

    @cached_property
    def engine(self) -> Engine:
        return open_engine(self.folder, progress=progress)

    @cached_property
    def terminal(self) -> Terminal:
        return Terminal(self.engine.ports.zone)

    def require_owner(self) -> None:
        """For a command that is no operation, and so has no roles of its own."""
        if self.role != "owner":
            raise Refused("forbidden", f"Only the owner may do this, not the {self.role}.")

    def execute(self, name: str, arguments: Mapping[str, Any]) -> Any:
        if name == "memory.recall" and (found := self._from_the_resident(name, arguments)):
            return found
        reply = self.engine.execute(self.role, name, arguments)
        if reply.masked:
            note(masking_notice(reply.masked))
        return reply.result

    def _from_the_resident(self, name: str, arguments: Mapping[str, Any]) -> Any:
        # That process is somewhere else, so a relative path is made whole here.
        place = locate(project) if (project := arguments.get("project")) else None
        if "time" in arguments or (place and place.as_typed and place.is_folder):
            return None
        given = {**arguments, "project": place.name if place else project}
        with suppress(UnicodeError):
            if result := ask(ledger_folder(self.folder), self.role, name, given, _RESIDENT_WAIT):
                return msgspec.json.decode(result, type=OPERATIONS[name].result)
        return None

    def show(self, name: str, result: Any) -> None:
        if notice := getattr(result, "notice", None):
            note(notice)
        if self.json:
            print_json(result)
        else:
            renderer(name, type(result))(self.terminal, result)
        if getattr(result, "ok", True) is False:
            raise click.exceptions.Exit(1)

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.close()


def global_options(hidden: bool = True) -> list[click.Parameter]:
    """They are accepted after a command too, since that is where people often type them."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        session = context.ensure_object(Session)
        if option.name == "role" and value:
            # Only ever lowered, so that an alias with --role player cannot be undone by accident.
            value = max(value, session.role, key=_ROLES.index)
        if value is not None and value is not False:
            setattr(session, str(option.name).removeprefix("ledger_"), value)

    shared: dict[str, Any] = {"callback": keep, "expose_value": False, "hidden": hidden}
    return [
        click.Option(
            ["--ledger", "ledger_folder"],
            metavar="DIR",
            type=click.Path(readable=False),
            is_eager=True,
            **shared,
            help="The ledger's folder. Default: DREAMLEDGER_DIR, else your data folder.",
        ),
        click.Option(["--json"], is_flag=True, help="Print JSON, for programs.", **shared),
        click.Option(
            ["--role"],
            type=click.Choice(_ROLES),
            **shared,
            help="Act with less than the owner's rights.",
        ),
    ]


def run(cli: click.Command, argv: Sequence[str] | None = None) -> int:
    """Runs one command line, and gives its exit status."""
    with closing(Session()) as session:
        try:
            status: Any = cli.main(argv, "dreamledger", standalone_mode=False, obj=session)
            sys.stdout.flush()
            return status or 0
        except DreamledgerError as error:
            return _report(session, error)
        except click.ClickException as error:
            if session.json:
                return _report(session, InvalidInput("usage", error.format_message()))
            error.show(shown := io.StringIO())
            note(shown.getvalue().rstrip())
            return error.exit_code
        except click.Abort:
            note("Interrupted.")
            return 130


def _report(session: Session, error: DreamledgerError) -> int:
    if session.json:
        print_json(failure(error))
    note(f"Error: {error.message}")
    return 2 if isinstance(error, InvalidInput) else 1
