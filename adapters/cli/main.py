"""The `dreamledger` command. Subcommands are built only when asked for, to keep a run short."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import click

from dreamledger.adapters.cli.derive import command_for
from dreamledger.adapters.cli.session import Session, global_options, run
from dreamledger.adapters.cli.terminal import note
from dreamledger.domain.ledger.errors import DreamledgerError, did_you_mean, quoted
from dreamledger.engine.operations import OperationTable
from dreamledger.features.domains import OPERATIONS

GROUPS = [group for group in OPERATIONS.groups if group != "ledger"]
SECTIONS = {
    "Everyday": ("observe", "recall", "brief", "ingest", "sessions", "blame", *GROUPS),
    "Programs and files": ("call", "append"),
    "History": ("log", "show", "replay", "diff", "why", "bisect", "sql", "fork"),
    "For the debugger": ("step", "timeline", "series", "browse"),
    "Trust": ("verify", "anchor", "audit", "erase"),
    "Upkeep": ("export", "import", "backup", "rebuild", "doctor"),
    "After a loss": ("restore", "salvage", "reanchor"),
    "Harnesses": ("install", "uninstall", "serve", "token", "mcp", "hook"),
    "Getting started": ("demo", "completion"),
}
_SHORT_FORMS = {verb: f"memory.{verb}" for verb in ("observe", "recall", "brief", "ingest")}
_SHORT_FORMS |= {"sessions": "session.list", "blame": "session.blame"}
_STREAMS = ("call", "append", "log", "replay", "sql", "export")


def _sections() -> dict[str, Sequence[str]]:
    """An operation that no section names is still listed."""
    listed = {name for names in SECTIONS.values() for name in names}
    verbs = (name.removeprefix("ledger.") for name in OPERATIONS if name.startswith("ledger."))
    more = [verb for verb in verbs if verb not in listed]
    return {**SECTIONS, **({"More": more} if more else {})}


class _Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        command = self.get_command(ctx, name)
        if command is None and not ctx.resilient_parsing:
            ctx.fail(
                f"No such command {quoted(name)}.{did_you_mean(name, self.list_commands(ctx))}"
            )
        return name, command, args[1:]


class _Domain(_Group):
    def __init__(self, name: str, operations: OperationTable = OPERATIONS) -> None:
        super().__init__(name, help=operations.about(name), params=global_options())
        self._operations = operations

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name.partition(".") for name in self._operations)
        verbs = [verb.replace("_", "-") for domain, _, verb in names if domain == self.name]
        return verbs + {"memory": ["review"], "table": ["start"]}.get(self.name or "", [])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = f"{self.name}.{cmd_name.replace('-', '_')}"
        if self.name in ("progress", "saga"):
            from dreamledger.adapters.cli import saga_commands

            if name in saga_commands.COMMANDS:
                return saga_commands.COMMANDS[name]()
        if name == "session.show":
            from dreamledger.adapters.cli import streams

            return streams.COMMANDS[name]()
        if name == "table.start":
            from dreamledger.adapters.cli.first_game import start

            return start
        if name == "memory.review":
            from dreamledger.adapters.cli.review import review

            return review
        operation = self._operations.get(name)
        return None if operation is None else command_for(operation, cmd_name)


class _Root(_Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _sections().values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in GROUPS:
            return _Domain(cmd_name)
        if cmd_name in _STREAMS:
            from dreamledger.adapters.cli.streams import COMMANDS

            return COMMANDS[cmd_name]()
        if cmd_name in SECTIONS["Harnesses"]:
            from dreamledger.adapters.cli import integration

            return integration.COMMANDS[cmd_name]
        if cmd_name == "demo":
            from dreamledger.adapters.cli.demo import demo

            return demo
        if cmd_name == "completion":
            return completion
        operation = OPERATIONS.get(_SHORT_FORMS.get(cmd_name, f"ledger.{cmd_name}"))
        return None if operation is None else command_for(operation, cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # `dream`, with no word after it, is short for `dream run`.
        bare = args[0] == "dream" and "".join(args[1:2])[:1] in ("", "-")
        if bare and args[1:] not in (["-h"], ["--help"]) and not ctx.resilient_parsing:
            verbs = _Domain("dream").list_commands(ctx)
            args = args if set(verbs) & set(args) else ["dream", "run", *args[1:]]
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            # It may be a plugin's, and which those are depends on the ledger.
            session = ctx.ensure_object(Session)
            words = [it for arg in args for it in arg.split("=", 1)]
            session.folder = dict(pairwise(words)).get("--ledger", session.folder)
            if args[0] in (operations := session.engine.operations).groups:
                return args[0], _Domain(args[0], operations), args[1:]
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _sections().items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(10), it.get_short_help_str(90)) for name, it in commands if it]
                )
        with suppress(DreamledgerError):
            operations = ctx.ensure_object(Session).engine.operations
            if own := [it for it in operations.groups if it not in OPERATIONS.groups]:
                with formatter.section("Your own"):
                    formatter.write_dl([(it.ljust(10), operations.about(it)) for it in own])


@click.group(
    "dreamledger",
    cls=_Root,
    params=global_options(hidden=False),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="dreamledger", message="dreamledger %(version)s")
def cli() -> None:
    """A tamper-evident ledger for what an agent observes, changes and promises.

    Exit status: 0 done; 1 refused, or a check found something; 2 wrong usage or unreadable input.
    """


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for tab completion.

    For bash, put this in ~/.bashrc: eval "$(dreamledger completion bash)"
    """
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script is not None
    click.echo(script(cli, {}, "dreamledger", "_DREAMLEDGER_COMPLETE").source())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(run(cli))
    except OSError as error:
        # Most likely standard output is closed or full. Python would try it again on the way out.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            note(f"Error: {error}")
        sys.exit(1)
