"""The first position at which a condition on the state holds.

Hit points fall and rise again, so a search by halves could land on any of several answers, or
miss them all. This looks at every change to the subject instead, and the snapshots tell it
which stretches of history it can skip.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from msgspec import Struct

from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.projections.changes import Facts, Subject, facts
from dreamledger.projections.state import State
from dreamledger.replay.fold import Step, step
from dreamledger.replay.history import Reached, seal_at
from dreamledger.replay.subjects import PROFILE, subject_named, unknown
from dreamledger.replay.timeline import Timeline

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "has": operator.contains,
}
_CONDITION = re.compile(
    r"(?:(?P<subject>.+)[. ])?(?P<field>\w+) ?(?P<sign>[<>=!]=|[<>=]|(?<= )has(?= )) ?(?P<value>.+)"
)
_WORDS = {"true": True, "false": False, "null": None}


class Span(Struct, frozen=True):
    """True from `start`, and false again at `end`; null if it still holds."""

    start: int
    end: int | None


class Bisection(Struct, frozen=True):
    """`position` is the first at which the condition holds; null if it never does."""

    position: int | None
    step: Step | None
    spans: list[Span]
    holds: bool


def bisect(timeline: Timeline, state: State, upto: int, text: str, reached: Reached) -> Bisection:
    """The condition is tested at the end of each command, the only states anyone could see."""
    subject, test = _parse(state, text)
    initial = subject.value_in(State())
    spans = [Span(0, None)] if test(initial) else []
    first = None
    life = timeline.life_of(subject, upto, reached)
    for _, turns in groupby(life, lambda turn: turn.entry.seal.command):
        *_, turn = turns
        held = bool(spans) and spans[-1].end is None
        if test(turn.after) == held:
            continue
        end = turn.entry.seal.position
        while seal_at(timeline.history, end).more:
            end += 1
        if not spans:
            first = step(timeline.history, turn.entry.seal.position, [(subject, turn)])
        spans.append(Span(spans.pop().start, end) if held else Span(end, None))
    if not spans:
        return Bisection(None, None, [], False)
    return Bisection(spans[0].start, first, spans, spans[-1].end is None)


def _parse(state: State, text: str) -> tuple[Subject, Callable[[Any], bool]]:
    parts = _CONDITION.fullmatch(" ".join(text.split()))
    if not parts:
        raise InvalidInput(
            "invalid_argument",
            f"{quoted(text)} is not a condition. Write SUBJECT.FIELD, a comparison and a value,"
            " such as 'hag.hp < 10', 'hag.life == dead' or 'level >= 3'.",
        )
    name, field, sign = _unquoted(parts["subject"] or ""), parts["field"], parts["sign"]
    subject = subject_named(state, name) if name else PROFILE
    if subject is None:
        raise unknown(state, name)

    def known(value: Any) -> Facts:
        if subject.shelf == "achievements":
            return {"unlocked": value is not None}
        return {} if value is None else facts(value)

    now = known(subject.value_in(state))
    if field not in now:
        raise InvalidInput(
            "invalid_argument",
            f"The {subject.kind} has no field {quoted(field)}.{did_you_mean(field, now)}"
            f" Its fields are {', '.join(now)}.",
        )
    wanted = _value(parts["value"], field, sign, now[field])
    compare = _COMPARISONS[sign]
    return subject, lambda value: field in (has := known(value)) and compare(has[field], wanted)


def _value(text: str, field: str, sign: str, example: Any) -> Any:
    """The right-hand side, once it is clear that the field can be compared with it."""
    if isinstance(example, list | tuple | dict):
        if sign == "has":
            return _unquoted(text)
        advice = f"is a list: write '{field} has VALUE'"
    elif type(example) is int:
        if sign != "has" and re.fullmatch(r"-?[0-9]{1,18}", text):
            return int(text)
        advice = "is compared with one whole number"
    elif sign in ("=", "==", "!=") and (text in _WORDS or not isinstance(example, bool)):
        return _WORDS.get(text, _unquoted(text))
    else:
        advice = "takes == or !=" + (" with true or false" if isinstance(example, bool) else "")
    raise InvalidInput("invalid_argument", f"The field {field} {advice}.")


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
