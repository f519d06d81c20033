"""Reading a saga.json, and merging it into the profile so that nothing falls."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.progress.achievements import ACHIEVEMENTS, Achievement
from dreamledger.domain.progress.events import ProfileImported
from dreamledger.domain.progress.levels import level_at, rank_at
from dreamledger.domain.progress.rewards import rewarded
from dreamledger.domain.progress.state import Standing, after_importing

_FIELDS = ("xp", "level", "rank", "unlocked", "progress")
_MOST_NAMES = 1000


class Claim(NamedTuple):
    """`counts` is the progress of each badge. `ignored` is what the file says in vain."""

    xp: int
    counts: dict[Achievement, int]
    ignored: list[str]


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:100].casefold())


_NAMED = {
    _folded(name): each
    for each in ACHIEVEMENTS.values()
    for name in (each.id, each.name, each.measure if each.category == "explore" else each.id)
}


def _invalid(problem: str) -> InvalidInput:
    return InvalidInput("invalid_argument", f"The profile {problem}. Nothing was imported.")


def _count(name: str, value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,15}(\.0)?\s*", value):
        value = float(value)
    if type(value) not in (int, float) or not 0 <= value <= 2**53 or value != int(value):
        shown = f", not {quoted(value)}" if isinstance(value, str) else ""
        raise _invalid(f"needs a whole number from 0 to 2^53 as {name}{shown}")
    return int(value)


def read(profile: Mapping[str, Any]) -> Claim:
    """Level, rank and milestones follow from the XP, whatever the file says of them."""
    if "xp" not in profile:
        raise _invalid("has no xp. A saga.json is {xp, level, rank, unlocked, progress}")
    xp = _count("xp", profile["xp"])
    unlocked, progress = profile.get("unlocked"), profile.get("progress")
    unlocked, progress = [] if unlocked is None else unlocked, {} if progress is None else progress
    if not isinstance(unlocked, list) or not all(isinstance(each, str) for each in unlocked):
        raise _invalid("needs an array of achievement ids as unlocked")
    if not isinstance(progress, dict):
        raise _invalid("needs an object of counts, by achievement id, as progress")
    if len(profile) + len(unlocked) + len(progress) > _MOST_NAMES:
        raise _invalid(f"has over {_MOST_NAMES:,} entries, for {len(ACHIEVEMENTS)} achievements")

    level, counts = level_at(xp), dict[Achievement, int]()
    ignored = [f"{quoted(name)} is no field of it" for name in profile if name not in _FIELDS]
    for name, actual in (("level", level), ("rank", rank_at(level))):
        said = profile.get(name)
        spelled = _folded(said) if isinstance(said, str) else said
        if spelled not in (None, actual, _folded(str(actual))):
            ignored.append(f"its {name}, since {xp:,} XP makes that {actual}")
    claimed: list[tuple[str, int | None]] = [(name, None) for name in unlocked]
    claimed += [(str(name), _count(quoted(str(name)), n)) for name, n in progress.items()]
    for name, count in claimed:
        each = _NAMED.get(_folded(name))
        if each is None:
            ignored.append(f"{quoted(name)} is no achievement")
        elif each.category != "milestone":
            counts[each] = max(counts.get(each, 0), each.target if count is None else count)
        elif count is None and level < each.target:
            ignored.append(f"{each.name} needs level {each.target}")
    return Claim(xp, counts, list(dict.fromkeys(ignored)))


def merge(was: Standing, claim: Claim, at: int) -> list[Draft]:
    """Each figure becomes the larger of the two. The file's XP already includes its badges'."""

    def most(measure: str) -> int:
        counts = (n for each, n in claim.counts.items() if each.measure == measure)
        own: int = getattr(was, measure)
        return max([own, *counts])

    explored = [it.measure for it, n in claim.counts.items() if it.category == "explore" and n]
    event = ProfileImported(
        most("best_streak"),
        most("kept"),
        most("rescues"),
        tuple(dict.fromkeys((*was.explored, *explored))),
    )
    now, gained = after_importing(was, event), max(claim.xp - was.xp, 0)
    if now == was and not gained:
        return []
    return rewarded(Draft(event), at, was, now, gained, badges_pay=False)
