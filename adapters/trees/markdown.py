"""One Markdown file as headings and the notes under each, and back, byte for byte."""

from __future__ import annotations

import codecs
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dreamledger.adapters.files.text import decoded, encoding_of, is_binary
from dreamledger.adapters.mirrors.ownership import mirrored_spans, users_part
from dreamledger.domain.ledger.limits import TEXT_CHARS
from dreamledger.domain.ledger.masking import lines_left, mask, masked, masked_lines
from dreamledger.domain.trees import limits
from dreamledger.features.trees.ports import Page, Part, Steps
from dreamledger.projections.front_matter import parted
from dreamledger.projections.markdown import blocks
from dreamledger.projections.prose import verbatim_lines

_BETWEEN_NOTES = "<!-- next note -->"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NEWLINE = re.compile(r"\r\n|\r|\n")
_NO_WORDS = re.compile(rf"(?:[\s#\ufeff\0\x1a]|{_BETWEEN_NOTES})*+")


class Unfit(Exception):
    """Why a file is left out."""


def key_of(path: Steps) -> Steps:
    names = (os.fsencode(it).decode(errors="replace") for it in path)
    return tuple(masked(unicodedata.normalize("NFC", it)) for it in names)


def parse(path: Steps, content: bytes, encoding: str | None = None) -> Page | None:
    """None for a file that dreamledger mirrored, whose copy an erasure would not reach."""
    encoding = encoding or _exact_encoding(content)
    if is_binary(text := decoded(content, encoding)):
        raise Unfit("is not text")
    # Masked whole, since a private span or a key may cross a heading.
    safe, places = mask(text)
    if (own := users_part(safe)) is None:
        return None
    found = list(_split(own))
    if any(len(part.words) > TEXT_CHARS for _, part in found):
        raise Unfit(f"has a section of more than {TEXT_CHARS:,} characters")
    starts = [line for line, _ in found]
    if own != text:
        outer, inner = masked_lines(text), lines_left(safe, mirrored_spans(safe))
        starts = [outer[inner[it]] for it in starts]
    page = Page(
        path, key_of(path), [it for _, it in found], None, content, encoding, starts, places
    )
    return page._replace(layout=_layout(page))


def _exact_encoding(content: bytes) -> str:
    """One that reads a byte order mark as a character, and so writes it back."""
    is_utf8 = b"\0" not in content and content.decode(errors="ignore").encode() == content
    name = codecs.lookup("utf-8" if is_utf8 else encoding_of(content)).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return f"{name}-{'le' if content.startswith(codecs.BOM_LE) else 'be'}"
    return name


def _split(text: str) -> Iterator[tuple[int, Part]]:
    """Each part, with the line on which it begins."""
    front_matter, rest = parted(text)
    lines, offset, start = text.split("\n"), front_matter.count("\n"), 0
    verbatim = verbatim_lines(rest)
    for block in blocks(rest):
        for number, line in enumerate(block.lines, block.start):
            # A heading that is underlined, indented or quoted is left in its note.
            is_titled = block.level and block.title.strip() and len(block.lines) == 1
            is_heading = is_titled and line[0] == "#" and len(line) <= limits.NAME_CHARS
            if (is_heading or line == _BETWEEN_NOTES) and number not in verbatim:
                yield from _note(lines, start, offset + number)
                start = offset + number + 1
                if is_heading:
                    yield offset + number, Part(block.level, " ".join(block.title.split()))
    yield from _note(lines, start, len(lines))


def _note(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[int, Part]]:
    """Indentation on the first line may mean code, so only whole blank lines go."""
    first = next((n for n in range(start, end) if lines[n].strip()), end)
    if first < end:
        yield first, Part(0, "\n".join(lines[first:end]).rstrip())


class Source(NamedTuple):
    """A file's own text, unmasked: each part's lines, and what is before, between and after."""

    bodies: list[str]
    gaps: list[str]
    newline: str

    @classmethod
    def of(cls, page: Page) -> Source:
        errors = "replace" if page.encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        text = page.content.decode(page.encoding, errors)
        inner = text.lstrip("\ufeff")
        mark, inner = text[: len(text) - len(inner)], inner.rstrip("\0\x1a")
        lines, bodies = _LINE.findall(inner), []
        bounds = [*page.starts, len(lines)]
        gaps = [mark + "".join(lines[: bounds[0]])]
        for start, end in pairwise(bounds):
            whole = "".join(lines[start:end])
            while end > start + 1 and lines[end - 1].strip() in ("", _BETWEEN_NOTES):
                end -= 1
            bodies.append("".join(lines[start:end]).rstrip("\r\n"))
            gaps.append(whole[len(bodies[-1]) :])
        gaps[-1] += text[len(mark) + len(inner) :]
        return cls(bodies, gaps, found[0] if (found := _NEWLINE.search(text)) else "\n")


def with_newlines(text: str, newline: str) -> str:
    return _NEWLINE.sub(newline, text)


def usual_gap(before: int, after: int) -> str:
    """Between two parts of these levels."""
    return "\n\n" if before or after else f"\n\n{_BETWEEN_NOTES}\n\n"


def marks(level: int) -> str:
    return f"{'#' * level} " if level else ""


def closed(note: str) -> str:
    """A fence that is left open would swallow the rest of the file."""
    if "```" in note or "~~~" in note:
        *_, last = blocks(f"{note}\n\n.")
        if last.kind == "fence" and (fence := re.match(r"\s*(`{3,}|~{3,})", last.lines[0])):
            return f"{note}\n{fence[1]}"
    return note


def encoded(text: str, encoding: str) -> bytes:
    """In UTF-8 if the file's own code page lacks a character."""
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogateescape")


def _usual(parts: Sequence[Part]) -> list[str]:
    levels = [it.level for it in parts]
    between = [usual_gap(a, b) + marks(b) for a, b in pairwise(levels)]
    return [marks(levels[0]), *between, "\n"] if parts else [""]


def _layout(page: Page) -> str | None:
    """All of the file that is not the words of its parts. It never holds a word."""
    source, usual = Source.of(page), _usual(page.parts)
    gaps = [with_newlines(it, "\n") for it in source.gaps]
    for number, (part, body) in enumerate(zip(page.parts, source.bodies, strict=True)):
        before, found, after = with_newlines(body, "\n").rpartition(part.words)
        gaps[number] += before if found else marks(part.level)
        gaps[number + 1] = after * bool(found) + gaps[number + 1]
    gaps = [it if _NO_WORDS.fullmatch(it) else plain for it, plain in zip(gaps, usual, strict=True)]
    layout = [page.encoding, source.newline, *gaps]
    return None if layout == ["utf-8", "\n", *usual] else json.dumps(layout, separators=(",", ":"))


def rebuilt(path: Steps, parts: Sequence[Part], layout: str | None) -> Page | None:
    encoding, newline, *gaps = json.loads(layout) if layout else ["utf-8", "\n", *_usual(parts)]
    text = "".join(gap + it.words for gap, it in zip(gaps, parts, strict=False)) + gaps[-1]
    try:
        page = parse(path, with_newlines(text, newline).encode(encoding, "replace"), encoding)
    except Unfit:
        return None
    return page if page and [it.level for it in page.parts] == [it.level for it in parts] else None
