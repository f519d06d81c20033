"""Results for people: the only part of a command that is written by hand."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import msgspec

from dreamledger.adapters.cli.terminal import Terminal
from dreamledger.features.domains import OPERATIONS


def renderer(name: str, result: type) -> Callable[[Terminal, Any], None]:
    """By the operation's name or its type of result, in the module named after its feature."""
    if name in OPERATIONS or name == "append":
        feature = OPERATIONS[name].module.split(".")[2] if name in OPERATIONS else "upkeep"
        with suppress(ModuleNotFoundError):
            known = import_module(f"{__name__}.{feature}").RENDERERS
            render: Callable[[Terminal, Any], None] = known.get(name) or known.get(result) or plain
            return render
    return plain


def plain(out: Terminal, result: Any) -> None:
    """Field by field, for a result that has no renderer of its own."""
    value = msgspec.to_builtins(result, str_keys=True)
    for name, it in value.items() if isinstance(value, dict) else [("result", value)]:
        out.say(f"{name}: {it if isinstance(it, str) else msgspec.json.encode(it).decode()}")
