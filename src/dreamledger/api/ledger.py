"""An open ledger, as Python programs use it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any, Generic, Self, TypeVar, cast, get_args

import msgspec

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.faults import warn
from dreamledger.adapters.files.jsonl import read_values
from dreamledger.adapters.plugins import Plugins
from dreamledger.adapters.replies import masking_notice
from dreamledger.adapters.resident.client import WhileOpen
from dreamledger.api.recorder import Recorder
from dreamledger.api.run import Run
from dreamledger.domain.ledger.declaration import Domain
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.bulk import Appended, Request
from dreamledger.engine.execute import Engine
from dreamledger.engine.operations import Caller, Operations
from dreamledger.features.dream.operations import DreamOperations
from dreamledger.features.history.operations import HistoryOperations
from dreamledger.features.memory.ingest import IngestOperations
from dreamledger.features.memory.learn import LearnOperations
from dreamledger.features.memory.operations import MemoryOperations
from dreamledger.features.memory.recall import RecallOperations
from dreamledger.features.progress.operations import ProgressOperations, QuestOperations
from dreamledger.features.sagas.operations import SagaOperations
from dreamledger.features.sessions.audit import AuditOperations
from dreamledger.features.sessions.operations import SessionOperations
from dreamledger.features.sessions.record import RecordOperations
from dreamledger.features.table.operations import TableOperations
from dreamledger.features.table.turns import TurnOperations
from dreamledger.features.table.world import CanonOperations, LibraryOperations, WorldOperations
from dreamledger.features.trees.operations import TreeOperations
from dreamledger.features.upkeep.operations import UpkeepOperations
from dreamledger.projections.relations import Projection

G = TypeVar("G", bound=Operations)


class Group(Generic[G]):
    """The methods that share the first half of their name, as in `ledger.memory.observe`."""

    def __init__(self, methods: type[G]) -> None:
        self._methods = methods

    def __get__(self, ledger: Caller | None, owner: type | None = None) -> G:
        # On the class, as `help` and mocks look it up.
        return cast(G, self._methods) if ledger is None else self._methods(ledger)


class Memory(MemoryOperations, LearnOperations, RecallOperations, IngestOperations):
    pass


class Session(RecordOperations, SessionOperations):
    pass


class Table(TurnOperations, TableOperations):
    pass


class OfTheLedger(HistoryOperations, UpkeepOperations, AuditOperations):
    pass


def add_own_groups(ledger: Caller, engine: Engine) -> None:
    """Those of the user's own domains."""
    for group in engine.operations.groups:
        if group != "ledger" and not hasattr(type(ledger), group):
            setattr(ledger, group, type(group, tuple(engine.operations.classes(group)), {})(ledger))


class Ledger(OfTheLedger):
    """An open ledger, from `dreamledger.open`. Threads and other processes may use it at once."""

    memory, dream, saga = Group(Memory), Group(DreamOperations), Group(SagaOperations)
    quest, progress = Group(QuestOperations), Group(ProgressOperations)
    table, canon = Group(Table), Group(CanonOperations)
    world, library = Group(WorldOperations), Group(LibraryOperations)
    tree, session = Group(TreeOperations), Group(Session)

    def __init__(self, engine: Engine, role: Role) -> None:
        self._engine, self._role = engine, role
        add_own_groups(self, engine)

    def _execute(self, name: str, given: Mapping[str, Any]) -> Any:
        reply = self._engine.execute(self._role, name, given)
        if reply.masked and not hasattr(reply.result, "masked"):
            warn(f"{name}: {masking_notice(reply.masked)}")
        return reply.result

    @property
    def recorder(self) -> Recorder:
        """The store as an eventsourcing recorder, for reading."""
        if self._role == "player":
            raise Refused("forbidden", "The recorder shows every event, so it is not the player's.")
        return Recorder(self._engine)

    def call(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        """Runs an operation by name, and gives its result as JSON would hold it."""
        result = self._execute(name, arguments)
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(result))
        return plain

    def append(self, operations: Iterable[Mapping[str, Any]] | str | PathLike[str]) -> Appended:
        """Applies write operations, given as `{"op": name, ...}` or as a file: all, or none."""
        requests: Iterable[Request]
        if isinstance(operations, str | PathLike):
            requests = read_values(fspath(operations), self._engine.ports.progress)
        else:
            requests = ((f"operation {n}", each) for n, each in enumerate(operations, 1))
        return self._engine.append(self._role, requests)

    def run(
        self,
        id: str | None = None,
        *,
        project: str | None = None,
        rerun: str | None = None,
        live_from: int | str | None = None,
    ) -> Run:
        """A session of your own program, for `with`. Decorated calls inside it are recorded.

        With `rerun`, they get that session's answers instead, until the step `live_from`.
        """
        return Run(self, id, project, rerun, live_from)

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open(
    path: str | PathLike[str] | None = None,
    *,
    role: Role = "owner",
    create: bool = False,
    domains: Iterable[Domain] = (),
    projections: Iterable[Projection] = (),
) -> Ledger:
    """Opens the ledger in a folder: `path`, else `DREAMLEDGER_DIR`, else the user's data folder.

    The first write creates the ledger, and reading before that is an error. With `create` it is
    made at once, for a program that begins by reading. `domains` and `projections` are your own;
    `dreamledger.extend` has what they are made of.
    """
    if role not in get_args(Role):
        raise InvalidInput(
            "invalid_argument", f"role is owner, agent or player, not {quoted(role)}."
        )
    plugins = Plugins(list(domains), list(projections))
    engine = open_engine(path, plugins=plugins, background=WhileOpen)
    if create:
        engine.create()
    return Ledger(engine, role)
