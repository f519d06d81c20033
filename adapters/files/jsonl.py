"""JSON values from a file: one to a line, in an array, or pretty-printed one after another."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from dreamledger.adapters.files.text import open_text
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.projections.ledger import Progress

_BLANK = " \t\n\ufeff\x1a"
_BLOCK = 1 << 16
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_SPACE = re.compile(f"[{_BLANK}]*")
_decode = msgspec.json.Decoder().decode


def read_values(name: str, progress: Progress) -> Iterator[tuple[str, Any]]:
    """Each value with its place, such as "line 7". The first fault ends it, naming its line."""
    with open_text(name) as text:
        raw = text.buffer
        size = os.fstat(raw.fileno()).st_size if name != "-" and raw.seekable() else 0
        with progress("Reading", size) as reached:
            for count, value in enumerate(_values(text), 1):
                yield value
                if size and not count % 1000:
                    reached(raw.tell())


def _values(text: TextIO) -> Iterator[tuple[str, Any]]:
    number, start = 1, ""
    while not start.strip(_BLANK):
        number += start.endswith("\n")
        start = text.readline(_BLOCK)
        if not start:
            return
    if start.lstrip(_BLANK).startswith("[") or start.strip(_BLANK) == "{":
        yield from _Scanner(text, start, number).values()
        return
    for at, line in lines(text, number, start):
        place = f"line {at}"
        try:
            yield place, parse(line)
        except InvalidInput as error:
            raise error.located(place) from None


def lines(text: TextIO, number: int = 1, start: str = "") -> Iterator[tuple[int, str]]:
    """The lines that are not blank. One past the limit is cut there, for `parse` to refuse."""
    line = start if start.endswith("\n") else start + text.readline(limits.LINE_CHARS + 2)
    while line:
        if len(line) > limits.LINE_CHARS + 1:
            yield number, line
            while line and not line.endswith("\n"):
                line = text.readline(_BLOCK)
        elif content := line.strip(_BLANK):
            yield number, content
        number, line = number + 1, text.readline(limits.LINE_CHARS + 2)


def parse(source: str) -> Any:
    if len(source) > limits.LINE_CHARS:
        raise _too_long()
    if source.count("[") + source.count("{") > limits.NESTING:
        _check_nesting(source)
    try:
        return _decode(source)
    except UnicodeEncodeError as error:
        byte = ord(source[error.start]) & 0xFF
        problem = f"byte 0x{byte:02X} is not UTF-8. Save the file as UTF-8 or UTF-16."
    except msgspec.DecodeError as error:
        problem = f"not valid JSON: {_fault_in(source) or error}."
    raise InvalidInput("malformed", problem)


def _fault_in(source: str) -> str | None:
    """The standard library words syntax errors better, and counts characters, not bytes."""
    constants: list[str] = []
    try:
        json.loads(source, parse_constant=constants.append)
    except json.JSONDecodeError as error:
        return f"{_worded(error)} at column {error.colno}"
    except ValueError:
        pass
    return f"{constants[0]} is not a number" if constants else None


def _worded(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")


def _check_nesting(source: str, start: int = 0) -> None:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(source, start):
        depth += (source[token.start()] in "[{") - (source[token.start()] in "]}")
        if depth > limits.NESTING:
            raise InvalidInput("too_large", f"nested more than {limits.NESTING} levels deep.")
        if depth <= 0:
            return


def _too_long() -> InvalidInput:
    return InvalidInput("too_large", f"longer than the limit of {limits.LINE_CHARS:,} characters.")


class _Scanner:
    """Reads values that may span lines, holding no more than one of them at a time."""

    def __init__(self, text: TextIO, start: str, line: int) -> None:
        self._text, self._buffer, self._at, self._line = text, start, 0, line
        self._find_end = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode

    def values(self) -> Iterator[tuple[str, Any]]:
        try:
            while next_char := self._peek():
                if next_char == "[":
                    yield from self._items()
                else:
                    yield f"line {self._line}", self._value()
        except InvalidInput as error:
            raise error.located(f"line {self._line}") from None

    def _items(self) -> Iterator[tuple[str, Any]]:
        self._at += 1
        count = 0
        while (next_char := self._peek()) != "]":
            if not next_char:
                raise InvalidInput("malformed", "the array has no end. Was the file cut short?")
            count += 1
            yield f"line {self._line}, item {count}", self._value()
            if self._peek() == ",":
                self._at += 1
            elif self._peek() not in "]":
                raise InvalidInput("malformed", f"not valid JSON: no comma after item {count}.")
        self._at += 1

    def _value(self) -> Any:
        while True:
            try:
                end = self._find_end(self._buffer, self._at)[1]
                break
            except RecursionError:
                _check_nesting(self._buffer, self._at)
                raise
            except json.JSONDecodeError as error:
                # More input can mend only a fault in the last line that was read.
                unfinished = self._buffer.find("\n", error.pos, len(self._buffer) - 1) < 0
                if unfinished and len(self._buffer) - self._at > limits.LINE_CHARS:
                    raise _too_long() from None
                if not (unfinished and self._read()):
                    self._advance(error.pos)
                    raise InvalidInput("malformed", f"not valid JSON: {_worded(error)}.") from None
        value = parse(self._buffer[self._at : end])
        self._advance(end)
        return value

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._buffer) or not self._read():
                return self._buffer[self._at : self._at + 1]

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _read(self) -> bool:
        more = self._text.read(max(_BLOCK, len(self._buffer) - self._at))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
