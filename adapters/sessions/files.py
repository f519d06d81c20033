"""The files that people name to `blame` and to `session export`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.domain.ledger.errors import Refused


class LocalSessionFiles:
    def whole_path(self, path: str) -> tuple[str, bool]:
        found = disk.user_path(path)
        return os.path.normpath(found).replace(os.sep, "/"), os.path.lexists(found)

    def write(self, file: str, content: Iterator[str], mark: str) -> None:
        path = disk.user_path(file).resolve()
        try:
            if path.exists() and path.stat().st_size:
                with path.open("rb") as there:
                    if there.read(len(mark)) != mark.encode():
                        raise Refused(
                            "exists",
                            f"{shown(path)} is not an exported session. Choose another name.",
                        )
            with (
                disk.replacing(path) as draft,
                draft.open("w", encoding="utf-8", newline="") as out,
            ):
                out.writelines(content)
        except OSError as error:
            raise storage_error(error, path) from None
