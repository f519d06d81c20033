"""A command for each row of the operation table."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import click
import msgspec
from msgspec import inspect

from dreamledger.adapters.cli.session import Session, global_options
from dreamledger.adapters.replies import PATHS
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import quoted
from dreamledger.engine.operations import Operation
from dreamledger.engine.validation import bare, choices_in

Run = Callable[..., None]
"""Takes the session, the operation's name, its arguments, and any extra options by keyword."""

_ALSO_POSITIONAL = {
    "ledger.diff": ("end",),
    "memory.learn": ("quote",),
    "session.record": ("kind",),
    "session.set": ("values",),
    "session.diff": ("b",),
    "session.export": ("file",),
    "table.answer": ("id",),
    "table.close": ("campaign",),
    "table.guide": ("name",),
    "table.attack": ("target",),
    "table.react": ("with",),
    "table.cast": ("spell",),
    "table.condition": ("name",),
    "table.effect": ("name",),
    "table.item": ("item",),
    "table.use": ("resource",),
    "table.restore": ("resource",),
    "table.devolve": ("level",),
    "memory.correct": ("text",),
    "tree.add": ("name",),
    "tree.rename": ("name",),
    "tree.note": ("text",),
    "tree.place": ("text",),
    "tree.search": ("query",),
    "tree.move": ("parent",),
    "tree.export": ("folder",),
    "tree.schedule": ("dream_time",),
}
_SENTENCES = {"loops"}
"""Lists whose items may hold commas, so that each takes an option of its own."""
_METAVARS = {"at": "WHEN", "time": "TIME", "since": "TIME", "until": "TIME", "anchor": "FILE"}


def run_plainly(session: Session, name: str, arguments: dict[str, Any]) -> None:
    session.show(name, session.execute(name, arguments))


def command_for(
    operation: Operation[..., Any],
    name: str,
    run: Run = run_plainly,
    extras: Sequence[click.Option] = (),
) -> click.Command:
    """The first required argument is positional. Every argument is also an option."""
    fields = arguments_of(operation)
    positional = operation.positional[:1] + _ALSO_POSITIONAL.get(operation.name, ())
    parameters: list[click.Parameter] = []
    for field in fields:
        if field.name in positional:
            metavar = field.name.upper() if field.required else f"[{field.name.upper()}]"
            type: Any = click.Path(readable=False) if field.name in PATHS else None
            type = int if isinstance(bare(field.type), inspect.IntType) else type
            parameters.append(
                click.Argument([f"bare_{field.name}"], False, metavar=metavar, type=type)
            )
        parameters.append(
            _option(field, hidden=field.name in positional or not applies(operation, field))
        )

    def callback(**given: Any) -> None:
        arguments = {}
        for field in fields:
            value = given.pop(field.name)
            if (plain := given.pop(f"bare_{field.name}", None)) is not None:
                if value is not None and value != ():
                    raise click.UsageError(f"{field.name} was given twice.")
                value = _standard_input() if (field.name, plain) == ("text", "-") else plain
                value = (
                    (value,)
                    if isinstance(bare(field.type), inspect.ListType | inspect.DictType)
                    else value
                )
            if value is not None and value is not False and value != ():
                arguments[field.name] = _converted(field, value)
            elif field.required:
                is_bare = field.name in positional
                raise click.UsageError(
                    f"Missing {field.name.upper() if is_bare else _flag(field)}."
                )
        run(click.get_current_context().obj, operation.name, arguments, **given)

    about = [
        f"{field.name.upper()}: {description(field)}"
        for field in fields
        if field.name in positional
    ]
    return click.Command(
        name,
        params=[*parameters, *extras, *global_options()],
        callback=callback,
        help="\n\n".join([operation.summary, *about]),
    )


