"""What must not be recorded, and what an erasure does to memory."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Annotated, Literal

from dreamledger.domain.ledger.arguments import Arguments, Handle, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory.events import (
    IncognitoSet,
    MemoryErased,
    MemoryRestored,
    SessionErased,
)
from dreamledger.domain.memory.state import EVERY_SESSION, MemoryState, Privacy, group


class SetIncognito(Arguments, frozen=True):
    mode: Annotated[Literal["on", "off"], about("on or off.")]
    session: Annotated[Handle | None, about("Only this conversation.")] = None


def _of(state: MemoryState, session: str | None) -> list[Privacy]:
    found = (state.privacy.find(key) for key in {EVERY_SESSION, session or EVERY_SESSION})
    return [privacy for privacy in found if privacy]


def is_incognito(state: MemoryState, session: str | None) -> bool:
    return any(privacy.on for privacy in _of(state, session))


def incognito_sessions(state: MemoryState) -> list[str]:
    return [session for session, privacy in state.privacy.scan() if privacy.on]


def require_recording(state: MemoryState, session: str) -> None:
    if (privacy := state.privacy.find(session)) and privacy.on:
        whose = "This session" if session else "The ledger"
        raise Refused(
            "incognito", f"{whose} is incognito, so nothing was recorded. See memory.incognito."
        )


def set_incognito(state: MemoryState, command: SetIncognito) -> list[Draft]:
    was, on = state.privacy.find(command.session or EVERY_SESSION), command.mode == "on"
    return [] if bool(was and was.on) == on else [Draft(IncognitoSet(on), session=command.session)]


def withheld(state: MemoryState, session: str, said: datetime | None, now: datetime) -> bool:
    """Whether a turn, found later in a transcript, was said incognito or has been erased."""
    for privacy in _of(state, session):
        if said is None:
            if privacy.on or privacy is state.privacy.find(session):
                return True
        elif (privacy.erased and said <= privacy.erased) or any(
            # A span that begins after its end began by a wrong clock, at a time that is not known.
            (start <= said or start > (end or now)) and said <= (end or said)
            for start, end in privacy.incognito
        ):
            return True
    return False


def hidden_at(state: MemoryState, time: datetime | None) -> list[str]:
    """The sessions that were incognito then."""
    return [
        session
        for session, privacy in state.privacy.scan()
        if time and any(start <= time <= (end or time) for start, end in privacy.incognito)
    ]


def hidden_since(state: MemoryState, session: str, since: datetime) -> bool:
    """Whether anything may have been said incognito in a session since then."""
    spans = (span for privacy in _of(state, session) for span in privacy.incognito)
    return any(end is None or end >= since for _, end in spans)


def same_words(state: MemoryState, position: int) -> Collection[int]:
    """A memory, its duplicates, and the turns that they were drawn from: all hold its words."""
    memory = state.memories.find(position)
    while memory and memory.status == "merged" and memory.successor:
        position, memory = memory.successor, state.memories.find(memory.successor)
    return group(state, position, memory).keys() if memory else [position]


def erase(
    state: MemoryState, positions: Collection[int], erasure: int, sessions: Iterable[str] = ()
) -> list[Draft]:
    """Marks the memories among the texts that the event at `erasure` removes.

    What had been merged into one of them, and keeps its text, stands alone again.
    """
    erased = state.memories.find_all(sorted(positions))
    freed = {each for memory in erased.values() for each in memory.members} - erased.keys()
    return [
        *(
            Draft(MemoryErased(position), causes=(erasure,), audience=memory.audience)
            for position, memory in sorted(erased.items())
        ),
        *(Draft(MemoryRestored(position), causes=(erasure,)) for position in sorted(freed)),
        *(Draft(SessionErased(), causes=(erasure,), session=each) for each in sorted(sessions)),
    ]


def admit(state: MemoryState) -> None:
    """While the whole ledger is incognito, no domain's command is recorded."""
    require_recording(state, EVERY_SESSION)
