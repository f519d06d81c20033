"""The little that deciding about a session needs. Its steps are a projection's to hold."""

from dreamledger.domain.ledger.record import Event, Stamp
from dreamledger.domain.ledger.shelf import Index
from dreamledger.domain.ledger.state import Evolve, State
from dreamledger.domain.sessions import events


class SessionsState(State):
    pending_calls: Index[int, bool]
    """For each call that a program said it would finish, whether it has yet to."""
    confirmed_steps: Index[int, bool]
    parent_sessions: Index[str, str]
    joined_traces: Index[str, str]
    """The session that each belongs to."""


def _called(state: SessionsState, event: events.ToolCalled, stamp: Stamp) -> None:
    if event.pending:
        state.pending_calls[stamp.position] = True


def _returned(state: SessionsState, event: events.ToolReturned, stamp: Stamp) -> None:
    if event.call and state.pending_calls.find(event.call):
        state.pending_calls[event.call] = False


def _branched(state: SessionsState, event: events.Branched, stamp: Stamp) -> None:
    state.parent_sessions[stamp.session or ""] = event.parent


def _confirmed(state: SessionsState, event: events.Confirmed, stamp: Stamp) -> None:
    state.confirmed_steps[event.step] = True


def _joined(state: SessionsState, event: events.Joined, stamp: Stamp) -> None:
    state.joined_traces[event.trace] = stamp.session or event.trace


def _noted(state: SessionsState, event: Event, stamp: Stamp) -> None:
    """No later decision depends on it."""


EVOLVE: Evolve = {
    events.Prompted: _noted,
    events.Replied: _noted,
    events.Noticed: _noted,
    events.ToolCalled: _called,
    events.ToolReturned: _returned,
    events.ModelCalled: _noted,
    events.Compacted: _noted,
    events.Told: _noted,
    events.ValuesSet: _noted,
    events.Branched: _branched,
    events.Confirmed: _confirmed,
    events.Joined: _joined,
}
