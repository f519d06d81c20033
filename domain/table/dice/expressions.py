"""Dice notation: reading it, and working out a total from faces that come from elsewhere."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.table import limits

Draw = Callable[[int], int]
"""Given a die's sides, its next face."""

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒－", "-") | {"＋": "+", "≤": "<=", "≥": ">=", "×": "*", "\u200b": ""}
)
_TERM = r"(?:(?P<count>[0-9]*) ?d ?(?P<sides>[0-9]+|%)(?P<rest>.*)|(?P<number>[0-9]+))"
_MODIFIER = r" ?(kh|kl|k|dh|dl|ph|pl|d|rr|ro|r|mi|!|e|x)(<=|>=|<|>|=)?([0-9]*)"
_GROUP = (
    r"(?:\A|([+-])) ?(?:([0-9]+) ?[*x] ?)?\(([^()]*[^()+ -] ?)\)"
    r"(?: ?[*x] ?([0-9]+))?(?= ?(?:[+-]|\Z))"
)
_EDGE = r"(?:with )?(?<![a-z])(adv(?:antage)?|dis(?:adv(?:antage)?)?)\b"
_COMPARE: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "": operator.eq,
}
_SPELLINGS = {"k": "kh", "d": "dl", "ph": "dh", "pl": "dl", "r": "ro", "e": "!", "x": "!"}
_HELP = "Write a sum such as 2d6+3, 4d6kh3, 1d20+5 adv, 2d6ro<3, 1d6! or d%."


class Match(NamedTuple):
    sign: str
    number: int

    def __call__(self, face: int) -> bool:
        return _COMPARE[self.sign](face, self.number)

    def __str__(self) -> str:
        return f"{self.sign}{self.number}"


class Term(NamedTuple):
    """`number` dice, or with no `sides` a plain number. `sign` is what they are multiplied by."""

    sign: int
    number: int
    sides: int = 0
    reroll: Match | None = None
    persistent: bool = False
    explode: Match | None = None
    least: int = 0
    select: str = ""
    selected: int = 0

    def __str__(self) -> str:
        return "".join(
            (
                f"{self.number}d{self.sides}" if self.sides else str(self.number),
                f"{'rr' if self.persistent else 'ro'}{self.reroll}" if self.reroll else "",
                "!" if self.explode else "",
                str(self.explode) if self.explode and self.explode != ("", self.sides) else "",
                f"mi{self.least}" if self.least else "",
                f"{self.select}{self.selected}" if self.select else "",
            )
        )


Expression = tuple[Term, ...]


class Fall(NamedTuple):
    """Every face in the order drawn, with its die. `natural` is what the first term came to."""

    faces: tuple[int, ...]
    sides: tuple[int, ...]
    total: int
    natural: int


def written(terms: Sequence[Term]) -> str:
    """The one spelling that events hold."""
    parts = (
        f"{'+' if it.sign > 0 else '-'}{it}{f'*{abs(it.sign)}' * (abs(it.sign) > 1)}"
        for it in terms
    )
    return "".join(parts).removeprefix("+")


@lru_cache(maxsize=512)
def parse(text: str) -> Expression:
    plain = " ".join(text.translate(_SIGNS).lower().split())
    edges = {found[:3] for found in re.findall(_EDGE, plain)}
    pieces = re.split(r"([+-])", re.sub(_GROUP, _spread, re.sub(_EDGE, "", plain)).strip())
    pieces = pieces[1:] if len(pieces) > 1 and not pieces[0] else ["+", *pieces]
    if len(pieces) > 2 * limits.TERMS:
        raise _too_many(f"{len(pieces) // 2:,} terms", limits.TERMS)
    terms, sign = [], 1
    for index in range(0, len(pieces), 2):
        sign *= 1 if pieces[index] == "+" else -1
        # A program that writes "+" and then a negative modifier means a subtraction.
        if pieces[index + 1].strip() or pieces[index : index + 3 : 2] != ["+", "-"]:
            terms.append(_term(sign, pieces[index + 1].strip(), text))
            sign = 1
    if edges:
        terms = _with_edge(terms, edges, text)
    if (count := sum(term.number for term in terms if term.sides)) > limits.DICE:
        raise _too_many(f"{count:,} dice", limits.DICE)
    return tuple(terms)


def _spread(group: re.Match[str]) -> str:
    """From 3*(1d4+1) to 1d4*3+1*3. The dice are rolled once."""
    sign, before, inner, after = group.groups("")
    times = "".join(f"*{it}" for it in (before, after) if it)
    terms = re.findall(r"([+-]?)([^+-]+)", inner.strip())
    return "".join(f"{'+-'[(sign == '-') != (own == '-')]}{it}{times}" for own, it in terms)


