"""Commands of sagas and of the profile, some of whose arguments come from files."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
import msgspec

from dreamledger.adapters.cli.derive import command_for, run_plainly
from dreamledger.adapters.cli.session import Session
from dreamledger.adapters.cli.terminal import print_json
from dreamledger.adapters.files import whole
from dreamledger.adapters.files.text import read_text
from dreamledger.domain.ledger.limits import TEXT_CHARS
from dreamledger.features.domains import OPERATIONS


def _file(default: str | None = None) -> click.Argument:
    settings: dict[str, Any] = {"default": default} if default else {}
    return click.Argument(["file"], type=click.Path(allow_dash=True, readable=False), **settings)


def _with_files(
    name: str, own: list[click.Parameter], read: Callable[..., dict[str, Any]], *about: str
) -> click.Command:
    """An operation some of whose arguments come from files. `read` turns `own` into them."""
    operation = OPERATIONS[name]
    command = command_for(operation, name.partition(".")[2])
    replaced = {"commands", "procedure", "profile", "log", "critiques", "success"}
    kept = [it for it in command.params if (it.name or "").removeprefix("bare_") not in replaced]
    arguments = [it for it in kept if isinstance(it, click.Argument)]
    options = [it for it in kept if isinstance(it, click.Option)]

    def callback(**given: Any) -> None:
        found = read(*(given.pop(str(each.name)) for each in own))
        plain = {k.removeprefix("bare_"): v for k, v in given.items() if v is not None}
        run_plainly(click.get_current_context().obj, name, plain | found)

    help = "\n\n".join([operation.summary, *about])
    return click.Command(command.name, None, callback, [*arguments, *own, *options], help)


def _lines_options(name: str, one: str, about: str) -> list[click.Parameter]:
    """Unlike other lists, these are never split at commas."""
    return [
        click.Option(
            [*dict.fromkeys([f"--{one}", f"--{name}"]), name],
            metavar="TEXT",
            multiple=True,
            help=f"{about}. Repeat it for each.",
        ),
        click.Option(
            [f"--{name}-file"],
            type=click.Path(allow_dash=True, readable=False),
            help="A file of them, one a line or as a JSON array; - is standard input.",
        ),
    ]


def _lines(typed: tuple[str, ...], file: str | None) -> list[str] | None:
    if len(typed) == 1 and typed[0].startswith("["):
        with suppress(msgspec.DecodeError):
            typed = msgspec.json.decode(typed[0], type=tuple[str, ...])
    return [*whole.read_lines(file), *typed] if file is not None else list(typed) or None


def _run(success: bool | None, *lines: Any) -> dict[str, Any]:
    if success is None:
        raise click.UsageError("Say how the run ended: --success or --failure.")
    return {"success": success, "log": _lines(*lines[:2]), "critiques": _lines(*lines[2:])}


def _saga_file(name: str) -> click.Command:
    return _with_files(
        name,
        [_file()],
        lambda file: {"commands": read_text(file, TEXT_CHARS)},
        "FILE: The saga, as lines or a JSON array; - is standard input.",
    )


def _export_profile(session: Session, name: str, arguments: dict[str, Any], file: str) -> None:
    if file == "-":
        run_plainly(session, name, arguments)
        return
    whole.check_replaceable(file)
    saved = session.execute(name, arguments)
    whole.write_profile(file, saved)
    if session.json:
        print_json(saved)
    else:
        session.terminal.say(f"Wrote {file}: level {saved.level} {saved.rank}, {saved.xp:,} XP.")


def _export_command() -> click.Command:
    command = command_for(OPERATIONS["progress.export"], "export", _export_profile)
    command.params.insert(0, _file(default="-"))
    command.help = f"{command.help}\n\nFILE: Where to write it. By default it is printed."
    return command


COMMANDS: dict[str, Callable[[], click.Command]] = {
    "progress.export": _export_command,
    "progress.import": lambda: _with_files(
        "progress.import",
        [_file()],
        lambda file: {"profile": whole.read_profile(file)},
        "FILE: The saga.json; - is standard input.",
    ),
    "saga.generate": lambda: _with_files(
        "saga.generate",
        [
            click.Option(
                ["--success/--failure"], default=None, help="How the run ended. [required]"
            ),
            *_lines_options("log", "log", "A step of the run"),
            *_lines_options("critiques", "critique", "What a guide said of the run"),
        ],
        _run,
        "AGENT: Who made the run.",
    ),
    "saga.critique": lambda: _with_files(
        "saga.critique",
        _lines_options("log", "log", "A step of the run so far"),
        lambda *lines: {"log": _lines(*lines)},
    ),
    "saga.instruct": lambda: _with_files(
        "saga.instruct",
        [_file()],
        lambda file: {"procedure": read_text(file, TEXT_CHARS)},
        "AGENT: Who is to learn it.",
        "FILE: The procedure, a list or prose; - is standard input.",
    ),
    "saga.import": lambda: _saga_file("saga.import"),
    "saga.validate": lambda: _saga_file("saga.validate"),
}
