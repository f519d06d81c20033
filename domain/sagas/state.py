"""Sagas, and each agent's Animus. Their words stay in the ledger."""

from datetime import datetime

from msgspec import Struct

from dreamledger.domain.ledger.record import Audience, Stamp, event_id
from dreamledger.domain.ledger.shelf import Index, Shelf
from dreamledger.domain.ledger.state import Evolve, State
from dreamledger.domain.sagas import events
from dreamledger.domain.sagas.events import Kind


class Saga(Struct, frozen=True, gc=False):
    """`told` is the position of the event that holds its commands."""

    id: str
    agent: str
    kind: Kind
    success: bool
    happened: datetime
    project: int | None
    audience: Audience
    told: int
    lessons: tuple[int, ...]


class Animus(Struct, frozen=True, gc=False):
    agent: str
    resistance: float
    magnetism: float
    since: datetime
    sagas: int


class SagasState(State):
    sagas: Shelf[int, Saga]
    animi: Shelf[str, Animus]
    """By `agent_key`."""
    lessons: Index[int, int]
    """From the position of a memory to that of the saga that taught it."""
    told_steps: Index[int, bool]
    """The events that a saga cites."""


def agent_key(agent: str) -> str:
    """NAVIGATOR and navigator are one agent."""
    return agent.casefold()


def _unchanged(state: SagasState, event: object, stamp: Stamp) -> None:
    """It is there for its text."""


def _told(state: SagasState, event: events.SagaTold, stamp: Stamp) -> None:
    state.sagas[event.saga] = Saga(
        event_id(event.saga, stamp.command),
        event.agent,
        event.kind,
        event.success,
        stamp.happened,
        event.project,
        stamp.audience,
        stamp.position,
        event.lessons,
    )
    for lesson in event.lessons:
        state.lessons[lesson] = event.saga
    state.told_steps.update({at: True for each in event.cites for at in each if at < event.saga})


def _perturbed(state: SagasState, event: events.AnimusPerturbed, stamp: Stamp) -> None:
    was = state.animi.find(agent_key(event.agent))
    state.animi[agent_key(event.agent)] = Animus(
        event.agent, event.resistance, event.magnetism, event.since, was.sagas + 1 if was else 1
    )


EVOLVE: Evolve = {
    events.SagaBegun: _unchanged,
    events.StepLogged: _unchanged,
    events.RunCritiqued: _unchanged,
    events.SagaTold: _told,
    events.AnimusPerturbed: _perturbed,
}
