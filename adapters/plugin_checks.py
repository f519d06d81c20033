"""The slips that are easy to make in declaring a domain or a projection, each named at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from inspect import get_annotations

from msgspec import inspect

from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import Event
from dreamledger.domain.ledger.schema import shelves_in
from dreamledger.domain.ledger.state import State
from dreamledger.features.domains import OPERATIONS
from dreamledger.projections.relations import Projection


def check(domains: Sequence[Domain], projections: Sequence[Projection]) -> None:
    for domain in domains:
        for slip in _slips(domain):
            raise InvalidInput("bad_domain", f"In the domain {domain.name!r}, {slip}.")
    for projection in projections:
        if isinstance(projection, type):
            raise InvalidInput("bad_domain", f"Give an instance: {projection.__name__}().")


def _slips(domain: Domain) -> Iterator[str]:
    if not isinstance(domain.upcasters, Mapping):
        yield "upcasters must map each old event class to a function that gives the next version"
    for event in (*domain.evolve, *domain.upcasters):
        yield from _slips_in(event)
    own = {} if domain.state is State else get_annotations(domain.state)
    for name in own.keys() - shelves_in(domain.state):
        yield f"{name} must be annotated as a Shelf or an Index"
    for it in (it for it in domain.operations if not isinstance(it, Deferred)):
        group = vars(it).get("_group")
        if group is None:
            yield f'{it.__name__} needs a group: class {it.__name__}(Operations, group="…")'
        elif group in OPERATIONS.groups or f"ledger.{group}" in OPERATIONS:
            yield f"the group {group!r} is built in. Choose another"


def _slips_in(event: type[Event]) -> Iterator[str]:
    if not isinstance(getattr(event, "wire", None), str):
        yield f'{event.__name__} needs a line such as wire = "order.placed", with no annotation'
    shape = inspect.type_info(event)
    for field in shape.fields if isinstance(shape, inspect.StructType) else ():
        kinds = getattr(field.type, "types", [field.type])
        if any(isinstance(it, inspect.DateTimeType) and not it.tz for it in kinds):
            yield f"{event.__name__}.{field.name} must be an Instant, which always has a time zone"
