from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamledger import InvalidInput
from dreamledger.domain.progress.due import parse_due
from support.ledgers import fails

PARIS = ZoneInfo("Europe/Paris")
WEDNESDAY = datetime(2026, 3, 4, 9, tzinfo=UTC)  # 10:00 in Paris.
READINGS = {
    "03-04 13:00": ["3h", "in 3 hours", "3 HRS", "+3h", "three hours from now", "1pm", "at 13"],
    "03-04 11:30": ["90m", "1h30", "1h 30m", "1.5h", "1 hour and 30 minutes"],
    "03-04 10:30": ["half an hour", "10:30"],
    "03-04 23:59": ["today", "tonight", "EOD", "by the end of the day", "wednesday", "midnight"],
    "03-05 23:59": ["tomorrow", "Tomorrow.", "2026-03-05", "5 March", "March 5th, 2026"],
    "03-05 09:00": ["9am", "tomorrow at 9 a.m.", "9:00 tomorrow", "2026-03-05T08:00Z"],
    "03-06 17:00": [
        "friday 17:00",
        "Fri, 5pm",
        "5pm on Friday",
        "fri 6 mar 17:00",
        "2026/3/6 5pm",
        "friday 16:00 UTC",
        "2026-03-06 17:00",
        "friday at 17",
    ],
    "03-09 12:00": ["next monday at noon", "monday morning"],
    "03-11 09:00": ["wednesday 9am"],
    "03-31 23:59": ["end of month", "31/03/2026", "3/31"],
    "04-04 23:59": ["in a month", "4/4/2026"],
    "04-03 17:00": ["friday 3 april 5pm"],
}


@pytest.mark.parametrize("typed, due", [(t, due) for due, each in READINGS.items() for t in each])
def test_due_dates_as_people_type_them(typed, due):
    assert f"{parse_due(typed, WEDNESDAY, PARIS).astimezone(PARIS):%Y-%m-%d %H:%M}" == f"2026-{due}"


@pytest.mark.parametrize(
    "typed, reason",
    [
        ("03/04/2027", "2027-03-04 or 2027-04-03"),
        ("next friday", "2026-03-06 or 2026-03-13"),
        ("5", "no unit"),
        ("3M", "minutes or months"),
        ("tomorrow at 5", "am or pm"),
        ("friday 5:00", "17:00"),
        ("monday 6 march", "is a Friday"),
        ("2026-10-25 02:30", "change of the clocks"),
        ("2026-02-30", "not on the calendar"),
        ("25:00", "not on the calendar"),
        ("99999999999 weeks", "9999"),
        ("-3h", "such as"),
        ("soon", "such as"),
        ("at the", "such as"),
    ],
)
def test_an_unclear_date_is_refused_with_the_reason(typed, reason):
    with fails("invalid_argument", reason):
        parse_due(typed, WEDNESDAY, PARIS)


WORDS = "next at in on friday march 0 5 13 99 3h 1.5 5pm 24:00 noon months utc / - , ٣ .".split()


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join) | st.text(max_size=12))
def test_anything_typed_is_a_time_or_a_refusal(typed):
    try:
        assert parse_due(typed, WEDNESDAY, PARIS).tzinfo == UTC
    except InvalidInput as error:
        assert error.message.startswith("due: ")
