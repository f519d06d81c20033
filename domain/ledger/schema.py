"""Domains, joined: one catalog of their events, and one class for their state."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import sha256
from importlib import import_module
from inspect import get_annotations
from itertools import islice
from typing import Any, Generic, TypeVar, get_args, get_origin
from zlib import crc32

import msgspec

from dreamledger.domain.ledger.catalog import Catalog
from dreamledger.domain.ledger.declaration import Domain
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import CommandContext, Draft, Event, Seal, Stamp
from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.ledger.state import Evolution, State

S_co = TypeVar("S_co", bound=State, covariant=True)


class Schema(Catalog, Generic[S_co]):
    def __init__(self, domains: Sequence[Domain]) -> None:
        self.domains = domains
        self.guards = [domain.admit for domain in domains if domain.admit]
        self.shelves_of = {domain.name: shelves_in(domain.state) for domain in domains}
        self.shelves = {name: it for own in self.shelves_of.values() for name, it in own.items()}
        self.evolve = {event: it for domain in domains for event, it in domain.evolve.items()}
        for event, follow in (it for domain in domains for it in domain.follows.items()):
            self.evolve[event] = partial(_both, self.evolve[event], follow)
        _require_apart(domains, [name for own in self.shelves_of.values() for name in own])
        super().__init__(self.evolve, {old: it for d in domains for old, it in d.upcasters.items()})
        bases = dict.fromkeys(domain.state for domain in domains if domain.state is not State)
        members = {"SHELVES": self.shelves, "EVOLVE": self.evolve}
        self.state: type[S_co] = type("State", (*bases, State), members)
        shape = [(it.name, it.version, *self.shelves_of[it.name]) for it in domains]
        self.version = crc32(repr(shape).encode()) >> 1
        """Differs whenever the same events would give another state."""

    @cached_property
    def screens(self) -> list[Callable[[Any, Sequence[Draft], CommandContext], Sequence[Draft]]]:
        return [import_module(it.screen).screen for it in self.domains if it.screen]

    def decode_new(self, event: Event, seal: Seal) -> Event:
        """An event that is about to be stored, as it will be read."""
        if type(event) not in self.evolve:
            problem = "it is not in its domain's evolve"
        else:
            try:
                decode = self._decoders.get((seal.type, seal.version)) or self._decoder_for(seal)
                return decode(seal.data)
            except ValueError as error:
                problem = str(error)
        raise InvalidInput("bad_domain", f"{type(event).__name__} was not recorded: {problem}.")

    def summary(self, event: Event) -> str:
        """One line, from its exact fields alone."""
        own = (it for it in self.domains if type(event) in it.evolve)
        if summary := next((it.shown.summaries.get(type(event)) for it in own), None):
            return summary(event)
        return ", ".join(f"{name} {it}" for name, it in msgspec.structs.asdict(event).items())

    def digest(self, state: State) -> str:
        """A hash of the exact state. It holds no text, so an erasure leaves past digests alone.

        Indexes are left out, so a fork starts with its parent's digest.
        """
        hash = sha256(b"dreamledger/state/%d\n" % self.version)
        encode = msgspec.json.Encoder().encode
        for name in (name for name, holds in self.shelves.items() if holds.kind):
            hash.update(name.encode())
            items = state.shelves[name].scan()
            while some := list(islice(items, 256)):
                hash.update(encode(some))
        return hash.hexdigest()


def _both(first: Evolution, second: Evolution, state: State, event: Event, stamp: Stamp) -> None:
    first(state, event, stamp)
    second(state, event, stamp)


def shelves_in(state: type[State]) -> dict[str, Holds]:
    """Those that the class adds to `State`, or the ledger's own."""
    found = {}
    for part in [it for it in state.__mro__ if it not in (State, object)] or [State]:
        for name, hint in get_annotations(part, eval_str=True).items():
            given: Any = getattr(hint, "__metadata__", [None])[-1]
            shelf = get_args(hint)[0] if given else hint
            if get_origin(shelf) is Shelf:
                key, value = get_args(shelf)
                found[name] = (given or Holds(value.__name__.lower()))._replace(type=value, key=key)
    return found


def _require_apart(domains: Sequence[Domain], shelves: list[str]) -> None:
    """A domain's events begin with a word of its own, by which they are skipped without it."""
    words = [it for d in domains for it in {d.name, *(e.wire.partition(".")[0] for e in d.evolve)}]
    for kind, names in (("name", words), ("shelf", [*shelves, "shelves", "evolve", "overlay"])):
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise InvalidInput(
                "bad_domain", f"The {kind} {twice[0]!r} belongs to another domain. Choose another."
            )
