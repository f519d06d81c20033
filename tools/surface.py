"""Prints the public surface. A release may add to it, and may take nothing away."""

import inspect as python
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec import inspect
from reference import SOURCES, error_codes

import dreamledger
from dreamledger.adapters.cli.main import cli
from dreamledger.adapters.config import Config
from dreamledger.adapters.http.openapi import openapi
from dreamledger.adapters.mcp import tools
from dreamledger.domain.ledger.schema import Schema
from dreamledger.engine.validation import bare
from dreamledger.features.domains import BUILT_IN, OPERATIONS

RECORD = Path(__file__).parents[1] / "tests" / "golden" / "surface.txt"
SHARED = ("key", "time", "at")


def shape(place: str, type: inspect.Type, nested: list[inspect.StructType]) -> Iterator[str]:
    """What a value may be. A struct is named, and left in `nested` to be described once."""
    match bare(type):
        case inspect.UnionType(types=types):
            for each in types:
                yield from shape(place, each, nested)
        case inspect.LiteralType(values=values):
            yield from (f"{place} {value!r}" for value in values)
        case inspect.CollectionType(item_type=inner):
            yield from shape(f"{place}[]", inner, nested)
        case inspect.DictType(value_type=inner):
            yield from shape(f"{place}{{}}", inner, nested)
        case inspect.StructType() as struct:
            nested.append(struct)
            yield f"{place} {struct.cls.__name__}"
        case other:
            yield f"{place} {other.__class__.__name__.removesuffix('Type').lower()}"


def required(struct: Any) -> str:
    return " ".join(field.name for field in inspect.type_info(struct).fields if field.required)


def data() -> Iterator[str]:
    nested: list[inspect.StructType] = []
    for name, row in OPERATIONS.items():
        yield from (f"role {name} {role}" for role in row.roles)
        yield f"needs {name}: {required(row.arguments)}"
        for field in inspect.type_info(row.arguments).fields:
            if field.name not in SHARED:
                yield from shape(f"takes {name} {field.name}", field.type, nested)
        yield from shape(f"gives {name}", inspect.type_info(row.result), nested)
    for event in Schema(BUILT_IN).evolve:
        yield f"event {event.wire} {event.version} needs: {required(event)}"
        for field in inspect.type_info(event).fields:
            yield from shape(f"event {event.wire} {event.version} {field.name}", field.type, nested)
    yield from shape("settings", inspect.type_info(Config), nested)
    described = set()
    for struct in nested:
        if struct.cls not in described:
            described.add(struct.cls)
            for field in struct.fields:
                yield from shape(f"field {struct.cls.__name__}.{field.name}", field.type, nested)


def names() -> Iterator[str]:
    yield from (f"python {name}" for name in dreamledger.__all__)
    for module in (dreamledger.types, dreamledger.extend):
        yield from (f"{module.__name__} {name}" for name in module.__all__)
    for function in (dreamledger.open, dreamledger.Ledger.append, dreamledger.Ledger.call):
        for at, each in enumerate(python.signature(function).parameters.values()):
            place = at if each.kind <= each.POSITIONAL_OR_KEYWORD else "by name"
            yield f"python {function.__name__} {each.name} {place}"
    with dreamledger.open("no-ledger-is-made-here") as ledger:
        for name in (name for name in dir(ledger) if name[0] != "_"):
            member = getattr(ledger, name)
            verbs = [""] if callable(member) else [f".{it}" for it in dir(member) if it[0] != "_"]
            yield from (f"python Ledger.{name}{verb}" for verb in verbs)
    yield from (
        f"route {verb} {path}"
        for path, it in openapi(OPERATIONS)["paths"].items()
        for verb in it
        if "/ops/" not in path
    )
    yield from (f"error {name} {code}" for name, codes in error_codes().items() for code in codes)
    for source in (path.read_text("utf-8") for path in SOURCES):
        yield from (f"environment {it}" for it in re.findall(r'"(DREAMLEDGER_\w+)"', source))
        yield from (f"path {it}" for it in re.findall(r'\bRoute\("(/[^"{]*)"', source))
    yield from (
        f"tool {name} {tool}" for name in tools.SETS for tool in tools.offered([name], OPERATIONS)
    )


def commands(command: click.Command, words: str) -> Iterator[str]:
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield f"cli {words}"
    yield from (
        f"cli {words} <{at}> {each.human_readable_name.strip('[]')}"
        for at, each in enumerate(arguments)
    )
    for each in command.params:
        if isinstance(each, click.Option) and (command is cli or each.expose_value):
            yield from (
                f"cli {words} {flag}"
                for flag in each.opts + each.secondary_opts
                if flag[2:] not in SHARED
            )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield from commands(inner, f"{words} {name}")


def folded(facts: set[str]) -> Iterator[str]:
    """Facts that differ only in their last word share a line."""
    lines: dict[str, list[str]] = {}
    for fact in sorted(facts):
        start, _, last = fact.rpartition(" ") if ":" not in fact else (fact, "", "")
        lines.setdefault(start, []).append(last)
    return (f"{start} = {' '.join(lasts)}".rstrip(" =") for start, lasts in lines.items())


def facts_in(surface: str) -> set[tuple[str, str]]:
    lines = (line.partition(" = ") for line in surface.splitlines())
    return {(start, word) for start, _, words in lines for word in words.split(" ")}


if __name__ == "__main__":
    now = "\n".join(folded({*data(), *names(), *commands(cli, "dreamledger")})) + "\n"
    if sys.argv[1:] != ["--record"]:
        print(now, end="")
    elif lost := facts_in(RECORD.read_text("utf-8")) - facts_in(now):
        sys.exit(f"This breaks programs written against a release: {sorted(lost)}")
    else:
        RECORD.write_text(now, "utf-8")
