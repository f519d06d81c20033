"""Trees, for people."""

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.cli.terminal import Terminal

RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {}
