"""Faces that nobody chose: commit to a key, derive from it, reveal it. See docs/dice.md."""

from __future__ import annotations

import hmac
from collections.abc import Iterator
from hashlib import sha256
from itertools import count

from dreamledger.domain.table.dice.expressions import Draw
from dreamledger.domain.table.events import RollDeclared

KEY_BYTES = 32
_WORDS = 2**32


def commitment(key: bytes) -> str:
    return sha256(b"dreamledger/dice-key/1\n" + key).hexdigest()


def declaration(dice: str, purpose: str, terms: RollDeclared | None) -> str:
    """What was asked for. It holds no free text, so rolls can be checked after an erasure."""
    if terms is None:
        return f"{dice} {purpose}"
    # Once the key is revealed, trying each DC against the faces would find a hidden one.
    dc = "-" if terms.dc is None or terms.hidden_dc else terms.dc
    return f"{dice} {purpose} {dc} {terms.who}"


def drawing(key: bytes, phrase: str, counter: int, declared: str) -> Draw:
    def stream() -> Iterator[int]:
        for block in count():
            message = f"dreamledger/roll/1\n{phrase}\n{counter}\n{declared}\n{block}"
            digest = hmac.digest(key, message.encode(), "sha256")
            yield from (int.from_bytes(digest[at : at + 4]) for at in range(0, 32, 4))

    words = stream()
    return lambda sides: face(words, sides)


def face(words: Iterator[int], sides: int) -> int:
    """Words past the last whole multiple of `sides` are passed over, or low faces would gain."""
    fair = _WORDS - _WORDS % sides
    return next(word for word in words if word < fair) % sides + 1
