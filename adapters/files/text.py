"""Text files, in whichever encoding and line endings they were saved with."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.domain.ledger.errors import InvalidInput

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""With more to choose from, a short note is often taken for another code page."""


def encoding_of(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    return found["encoding"] or "utf-8"


def decoded(content: bytes, encoding: str | None = None) -> str:
    """What a person's file says, with plain newlines, and no byte order mark or padding."""
    text = content.decode(encoding or encoding_of(content), "replace")
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def is_binary(text: str) -> bool:
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4096])) > len(text[:4096]) / 25


def label(name: str) -> str:
    return "standard input" if name == "-" else shown(name)


def read_text(name: str, most: int) -> str:
    """A whole file of at most this many characters."""
    most_bytes = 4 * (most + 1)
    with _open_bytes(name) as raw:
        content = raw.read(most_bytes + 1)
    if len(content) > most_bytes or len(text := decoded(content)) > most:
        raise InvalidInput("too_large", f"{label(name)} is over the limit of {most:,} characters.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidInput(
            "unreadable", f"{label(name)}, line {line}: a NUL byte. Save it as UTF-8 text."
        )
    return text


@contextmanager
def open_text(name: str, newline: str | None = None) -> Iterator[TextIO]:
    """A stream in UTF-8 or UTF-16. Bytes that are not UTF-8 become surrogates, refused by line."""
    with _open_bytes(name) as raw:
        encoding = json.detect_encoding(raw.peek(4))
        text = io.TextIOWrapper(raw, encoding, "surrogateescape", newline)
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InvalidInput(
                "unreadable",
                f"Cannot read {label(name)} as {encoding}: {error.reason}. Save it as UTF-8.",
            ) from None
        finally:
            text.detach()


@contextmanager
def _open_bytes(name: str) -> Iterator[io.BufferedReader]:
    """`-` is standard input, which is left open."""
    with ExitStack() as stack:
        try:
            raw: Any = (
                sys.stdin.buffer if name == "-" else stack.enter_context(user_path(name).open("rb"))
            )
            raw = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
            raw.peek(4)
        except OSError as error:
            problem = f"Cannot read {label(name)}: {error.strerror}."
            raise InvalidInput("unreadable", problem) from None
        yield raw
