"""A saga before it is recorded. Its lines cite steps, which are not all events yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.events import Author, Kind
from dreamledger.domain.sagas.language import Command, Verb

Outcome = Literal["", "fixed", "not fixed"]


class RunStep(NamedTuple):
    """`position` is that of its event, if it is in the ledger already. A call `ended` later."""

    text: str
    kind: Literal["step", "critique"] = "step"
    position: int | None = None
    ended: int | None = None


class Line(NamedTuple):
    """`cites` are indexes of steps."""

    command: Command
    cites: tuple[int, ...] = ()


class Lesson(NamedTuple):
    """One with an `error` and an `outcome` is told when that error comes again, in its `places`."""

    text: str
    cites: tuple[int, ...] = ()
    error: str = ""
    places: tuple[str, ...] = ()
    outcome: Outcome = ""


class Tale(NamedTuple):
    agent: str
    kind: Kind
    success: bool
    lines: Sequence[Line]
    lessons: Sequence[Lesson]
    by: Author = "rules"
    fallback: str | None = None
    shown: Sequence[int] = ()
    """The steps that a model saw."""


def line(verb: Verb, text: str, cites: Sequence[int]) -> Line:
    """Of too many steps, it cites the first and the latest."""
    cites = sorted(set(cites))
    return Line(Command(verb, text), (*cites[:1], *cites[1:][1 - limits.CITED :]))


def framed(agent: str, success: bool, body: Sequence[Line], steps: Sequence[int]) -> list[Line]:
    """The body between CREO, which cites the first step, and the end, which cites the last."""
    return [
        line("CREO", agent, steps[:1]),
        *body,
        line("OSTENDO" if success else "REDIMO", agent, steps[-1:]),
        Line(Command("vale"), tuple(steps[-1:])),
    ]


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
