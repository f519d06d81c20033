"""Finding this ledger's daemon."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import msgspec

from dreamledger.adapters.store.lock import Lock
from dreamledger.domain.ledger.record import Role

NOTICE = "daemon.json"


class Notice(msgspec.Struct):
    """`passes` are tokens that last for this run, whatever the environment set."""

    port: int
    pid: int
    passes: dict[Role, str]


def daemon_lock(folder: Path, timeout: float = 0) -> Lock:
    return Lock(folder / "locks" / "daemon.lock", timeout)


def running(folder: Path) -> Notice | None:
    """A notice outlives a killed daemon, and its port may be another program's by now."""
    with suppress(OSError, ValueError):
        notice = msgspec.json.decode((folder / NOTICE).read_bytes(), type=Notice)
        return notice if daemon_lock(folder).is_anothers() else None
    return None