def arguments_of(operation: Operation[..., Any]) -> list[inspect.Field]:
    """The operation's own arguments, then those that every operation takes."""
    struct = inspect.type_info(operation.arguments)
    assert isinstance(struct, inspect.StructType)
    fields = (msgspec.structs.replace(it, name=it.encode_name) for it in struct.fields)
    return sorted(fields, key=lambda field: field.name in ("key", "time", "at"))


def applies(operation: Operation[..., Any], field: inspect.Field) -> bool:
    """Whether an argument does anything here. Those that every operation takes may not."""
    writes = operation.effect != "read" and not operation.name.startswith(
        ("ledger.", "world.write")
    )
    return {
        "at": operation.takes_at,
        "key": writes or operation.effect == "destructive",
        "time": writes
        or operation.name in ("quest.list", "saga.animus", "ledger.series", "ledger.browse"),
    }.get(field.name, True)


def description(field: inspect.Field) -> str:
    notes = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
    return str((notes or {}).get("description", ""))


def _flag(field: inspect.Field) -> str:
    return "--" + field.name.replace("_", "-")


def _option(field: inspect.Field, hidden: bool) -> click.Option:
    kind, choices, help = bare(field.type), choices_in(field.type), description(field)
    settings: dict[str, Any] = {"metavar": _METAVARS.get(field.name)}
    if isinstance(kind, inspect.BoolType):
        settings = {"is_flag": True}
    elif isinstance(kind, inspect.IntType):
        settings = {"type": int, "metavar": "N"}
    elif isinstance(kind, inspect.ListType):
        settings = {"multiple": True, "metavar": "TEXT" if field.name in _SENTENCES else "A,B"}
    elif isinstance(kind, inspect.DictType):
        numeric = isinstance(bare(kind.value_type), inspect.IntType)
        settings = {"multiple": True, "metavar": "NAME=N,…" if numeric else "NAME=TEXT"}
    elif field.name in PATHS:
        settings["type"] = click.Path(readable=False)
    if choices:
        help += f" From: {', '.join(choices)}."
        settings["shell_complete"] = lambda _, __, start: [
            c for c in choices if c.startswith(start)
        ]
    if field.required:
        help += " [required]"
    elif field.default is not None and field.default is not False:
        help += f" [default: {field.default}]"
    return click.Option([_flag(field), field.name], help=help, hidden=hidden, **settings)


def _converted(field: inspect.Field, value: Any) -> Any:
    """Lists and objects, from repeated options, commas or JSON."""
    if field.name == "tokens":
        return _json_or_text(value)
    if not isinstance(value, tuple):
        is_json = isinstance(bare(field.type), inspect.AnyType) and value.startswith(("[", "{"))
        return _json_or_text(value) if is_json else value
    try:
        if len(value) == 1 and value[0].startswith(("[", "{")):
            return msgspec.json.decode(value[0])
        kind = bare(field.type)
        assert isinstance(kind, inspect.ListType | inspect.DictType)
        is_list = isinstance(kind, inspect.ListType)
        inner = kind.item_type if isinstance(kind, inspect.ListType) else kind.value_type
        readers: dict[type, Callable[[str], Any]] = {
            inspect.IntType: int,
            inspect.AnyType: _json_or_text,
        }
        read = readers.get(type(bare(inner)), str.strip)
        # In an object, a comma starts another entry only if a name and = follow it.
        comma = "," if is_list or read is int else ",(?=[^,=]+=)"
        if field.name not in _SENTENCES:
            value = tuple(item for each in value for item in re.split(comma, each) if item.strip())
        if is_list:
            return [read(item) for item in value]
        return {name.strip(): read(it) for name, it in (item.split("=", 1) for item in value)}
    except (ValueError, RecursionError):
        raise click.UsageError(
            f"{_flag(field)}: cannot read {quoted(','.join(value))}. See --help for its form."
        ) from None


def _json_or_text(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def _standard_input() -> str:
    from dreamledger.adapters.files.text import open_text

    with open_text("-", newline="") as stream:
        text = stream.read(limits.TEXT_CHARS + 4)
    return text.removesuffix("\n").removesuffix("\r")
