"""Where two runs part ways."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

from dreamledger.domain.sessions.edits import changes
from dreamledger.domain.sessions.steps import SessionStep

Aspect = Literal["kind", "name", "input", "ok", "output", "text", "length"]


class Parting(Struct, frozen=True, kw_only=True):
    """`a` and `b` are the first steps that differ, after `shared` that do not.

    One is null if its session had ended. `what` differs first, and `diff` shows how.
    """

    same: bool
    shared: int
    a: SessionStep | None = None
    b: SessionStep | None = None
    what: Aspect | None = None
    diff: str | None = None


def parting(first: Iterable[SessionStep], second: Iterable[SessionStep]) -> Parting:
    shared = 0
    for a, b in zip_longest(_telling(first), _telling(second)):
        if a is None or b is None:
            return Parting(same=False, shared=shared, a=a, b=b, what="length")
        aspects: tuple[Aspect, ...] = "kind", "name", "input", "ok", "output", "text"
        for what in aspects:
            if (ours := getattr(a, what)) != (theirs := getattr(b, what)):
                in_words = what in aspects[2:] and what != "ok"
                diff = "\n".join(changes(ours or "", theirs or "")) if in_words else None
                return Parting(same=False, shared=shared, a=a, b=b, what=what, diff=diff)
        shared += 1
    return Parting(same=True, shared=shared)


def _telling(steps: Iterable[SessionStep]) -> Iterator[SessionStep]:
    """Without what differs between any two runs: what they were told, and bare token counts."""
    return (it for it in steps if it.kind != "told" and not is_bare(it))


def is_bare(step: SessionStep) -> bool:
    return step.kind == "model" and step.ok and not step.text
