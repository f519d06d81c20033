"""The days that a query names."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from math import exp
from typing import NamedTuple

from dreamledger.domain.language.vocabulary import MONTH_NUMBERS, NUMBERS, WEEKDAYS

_MONTH = "|".join(MONTH_NUMBERS)
_COUNTS = {"a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "a": 1} | NUMBERS
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT, _PART = "(day|week|month|year)", "(?:morning|afternoon|evening)"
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
    if re.search(r"\bday before (?:yesterday|last)\b|\bnight before last\b", query):
        return today - timedelta(2), 1, False
    if near := re.search(rf"\b(?:(yesterday|last night)|today|tonight|this {_PART})\b", query):
        return today - timedelta(bool(near[1])), 1, False
    if span := re.search(rf"\b(?:last|past) ({_COUNT}) {_UNIT}s\b|\bpast {_UNIT}\b", query):
        days = _count(span[1] or "a") * _DAYS_IN[span[2] or span[3]]
        return today - timedelta(days), days + 1, False
    if ago := re.search(rf"\b({_COUNT}) {_UNIT}s? ago\b", query):
        unit = _DAYS_IN[ago[2]]
        return today - timedelta(_count(ago[1]) * unit + unit // 2), unit, False
    if weekend := _weekends_back(query, today):
        return weekend, 2, False
    if recent := re.search(r"\b(this|last) (week|month|year)\b", query):
        return *_calendar(recent[2], recent[1] == "last", today), False
    if earlier := re.search(r"\b(week|month|year) before last\b", query):
        return *_calendar(earlier[1], 2, today), False
    if weekday := re.search(rf"\b(?:last|this past) ({'|'.join(WEEKDAYS)})\b", query):
        back = (today.weekday() - WEEKDAYS.index(weekday[1])) % 7 or 7
        return today - timedelta(back), 1, False
    return None


def _count(words: str) -> int:
    return int(words) if words.isdigit() else _COUNTS[words]


def _weekends_back(query: str, today: date) -> date | None:
    """Its Saturday. During a weekend, the last one is the one before."""
    latest = today - timedelta((today.weekday() - 5) % 7)
    ended = latest - timedelta(7 * (today.weekday() >= 5))
    if re.search(r"\bweekend before last\b", query):
        return ended - timedelta(7)
    if ago := re.search(rf"\b({_COUNT}) weekends? ago\b", query):
        return ended - timedelta(7 * (_count(ago[1]) - 1))
    if re.search(r"\b(?:last|past) weekend\b", query):
        return ended
    return latest if re.search(r"\b(?:this|over the) weekend\b", query) else None


def _calendar(unit: str, back: int, today: date) -> tuple[date, int]:
    """The first day and the length of the week, month or year so many before this one."""
    if unit == "week":
        return today - timedelta(today.weekday() + 7 * back), 7
    size = 1 if unit == "month" else 12
    month = (today.year * 12 + today.month - 1) // size * size - back * size
    first, after = (date(it // 12, it % 12 + 1, 1) for it in (month, month + size))
    return first, (after - first).days
