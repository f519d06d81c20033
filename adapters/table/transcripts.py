"""What a DM told a player, from a harness's JSON Lines or from plain text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from dreamledger.replay.audit.transcript import Passage

_DM = ("assistant", "dm", "gm", "model", "narrator", "claude", "agent", "ai")
_PLAYER = ("user", "player", "human")
_SPEAKER = re.compile(rf"[#*>\s]*({'|'.join(_DM + _PLAYER)})[*\s]*(?::[*\s]*|$)", re.I)


def passages(text: str) -> list[Passage]:
    records = list(_records(text))
    return list(_from_messages(records) if records else _from_prose(text))


def _records(text: str) -> Iterator[tuple[int, Any]]:
    """One JSON document of messages, or one to a line. A line that was cut short is passed over."""
    if not text.lstrip().startswith(("{", "[")):
        return
    whole = _parsed(text)
    if isinstance(whole, dict):
        whole = whole.get("messages") or whole.get("loglines") or [whole]
    if isinstance(whole, list):
        yield from enumerate(whole, 1)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if isinstance(record := _parsed(line), dict):
            yield number, record


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _from_messages(records: Iterable[tuple[int, Any]]) -> Iterator[Passage]:
    asked = asked_before = None
    for line, record in records:
        if not isinstance(record, dict) or record.get("isSidechain") or record.get("isMeta"):
            continue
        inner = (record.get(name) for name in ("message", "payload"))
        message = next((each for each in inner if isinstance(each, dict)), record)
        role = str(message.get("role") or record.get("speaker") or record.get("type")).casefold()
        said = _shown(message.get("content") or message.get("text"))
        time = _time(record.get("timestamp") or record.get("time"))
        if said and role in _PLAYER:
            asked, asked_before = time, asked
        elif said and (role in _DM or role == "none"):
            yield Passage(line, said, time, asked, asked_before)


def _shown(content: Any) -> str:
    """Thinking, tool calls and their results were never put before the player as narration."""
    blocks = content if isinstance(content, list) else [content]
    texts = (
        each.get("text") if isinstance(each, dict) else each
        for each in blocks
        if not isinstance(each, dict)
        or each.get("type", "text") in ("text", "output_text", "input_text")
    )
    said = "\n".join(text for text in texts if isinstance(text, str)).strip()
    return said.encode(errors="replace").decode()


def _time(value: Any) -> datetime | None:
    try:
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo and 1970 < time.year < 9000 else None
    except (TypeError, ValueError):
        return None


def _from_prose(text: str) -> Iterator[Passage]:
    """Every line is the DM's, but for those that a label gives to the player."""
    players = under_heading = False
    for number, line in enumerate(text.split("\n"), 1):
        if label := _SPEAKER.match(line):
            line = line[label.end() :]
            players, under_heading = label[1].casefold() in _PLAYER, not line.strip()
        elif not line.strip() and not under_heading:
            players = False
        if line.strip() and not players:
            yield Passage(number, line)
