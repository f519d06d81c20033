"""When a tree dreams. Days and times are those on the wall where the tree is."""

from __future__ import annotations

import re
from datetime import datetime, time, timedelta

from dreamledger.domain.ledger.errors import InvalidInput, quoted

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_ONE_CHECK = timedelta(minutes=45)
"""The half hour between two checks, with some slack."""


def dream_time(given: str) -> str:
    if not re.fullmatch(r"([01][0-9]|2[0-3]):[0-5][0-9]", given):
        raise InvalidInput(
            "invalid_argument",
            f"dream_time: {quoted(given)} is not HH:MM on the 24-hour clock, such as 03:00.",
        )
    return given


def dreamt_today(last: datetime | None, now: datetime) -> bool:
    """A change of zone or clock can put the last dream in tomorrow. That counts too."""
    return last is not None and 0 <= (last.date() - now.date()).days <= 1


def is_due(at: str, scheduled: datetime, last: datetime | None, now: datetime) -> bool:
    """The times are naive, so an hour that the clocks skip or repeat needs no rule of its own."""
    if dreamt_today(last, now):
        return False
    today = datetime.combine(now.date(), time.fromisoformat(at))
    if now >= today:
        return True
    yesterday = today - _DAY
    if yesterday < scheduled or (last and last >= yesterday):
        return False
    if now - yesterday <= _ONE_CHECK:
        return True  # No check fell between the dream time and midnight.
    if last is None:
        return now - yesterday < 12 * _HOUR
    return last.date() < yesterday.date() and today - now > 3 * _HOUR
