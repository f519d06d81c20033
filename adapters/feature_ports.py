"""The adapters of the features' ports. Each is imported only when a handler asks for it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from dreamledger.adapters.config import Config
    from dreamledger.adapters.postgres.store import PostgresStore
    from dreamledger.adapters.search.vectors import VectorStore
    from dreamledger.adapters.store.caches import Caches
    from dreamledger.adapters.store.sqlite import SqliteStore
    from dreamledger.domain.dream.settings import DreamSettings
    from dreamledger.domain.memory.policy import Policy
    from dreamledger.engine.ports import Scratch
    from dreamledger.features.dream.ports import Cells, Mirrors
    from dreamledger.features.history.sql import SqlEngine
    from dreamledger.features.memory.ports import (
        Background,
        HookSpool,
        KeywordIndex,
        Locator,
        Origins,
        Sources,
        VectorIndex,
    )
    from dreamledger.features.progress.ports import Stash
    from dreamledger.features.sessions.ports import SessionFiles, SessionIndex
    from dreamledger.features.table.ports import Documents, Keys, Libraries, Statistics, Worlds
    from dreamledger.features.trees.ports import TitleStash, Vault
    from dreamledger.features.upkeep.ports import Files
    from dreamledger.projections.ledger import Progress
    from dreamledger.projections.models import Models, SearchModels, TreeVectors
    from dreamledger.projections.relations import Projection, Relations

T = TypeVar("T")


class FeaturePorts:
    """Each private method provides the port that it is annotated to return."""

    def __init__(
        self,
        folder: Path,
        settings: Config,
        caches: Caches,
        local: SqliteStore,
        server: PostgresStore | None,
        progress: Progress,
        search_models: bool,
        projections: Sequence[Projection],
        background: Background,
    ) -> None:
        self.background = background
        self.folder, self.settings, self.caches, self.local, self.server = (
            folder,
            settings,
            caches,
            local,
            server,
        )
        self.progress, self.search_models, self.projections = progress, search_models, projections
        self.made: dict[type, Any] = {}

    def adapter(self, port: type[T]) -> T:
        if port not in self.made:
            methods = filter(callable, vars(FeaturePorts).values())
            [provide] = (it for it in methods if it.__annotations__["return"] == port.__name__)
            self.made[port] = provide(self)
        made: T = self.made[port]
        return made

    @cached_property
    def vectors(self) -> VectorStore:
        from dreamledger.adapters.search.vectors import VectorStore

        folder = self.caches.folder
        return VectorStore(folder("vectors"), folder("nearest"), former=folder("trees"))

    def _background(self) -> Background:
        return self.background

    def _policy(self) -> Policy:
        return self.settings.memory

    def _dream_settings(self) -> DreamSettings:
        return self.settings.dream

    def _origins(self) -> Origins:
        from dreamledger.adapters.importers.origins import OnDisk

        return OnDisk()

    def _locator(self) -> Locator:
        from dreamledger.adapters.projects import locate

        return locate

    def _hook_spool(self) -> HookSpool:
        from dreamledger.adapters.hooks.spool import Spool

        return Spool(self.folder)

    def _keyword_index(self) -> KeywordIndex:
        from dreamledger.adapters.search.fts import FtsIndex

        return FtsIndex(self.caches.folder("keywords"))

    def _vector_index(self) -> VectorIndex:
        return self.vectors

    def _search_models(self) -> SearchModels:
        from dreamledger.adapters.search.models import ConfiguredSearch

        return ConfiguredSearch(
            self.settings.memory if self.search_models else None,
            self.caches.folder("vectors").path / "no-model.json",
        )

    def _sources(self) -> Sources:
        from dreamledger.adapters.importers.folders import read_path

        return partial(read_path, progress=self.progress)

    def _session_index(self) -> SessionIndex:
        from dreamledger.adapters.sessions.index import SqliteSessions

        return SqliteSessions(self.caches.folder("sessions"))

    def _session_files(self) -> SessionFiles:
        from dreamledger.adapters.sessions.files import LocalSessionFiles

        return LocalSessionFiles()

    def _models(self) -> Models:
        from dreamledger.adapters.models.configured import ConfiguredModels

        return ConfiguredModels(self.settings.models)

    def _cells(self) -> Cells:
        from dreamledger.adapters.search.cells import SqliteCells

        return SqliteCells(self.caches.folder("cells"))

    def _mirrors(self) -> Mirrors:
        from dreamledger.adapters.mirrors.files import FileMirrors

        return FileMirrors(self.folder)

    def _stash(self) -> Stash:
        from dreamledger.adapters.store.stash import FileStash

        return FileStash(self.caches.folder("titles"))

    def _tree_vectors(self) -> TreeVectors:
        return self.vectors

    def _title_stash(self) -> TitleStash:
        from dreamledger.adapters.store.stash import FileStash

        return FileStash(self.caches.folder("note-titles"))

    def _vault(self) -> Vault:
        from dreamledger.adapters.trees.vault import MarkdownVault

        return MarkdownVault()

    def _keys(self) -> Keys:
        from dreamledger.adapters.table.keys import KeyFile

        return self.server or KeyFile(self.folder)

    def _libraries(self) -> Libraries:
        from dreamledger.adapters.table.libraries import LibraryFiles

        return LibraryFiles(self.folder)

    def _worlds(self) -> Worlds:
        from dreamledger.adapters.table.worlds import WorldFolders

        return WorldFolders(self.folder)

    def _documents(self) -> Documents:
        from dreamledger.adapters.table.documents import LocalDocuments

        return LocalDocuments()

    def _statistics(self) -> Statistics:
        from dreamledger.adapters.table.statistics import select

        return select

    def _relations(self) -> Relations:
        from dreamledger.projections.relations import Relations

        return Relations(self.local.schema, self.projections)

    def _sql_engine(self) -> SqlEngine:
        from dreamledger.adapters.sql.tables import DuckTables

        return DuckTables(
            self.caches.folder("sql"),
            self.folder,
            self._relations().tables,
            self.settings.sql_timeout,
        )

    def _scratch(self) -> Scratch:
        from dreamledger.adapters.files.local import LocalFiles

        return LocalFiles(self.local, self.progress)

    def _files(self) -> Files:
        from dreamledger.adapters.files.local import LocalFiles

        if self.server:
            from dreamledger.adapters.postgres.files import PostgresFiles

            return PostgresFiles(self.server, self.folder, self.progress)
        return LocalFiles(self.local, self.progress)
