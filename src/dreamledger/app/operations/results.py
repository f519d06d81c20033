"""The reply that operations of several domains share."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from dreamledger.app.context import Context
from dreamledger.domain.ledger.record import Entry


class Created(Struct, frozen=True):
    id: str


def created(context: Context, entries: Sequence[Entry]) -> Created:
    return Created(entries[-1].seal.id)
