"""Memory's ports, with their adapters. None of them loads a library until it is used."""

from __future__ import annotations

from collections.abc import Iterator

from dreamledger.adapters.search.fts import FtsIndex
from dreamledger.adapters.search.models import ConfiguredSearch
from dreamledger.adapters.search.vectors import LanceIndex
from dreamledger.adapters.store.caches import Caches
from dreamledger.domain.memory.policy import Policy
from dreamledger.engine.ports import Progress
from dreamledger.features.memory.ports import MemoryPorts, Read, Said, Skipped


def wire_memory(caches: Caches, policy: Policy, progress: Progress, models: bool) -> MemoryPorts:
    def read(path: str) -> Iterator[Said | Skipped | Read]:
        from dreamledger.adapters.importers.folders import read_path

        return read_path(path, progress)

    vectors = caches.folder("vectors")
    return MemoryPorts(
        keywords=FtsIndex(caches.folder("keywords")),
        vectors=LanceIndex(vectors),
        models=ConfiguredSearch(policy if models else None, vectors.path / "no-model.json"),
        read=read,
    )
