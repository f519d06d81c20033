"""The same API, awaitable. Each call runs in a thread, so the event loop never waits for a lock."""

from __future__ import annotations

from asyncio import to_thread
from collections.abc import Generator, Iterable, Mapping
from os import PathLike
from typing import Any, Self

from dreamledger.api import ledger as sync
from dreamledger.api.ledger import Group, Ledger
from dreamledger.api.recorder import Recorder
from dreamledger.api.run import Run
from dreamledger.domain.ledger.declaration import Domain
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.bulk import Appended
from dreamledger.engine.operations import Awaiting
from dreamledger.features.dream.operations import DreamOperations
from dreamledger.features.progress.operations import ProgressOperations, QuestOperations
from dreamledger.features.sagas.operations import SagaOperations
from dreamledger.features.table.world import CanonOperations, LibraryOperations, WorldOperations
from dreamledger.features.trees.operations import TreeOperations
from dreamledger.projections.relations import Projection


# For the type checker, which knows by `Awaiting` that a method gives a coroutine.
class _Memory(Awaiting, sync.Memory): ...


class _Table(Awaiting, sync.Table): ...


class _Session(Awaiting, sync.Session): ...


class _Dream(Awaiting, DreamOperations): ...


class _Saga(Awaiting, SagaOperations): ...


class _Quest(Awaiting, QuestOperations): ...


class _Progress(Awaiting, ProgressOperations): ...


class _Canon(Awaiting, CanonOperations): ...


class _World(Awaiting, WorldOperations): ...


class _Library(Awaiting, LibraryOperations): ...


class _Tree(Awaiting, TreeOperations): ...


class AsyncRun:
    """A `Run`, for `async with`."""

    def __init__(self, run: Run) -> None:
        self._run, self.id = run, run.id

    async def prompt(self, text: str, speaker: str | None = None) -> str | None:
        return await to_thread(self._run.prompt, text, speaker)

    async def reply(self, text: str) -> str | None:
        return await to_thread(self._run.reply, text)

    async def set(self, values: dict[str, Any] | None = None, /, **more: Any) -> str | None:
        return await to_thread(self._run.set, values, **more)

    async def record(self, kind: str, **fields: Any) -> str | None:
        return await to_thread(self._run.record, kind, **fields)

    async def __aenter__(self) -> Self:
        await to_thread(self._run.begin)
        self._run.enter()
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._run.leave()
        await to_thread(self._run.end, error)


class AsyncLedger(Awaiting, sync.OfTheLedger):
    """From `dreamledger.open_async`. Await it, or use it in `async with`."""

    memory, dream, saga = Group(_Memory), Group(_Dream), Group(_Saga)
    quest, progress, tree = Group(_Quest), Group(_Progress), Group(_Tree)
    table, canon, session = Group(_Table), Group(_Canon), Group(_Session)
    world, library = Group(_World), Group(_Library)

    def __init__(self, ledger: Ledger, create: bool) -> None:
        self._sync, self._create = ledger, create
        sync.add_own_groups(self, ledger._engine)

    def _execute(self, name: str, given: Mapping[str, Any]) -> Any:
        return to_thread(self._sync._execute, name, given)

    @property
    def recorder(self) -> Recorder:
        return self._sync.recorder

    async def call(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        return await to_thread(self._sync.call, name, **arguments)

    async def append(
        self, operations: Iterable[Mapping[str, Any]] | str | PathLike[str]
    ) -> Appended:
        return await to_thread(self._sync.append, operations)

    def run(
        self,
        id: str | None = None,
        *,
        project: str | None = None,
        rerun: str | None = None,
        live_from: int | str | None = None,
    ) -> AsyncRun:
        return AsyncRun(self._sync.run(id, project=project, rerun=rerun, live_from=live_from))

    async def close(self) -> None:
        await to_thread(self._sync.close)

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        if self._create:
            await to_thread(self._sync._engine.create)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def open_async(
    path: str | PathLike[str] | None = None,
    *,
    role: Role = "owner",
    create: bool = False,
    domains: Iterable[Domain] = (),
    projections: Iterable[Projection] = (),
) -> AsyncLedger:
    """As `open`, with methods to await."""
    return AsyncLedger(sync.open(path, role=role, domains=domains, projections=projections), create)
