"""The reply that operations of several domains share."""

from msgspec import Struct


class Created(Struct, frozen=True, omit_defaults=True):
    """`masked` counts the secrets and private spans that were not stored."""

    id: str
    masked: int = 0
