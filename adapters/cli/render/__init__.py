"""Results for people: the only part of a command that is written by hand."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from dreamledger.adapters.cli.terminal import Terminal
from dreamledger.features.registry import HOMES, OPERATIONS


def renderer(name: str) -> Callable[[Terminal, Any], None]:
    """A module here is named after the one that holds its operations, up to any underscore."""
    group = name.partition(".")[0]
    for module in HOMES.get(group, HOMES["ledger"]):
        known = import_module(
            f"{__name__}.{'recall' if module == 'memory.recall' else module.partition('.')[0]}"
        ).RENDERERS
        if found := known.get(name) or (name in OPERATIONS and known.get(OPERATIONS[name].result)):
            render: Callable[[Terminal, Any], None] = found
            return render
    raise KeyError(name)
