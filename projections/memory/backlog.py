"""What an index has yet to take in. It takes what matters most first, so it has gaps."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace


class Gap(NamedTuple):
    """The events of (after, upto] that belong to a lane. A lower lane is more urgent."""

    lane: int
    after: int
    upto: int


class Backlog(Struct, frozen=True):
    """Of the history that has `hash` at `position`. The index holds nothing erased by `erasure`."""

    version: str
    erasure: int
    position: int
    hash: str
    gaps: tuple[Gap, ...] = ()

    @property
    def waiting(self) -> int:
        """The events that are yet to be looked at, once for each lane."""
        return sum(gap.upto - gap.after for gap in self.gaps)

    def grown(self, position: int, hash: str, lanes: int) -> Backlog:
        gaps = {(gap.lane, gap.upto): gap for gap in self.gaps}
        for lane in range(lanes):
            last = gaps.pop((lane, self.position), None)
            gaps[lane, position] = Gap(lane, last.after if last else self.position, position)
        return replace(self, position=position, hash=hash, gaps=_in_order(gaps.values()))

    def without(self, done: Iterable[Gap]) -> Backlog:
        gaps = list(self.gaps)
        for lane, after, upto in done:
            gaps = [
                part
                for gap in gaps
                for part in (
                    [
                        gap._replace(upto=min(gap.upto, after)),
                        gap._replace(after=max(gap.after, upto)),
                    ]
                    if gap.lane == lane and after < upto
                    else [gap]
                )
                if part.after < part.upto
            ]
        return replace(self, gaps=_in_order(gaps))


def _in_order(gaps: Iterable[Gap]) -> tuple[Gap, ...]:
    """As they are to be filled: by lane, and then the newest first."""
    return tuple(sorted(gaps, key=lambda gap: (gap.lane, -gap.upto)))
