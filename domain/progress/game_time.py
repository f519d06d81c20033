"""A campaign's clock, written as instants, so that a quest decays alike on either clock."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, tzinfo

from dreamledger.domain.language.vocabulary import MONTHS, WEEKDAYS

_START = datetime(2001, 1, 1, tzinfo=UTC)
"""A Monday, so that a campaign's weeks begin with its first day."""
_SECOND, _ROUND_SECONDS = timedelta(seconds=1), 6
_LAST = (datetime.max.replace(tzinfo=UTC) - _START) // _SECOND
_DATED = rf"\b(?:{'|'.join(f'{it}|{it[:3]}' for it in WEEKDAYS + MONTHS)})\b|\d[-/]\d|\d{{8}}"


def instant(seconds: int) -> datetime:
    return _START + min(seconds, _LAST) * _SECOND


def parse_game_due(typed: str | datetime, game_now: int, now: datetime, zone: tzinfo | None) -> int:
    """In seconds of game time. The game has no calendar, so a date gives the span until it."""
    from dreamledger.domain.progress.due import parse_due

    text = str(typed).strip().lower()
    if found := re.fullmatch(r"(?:in )?(\d{1,6}) ?rounds?", text):
        return game_now + int(found[1]) * _ROUND_SECONDS
    if re.search(_DATED, text):
        return game_now + max(round((parse_due(typed, now, zone) - now) / _SECOND), 0)
    if found := re.fullmatch(r"(?:by |on )?day ([1-9]\d{0,4})\b(.*)", text):
        typed = f"{_START + timedelta(days=int(found[1]) - 1):%Y/%m/%d}{found[2]}"
    return (parse_due(typed, instant(game_now), UTC) - _START) // _SECOND
