"""The three ways an operation fails. A message says what was wrong, where, and what to do."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

REMEDY = (
    "`dreamledger salvage DIR` saves every readable event, and `dreamledger restore DIR` puts that,"
    " or a backup, in the ledger's place."
)
"""What to do about damage."""


class DreamledgerError(Exception):
    """A failure with a stable `code` for programs and a `message` for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    def located(self, place: str) -> Self:
        """The same error, said of a line or an item of the input."""
        return type(self)(self.code, f"{place}: {self.message}")


class InvalidInput(DreamledgerError):
    """The request could not be understood."""


class Refused(DreamledgerError):
    """The request was understood, and the rules or the role do not allow it."""


class StorageError(DreamledgerError):
    """The ledger could not be read or written."""


def quoted(text: str, width: int = 60) -> str:
    """A user's text, short and escaped, for use inside a message."""
    return repr(text if len(text) <= width else text[:width] + "…")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, with a space before it; empty if none is near."""
    from difflib import get_close_matches  # Only mistakes pay for this import.

    folded = {choice.casefold(): choice for choice in choices}
    word = word[:200].casefold().strip()
    near = [each for each in folded if word in (each, each.rpartition(".")[2])]
    near = near or get_close_matches(word, folded, n=1)
    return f" Did you mean {quoted(folded[near[0]])}?" if near else ""


class Diverged(Refused):
    """A re-run asked for something that was not recorded."""
