"""The table's ports, with their adapters."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from dreamledger.adapters.table.keys import KeyFile
from dreamledger.features.table.ports import Documents, Libraries, TablePorts, Worlds

if TYPE_CHECKING:
    from dreamledger.projections.table.fairness import Select


def wire_table(folder: Path) -> TablePorts:
    def libraries() -> Libraries:
        from dreamledger.adapters.table.libraries import LibraryFiles

        return LibraryFiles(folder)

    def worlds() -> Worlds:
        from dreamledger.adapters.table.worlds import WorldFolders

        return WorldFolders(folder)

    def documents() -> Documents:
        from dreamledger.adapters.table.documents import LocalDocuments

        return LocalDocuments()

    def statistics() -> Select:
        from dreamledger.adapters.table.statistics import select

        return select

    return TablePorts(
        keys=KeyFile(folder),
        libraries=libraries,
        worlds=worlds,
        documents=documents,
        statistics=statistics,
    )
