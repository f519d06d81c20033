"""The values that any sheet is made of, each read leniently or refused by name."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, TypeVar

from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.table import limits, notation
from dreamledger.domain.table.characters.masters import Gain
from dreamledger.domain.table.characters.sheets import ABILITIES, Ability, ClassName, Skill

T = TypeVar("T", bound=str)

_SCORES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
_EXPERTS = {
    "bard": "Expertise",
    "rogue": "Expertise",
    "ranger": "Deft Explorer",
    "wizard": "Scholar",
}


def bad(message: str) -> InvalidInput:
    return InvalidInput("bad_sheet", message)


def _shown(value: Any) -> str:
    if isinstance(value, str | int | float):
        return quoted(str(value))
    return "missing" if value is None else "a list or a mapping"


def number(value: Any, what: str, low: int, high: int) -> int:
    text = str(value).strip().replace("−", "-") if isinstance(value, str | int | float) else ""
    found = re.fullmatch(r"([+-]?[0-9]{1,6})(?:\.0+)?", text)
    if not found or not low <= int(found[1]) <= high:
        raise bad(f"{what} must be a whole number from {low} to {high}, but is {_shown(value)}.")
    return int(found[1])


def name(value: Any, what: str) -> str:
    if not isinstance(value, str | int) or not str(value).strip():
        raise bad(f"{what} must be a name, but is {_shown(value)}.")
    return notation.handle(str(value))


def one_of(value: Any, what: str, choices: Collection[T]) -> T:
    word = key(name(value, what))
    for choice in choices:
        if choice == word:
            return choice
    hint = did_you_mean(word, choices) or f" Use {', '.join(choices)}."
    raise bad(f"{what} cannot be {_shown(value)}.{hint}")


def key(word: str) -> str:
    return re.sub(r"[\s_-]+", "_", word.strip().casefold())


def ability(word: str) -> Ability | None:
    plain = key(word)
    return next((a for a, long in zip(ABILITIES, _SCORES, strict=True) if plain in (a, long)), None)


def bounded(values: Collection[Any], what: str) -> None:
    if len(values) > 4 * limits.LISTED:
        raise InvalidInput("too_large", f"It has over {4 * limits.LISTED:,} {what}.")


def total_level(classes: dict[ClassName, int]) -> int:
    level = sum(classes.values())
    if not 1 <= level <= 20:
        raise bad(f"Its classes must add up to a level from 1 to 20, not {level}.")
    return level


def undated_expertise(skills: tuple[Skill, ...], classes: Collection[ClassName]) -> Gain:
    """It is taken to have come with the first feature that gives any."""
    feature = next((_EXPERTS[each] for each in classes if each in _EXPERTS), None)
    return Gain(feature or "Expertise", None if feature else 1, expertise=skills)
