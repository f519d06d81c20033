"""What quests need from the world."""

from typing import Protocol


class Stash(Protocol):
    """A few bytes that save work. They may be gone at any time."""

    def load(self) -> bytes | None: ...

    def save(self, content: bytes) -> None: ...

    def discard(self) -> None: ...
