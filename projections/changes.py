"""What differs between two states, thing by thing and field by field."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from dreamledger.domain.ledger.state import ONLY, State

Facts = dict[str, Any]


class Subject(NamedTuple):
    """One thing in the state."""

    shelf: str
    key: int | str
    kind: str

    @staticmethod
    def on(state: State, shelf: str, key: int | str) -> Subject:
        return Subject(shelf, key, state.SHELVES[shelf].kind or shelf)

    def value_in(self, state: State) -> Any:
        value = state.shelves[self.shelf].find(self.key)
        return state.SHELVES[self.shelf].initial if value is None else value

    def id_given(self, value: Any) -> str:
        """The name by which `why` and `bisect` know it."""
        return self.kind if self.key == ONLY else str(getattr(value, "id", self.key))


class Change(msgspec.Struct, frozen=True):
    """`before` is null for a new thing. Otherwise both sides hold only the fields that differ."""

    kind: str
    id: str
    before: Facts | None
    after: Facts
    text: str | None = None


def facts(value: Any) -> Facts:
    """A value's fields as plain data, with those of its parts lifted to the top."""
    if not isinstance(value, msgspec.Struct):
        return {"value": msgspec.to_builtins(value)}
    flat: Facts = {}
    for name, field in msgspec.structs.asdict(value).items():
        flat |= facts(field) if isinstance(field, msgspec.Struct) else {name: field}
    plain: Facts = msgspec.to_builtins(flat | getattr(value, "derived", {}))
    return plain


def change(subject: Subject, before: Any, after: Any) -> Change:
    kind, id, now = subject.kind, subject.id_given(after), facts(after)
    if before is None:
        return Change(kind, id, None, now)
    was = facts(before)
    differing = [name for name in now if now[name] != was.get(name)]
    return Change(kind, id, {n: was.get(n) for n in differing}, {n: now[n] for n in differing})


def touched(overlay: State) -> Iterator[tuple[Subject, Any]]:
    """Everything that was written to an overlay, with its new value."""
    for name, shelf in overlay.shelves.items():
        if shelf and (kind := overlay.SHELVES[name].kind):
            yield from ((Subject(name, key, kind), value) for key, value in shelf.items())
