"""Files that people bring to the table, and the two texts that the table gives a model."""

from __future__ import annotations

import re
from importlib.resources import files
from typing import TYPE_CHECKING

from dreamledger.adapters.faults import shown
from dreamledger.adapters.files.text import open_text
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.table import limits
from dreamledger.domain.table.characters.masters import Master

if TYPE_CHECKING:
    from dreamledger.replay.audit.transcript import Passage


def read_text(file: str, limit: int) -> str:
    with open_text(file) as stream:
        text = stream.read(limit + 1).removeprefix("\ufeff")
    if len(text) > limit:
        raise InvalidInput("too_large", f"{shown(file)} is over the limit of {limit:,} characters.")
    if bad := re.search("[\x00\udc80-\udcff]", text):
        line = text.count("\n", 0, bad.start()) + 1
        fault = "holds a NUL byte" if bad[0] == "\0" else "is not UTF-8"
        raise InvalidInput(
            "unreadable", f"Line {line} of {shown(file)} {fault}. Save it as UTF-8 text."
        )
    return text


class LocalDocuments:
    def master(self, file: str) -> Master:
        from dreamledger.adapters.table.sheet_files import read_master

        if file == "-":
            raise InvalidInput("invalid_argument", "A master is read from a file. Name one.")
        text = read_text(file, limits.SHEET_CHARS)
        try:
            return read_master(text)
        except InvalidInput as error:
            raise error.located(shown(file)) from None

    def transcript(self, file: str) -> list[Passage]:
        from dreamledger.adapters.table.transcripts import passages

        found = passages(read_text(file, limits.TRANSCRIPT_CHARS))
        if not found:
            raise InvalidInput(
                "unreadable", f"{shown(file)} holds nothing that a DM told a player."
            )
        return found

    def guide(self, name: str) -> str:
        return (files(__package__) / "texts" / f"{name}.md").read_text("utf-8")
