"""The trees' ports, with their adapters."""

from __future__ import annotations

from pathlib import Path

from dreamledger.adapters.store.caches import Caches
from dreamledger.adapters.trees.vault import MarkdownVault
from dreamledger.adapters.trees.vectors import SqliteVectors
from dreamledger.features.trees.ports import TreePorts


def wire_trees(folder: Path, caches: Caches) -> TreePorts:
    return TreePorts(SqliteVectors(caches.folder("trees")), MarkdownVault())
