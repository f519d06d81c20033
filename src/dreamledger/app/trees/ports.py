"""What trees need from the world."""

from __future__ import annotations

from msgspec import Struct


class TreePorts(Struct, frozen=True, kw_only=True):
    pass
