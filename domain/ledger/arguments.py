"""The arguments that every operation takes, and the kinds of value that arguments are made of."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, ClassVar

from msgspec import Meta, Struct

from dreamledger.domain.ledger import limits

PLAIN = r"\A(?!\s)[^\x00-\x1f\x7f-\x9f]+(?<!\s)\Z"
PLAIN_NO_SLASH = r"\A(?!\s)[^/\x00-\x1f\x7f-\x9f]+(?<!\s)\Z"

PATTERNS = {
    PLAIN: "must be one line, not empty, with no space at either end",
    PLAIN_NO_SLASH: "must be one line, not empty, with no slash and no space at either end",
}
"""What each pattern asks for, in words."""

Text = Annotated[str, Meta(min_length=1, max_length=limits.TEXT_CHARS)]
Label = Annotated[str, Meta(min_length=1, max_length=limits.LABEL_CHARS)]
Query = Annotated[str, Meta(max_length=limits.QUERY_CHARS)]
Handle = Annotated[str, Meta(pattern=PLAIN, max_length=limits.HANDLE_CHARS)]
"""A name that is sealed, and so can never be erased."""
Count = Annotated[int, Meta(ge=0, le=2**53)]

if TYPE_CHECKING:
    # Python callers may pass these. They are turned into strings before validation.
    from os import PathLike

    Moment = str | datetime
    FileName = str | PathLike[str]
else:
    Moment = Label
    FileName = Label

When = int | Moment
"""A position, or a time of recording."""


def about(description: str) -> Meta:
    """The help for an argument, as the command line and the reference show it."""
    return Meta(description=description)


class Arguments(
    Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    labelled: ClassVar[tuple[str, ...]] = ()
    """The arguments that take any JSON, in which a name may tell that its value is a secret."""
    in_lines: ClassVar[tuple[str, ...]] = ()
    """The lists that are the lines of one text, in which a secret may span several."""

    key: Annotated[Label | None, about("Makes a write safe to retry.")] = None
    time: Annotated[
        Moment | None, about("When a write happened, or the clock a read goes by (ISO 8601).")
    ] = None
    at: Annotated[
        When | None, about("Answer as the ledger stood at this position or time of recording.")
    ] = None


class NoArguments(Arguments, frozen=True):
    pass
