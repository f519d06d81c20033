"""The dream that tidies memory: its pass, joined to the index of codes and to the mirrors."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager

from dreamledger.domain.dream import codes
from dreamledger.domain.dream.state import MEMORY, Sleeper
from dreamledger.domain.ledger.errors import DreamledgerError, StorageError
from dreamledger.domain.memory.policy import Policy
from dreamledger.engine.ports import CacheLost
from dreamledger.engine.projector import current, version_of
from dreamledger.features.domains import Context
from dreamledger.features.dream.mirrors import sync
from dreamledger.features.dream.ports import Cells
from dreamledger.projections.dream.memory.changes import MemoryChanges
from dreamledger.projections.dream.memory.phases import propose
from dreamledger.projections.dream.memory.statements import Statements
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.memory.turns import TYPES
from dreamledger.replay.history import rows


class MemoryDreamer(MemoryChanges):
    subject = MEMORY
    models: Sequence[tuple[str, str]] = ()

    def __init__(self, context: Context) -> None:
        super().__init__(context.now)
        self._context = context
        self._statements: Statements | None = None
        self._last: Sleeper | None = None

    def catch_up(self, trial: Plan | None) -> list[str]:
        return []

    def propose(self, plan: Plan) -> None:
        context = self._context
        self._last = plan.state.sleepers.find(MEMORY)
        read = Statements(plan.texts_at, lambda at: context.state.lessons.find(at) is not None)

        def members(cells: Collection[int], upto: int) -> dict[int, tuple[int, ...]]:
            with _coded(context, read, upto):
                return context.port(Cells).members(cells)

        propose(plan, read, members, context.port(Policy))
        self._statements = read

    def wake(self) -> list[str]:
        """The codes are indexed while the statements are at hand, so the next dream starts warm."""
        problems = self._tell_sagas() if self._statements else []
        problems += sync(self._context).problems
        try:
            if self._statements:
                with _coded(self._context, self._statements, self._context.position):
                    pass
        except (CacheLost, StorageError) as error:  # The dream is done, and must be answered.
            problems.append(f"The next dream will be slower: {error}")
        return problems

    def _tell_sagas(self) -> list[str]:
        """Of the sessions whose end no hook has seen, such as ingested ones."""
        from dreamledger.features.sagas import endings

        context, last = self._context, self._last
        try:
            since = (last.scanned, last.time) if last else (0, None)
            endings.tell(context, endings.ended(context, *since))
        except DreamledgerError as error:
            return [f"Some sessions have no saga yet, and `saga review` tells them: {error}"]
        return []


def _coded(context: Context, statements: Statements, upto: int) -> AbstractContextManager[None]:
    def coded(start: int, end: int) -> Iterator[tuple[int, codes.Code]]:
        made = [at for at, type, _ in rows(context.ports.store, start, end) if type in TYPES]
        for position, memory in sorted(context.state.memories.find_all(made).items()):
            if memory.status != "merged":
                yield position, statements.code(position, memory)

    version = version_of(context, codes.VERSION)
    return current(context, context.port(Cells), "Coding", version, coded, upto=upto)
