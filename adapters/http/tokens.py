"""A token for each role, kept in the ledger's folder where only its user can read them."""

from __future__ import annotations

import os
import re
import secrets
from contextlib import closing
from pathlib import Path
from typing import get_args

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.store.lock import Lock
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import Role

_VARIABLES: dict[Role, str] = {
    "owner": "DREAMLEDGER_TOKEN",
    "agent": "DREAMLEDGER_AGENT_TOKEN",
    "player": "DREAMLEDGER_PLAYER_TOKEN",
}


def tokens_of(folder: Path) -> dict[Role, str]:
    path = folder / "tokens.json"
    try:
        with closing(Lock(folder / "locks" / "tokens.lock", 10)) as lock, lock.held():
            if not path.exists():
                made = {role: secrets.token_urlsafe(32) for role in get_args(Role)}
                with disk.replacing(path) as draft:
                    draft.write_bytes(msgspec.json.encode(made))
        kept = msgspec.json.decode(path.read_bytes(), type=dict[Role, str])
        tokens = {
            role: os.environ.get(name, "").strip() or kept[role]
            for role, name in _VARIABLES.items()
        }
    except OSError as error:
        raise storage_error(error, path) from None
    except (ValueError, KeyError):
        raise InvalidInput(
            "bad_config", f"{shown(path)} is damaged. Delete it for new tokens."
        ) from None
    if len(set(tokens.values())) < len(tokens) or not all(
        re.fullmatch(r"[!-~]+", token) for token in tokens.values()
    ):
        raise InvalidInput(
            "bad_config", "Each role needs a token of its own, in ASCII with no spaces."
        )
    return tokens
