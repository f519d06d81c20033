"""From a name that a person types to one thing in the state."""

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.ledger.schema import Schema
from dreamledger.domain.ledger.state import ONLY, State
from dreamledger.projections.changes import Subject


def subject_named(schema: Schema[State], state: State, name: str) -> Subject | None:
    """An id; the only thing of its kind; a name that a domain knows; a key, or `KIND:KEY`."""
    things = {shelf: holds for shelf, holds in schema.shelves.items() if holds.kind}
    position = position_in(name)
    for shelf, holds in things.items():
        if position and _has(state, shelf, position) and _id_at(state, shelf, position) == name:
            return Subject.on(state, shelf, position)
        if name == holds.kind and holds.initial is not None:
            return Subject.on(state, shelf, ONLY)
    for domain in schema.domains:
        if domain.shown.find and (found := domain.shown.find(state, name)):
            return Subject.on(state, *found)
    for domain in (it for it in schema.domains if it.shown.tables is None):
        for shelf in filter(things.__contains__, schema.shelves_of[domain.name]):
            key = name.removeprefix(f"{things[shelf].kind}:")
            for each in (key, position_in(f"{key}-") or 0):
                if _has(state, shelf, each):
                    return Subject.on(state, shelf, each)
    return None


def _has(state: State, shelf: str, key: int | str) -> bool:
    return state.shelves[shelf].find(key) is not None


def _id_at(state: State, shelf: str, position: int) -> object:
    return getattr(state.shelves[shelf].find(position), "id", None)


def unknown(schema: Schema[State], state: State, name: str) -> Refused:
    hint = did_you_mean(name, [it for domain in schema.domains for it in domain.shown.names(state)])
    hint = hint or " Give an id, a creature, a badge or profile."
    return Refused("not_found", f"Nothing is called {quoted(name)}.{hint}")
