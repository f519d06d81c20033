"""What differs between two states, thing by thing and field by field."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from dreamledger.domain.progress.levels import rank_at
from dreamledger.domain.progress.state import Standing
from dreamledger.projections.state import EXACT, State

Facts = dict[str, Any]


class Subject(NamedTuple):
    """One thing in the state."""

    shelf: str
    key: int | str

    @property
    def kind(self) -> str:
        return EXACT[self.shelf].kind

    def value_in(self, state: State) -> Any:
        value = state.shelves[self.shelf].find(self.key)
        return Standing() if value is None and self.shelf == "profile" else value

    def id_given(self, value: Any) -> str:
        """The name by which `why` and `bisect` know it."""
        return "profile" if self.shelf == "profile" else getattr(value, "id", str(self.key))


class Change(msgspec.Struct, frozen=True):
    """`before` is null for a new thing. Otherwise both sides hold only the fields that differ."""

    kind: str
    id: str
    before: Facts | None
    after: Facts
    text: str | None = None


def facts(value: msgspec.Struct) -> Facts:
    """A value's fields as plain data, with those of its parts lifted to the top."""
    flat: Facts = {}
    for name, field in msgspec.structs.asdict(value).items():
        flat |= facts(field) if isinstance(field, msgspec.Struct) else {name: field}
    if isinstance(value, Standing):
        flat["rank"] = rank_at(value.level)
    plain: Facts = msgspec.to_builtins(flat)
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
    for name in EXACT:
        for key, value in overlay.shelves[name].items():
            yield Subject(name, key), value
