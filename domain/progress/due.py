"""Due dates as people type them. One that has two readings is refused, never guessed."""

from __future__ import annotations

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from dreamledger.domain.language.vocabulary import MONTHS, NUMBERS, WEEKDAYS
from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.ledger.times import parse_end, parse_time

_FORMS = "3h, 2 days, tomorrow, friday 17:00, 4 March, 2027-03-04 or 2027-03-04T17:00+01:00"
_LONGEST = 100
_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86400),
        ("w wk wks week weeks", 604800),
        ("fortnight fortnights", 1209600),
    )
    for name in names.split()
}
_NUMBERS = {"a": 1, "an": 1} | NUMBERS
_PARTS_OF_DAY = {
    "morning": time(12),
    "noon": time(12),
    "midday": time(12),
    "afternoon": time(18),
    "evening": time.max,
    "night": time.max,
    "midnight": time.max,
    "eod": time.max,
    "end of day": time.max,
}
"""Something due in a part of a day is due by the end of that part."""
_SPAN = r"(\d+(?:\.\d+)?|\.\d+) ?([a-z]+)"
_CLOCK = re.compile(
    r"(?:^| )(?:at )?(?:(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\.?|(\d\d?):(\d\d)(?::(\d\d))?"
    rf"|({'|'.join(_PARTS_OF_DAY)}))(?= |$)"
)
_A_MONTH = f"(?:{'|'.join(f'{it}|{it[:3]}' for it in MONTHS)})"
_A_DAY = rf"""(?:(?:the\ )?day\ after\ tomorrow|today|tonight|tomorrow|eod|\d{{4}}-\d\d-\d\d
    | (?:(?:this|next)\ )?(?:{"|".join(WEEKDAYS)}) | (?:this|next)\ (?:weekend|week|month)
    | this\ (?:morning|afternoon|evening) | end\ of\ (?:the\ )?(?:day|week|month)
    | \d\d?(?:st|nd|rd|th)?\ (?:of\ )?{_A_MONTH}(?:\ \d{{4}})?
    | {_A_MONTH}\ \d\d?(?:st|nd|rd|th)?(?:,?\ \d{{4}})?)"""
_AN_HOUR = r"(?:\d\d?(?::\d\d)?\ ?[ap]m|\d\d:\d\d|noon|midnight)"
_SPOKEN = rf"""(?ix) (?P<lead>\b(?:by|on|before|until)\ (?:the\ )?)? \b(?P<time>
    (?:{_AN_HOUR}\ (?:on\ )?)? {_A_DAY}
        (?:\ (?:(?:at\ |by\ )?{_AN_HOUR}|morning|afternoon|evening|night))?
    | (?:in|within)\ \w+\ (?:minute|hour|day|week|month)s? | {_AN_HOUR})\b(?!['’]s)"""


class _Unclear(Exception):
    """The rest of a sentence that begins with what was typed."""


def parse_due(value: str | datetime, now: datetime, zone: tzinfo | None) -> datetime:
    """In UTC. A day without a time is due by its end, in `zone` or else the machine's."""
    typed = str(value).strip()
    try:
        if len(typed) > _LONGEST:
            raise _unknown()
        if re.fullmatch(
            r"\d{4}-?(\d\d-?\d\d|W\d\d-?\d)([T ] ?[\d:.,]{2,} ?[-+\w:]*)?", typed, re.I
        ):
            with suppress(InvalidInput):
                return parse_end("due", typed, zone)
        if re.fullmatch(r"(in )?\d+ ?M", typed):
            raise _Unclear("is ambiguous: M could be minutes or months. Write min or months")
        text = " ".join(re.sub(r",(?!\d{1,3}\b)", " ", typed.lower()).split()).removesuffix(".")
        text = re.sub(r"^(due )?(by |on |before |until |in |within |\+)?", "", text)
        text = re.sub(r"\b(the|on) | from now$", "", text)
        if (span := _span(text)) is not None:
            return now + span
        return _on_the_calendar(text, now, zone)
    except _Unclear as unclear:
        problem = str(unclear)
    except (OverflowError, OSError):
        problem = "is outside the years 1 to 9999"
    except ValueError as error:
        problem = f"is not on the calendar or the clock: {error}"
    raise InvalidInput("invalid_argument", f"due: {quoted(typed)} {problem}.")


def due_in(words: str, said: datetime, zone: tzinfo | None) -> datetime | None:
    """The time that a promise names: the last one, or the last after a word such as "by"."""
    named = sorted(re.finditer(_SPOKEN, words), key=lambda it: bool(it["lead"]))
    with suppress(InvalidInput):
        if named and not re.search(r"(?i)\b(?:last|after|from) \Z", words[: named[-1].start()]):
            return parse_due(re.sub(r"(?i) by ", " at ", named[-1]["time"]), said, zone)
    return None


def _unknown() -> _Unclear:
    return _Unclear(f"is not a time that can be read. Write one such as {_FORMS}")


def _in_figures(text: str) -> str:
    text = re.sub(r"^half an? ", "0.5 ", text)
    text = re.sub(r"^(\d+h)(\d\d)$", r"\1\2m", text)
    return " ".join(str(_NUMBERS.get(word, word)) for word in text.split() if word != "and")


def _span(text: str) -> timedelta | None:
    text = _in_figures(text)
    if re.fullmatch(r"[\d.]+", text) and text.count(".") < 2:
        raise _Unclear("is ambiguous: it has no unit. Write a span such as 3h or 3d, or 15:00")
    parts = re.findall(_SPAN, text)
    if not parts or re.sub(_SPAN, "", text).strip() or any(u not in _SECONDS for _, u in parts):
        return None
    return timedelta(seconds=sum(float(count) * _SECONDS[unit] for count, unit in parts))


