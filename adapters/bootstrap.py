"""The one place where ports meet their adapters. Tests call it too."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dreamledger.adapters import config
from dreamledger.adapters.projects import project_of
from dreamledger.adapters.store.caches import Caches
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.app.execute import Engine
from dreamledger.app.ports import Files, Ports, Progress, SqlEngine
from dreamledger.replay.history import Reached, unwatched

if TYPE_CHECKING:
    from dreamledger.app.dream.ports import DreamPorts
    from dreamledger.app.memory.ports import MemoryPorts
    from dreamledger.app.models import Models
    from dreamledger.app.table.ports import TablePorts
    from dreamledger.app.trees.ports import TreePorts


def _now() -> datetime:
    return datetime.now(UTC)


def _no_progress(label: str, total: int) -> AbstractContextManager[Reached]:
    return nullcontext(unwatched)


def open_engine(
    folder: str | os.PathLike[str] | None,
    *,
    clock: Callable[[], datetime] = _now,
    entropy: Callable[[int], bytes] = os.urandom,
    progress: Progress = _no_progress,
) -> Engine:
    """Touches nothing on disk but `config.toml`."""

    def wire(folder: Path) -> Ports:
        settings = config.load(folder)
        store = SqliteStore(folder, settings.lock_timeout)
        caches = Caches(folder, settings.lock_timeout)

        @cache
        def memory() -> MemoryPorts:
            from dreamledger.adapters.search.wiring import wire_memory

            return wire_memory(caches, settings.memory, progress)

        @cache
        def sql() -> SqlEngine:
            from dreamledger.adapters.sql.tables import DuckTables

            return DuckTables(caches.folder("sql"), settings.sql_timeout)

        @cache
        def models() -> Models:
            from dreamledger.adapters.models.chat import ConfiguredModels

            return ConfiguredModels(settings.models)

        @cache
        def dream() -> DreamPorts:
            from dreamledger.adapters.mirrors.files import FileMirrors
            from dreamledger.adapters.search.cells import SqliteCells
            from dreamledger.app.dream.ports import DreamPorts

            cells = SqliteCells(caches.folder("cells"))
            return DreamPorts(settings.dream, cells, FileMirrors(folder))

        @cache
        def trees() -> TreePorts:
            from dreamledger.adapters.trees.wiring import wire_trees

            return wire_trees(folder, caches)

        def files() -> Files:
            from dreamledger.adapters.files.local import LocalFiles

            return LocalFiles(store, progress)

        @cache
        def table() -> TablePorts:
            from dreamledger.adapters.table.wiring import wire_table

            return wire_table(folder, caches)

        return Ports(
            store=store,
            snapshots=SqliteSnapshots(caches.folder("snapshots")),
            memory=memory,
            sql=sql,
            files=files,
            table=table,
            models=models,
            dream=dream,
            trees=trees,
            again=lambda: wire(folder),
            elsewhere=lambda other: wire(config.user_path(other)),
            clock=clock,
            entropy=entropy,
            zone=settings.zone,
            progress=progress,
            policy=settings.memory,
            project_of=project_of,
        )

    return Engine(wire(config.ledger_folder(folder)))
