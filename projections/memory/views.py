"""Views of memory."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

from dreamledger.domain.ledger.record import TextsAt
from dreamledger.domain.memory.events import Layer, Source
from dreamledger.domain.memory.state import Memory, MemoryState, Status, group

_LATER_CHARS = 400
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
    origin: str | None
    quote: str | None
    pinned: bool
    proposed: bool
    asks_everywhere: bool
    later: list[str]
    """Words of the user's that may change it."""
    replaced_by: str | None
    disputed_with: list[str]
    replaces: list[str]
    title: str | None = None
    """Where it stands in its tree, if it is a note."""


SUMMED = ("keywords", "meaning", "context", "that_day")
"""The factors of a hit that are added up. The rest multiply their sum."""


class Hit(MemoryView, frozen=True, kw_only=True):
    """`passage` is the part that matched, if the text is long."""

    score: float
    passage: str | None = None
    factors: dict[str, float] | None = None


def observations(state: MemoryState, position: int, memory: Memory) -> dict[int, Memory]:
    behind = sorted(group(state, position, memory).items())
    return {at: each for at, each in behind if not each.drawn_from}


def project_name(state: MemoryState, position: int, texts_at: TextsAt) -> str | None:
    renamed = project.renamed if (project := state.projects.find(position)) else None
    return (renamed and texts_at(renamed).get("name")) or texts_at(position).get("name")


def origin_of(position: int, memory: Memory, texts_at: TextsAt) -> str | None:
    """The file that it stands in."""
    return texts_at(memory.filed or position).get("origin") if memory.from_a_file else None


def memory_view(state: MemoryState, position: int, memory: Memory, texts_at: TextsAt) -> MemoryView:
    texts = texts_at(position)
    successor = state.memories.find(memory.successor) if memory.successor else None
    return MemoryView(
        id=memory.id,
        text=texts.get("text"),
        layer=memory.layer,
        status=memory.status,
        sources=[each.id for each in observations(state, position, memory).values()],
        speaker=texts.get("speaker"),
        source=memory.source,
        session=memory.session,
        project=project_name(state, memory.project, texts_at) if memory.project else None,
        time=memory.happened,
        origin=origin_of(position, memory, texts_at),
        quote=texts.get("quote"),
        pinned=memory.pinned,
        proposed=memory.proposed,
        asks_everywhere=memory.wider,
        later=[it[:_LATER_CHARS] for at in memory.later if (it := texts_at(at).get("text"))],
        replaced_by=successor.id if successor else None,
        disputed_with=[rival.id for at in memory.rivals if (rival := state.memories.find(at))],
        replaces=[
            it.id
            for it in state.memories.find_all(memory.replaced).values()
            if it.successor == position
        ],
    )
