"""Writing to a terminal. Everything goes through here, so that no user's text can drive it."""

from __future__ import annotations

import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

import click
import msgspec

from dreamledger.projections.ledger import Reached

# Controls, line separators, the marks that reorder text, and bytes that were not Unicode.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_UNSAFE_IN_JSON = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_BAR_AFTER, _LINE_EVERY = 0.4, 10


class Styled(NamedTuple):
    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False


Part = str | Styled


def bold(text: str, colour: str | None = None) -> Styled:
    return Styled(text, colour, bold=True)


def dim(text: str) -> Styled:
    return Styled(text, dim=True)


def bar(done: int, total: int, colour: str, width: int = 12) -> Styled:
    filled = -(-width * min(done, total) // total) if total else width
    return Styled("█" * filled + "░" * (width - filled), colour)


def escaped(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text)


def plural(count: int, noun: str) -> str:
    many = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{count:,} {noun if count == 1 else many}"


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def _clipped(text: str, room: int) -> str:
    if len(text) <= 2 * room and width_of(text) <= room:
        return text
    text = text[: max(room - 1, 0)]
    while text and width_of(text) >= room:
        text = text[:-1]
    return text + "…"


class Terminal:
    def __init__(self, zone: tzinfo | None = None) -> None:
        self._zone = zone
        self.interactive = sys.stdout.isatty()
        self.width = sys.maxsize
        if self.interactive:
            import shutil

            self.width = shutil.get_terminal_size().columns

    def say(self, *parts: Part, clip: bool = False) -> None:
        """One line. With `clip` it is cut at a terminal's edge; a pipe always gets all of it."""
        line, room = "", self.width
        for part in parts:
            part = Styled(part) if isinstance(part, str) else part
            text = escaped(part.text)
            if clip and self.interactive:
                text = _clipped(text, room) if room > 0 else ""
                room -= width_of(text)
            styled = self.interactive and any(part[1:])
            line += click.style(text, part.colour, bold=part.bold, dim=part.dim) if styled else text
        sys.stdout.write(line.rstrip(" ") + "\n")

    def table(
        self, rows: Iterable[Sequence[Part]], header: Sequence[str] = (), indent: str = ""
    ) -> None:
        def cell(part: Part) -> Styled:
            part = Styled(part) if isinstance(part, str) else part
            return part._replace(text=escaped(part.text))

        lines = [[cell(part) for part in row] for row in ([map(dim, header)] if header else [])]
        lines += [[cell(part) for part in row] for row in rows]
        widths = [
            min(max(width_of(c.text) for c in column), 60) for column in zip(*lines, strict=True)
        ]
        for line in lines:
            parts: list[Part] = [indent]
            for each, width in zip(line[:-1], widths, strict=False):
                if self.interactive:
                    each = each._replace(text=_clipped(each.text, width))
                parts += [each, " " * (max(width - width_of(each.text), 0) + 2)]
            self.say(*parts, line[-1], clip=True)

    def time(self, moment: datetime, seconds: bool = False) -> str:
        try:
            moment = moment.astimezone(self._zone)
        except (OverflowError, ValueError, OSError):
            return moment.isoformat(" ")
        return moment.isoformat(" ") if seconds else moment.isoformat(" ", "minutes")[:16]


def note(message: str) -> None:
    """For the person, not for the pipe."""
    sys.stdout.flush()
    click.echo("\n".join(escaped(line) for line in message.split("\n")), err=True)


def print_json(value: Any) -> None:
    """One flushed line of UTF-8, whatever the locale."""
    line = msgspec.json.encode(value)
    if not line.isascii() or b"\x7f" in line:
        line = re.sub(_UNSAFE_IN_JSON, lambda it: f"\\u{ord(it[0]):04x}", line.decode()).encode()
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()


@contextmanager
def progress(label: str, total: int) -> Iterator[Reached]:
    """On standard error, once the work has proved to be long: a bar, or in a log a few lines."""
    started, shown = time.monotonic(), None
    with ExitStack() as stack:

        def reached(done: int) -> None:
            nonlocal shown, started
            if (
                done < total
                and time.monotonic() - started > _LINE_EVERY
                and not sys.stderr.isatty()
            ):
                note(f"{label}: {max(done, 0) / total:.0%}")
                started = time.monotonic()
            if (
                shown is None
                and total
                and time.monotonic() - started > _BAR_AFTER
                and sys.stderr.isatty()
            ):
                stack.callback(click.echo, "\x1b[A\x1b[2K", nl=False, err=True)
                shown = stack.enter_context(
                    click.progressbar(length=total, label=label, file=sys.stderr)
                )
            if shown is not None:
                shown.update(min(done, total) - shown.pos)

        yield reached
