"""Finding this ledger's daemon, and asking it, so as to use the models that it keeps warm."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from dreamledger.adapters.store.lock import Lock
from dreamledger.domain.ledger.errors import StorageError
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
        try:
            with closing(daemon_lock(folder)) as lock, lock.held():
                return None
        except StorageError as error:
            return notice if error.code == "busy" else None
    return None


def ask(
    folder: Path, role: Role, name: str, arguments: Mapping[str, Any], timeout: float
) -> bytes | None:
    """The result as JSON. None if the daemon gives none, and the caller must do the work."""
    if (notice := running(folder)) is None:
        return None
    from http.client import HTTPConnection, HTTPException

    headers = {"Authorization": f"Bearer {notice.passes[role]}", "Content-Type": "application/json"}
    with (
        suppress(OSError, HTTPException, ValueError, KeyError),
        closing(HTTPConnection("127.0.0.1", notice.port, timeout=timeout)) as connection,
    ):
        connection.request("POST", f"/api/v1/ops/{name}", msgspec.json.encode(arguments), headers)
        reply = connection.getresponse().read()
        return bytes(msgspec.json.decode(reply, type=dict[str, msgspec.Raw])["result"])
    return None
