"""Times as people write them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, tzinfo

from dreamledger.domain.ledger.errors import InvalidInput, quoted

_EXAMPLE = "ISO 8601, such as 2026-03-04 or 2026-03-04T17:00:00+01:00"


def parse_time(name: str, value: str | datetime, zone: tzinfo | None, hint: str = "") -> datetime:
    """In UTC. A time without an offset is in `zone`, or in the machine's zone if that is None."""
    text = str(value).strip().upper()
    if text.endswith(("UTC", "GMT")):
        text = text[:-3].rstrip() + "Z"
    try:
        time = datetime.fromisoformat(text)
        if time.tzinfo is not None:
            return time.astimezone(UTC)
        early, late = (time.replace(tzinfo=zone, fold=n).astimezone(UTC) for n in (0, 1))
    except (ValueError, OverflowError, OSError):
        problem = f"is not a time. Write {hint}{_EXAMPLE}"
    else:
        if early == late:
            return early
        problem = "falls in a change of the clocks, so it is ambiguous. Add its offset"
    raise InvalidInput("invalid_argument", f"{name}: {quoted(str(value))} {problem}.")


def parse_end(name: str, value: str | datetime, zone: tzinfo | None, hint: str = "") -> datetime:
    """As `parse_time`, except that a bare date means the end of that day."""
    if date := re.fullmatch(r"\d{4}-\d\d-\d\d", str(value).strip()):
        value = f"{date[0]}T23:59:59.999999"
    return parse_time(name, value, zone, hint)


def parse_when(name: str, value: int | str | datetime, zone: tzinfo | None) -> int | datetime:
    """A position, or a time. Digits alone are always a position."""
    if isinstance(value, int):
        if value < 0:
            raise InvalidInput("invalid_argument", f"{name}: a position is 0 or more.")
        return value
    if digits := re.fullmatch(r"#?([0-9]{1,18})", str(value).strip()):
        return int(digits[1])
    return parse_end(name, value, zone, "a position, or ")


def local(moment: datetime, zone: tzinfo | None) -> datetime:
    """As the user's calendar has it. At the very ends of time, it stays as it is."""
    try:
        return moment.astimezone(zone)
    except (OverflowError, OSError, ValueError):
        return moment
