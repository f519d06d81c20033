"""The JSON that every door answers with."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.context import Confined
from dreamledger.engine.execute import Engine

PATHS = ("file", "folder", "aside", "anchor", "path", "transcript")
"""The arguments that name a file or a folder."""


def answer(
    engine: Engine,
    role: Role,
    name: str,
    given: Mapping[str, Any],
    confined: Confined | None = None,
) -> dict[str, Any]:
    """For a caller at the far end of a stream, to whom `-` cannot mean this process's own."""
    if any(given.get(each) == "-" for each in PATHS):
        raise InvalidInput("invalid_argument", "The standard streams are in use. Name a file.")
    reply = engine.execute(role, name, given, confined)
    answered = {"ok": True, "position": reply.position, "result": reply.result}
    return answered | {"masked": reply.masked} if reply.masked else answered


def masking_notice(places: int) -> str:
    what = "1 secret or private span" if places == 1 else f"{places:,} secrets or private spans"
    return f"Masked {what}, which the ledger does not store."


def failure(error: DreamledgerError) -> dict[str, Any]:
    return {"ok": False, "error": {"code": error.code, "message": error.message}}
