"""The reply that operations of several domains share."""

from msgspec import Struct


class Created(Struct, frozen=True):
    id: str
