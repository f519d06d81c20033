"""One Markdown file as headings and the text under each, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dreamledger.domain.trees import limits
from dreamledger.projections.front_matter import parted
from dreamledger.projections.markdown import blocks
from dreamledger.projections.prose import verbatim_lines

_BETWEEN_NOTES = "<!-- next note -->"


def split(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The level, title and notes of each section. What precedes the first heading has level 0."""
    front_matter, text = parted(text)
    level, title, body = 0, "", [[front_matter.removesuffix("\n")]]
    verbatim = verbatim_lines(text)
    for block in blocks(text):
        for number, line in enumerate(block.lines, block.start):
            # A heading that is underlined, indented or quoted would not be exported as it came.
            is_heading = block.level and block.title and line[0] == "#" and len(block.lines) == 1
            if is_heading and number not in verbatim and len(line) <= limits.NAME_CHARS:
                yield level, title, [*filter(None, map(_trimmed, body))]
                level, title, body = block.level, block.title, [[]]
            elif line == _BETWEEN_NOTES and number not in verbatim:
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
