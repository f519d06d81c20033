"""Dice keys, in one private file: a commitment and its key to each line."""

from __future__ import annotations

import re
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error

FILE = "dice.keys"


class KeyFile:
    def __init__(self, ledger_folder: Path) -> None:
        self._path = ledger_folder / FILE

    def keep(self, commitment: str, key: bytes) -> None:
        try:
            disk.make_folder(self._path.parent)
            self._path.touch(0o600)
            with self._path.open("ab") as file:
                # The line break comes first, so that a line torn by a crash spoils no other.
                file.write(f"\n{commitment} {key.hex()}".encode())
                file.flush()
                disk.sync(file.fileno())
            disk.sync_folder(self._path.parent)
        except OSError as error:
            raise storage_error(error, self._path) from None

    def find(self, commitment: str) -> bytes | None:
        return dict(self.all()).get(commitment)

    def all(self) -> list[tuple[str, bytes]]:
        try:
            lines = self._path.read_text("ascii", "replace")
        except FileNotFoundError:
            return []
        except OSError as error:
            raise storage_error(error, self._path) from None
        found = re.findall(r"\b([0-9a-f]+) ([0-9a-f]{64})", lines)
        return [(commitment, bytes.fromhex(key)) for commitment, key in found]
