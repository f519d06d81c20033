"""The spans that a person has marked as private."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TAG = re.compile(r"<(/?)private\s{0,9}>", re.IGNORECASE)
_QUOTES = ("``", '""', "''", "“”")
_BEGINS_A_SENTENCE = re.compile(r"(?:\A|\n|[.!?] )[ \t>*-]*\Z")


def private_spans(text: str) -> Iterator[tuple[int, int]]:
    """Spans may nest. A marker that is never closed hides the rest, if it plainly opens a span."""
    opened: list[tuple[int, bool]] = []
    for tag in _TAG.finditer(text):
        start, end = tag.span()
        if text[start - 1 : start] + text[end : end + 1] in _QUOTES:
            continue  # It is spoken of, not used.
        if not tag[1]:
            opened.append((start, _plainly_opens(text, start, end)))
        elif opened:
            yield opened.pop()[0], end
    yield from ((start, len(text)) for start, plainly in opened if plainly)


def _plainly_opens(text: str, start: int, end: int) -> bool:
    """In the middle of a sentence it is a word, as it is in rules about it and in macOS's logs."""
    after = text[end : end + 200]
    if after[:1].isalnum():
        return True
    begins = _BEGINS_A_SENTENCE.search(text, max(start - 40, 0), start)
    return bool(begins and after[:1].isspace() and not re.match(r" +(?:tags?|markers?)\b", after))