def _term(sign: int, piece: str, whole: str) -> Term:
    factors = [it.strip() for it in piece.split("*")]
    if len(factors) > 1:
        dice = [it for it in factors if not re.fullmatch("[0-9]+", it)] or [factors[0]]
        factors.remove(dice[0])
        times = prod(map(_number, factors)) if len(dice) == 1 else 0
        if not 0 < times <= limits.SIDES:
            raise _unreadable(whole, f"dice are multiplied only by a number up to {limits.SIDES:,}")
        return _term(sign * times, dice[0], whole)
    parts = re.fullmatch(_TERM, piece)
    if not parts:
        raise _unreadable(whole, f"{quoted(piece)} is not dice or a number" if piece else "")
    if parts["number"]:
        return Term(sign, _number(parts["number"]))
    sides = 100 if parts["sides"] == "%" else _number(parts["sides"])
    term = Term(sign, _number(parts["count"] or "1"), sides)
    if not term.number or not sides:
        raise Refused("bad_dice", f"{quoted(piece)} needs at least one die of at least one side.")
    if term.number > limits.DICE:
        raise _too_many(f"{term.number:,} dice", limits.DICE)
    if sides > limits.SIDES:
        raise _too_many(f"{sides:,} sides on a die", limits.SIDES)
    rest = parts["rest"]
    while rest:
        found = re.match(_MODIFIER, rest)
        changed = found and _modified(term, *found.groups(""))
        if not found or not changed:
            raise _unreadable(whole, f"{quoted(rest.strip())} does not fit there")
        term, rest = changed, rest[found.end() :]
    for endless in (term.explode, term.reroll if term.persistent else None):
        if endless and all(endless(face) for face in range(1, sides + 1)):
            raise Refused("bad_dice", f"{quoted(piece)} would never stop rolling.")
    if term.selected > term.number and not term.explode:
        raise Refused("bad_dice", f"{quoted(piece)} keeps or drops more dice than it rolls.")
    return term


def _modified(term: Term, name: str, sign: str, digits: str) -> Term | None:
    """None if the modifier is malformed, or is the second of its kind."""
    name, sign = _SPELLINGS.get(name, name), sign.removeprefix("=")
    if name == "!" and not term.explode and (digits or not sign):
        return term._replace(explode=Match(sign, _number(digits) if digits else term.sides))
    if name in ("ro", "rr") and not term.reroll and digits:
        return term._replace(reroll=Match(sign, _number(digits)), persistent=name == "rr")
    if name == "mi" and not term.least and digits and not sign:
        return term._replace(least=min(_number(digits), term.sides))
    if name in ("kh", "kl", "dh", "dl") and not term.select and not sign:
        return term._replace(select=name, selected=_number(digits or "1"))
    return None


def _with_edge(terms: list[Term], edges: set[str], whole: str) -> list[Term]:
    for index, term in enumerate(terms):
        if (term.number, term.sides, term.select) == (1, 20, ""):
            if len(edges) == 1:
                select = "kh" if "adv" in edges else "kl"
                terms[index] = term._replace(number=2, select=select, selected=1)
            return terms
    raise _unreadable(whole, "advantage and disadvantage need a single d20")


def _number(digits: str) -> int:
    if len(digits.lstrip("0")) > 9:
        raise Refused("too_large", f"{quoted(digits, 20)} is too large a number for dice.")
    return int(digits[-9:])


def _too_many(what: str, limit: int) -> Refused:
    return Refused("too_large", f"That is {what}; the limit is {limit:,}.")


def _unreadable(text: str, why: str) -> InvalidInput:
    return InvalidInput("bad_dice", f"Cannot read {quoted(text)}{why and ': '}{why}. {_HELP}")


def has_dice(terms: Expression) -> bool:
    return any(term.sides for term in terms)


def summed(*expressions: Expression, doubled: bool = False) -> Expression:
    """The dice of all, twice as many for a critical hit, and then their numbers as one."""
    terms = [term for expression in expressions for term in expression]
    times = 2 if doubled else 1
    dice = [
        term._replace(number=term.number * times, selected=term.selected * times)
        for term in terms
        if term.sides
    ]
    number = sum(term.sign * term.number for term in terms if not term.sides)
    return (*dice, *plus(number)) or (Term(1, 0),)


def plus(number: int) -> Expression:
    return (Term(1 if number > 0 else -1, abs(number)),) if number else ()


def evaluate(terms: Expression, draw: Draw) -> Fall:
    """Die by die, left to right: its rerolls, then its explosions. It never refuses."""
    faces: list[int] = []
    sides: list[int] = []
    spare = limits.EXTRA_DICE

    def drawn(term: Term) -> int:
        faces.append(draw(term.sides))
        sides.append(term.sides)
        return faces[-1]

    values = []
    for term in terms:
        standing, due = [], term.number if term.sides else 0
        while due:
            face, due = drawn(term), due - 1
            while term.reroll and term.reroll(face) and spare:
                face, spare = drawn(term), spare - 1
                if not term.persistent:
                    break
            if term.explode and term.explode(face) and spare:
                due, spare = due + 1, spare - 1
            standing.append(max(face, term.least))
        if term.select:
            standing.sort(reverse=term.select[1] == "h")
            keeps = term.select[0] == "k"
            standing = standing[: term.selected] if keeps else standing[term.selected :]
        values.append(term.sign * (sum(standing) if term.sides else term.number))
    return Fall(tuple(faces), tuple(sides), sum(values), values[0])


def from_faces(terms: Expression, faces: Sequence[int]) -> Fall:
    """The same, for faces that have already fallen. They must be just the ones needed."""
    given = iter(faces)

    def draw(sides: int) -> int:
        face = next(given, None)
        if face is None:
            raise Refused(
                "bad_faces", f"{written(terms)} needs more faces than the {len(faces)} given."
            )
        if not 1 <= face <= sides:
            raise Refused("bad_faces", f"A d{sides} cannot show {face}.")
        return face

    fall = evaluate(terms, draw)
    if len(fall.faces) < len(faces):
        needed = f"{len(fall.faces)} of those {len(faces)} faces"
        raise Refused("bad_faces", f"{written(terms)} takes only {needed}.")
    return fall
