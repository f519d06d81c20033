"""What may be asked of dreams, and what a dream may propose."""

from __future__ import annotations

from datetime import datetime, timedelta
from math import ceil
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.dream import limits
from dreamledger.domain.dream.state import Change, Dream, DreamState, changes_of
from dreamledger.domain.ledger.arguments import Arguments, Handle, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import Role, Texts, names, position_meant

_CLOCKS_DIFFER = timedelta(minutes=1)


class Dreaming(Arguments, frozen=True, kw_only=True):
    force: Annotated[bool, about("Dream even if it is too soon after the last.")] = False
    dry_run: Annotated[bool, about("Show the changes, and make none.")] = False


class OfDream(Arguments, frozen=True):
    id: Annotated[Handle, about("The id of a dream, or of one change.")]


class Proposal(Struct, frozen=True, gc=False):
    """A change that a dream would like. `reason` is sealed, so it never quotes a text."""

    kind: str
    reason: str
    subjects: tuple[int, ...]
    after: str | None = None
    texts: Texts | None = None
    model: str | None = None
    number: int = 0
    """Tells apart proposals of one kind about one subject."""
    sources: tuple[int, ...] = ()
    """The texts that `texts` were drawn from."""
    scores: tuple[float, ...] = ()
    energy: int = 0
    """What costs energy is upkeep: it is counted, but is not in the journal and is never undone."""
    free: bool = False
    """It is upkeep that costs nothing."""
    detail: Struct | None = None
    """Whatever else this kind of proposal needs."""

    @property
    def is_upkeep(self) -> bool:
        return self.free or bool(self.energy)


def check_force(command: Dreaming, role: Role) -> None:
    if command.force and role != "owner":
        raise Refused("forbidden", "Only the owner may force a dream.")


def require_rested(state: DreamState, subject: str, clock: datetime) -> None:
    if last := state.sleepers.find(subject):
        wait = last.began + timedelta(minutes=limits.MINUTES_BETWEEN_DREAMS) - clock
        # A dream that lies ahead was dreamt by a clock that was wrong.
        if wait > timedelta(0) and last.began <= clock + _CLOCKS_DIFFER:
            raise Refused(
                "too_soon",
                f"Dreams are {limits.MINUTES_BETWEEN_DREAMS} minutes apart. Wait"
                f" {ceil(wait.total_seconds() / 60)} more, or set force.",
            )


def named(state: DreamState, id: str) -> tuple[Dream, list[tuple[int, Change]]]:
    """A dream with its changes, or one change with its dream."""
    position = position_meant(id)
    if (dream := state.dreams.find(position)) and names(id, dream.id):
        return dream, list(changes_of(state, position, dream))
    change = state.changes.find(position)
    if change and names(id, change.id) and (dream := state.dreams.find(change.made.dream)):
        return dream, [(position, change)]
    raise Refused("not_found", f"There is no dream or change {quoted(id)}. See dream.journal.")
