"""The one place where ports meet their adapters. Tests call it too."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from functools import cache
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dreamledger.adapters import config
from dreamledger.adapters.projects import locate
from dreamledger.adapters.store.anchors import AnchorFiles
from dreamledger.adapters.store.caches import Caches
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.engine.execute import Engine
from dreamledger.engine.ports import Files, Ports, Progress, SqlEngine, Stash
from dreamledger.replay.history import Reached, unwatched

if TYPE_CHECKING:
    from dreamledger.adapters.postgres.store import PostgresStore
    from dreamledger.features.dream.ports import DreamPorts
    from dreamledger.features.memory.ports import HookSpool, MemoryPorts
    from dreamledger.features.table.ports import TablePorts
    from dreamledger.features.trees.ports import TreePorts
    from dreamledger.projections.models import Models


def _now() -> datetime:
    return datetime.now(UTC)


def _no_progress(label: str, total: int) -> AbstractContextManager[Reached]:
    return nullcontext(unwatched)


def _postgres(url: str, folder: Path, lock_timeout: float) -> PostgresStore:
    try:
        from dreamledger.adapters.postgres.store import PostgresStore
    except ImportError:
        raise InvalidInput(
            "bad_config", "PostgreSQL needs an extra: pip install 'dreamledger[postgres]'."
        ) from None
    return PostgresStore(url, folder, lock_timeout)


def open_engine(
    folder: str | os.PathLike[str] | None,
    *,
    clock: Callable[[], datetime] = _now,
    entropy: Callable[[int], bytes] = os.urandom,
    progress: Progress = _no_progress,
    lock_timeout: float = inf,
    search_models: bool = True,
) -> Engine:
    """Touches nothing on disk but `config.toml`.

    A caller in a hurry may wait less for a lock than that says, and do without search models.
    """

    def wire(folder: Path) -> Ports:
        settings = config.load(folder)
        timeout, policy = min(settings.lock_timeout, lock_timeout), settings.memory
        server = _postgres(settings.store, folder, timeout) if settings.store else None
        anchors = AnchorFiles(folder, server.place if server else None)
        caches = Caches(folder, timeout)
        local = SqliteStore(folder, timeout, lambda: anchors.read(None))

        @cache
        def memory() -> MemoryPorts:
            from dreamledger.adapters.search.wiring import wire_memory

            return wire_memory(caches, policy, progress, search_models)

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
            from dreamledger.features.dream.ports import DreamPorts

            cells = SqliteCells(caches.folder("cells"))
            return DreamPorts(settings.dream, cells, FileMirrors(folder))

        @cache
        def trees() -> TreePorts:
            from dreamledger.adapters.trees.wiring import wire_trees

            return wire_trees(folder, caches)

        def titles() -> Stash:
            from dreamledger.adapters.store.stash import FileStash

            return FileStash(caches.folder("titles"))

        def files() -> Files:
            from dreamledger.adapters.files.local import LocalFiles

            if server is None:
                return LocalFiles(local, progress)
            from dreamledger.adapters.postgres.files import PostgresFiles

            return PostgresFiles(server, folder, progress)

        def spool() -> HookSpool:
            from dreamledger.adapters.hooks.spool import Spool

            return Spool(folder)

        @cache
        def table() -> TablePorts:
            from dreamledger.adapters.table.wiring import wire_table

            ports = wire_table(folder)
            return replace(ports, keys=server) if server else ports

        return Ports(
            store=server or local,
            anchors=anchors,
            snapshots=SqliteSnapshots(caches.folder("snapshots")),
            memory=memory,
            sql=sql,
            titles=titles,
            files=files,
            spool=spool,
            close_caches=caches.close,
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
            policy=policy,
            locate=locate,
        )

    return Engine(wire(config.ledger_folder(folder)))
