"""The one place where ports meet their adapters. Tests call it too."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from functools import partial
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dreamledger.adapters import config
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.feature_ports import FeaturePorts
from dreamledger.adapters.plugins import Plugins
from dreamledger.adapters.resident.client import Starter
from dreamledger.adapters.store.anchors import AnchorFiles
from dreamledger.adapters.store.caches import Caches
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.schema import Schema
from dreamledger.engine.execute import Engine
from dreamledger.engine.operations import OperationTable
from dreamledger.engine.ports import Ports
from dreamledger.features.domains import BUILT_IN, Context
from dreamledger.projections.ledger import Progress, Reached
from dreamledger.replay.history import unwatched

if TYPE_CHECKING:
    from dreamledger.adapters.postgres.store import PostgresStore


_now = partial(datetime.now, UTC)


def _no_progress(label: str, total: int) -> AbstractContextManager[Reached]:
    return nullcontext(unwatched)


def _postgres(url: str, folder: Path, lock_timeout: float, schema: Schema[Any]) -> PostgresStore:
    try:
        from dreamledger.adapters.postgres.store import PostgresStore
    except ImportError:
        raise InvalidInput(
            "bad_config", "PostgreSQL needs an extra: pip install 'dreamledger[postgres]'."
        ) from None
    return PostgresStore(url, folder, lock_timeout, schema)


def _finish_erasure(context: Context) -> None:
    from dreamledger.features.upkeep.erasure import finish

    finish(context)


def open_engine(
    folder: str | os.PathLike[str] | None,
    *,
    plugins: Plugins | None = None,
    clock: Callable[[], datetime] = _now,
    entropy: Callable[[int], bytes] = os.urandom,
    progress: Progress = _no_progress,
    lock_timeout: float = inf,
    search_models: bool = True,
    background: Callable[[Path, config.Config], Starter] = Starter,
) -> Engine:
    """Touches nothing on disk but `config.toml`.

    A caller in a hurry may wait less for a lock than that says, and do without search models.
    `background` says how it stands to the process that indexes for it.
    """
    settings = config.load(home := config.ledger_folder(folder))
    loaded = (plugins or Plugins()).joined_by(settings.plugins)
    schema: Schema[Any] = Schema([*BUILT_IN, *loaded.domains])

    def wire(folder: Path, settings: config.Config | None = None) -> Ports:
        settings = settings or config.load(folder)
        timeout = min(settings.lock_timeout, lock_timeout)
        server = _postgres(settings.store, folder, timeout, schema) if settings.store else None
        anchors = AnchorFiles(folder, server.place if server else None)
        local = SqliteStore(folder, timeout, schema, partial(anchors.read, None))
        caches, store = Caches(folder, timeout), server or local
        # A process without the plugins has another state, and must not overwrite these.
        name = f"snapshots-{schema.version:x}" if loaded.domains else "snapshots"
        snapshots = SqliteSnapshots(caches.folder(name), schema)
        starter = background(folder, settings)
        starter.is_off |= caches.are_passing
        features = FeaturePorts(
            folder,
            settings,
            caches,
            local,
            server,
            progress,
            search_models,
            loaded.projections,
            starter,
        )

        def close() -> None:
            for each in (starter, snapshots, caches, store):
                each.close()

        return Ports(
            store=store,
            anchors=anchors,
            snapshots=snapshots,
            adapter=features.adapter,
            clock=clock,
            entropy=entropy,
            zone=settings.zone,
            progress=progress,
            elsewhere=lambda other: wire(user_path(other)),
            again=partial(wire, folder),
            close=close,
        )

    return Engine(wire(home, settings), OperationTable(schema.domains), _finish_erasure)
