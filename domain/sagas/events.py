"""What happens when a run becomes a saga. A saga's id is that of its first event."""

from __future__ import annotations

from typing import Literal

from dreamledger.domain.ledger.record import Event, Instant

Kind = Literal["run", "instructional", "tactical"]
Author = Literal["rules", "model", "caller"]


class SagaBegun(Event, frozen=True):
    """Text: `task`, and the `session` of one that was told unasked.

    All of the saga follows from it, so erasing this erases that.
    """

    wire = "saga.begun"


class StepLogged(Event, frozen=True):
    """A line of a run's log, or of a procedure. Text: `text`."""

    wire = "saga.step"


class RunCritiqued(Event, frozen=True):
    """Text: any `text`, and any `fallback`, which is why the model's answer was not used."""

    wire = "saga.critiqued"
    by: Author


class SagaTold(Event, frozen=True):
    """`cites` has the events behind each command. Text: `commands`, and any `fallback`."""

    wire = "saga.told"
    saga: int
    agent: str
    kind: Kind
    success: bool
    by: Author
    project: int | None
    cites: tuple[tuple[int, ...], ...]
    lessons: tuple[int, ...]


class AnimusPerturbed(Event, frozen=True):
    """The values are those that it was left with, and they relax from `since`."""

    wire = "saga.perturbed"
    agent: str
    resistance: float
    magnetism: float
    since: Instant
