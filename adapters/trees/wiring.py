"""The trees' ports, with their adapters."""

from __future__ import annotations

from pathlib import Path

from dreamledger.adapters.store.caches import Caches
from dreamledger.app.trees.ports import TreePorts


def wire_trees(folder: Path, caches: Caches) -> TreePorts:
    return TreePorts()
