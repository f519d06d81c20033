"""What the table needs from the world."""

from __future__ import annotations

from msgspec import Struct


class TablePorts(Struct, frozen=True, kw_only=True):
    pass
