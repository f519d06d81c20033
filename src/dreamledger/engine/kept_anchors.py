"""The anchor that every commit keeps outside the ledger, so that lost history is noticed."""

from __future__ import annotations

from contextlib import suppress

import msgspec

from dreamledger.domain.ledger import chain, limits
from dreamledger.domain.ledger.chain import Anchor
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.events import LedgerCreated
from dreamledger.engine.ports import Ports
from dreamledger.replay.history import hash_at, record_at


def origin_in(first: bytes) -> str | None:
    """The id in a ledger's first record. It stays the same if a fork's own events are cut off."""
    with suppress(ValueError):
        if seal := chain.peek(first):
            return msgspec.json.decode(seal.data, type=LedgerCreated).ledger
    return None


def origin(ports: Ports) -> str | None:
    with suppress(StorageError):
        return origin_in(record_at(ports.store, 1))
    return None


def kept(ports: Ports) -> list[Anchor]:
    """Oldest first. Call it before reading the ledger, or a writer could put them ahead."""
    return ports.anchors.read(origin(ports))


def broken(ports: Ports) -> list[Anchor]:
    """Those that the ledger does not agree with."""
    return _disagreeing(ports, origin(ports))


def _disagreeing(ports: Ports, first: str | None) -> list[Anchor]:
    return [it for it in ports.anchors.read(first) if hash_at(ports.store, it.length) != it.head]


def advance(ports: Ports, head: Anchor) -> None:
    """After a commit. An anchor that the ledger no longer agrees with stays, as evidence."""
    if first := origin(ports):
        with suppress(StorageError):
            ports.anchors.write(first, [*_disagreeing(ports, first)[: limits.PROBLEMS], head])


def restart(ports: Ports, head: Anchor) -> None:
    """The owner has put this history here on purpose."""
    if first := origin(ports):
        ports.anchors.write(first, [head])
