"""Auditing what the player was really shown, against what the ledger held at the time."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from dreamledger.domain.ledger.record import Entry, Event, TextsAt
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.narration.claims import claims
from dreamledger.domain.table.narration.drift import contradictions
from dreamledger.domain.table.narration.figures import Figures
from dreamledger.domain.table.narration.leaks import Secrets
from dreamledger.domain.table.state import Campaign, Creature, TableState, creature_key, roster
from dreamledger.domain.table.world.state import world_of
from dreamledger.projections.table.reports import Finding

_SKEW = timedelta(seconds=2)
_AFTERMATH = timedelta(minutes=10)


class Passage(NamedTuple):
    """Words that the player saw. `asked` and `asked_before` are when they last spoke."""

    line: int
    text: str
    time: datetime | None = None
    asked: datetime | None = None
    asked_before: datetime | None = None


class _Moment(NamedTuple):
    time: datetime
    position: int
    event: Event
    creature: Creature | None


class Witness:
    """Watches an audit go by, and then holds a transcript against it."""

    def __init__(self) -> None:
        self._moments: list[_Moment] = []
        self._seated: list[Creature] = []
        self._campaigns: set[str] = set()
        self._established: dict[int, datetime | None] = {}
        self._told: dict[int, datetime] = {}

    def before(self, state: TableState, campaign: Campaign, entry: Entry) -> None:
        if campaign.name not in self._campaigns:
            self._campaigns.add(campaign.name)
            self._seated += roster(state, campaign)
            self._established |= dict.fromkeys(world_of(state, campaign.name).secrets)

    def after(self, state: TableState, entry: Entry) -> None:
        event, seal, creature = entry.event, entry.seal, None
        if isinstance(event, ev.Delta | ev.CreatureAdded):
            name = event.target if isinstance(event, ev.Delta) else event.name
            creature = state.creatures.find(creature_key(event.campaign, name))
        elif isinstance(event, ev.FactEstablished) and event.visibility == "true":
            self._established[seal.position] = seal.happened
        elif isinstance(event, ev.FactTold):
            self._told.setdefault(event.fact, seal.happened)
        self._moments.append(_Moment(seal.happened, seal.position, event, creature))

    def examine(self, passages: Sequence[Passage], texts_at: TextsAt) -> tuple[int, list[Finding]]:
        """A passage with a time is held to its own turn; others, to any audited moment."""
        # No moment is later than one that follows it, whatever a wrong clock said.
        times = list(accumulate((it.time for it in reversed(self._moments)), min))[::-1]
        timed = [
            each
            for each in passages
            if times and each.time and times[0] <= each.time <= times[-1] + _AFTERMATH
        ]
        secrets = Secrets({fact: texts_at(fact) for fact in self._established})
        pairs = self._turns(timed, times) if timed else self._whole(passages)
        found = []
        for passage, figures in pairs:
            time = passage.time if timed else None
            for each in contradictions(claims(passage.text), figures):
                kind = "invented roll" if each.topic in ("roll", "natural") else "transcript"
                message = f"The player was told {each.words}, but {each.expected}."
                found.append(
                    Finding(None, kind, message, each.expected, each.recorded, passage.line)
                )
            for leak in secrets.leaks(passage.text):
                if self._was_secret(leak.fact, time):
                    message = f"Sentence {leak.sentence} gives away the secret at #{leak.fact}."
                    found.append(Finding(None, "leak", message, line=passage.line))
        return len(timed or passages), found

    def _was_secret(self, fact: int, time: datetime | None) -> bool:
        established, told = self._established[fact], self._told.get(fact)
        if time is None:
            return told is None
        return (established is None or established <= time) and not (told and told <= time + _SKEW)

    def _whole(self, passages: Sequence[Passage]) -> Iterator[tuple[Passage, Figures]]:
        figures = self._figures(self._seated, 0, 0, len(self._moments))
        return ((passage, figures) for passage in passages)

    def _turns(
        self, passages: Sequence[Passage], times: list[datetime]
    ) -> Iterator[tuple[Passage, Figures]]:
        def index(time: datetime | None) -> int:
            return 0 if time is None else bisect_left(times, time - _SKEW)

        standing, reached = {each.name: each for each in self._seated}, 0
        for passage in sorted(passages, key=lambda each: index(each.asked_before)):
            start = index(passage.asked_before)
            standing |= {c.name: c for *_, c in self._moments[reached:start] if c}
            reached, end = start, bisect_right(times, (passage.time or times[-1]) + _SKEW)
            yield passage, self._figures(list(standing.values()), start, index(passage.asked), end)

    def _figures(self, seated: list[Creature], start: int, turn: int, end: int) -> Figures:
        figures = Figures()
        figures.see(seated)
        for index, (_, position, event, creature) in enumerate(self._moments[start:end], start):
            figures.see([creature] if creature else [], current=index >= turn)
            figures.note(position, event)
        return figures
