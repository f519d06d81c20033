"""Quests follow each campaign's clock, and the fate of the promises that they come from."""

from dreamledger.domain.ledger.record import Stamp
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.memory.events import MemoryArchived, MemoryRestored, MemorySuperseded
from dreamledger.domain.progress.state import ProgressState, reopen, withdraw
from dreamledger.domain.table.events import TimePassed, TurnBegan
from dreamledger.projections.dream.state import DreamtState


def _clock_moved(state: ProgressState, event: TimePassed | TurnBegan, stamp: Stamp) -> None:
    state.game_clocks[event.campaign] = event.now


def _archived(state: ProgressState, event: MemoryArchived, stamp: Stamp) -> None:
    if event.reason != "stale" and (quest := state.promised.find(event.memory)):
        withdraw(state, quest, stamp.happened)


def _superseded(state: DreamtState, event: MemorySuperseded, stamp: Stamp) -> None:
    """Only by the user's later words. A mere correction leaves the promise standing."""
    if quest := state.promised.find(event.memory):
        later = state.memories.find(event.by)
        if later and later.learned_by:
            withdraw(state, quest, stamp.happened)


def _restored(state: ProgressState, event: MemoryRestored, stamp: Stamp) -> None:
    if quest := state.promised.find(event.memory):
        reopen(state, quest)


FOLLOWS: Evolve = {
    TimePassed: _clock_moved,
    TurnBegan: _clock_moved,
    MemoryArchived: _archived,
    MemorySuperseded: _superseded,
    MemoryRestored: _restored,
}
