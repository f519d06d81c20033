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
from typing import Any, Literal, get_args, get_origin

from msgspec import Struct, structs

from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.ledger.schema import Schema
from dreamledger.domain.ledger.state import State
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.changes import Facts, Subject, facts
from dreamledger.projections.ledger import Reached
from dreamledger.replay.fold import Step, step
from dreamledger.replay.history import seal_at
from dreamledger.replay.subjects import subject_named, unknown
from dreamledger.replay.timeline import Timeline

_ORDERS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(
    r"(?:(?P<subject>.+)[. ])?(?P<field>\w+) ?(?P<sign>[<>=!]=|[<>=]|(?<= )has(?= )) ?(?P<value>.+)"
)
_EQUALITIES = ("=", "==", "!=")
_NUMBER = re.compile(r"-?[0-9]{1,18}(?:\.[0-9]{1,18})?")


class Span(Struct, frozen=True):
    """True from `start`, and false again at `end`; null if it still holds."""

    start: int
    end: int | None


class Bisection(Struct, frozen=True):
    """`position` is the first at which the condition holds; null if it never does.

    For a session's value, `after` is the step that led to it.
    """

    position: int | None
    step: Step | None
    spans: list[Span]
    holds: bool
    after: SessionStep | None = None


def bisect(
    timeline: Timeline[State], state: State, upto: int, text: str, reached: Reached
) -> Bisection:
    """The condition is tested at the end of each command, the only states anyone could see."""
    subject, test = _parse(timeline.schema, state, text)
    initial = subject.value_in(timeline.schema.state())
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


def condition_in(text: str) -> tuple[str, str, str, str]:
    """Its subject, field, sign and value."""
    parts = _CONDITION.fullmatch(" ".join(text.split()))
    if not parts:
        raise InvalidInput(
            "invalid_argument",
            f"{quoted(text)} is not a condition. Write SUBJECT.FIELD, a comparison and a value,"
            " such as 'hag.hp < 10', 'hag.life == dead' or 'level >= 3'.",
        )
    return (
        _unquoted(parts["subject"] or ""),
        parts["field"],
        parts["sign"],
        _unquoted(parts["value"]),
    )


def _parse(schema: Schema[State], state: State, text: str) -> tuple[Subject, Callable[[Any], bool]]:
    name, field, sign, wanted = condition_in(text)
    subject = subject_named(schema, state, name or "profile")
    if subject is None:
        raise unknown(schema, state, name)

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
    choices = _choices(subject.value_in(state), field)
    if choices and not any(_is(it, wanted) for it in (*choices, None)):
        raise InvalidInput(
            "invalid_argument",
            f"The field {field} is never {quoted(wanted)}. It is one of {', '.join(choices)}.",
        )
    if advice := misfit(now[field], sign, wanted):
        raise InvalidInput("invalid_argument", f"The field {field} {advice}.")
    return (
        subject,
        lambda value: field in (has := known(value)) and holds(has[field], sign, wanted),
    )


def _choices(value: Any, name: str) -> list[str]:
    """The words that a field of the value, or of one of its parts, can be, if they are few."""
    found: list[str] = []
    for field in structs.fields(value) if isinstance(value, Struct) else ():
        if isinstance(part := getattr(value, field.name), Struct):
            found = _choices(part, name) or found
        elif field.name == name:
            found = list(get_args(field.type)) if get_origin(field.type) is Literal else []
    return found


def misfit(example: Any, sign: str, wanted: str) -> str | None:
    """Why a field cannot be compared so. One that is null now may have been anything."""
    is_number = bool(_NUMBER.fullmatch(wanted))
    if isinstance(example, list | tuple | dict):
        return None if sign == "has" else "is a list: write 'FIELD has VALUE'"
    if isinstance(example, bool):
        fits = sign in _EQUALITIES and wanted.casefold() in ("true", "false", "null")
        return None if fits else "takes == or != with true or false"
    if isinstance(example, str):
        return None if sign in _EQUALITIES else "takes == or !="
    if example is None:
        return None if is_number or sign not in _ORDERS else f"needs a number after {sign}"
    fits = sign != "has" if is_number else sign in _EQUALITIES and wanted == "null"
    return None if fits else "is compared with one number"


def holds(value: Any, sign: str, wanted: str) -> bool:
    if sign == "has":
        items = value if isinstance(value, list | tuple | dict) else ()
        return any(_is(it.get("name") if isinstance(it, dict) else it, wanted) for it in items)
    if sign in _EQUALITIES:
        return _is(value, wanted) == (sign != "!=")
    return type(value) in (int, float) and bool(_ORDERS[sign](value, float(wanted)))


def _is(value: Any, wanted: str) -> bool:
    """What was typed has no type of its own: `true` is also a fact's visibility."""
    if type(value) in (int, float):
        return bool(_NUMBER.fullmatch(wanted)) and value == float(wanted)
    return ("null" if value is None else str(value).casefold()) == wanted.casefold()


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
