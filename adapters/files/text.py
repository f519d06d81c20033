"""Text files, in whichever Unicode encoding and line endings they were saved with."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO, cast

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.domain.ledger.errors import InvalidInput

_MARKS = {
    b"\xff\xfe\0\0": "utf-32-le",
    b"\0\0\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
}


def encoding_of(start: bytes) -> str:
    """By the byte order mark or, without one, by where the first characters have zero bytes."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    shape = "".join("x" if byte else "0" for byte in start[:4])
    return {"x0x0": "utf-16-le", "0x0x": "utf-16-be"}.get(shape, "utf-8")


@contextmanager
def open_text(name: str, newline: str | None = None) -> Iterator[TextIO]:
    """`-` is standard input. Bytes that are not UTF-8 become surrogates, refused by line."""
    label = "standard input" if name == "-" else shown(name)
    with ExitStack() as stack:
        try:
            raw = (
                sys.stdin.buffer if name == "-" else stack.enter_context(user_path(name).open("rb"))
            )
            if not hasattr(raw, "peek"):
                raw = io.BufferedReader(cast(io.RawIOBase, raw))
            encoding = encoding_of(cast(io.BufferedReader, raw).peek(4))
        except OSError as error:
            raise InvalidInput("unreadable", f"Cannot read {label}: {error.strerror}.") from None
        errors = "surrogateescape" if encoding == "utf-8" else "strict"
        text = io.TextIOWrapper(raw, encoding, errors, newline)
        stack.callback(text.detach)
        try:
            yield text
        except UnicodeDecodeError as error:
            raise InvalidInput(
                "unreadable",
                f"Cannot read {label} as {encoding}: {error.reason}. Save it as UTF-8.",
            ) from None
