"""One Markdown file as headings and the text under each, and back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from dreamledger.domain.trees import limits
from dreamledger.projections import prose

_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_BETWEEN_NOTES = "<!-- next note -->"


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it could be a heading: not in properties, code or a comment."""
    front_matter, body = prose.parted(text)
    if front_matter:
        yield front_matter.removesuffix("\n"), False
    spans, (start, end), at = prose.verbatim(body), (0, 0), 0
    for line in body.split("\n"):
        while end <= at:
            start, end = next(spans, (len(body), len(body) + 1))
        yield line, at <= start
        at += len(line) + 1


def split(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The level, title and notes of each section. What precedes the first heading has level 0."""
    level, title, body = 0, "", [list[str]()]
    for line, is_open in _lines(text):
        heading = _HEADING.match(line) if is_open and len(line) <= limits.NAME_CHARS else None
        if heading:
            yield level, title, [*filter(None, map(_trimmed, body))]
            level, body = len(heading[1]), [[]]
            title = re.sub(r"[ \t]#+$", "", heading[2].rstrip())
        elif is_open and line == _BETWEEN_NOTES:
            body.append([])
        else:
            body[-1].append(line)
    yield level, title, [*filter(None, map(_trimmed, body))]


def _trimmed(lines: Sequence[str]) -> str:
    """Indentation on the first line may mean code, so only whole blank lines go."""
    first = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
    return "\n".join(lines[first:]).rstrip()


def section(level: int, title: str, notes: Sequence[str]) -> str:
    heading = f"{'#' * min(level, 6)} {title}" if level else ""
    return "\n\n".join(filter(None, (heading, f"\n\n{_BETWEEN_NOTES}\n\n".join(notes))))
