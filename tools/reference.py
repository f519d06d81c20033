"""Prints docs/reference.md from the operation table, the events, the errors and the limits."""

import ast
import inspect as python
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import inspect

from dreamledger.adapters.cli.derive import applies, arguments_of, description
from dreamledger.domain.ledger.schema import Schema
from dreamledger.engine.operations import Operation
from dreamledger.engine.validation import bare
from dreamledger.features.domains import BUILT_IN, OPERATIONS

ROOT = Path(__file__).parents[1]
DOMAINS = ROOT / "domain"
LAYERS = (
    "domain",
    "projections",
    "replay",
    "adapters",
    "src/dreamledger/engine",
    "src/dreamledger/features",
    "src/dreamledger/api",
)
SOURCES = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
ERRORS = {"InvalidInput": 2, "Refused": 1, "StorageError": 1}
SHARED = ("key", "time", "at")
INTRODUCTION = """# Reference

`make reference` writes this page from the code.

## Operations

`memory.observe` is `dreamledger memory observe` on the command line, and `ledger.memory.observe()`
in Python. `ledger.verify` is `dreamledger verify`, and `ledger.verify()`. `?` marks what may be
left out. [Usage](usage.md#operations) explains `key`, `time` and `at`.
"""


def spelled(type: inspect.Type) -> str:
    match bare(type):
        case inspect.LiteralType(values=values):
            return ", ".join(f"`{value}`" for value in values)
        case inspect.UnionType(types=types):
            return " or ".join(spelled(t) for t in types if not isinstance(t, inspect.NoneType))
        case inspect.CollectionType(item_type=item):
            return f"list of {spelled(item)}"
        case inspect.DictType(value_type=value):
            return f"object of {spelled(value)}"
        case inspect.StructType() as struct:
            return f"`{outline(struct)}`"
        case other:
            return other.__class__.__name__.removesuffix("Type").lower()


def outline(type: inspect.Type, depth: int = 2) -> str:
    """The names of a value's fields, and of theirs."""
    match bare(type):
        case inspect.StructType(fields=fields) if depth:
            inner = ((field.name, outline(field.type, depth - 1)) for field in fields)
            return "{" + ", ".join(f"{n}: {it}" if it else n for n, it in inner) + "}"
        case inspect.CollectionType(item_type=item) if found := outline(item, depth):
            return f"[{found}]"
        case inspect.DictType(value_type=value) if found := outline(value, depth):
            return f"{{name: {found}}}"
    return ""


def said(shape: type) -> str:
    return " ".join((vars(shape).get("__doc__") or "").split())


def operation(row: Operation[..., Any]) -> Iterator[str]:
    fields = [field for field in arguments_of(row) if applies(row, field)]
    shared = ", ".join(f"`{field.name}`" for field in fields if field.name in SHARED)
    yield f"### {row.name}\n"
    yield f"{row.summary} Roles: {', '.join(row.roles)}.{shared and f' Takes {shared}.'}\n"
    if own := [field for field in fields if field.name not in SHARED]:
        yield "| Argument | Type | Meaning |\n|---|---|---|"
        for field in own:
            plain = field.required or field.default is None or field.default is False
            default = "" if plain else f" Default: {field.default}."
            name = field.name + "?" * (not field.required)
            meaning = (description(field) + default).replace("|", "\\|")
            yield f"| `{name}` | {spelled(field.type)} | {meaning} |"
        yield ""
    yield f"Result: `{outline(inspect.type_info(row.result))}` {said(row.result)}".rstrip() + "\n"


def limits(path: Path) -> Iterator[str]:
    """Each constant with the docstring under it."""
    module = import_module(f"dreamledger.domain.{path.parent.name}.limits")
    body = ast.parse(python.getsource(module)).body
    for line, after in pairwise(body):
        match line, after:
            case ast.Assign([ast.Name(name)]), ast.Expr(ast.Constant(str(meaning))):
                yield f"| {getattr(module, name):,} | {' '.join(meaning.split())} |"


def error_codes() -> dict[str, list[str]]:
    """By class of error, the codes that the source raises it with."""
    found: dict[str, set[str]] = {name: set() for name in ERRORS}
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(ast.Name(name), [ast.Constant(str(code)), _]) if name in found:
                    found[name].add(code)
    return {name: sorted(codes) for name, codes in found.items()}


def page() -> Iterator[str]:
    yield INTRODUCTION
    for row in OPERATIONS.values():
        yield from operation(row)
    yield "## Events\n\n| Type | Version | Sealed fields | Notes |\n|---|--:|---|---|"
    for event in Schema(BUILT_IN).evolve:
        fields = ", ".join(f"`{name}`" for name in event.__struct_fields__)
        yield f"| `{event.wire}` | {event.version} | {fields} | {said(event)} |"
    yield "\n## Errors\n\n| Python class | Exit status | Codes |\n|---|--:|---|"
    for name, codes in error_codes().items():
        yield f"| `{name}` | {ERRORS[name]} | {', '.join(f'`{code}`' for code in codes)} |"
    yield "\n## Limits\n\n| Limit | Of |\n|--:|---|"
    for path in sorted(DOMAINS.glob("*/limits.py")):
        yield from limits(path)


if __name__ == "__main__":
    print("\n".join(page()))
