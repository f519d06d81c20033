"""What a domain or a projection of your own is made of. docs/extending.md shows how."""

from dreamledger.domain.ledger.arguments import Arguments, Handle, Text, about
from dreamledger.domain.ledger.declaration import Domain, Views
from dreamledger.domain.ledger.record import CommandContext, Draft, Event, Instant, Stamp, Texts
from dreamledger.domain.ledger.shelf import Index, Shelf
from dreamledger.domain.ledger.state import State
from dreamledger.engine.context import Context
from dreamledger.engine.operations import (
    EVERYONE,
    OWNER,
    Operations,
    created,
    deciding,
    reads,
    writes,
)
from dreamledger.projections.relations import Projection

__all__ = [
    "EVERYONE",
    "OWNER",
    "Arguments",
    "CommandContext",
    "Context",
    "Domain",
    "Draft",
    "Event",
    "Handle",
    "Index",
    "Instant",
    "Operations",
    "Projection",
    "Shelf",
    "Stamp",
    "State",
    "Text",
    "Texts",
    "Views",
    "about",
    "created",
    "deciding",
    "reads",
    "writes",
]
