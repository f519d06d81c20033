"""Putting one ledger's files in the place of another's."""

from __future__ import annotations

import os
from datetime import datetime
from pathlib import Path

from dreamledger.adapters import config
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.adapters.store.sqlite import FILE
from dreamledger.adapters.table import keys, libraries
from dreamledger.domain.ledger.errors import Refused


def place_aside(folder: Path, given: str | None) -> Path:
    """Beside the ledger's folder, since an erasure promises that nothing inside holds the text."""
    if given is not None:
        aside = user_path(given)
        if (aside / FILE).exists() or aside.resolve().is_relative_to(folder.resolve()):
            raise Refused("exists", f"Cannot keep a ledger in {shown(aside)}. Name a new folder.")
        return aside
    folder, now = folder.resolve(), datetime.now().astimezone()
    if not os.access(folder.parent, os.W_OK):
        raise Refused(
            "read_only",
            f"{shown(folder.parent)} cannot be written. Say where to keep the ledger that is"
            " replaced, with --aside.",
        )
    return folder.with_name(f"{folder.name}.replaced-{now:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}")


def copy_companions(source: Path, target: Path) -> None:
    """Adds the settings, dice keys and rules of one folder to those that another has."""
    if not (target / config.FILE).exists():
        libraries.copy_files(source.glob(config.FILE), target)
    for commitment, key in keys.KeyFile(source).all():
        if keys.KeyFile(target).find(commitment) is None:
            keys.KeyFile(target).keep(commitment, key)
    libraries.LibraryFiles(source).copy_to(str(target))
