"""The operation table. The Python API, the command line and the reference all derive from it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.engine.operations import Operation

HOMES = {
    "memory": ("memory.operations", "memory.recall", "memory.ingest"),
    "dream": ("dream.operations",),
    "table": ("table.vitals", "table.operations"),
    "canon": ("table.world",),
    "world": ("table.world",),
    "library": ("table.world",),
    "quest": ("progress.operations",),
    "progress": ("progress.operations",),
    "saga": ("sagas.operations",),
    "tree": ("trees.operations",),
    "ledger": ("history.operations", "upkeep.operations", "table.operations"),
}
"""For the first half of an operation's name, the modules to look in, the most used first."""


@cache
def _rows_in(module: str) -> dict[str, Operation[..., Any]]:
    found = vars(import_module(f"dreamledger.features.{module}")).values()
    return {row.name: row for row in found if isinstance(row, Operation)}


class _Table(Mapping[str, Operation[..., Any]]):
    """Loads no more modules than it takes to find a name."""

    def __getitem__(self, name: str) -> Operation[..., Any]:
        for module in HOMES.get(name.partition(".")[0], ()):
            if name in (rows := _rows_in(module)):
                return rows[name]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        for group, modules in HOMES.items():
            for module in sorted(modules, key=lambda module: "_" in module):  # Offshoots last.
                yield from (name for name in _rows_in(module) if name.startswith(f"{group}."))

    def __len__(self) -> int:
        return sum(1 for _ in self)


OPERATIONS: Mapping[str, Operation[..., Any]] = _Table()


def about_group(group: str) -> str:
    return str(import_module(f"dreamledger.features.{HOMES[group][0]}").GROUPS.get(group, ""))


@cache
def operation_named(name: str) -> Operation[..., Any]:
    try:
        return OPERATIONS[name]
    except KeyError:
        hint = did_you_mean(name, OPERATIONS) or " `dreamledger --help` lists them."
        raise InvalidInput(
            "unknown_operation", f"There is no operation {quoted(name)}.{hint}"
        ) from None


def operation_in(request: Any) -> tuple[Operation[..., Any], dict[str, Any]]:
    """The operation that a request names, and the arguments it gives."""
    if not isinstance(request, dict) and not isinstance(request, Mapping):
        raise InvalidInput("malformed", 'An operation is an object, such as {"op": "quest.list"}.')
    given = dict(request)
    name = given.pop("op", None)
    if not isinstance(name, str):
        raise InvalidInput("malformed", 'It needs "op": the name of an operation, as a string.')
    return operation_named(name), given
