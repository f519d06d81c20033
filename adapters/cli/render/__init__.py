"""Results for people: the only part of a command that is written by hand."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.cli.render import (
    dream,
    history,
    memory,
    progress,
    sagas,
    table,
    trees,
    upkeep,
)
from dreamledger.adapters.cli.terminal import Terminal

RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    **memory.RENDERERS,
    **table.RENDERERS,
    **progress.RENDERERS,
    **sagas.RENDERERS,
    **dream.RENDERERS,
    **trees.RENDERERS,
    **history.RENDERERS,
    **upkeep.RENDERERS,
}
