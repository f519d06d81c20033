"""The table's ports, with their adapters."""

from __future__ import annotations

from pathlib import Path

from dreamledger.adapters.store.caches import Caches
from dreamledger.app.table.ports import TablePorts


def wire_table(folder: Path, caches: Caches) -> TablePorts:
    return TablePorts()