def _on_the_calendar(text: str, now: datetime, zone: tzinfo | None) -> datetime:
    if text.endswith((" utc", " gmt")):
        text, zone = text[:-4], now.tzinfo
    if re.search(r"(^| )(at \d\d?|\d\d? o.?clock)( |$)|(day|tomorrow|tonight) \d\d?$", text):
        text = _with_minutes(text)
    local, clock = now.astimezone(zone).replace(tzinfo=None), None
    if found := _CLOCK.search(text):
        clock, text = _clock(found), _CLOCK.sub("", text, 1).strip()
        if text == "tonight" and clock.hour < 12:
            raise _Unclear("is ambiguous: that time is not in the evening. Add pm, or give the day")
    elif not text:
        raise _unknown()
    clock = time.max if clock is None else clock
    # A time or a weekday alone means the next one to come.
    first = local.date() + timedelta(days=clock <= local.time())
    day = _day(text, local.date(), first) if text else first
    return parse_time("due", datetime.combine(day, clock), zone)


def _with_minutes(text: str) -> str:
    """An hour without minutes, which says which half of the day only if it is past 12."""
    if _CLOCK.search(text):
        return text
    found = list(re.finditer(r"(?:at )?\b(\d\d?)\b(?: o.?clock)?", text))
    hour = next((each for each in found if each[0] != each[1]), found[-1])
    if 1 <= int(hour[1]) <= 12:
        raise _Unclear("is ambiguous: it could be morning or evening. Add am or pm")
    return f"{text[: hour.start()]}{hour[1]}:00{text[hour.end() :]}"


def _clock(found: re.Match[str]) -> time:
    twelve, minutes, half, hour, minute, second, part = found.groups()
    if part:
        return _PARTS_OF_DAY[part]
    if half:
        if not 1 <= int(twelve) <= 12:
            raise ValueError(f"there is no {twelve} {half}m")
        return time(int(twelve) % 12 + 12 * (half == "p"), int(minutes or 0))
    if len(hour) == 1 and 1 <= int(hour) <= 7:
        raise _Unclear(f"is ambiguous: write 0{hour}:{minute} or {int(hour) + 12}:{minute}")
    if (hour, minute) == ("24", "00"):
        return time.max
    return time(int(hour), int(minute), int(second or 0))


def _named(word: str, names: list[str]) -> int | None:
    word = word.removesuffix(".")
    return next(
        (n for n, name in enumerate(names) if len(word) > 2 and name.startswith(word)), None
    )


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _day(text: str, today: date, first: date) -> date:
    """`first` is the first day on which the time asked for is still to come."""
    offsets = {
        **dict.fromkeys(("today", "tonight", "this"), 0),
        **dict.fromkeys(("tomorrow", "tmrw"), 1),
        **dict.fromkeys(
            ("this week", "end of week", "weekend", "this weekend"), 6 - today.weekday()
        ),
        "next week": 13 - today.weekday(),
        "day after tomorrow": 2,
        "yesterday": -1,
    }
    if text in offsets:
        return today + timedelta(days=offsets[text])
    if text in ("this month", "end of month", "next month"):
        month = _months_on(today, text == "next month")
        return month.replace(day=monthrange(month.year, month.month)[1])
    if found := re.fullmatch(r"(\d+) ?(mo|month|y|yr|year)s?", _in_figures(text)):
        return _months_on(today, int(found[1]) * (12 if found[2][0] == "y" else 1))
    if re.fullmatch(r"\d+ ?(d|days?|w|weeks?)", _in_figures(text)) and (span := _span(text)):
        return today + span
    found = re.fullmatch(r"(this |next |coming )?([a-z.]+)(?: (.+))?", text)
    if found is None or (weekday := _named(found[2], WEEKDAYS)) is None:
        return _date(text, first)
    if found[3]:
        day = _date(found[3], first)
        if day.weekday() != weekday:
            raise _Unclear(f"is ambiguous: {day} is a {WEEKDAYS[day.weekday()].title()}")
        return day
    start = today + timedelta(days=1) if found[1] == "next " else first
    coming = start + timedelta(days=(weekday - start.weekday()) % 7)
    if found[1] == "next " and weekday > today.weekday():
        raise _Unclear(f"is ambiguous: write {coming} or {coming + timedelta(days=7)}")
    return coming


def _date(text: str, first: date) -> date:
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        return date(*map(int, found.groups()))
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d))?", text):
        a, b, year = int(found[1]), int(found[2]), found[3]
        if year and len(year) == 2:
            raise _Unclear("is ambiguous: write the year in full, as in 2027-03-04")
        day = _next(year, min(a, b), max(a, b), first)
        if a != b and max(a, b) <= 12:
            other = _next(year, max(a, b), min(a, b), first)
            raise _Unclear(f"is ambiguous: day or month could come first. Write {day} or {other}")
        return day
    number = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
    for form in (rf"{number}[ -](?:of )?(?P<month>[a-z.]+)", rf"(?P<month>[a-z.]+) {number}"):
        found = re.fullmatch(rf"{form}(?:[ -](?P<year>\d{{4}}))?", text)
        if found and (month := _named(found["month"], MONTHS)) is not None:
            return _next(found["year"], month + 1, int(found["day"]), first)
    raise _unknown()


def _next(year: str | None, month: int, day: int, first: date) -> date:
    if year:
        return date(int(year), month, day)
    return date(first.year + ((month, day) < (first.month, first.day)), month, day)
