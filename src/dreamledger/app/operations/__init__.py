"""The operation table. The Python API, the command line and the reference all derive from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dreamledger.app.operation import Operation
from dreamledger.app.operations import (
    dream,
    history,
    memory,
    progress,
    recall,
    sagas,
    table,
    trees,
    upkeep,
)
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted

OPERATIONS: dict[str, Operation[..., Any]] = {
    row.name: row
    for module in (memory, recall, table, progress, sagas, dream, trees, history, upkeep)
    for row in vars(module).values()
    if isinstance(row, Operation)
}
GROUPS = memory.GROUPS | table.GROUPS | progress.GROUPS | trees.GROUPS | dream.GROUPS | sagas.GROUPS
"""What each first half of an operation's name stands for. `ledger` is the rest."""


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
