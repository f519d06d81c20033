"""Views of dreams and their changes."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

from dreamledger.domain.dream.state import Change
from dreamledger.domain.ledger.record import TextsAt
from dreamledger.projections.dream.state import DreamtState

_CHARS, _WITH_TEXT = 300, 5
_SHELVES = ("memories", "nodes", "tree_proposals")
"""Where the things that dreams change are kept, by position."""


class Touched(Struct, frozen=True):
    """`text` is the start of its words. It is null if erased, or if it is one of many."""

    id: str
    text: str | None


class ChangeView(Struct, frozen=True, kw_only=True):
    """`subjects` is what the change acted on, and `made` what it brought into being."""

    id: str
    kind: str
    reason: str
    subjects: list[Touched]
    made: Touched | None
    before: str | None
    after: str | None
    model: str | None
    undone: bool


class Dreamed(Struct, frozen=True):
    """`id` is null if no dream was recorded. `problems` did not stop the dream.

    With `due`, the rest adds up the `dreams` that ran, and `id` is the last one's.
    """

    id: str | None
    changes: list[ChangeView]
    problems: list[str]
    energy: int = 0
    dreams: list[str] | None = None
    calls: int = 0
    tokens: int = 0


class DreamView(Struct, frozen=True, kw_only=True):
    """One that is not `finished` is under way, or was killed."""

    id: str
    subject: str
    time: datetime
    finished: bool
    changes: int
    undone: int
    energy: int


class Undone(Struct, frozen=True):
    undone: list[str]
    problems: list[str]


def change_view(state: DreamtState, position: int, change: Change, texts_at: TextsAt) -> ChangeView:
    def touched(at: int, with_text: bool = True) -> Touched | None:
        for name in _SHELVES:
            if found := state.shelves[name].find(at):
                words = getattr(found, "named", at)
                text = next(iter(texts_at(words).values()), None) if with_text else None
                return Touched(found.id, text and text[:_CHARS])
        return None

    made = change.made
    subjects = (touched(at, n < _WITH_TEXT) for n, at in enumerate(made.subjects))
    return ChangeView(
        id=change.id,
        kind=made.kind,
        reason=made.reason,
        subjects=list(filter(None, subjects)),
        made=touched(position + 1),
        before=made.before,
        after=made.after,
        model=made.model,
        undone=change.undone,
    )
