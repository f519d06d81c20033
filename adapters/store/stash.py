"""A projection so small that it is one file, read and written whole."""

from __future__ import annotations

from contextlib import suppress
from zlib import crc32

from dreamledger.adapters import disk
from dreamledger.adapters.store.caches import CacheFolder


class FileStash:
    """A torn or damaged file fails its checksum."""

    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._path = folder.path / "stash"

    def load(self) -> bytes | None:
        try:
            stored = self._path.read_bytes()
        except OSError:
            return None
        return stored[4:] if stored[:4] == crc32(stored[4:]).to_bytes(4) else None

    def save(self, content: bytes) -> None:
        with suppress(OSError):
            disk.make_folder(self._folder.path.parent)
            disk.make_folder(self._folder.path)
            self._path.write_bytes(crc32(content).to_bytes(4) + content)

    def discard(self) -> None:
        self._folder.clear()
