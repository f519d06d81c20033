"""Views of memory."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from dreamledger.domain.ledger.record import Texts
from dreamledger.domain.memory.events import Layer, Source
from dreamledger.domain.memory.state import Memory, Status

TextsAt = Callable[[int], Texts]
"""The free text at a position; empty once it is erased."""


class MemoryView(Struct, frozen=True, kw_only=True):
    """`text` is null once erased, in past views too."""

    id: str
    text: str | None
    layer: Layer
    status: Status
    sources: list[str]
    speaker: str | None
    source: Source
    session: str | None
    project: str | None
    time: datetime


class Hit(MemoryView, frozen=True, kw_only=True):
    score: float


def memory_view(position: int, memory: Memory, texts_at: TextsAt) -> MemoryView:
    texts = texts_at(position)
    return MemoryView(
        id=memory.id,
        text=texts.get("text"),
        layer=memory.layer,
        status=memory.status,
        sources=[memory.id],
        speaker=texts.get("speaker"),
        source=memory.source,
        session=memory.session,
        project=texts_at(memory.project).get("name") if memory.project else None,
        time=memory.happened,
    )
