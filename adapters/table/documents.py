"""Files that people bring to the table, and the two texts that the table gives a model."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING

from dreamledger.adapters.faults import shown
from dreamledger.adapters.files.text import read_text
from dreamledger.adapters.table.sheet_files import read_master
from dreamledger.adapters.table.shipped_rules import SRD, ShippedRules
from dreamledger.adapters.table.transcripts import passages
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.table import limits
from dreamledger.domain.table.characters.masters import Master

if TYPE_CHECKING:
    from dreamledger.replay.audit.transcript import Passage


class LocalDocuments:
    def master(self, file: str) -> Master:
        if file == "-":
            raise InvalidInput("invalid_argument", "A master is read from a file. Name one.")
        text = read_text(file, limits.SHEET_CHARS)
        try:
            return read_master(text)
        except InvalidInput as error:
            raise error.located(shown(file)) from None

    def transcript(self, file: str) -> list[Passage]:
        found = passages(read_text(file, limits.TRANSCRIPT_CHARS))
        if not found:
            raise InvalidInput(
                "unreadable", f"{shown(file)} holds nothing that a DM told a player."
            )
        return found

    def guide(self, name: str) -> str:
        return (files(__package__) / "texts" / f"{name}.md").read_text("utf-8")

    def srd(self) -> ShippedRules:
        return SRD
