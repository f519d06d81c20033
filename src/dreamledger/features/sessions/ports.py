"""What sessions need from the world."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from dreamledger.domain.ledger.record import Entry
from dreamledger.engine.ports import ProjectionStore
from dreamledger.projections.sessions.rows import Rows, SessionRow, StepRow


class Within(NamedTuple):
    """The steps up to a position. With `projects`, only theirs; 0 stands for no project."""

    upto: int
    projects: Sequence[int] | None = None


class Totals(NamedTuple):
    steps: int
    started: float
    ended: float
    prompts: int
    tool_calls: int
    errors: int
    subagent_calls: int
    tokens: int
    files: int
    title: str | None
    project: int | None


class SessionIndex(ProjectionStore[Entry], Rows, Protocol):
    def listed(self, within: Within, since: float) -> Iterator[SessionRow]:
        """The one with the latest step first."""

    def beginning(self, prefix: str, within: Within, limit: int) -> list[SessionRow]: ...

    def neighbours(self, session: str) -> list[str]:
        """The ids on each side of one, in their order."""

    def totals(self, session: str, within: Within) -> Totals | None: ...

    def page(self, session: str, within: Within, after: int, limit: int) -> list[StepRow]:
        """The steps that follow the one at `after`, in the order that they were taken."""

    def before(self, row: StepRow, kinds: Sequence[str]) -> StepRow | None:
        """The last step of these kinds before this one, other than a subagent's."""

    def of_kind(self, session: str, within: Within, kind: str) -> list[StepRow]: ...

    def holding(self, positions: Sequence[int], kinds: Sequence[str]) -> set[str]:
        """The sessions in which one of these events begins or ends a step of these kinds."""

    def changing(self, name: str, within: Within) -> Iterator[tuple[str, StepRow]]:
        """Each path with this last part, and the step that changed it. Latest first."""

    def touched(self, after: int, upto: int) -> Iterator[StepRow]:
        """The steps that began, or last changed, in (after, upto]."""


class SessionFiles(Protocol):
    def whole_path(self, path: str) -> tuple[str, bool]:
        """A path as it is meant from where this process stands, and whether it is there."""

    def write(self, file: str, content: Iterator[str], mark: str) -> None:
        """A file that exists is replaced only if it begins with `mark`."""
