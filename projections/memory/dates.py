"""The days that a query names."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from math import exp
from typing import NamedTuple

from dreamledger.domain.language.vocabulary import MONTH_NUMBERS, NUMBERS, WEEKDAYS

_MONTH = "|".join(MONTH_NUMBERS)
_COUNTS = {"a": 1} | NUMBERS
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAY, _YEAR = r"\d\d?(?!\d)", r"(?:19|20)\d\d\b"
_WRITTEN = re.compile(
    rf"""\b(?P<lead>(?:in|on|of|during|last|this|early|late|mid)[ -])?
    (?:(?P<before>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?)?(?P<month>{_MONTH})\b\.?
    (?:\ (?P<after>{_DAY})(?:st|nd|rd|th)?)?(?:,?\ ?(?P<year>{_YEAR}))?""",
    re.VERBOSE,
)


class Period(NamedTuple):
    """In seconds since the epoch. A `yearly` one was named without its year."""

    start: float
    end: float
    yearly: bool = False

    def nearness(self, moment: float) -> float:
        """1 inside. It fades slowly afterwards, because people tell of things some days late."""
        if self.yearly:
            year = 365.2425 * 86_400
            moment -= round((moment - self.start) / year) * year
        if moment < self.start:
            return exp((moment - self.start) / (2 * 86_400))
        return exp(min(self.end - moment, 0) / (7 * 86_400))


def period_in(query: str, now: datetime, zone: tzinfo | None) -> Period | None:
    try:
        found = _days_in(query.lower(), now.astimezone(zone).date())
        if found is None:
            return None
        first, count, yearly = found
        start = datetime.combine(first, time(), zone).astimezone(UTC).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    return Period(start, start + count * 86_400, yearly)


def _days_in(query: str, today: date) -> tuple[date, int, bool] | None:
    """The first day, how many there are, and whether the year was left out."""
    if iso := re.search(r"\b(\d{4})[-/](\d\d)(?:[-/](\d\d))?\b", query):
        return date(int(iso[1]), int(iso[2]), int(iso[3] or 1)), 1 if iso[3] else 31, False
    for written in _WRITTEN.finditer(query):
        day, year = written["before"] or written["after"], written["year"]
        if day or year or written["lead"]:  # Alone, "may" and "march" are verbs.
            month = MONTH_NUMBERS[written["month"]]
            first = date(int(year or today.year - (month > today.month)), month, int(day or 1))
            return first, 1 if day else 31, not year
    if whole_year := re.search(rf"\b(?:in|during) ({_YEAR})", query):
        return date(int(whole_year[1]), 1, 1), 365, False
    if near := re.search(r"\b(today|yesterday)\b", query):
        return today - timedelta(near[1] == "yesterday"), 1, False
    if ago := re.search(rf"\b(\d{{1,3}}|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago\b", query):
        count = int(ago[1]) if ago[1].isdigit() else _COUNTS[ago[1]]
        unit = _DAYS_IN[ago[2]]
        return today - timedelta(count * unit + unit // 2), unit, False
    if recent := re.search(r"\b(this|last) (week|month)\b", query):
        first = today - timedelta(today.weekday() if recent[2] == "week" else today.day - 1)
        unit = _DAYS_IN[recent[2]]
        return first - timedelta(unit * (recent[1] == "last")), unit, False
    if weekday := re.search(rf"\blast ({'|'.join(WEEKDAYS)})\b", query):
        back = (today.weekday() - WEEKDAYS.index(weekday[1])) % 7 or 7
        return today - timedelta(back), 1, False
    return None
