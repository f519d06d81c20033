"""The bytes of a record and the hashes over them.

A stored record is three lines: its hash, its sealed part, its text part. Hashes are always taken
over the stored bytes, because encoding the same values again need not give the same bytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Annotated

import msgspec

from dreamledger.domain.ledger.errors import REMEDY, StorageError
from dreamledger.domain.ledger.record import FORMAT, Seal, Stamped, Texts

if TYPE_CHECKING:
    from hashlib import _Hash

Row = tuple[int, str, bytes]
"""A record as the store holds it: position, wire name, bytes."""

ORIGIN = "0" * 64
"""What the first record names as its previous hash."""

SEAL = sha256(b"dreamledger/seal/1\n")
"""Where the hash of every sealed part starts. Only ever copied, which is cheaper than a new one."""
TEXT = sha256(b"dreamledger/text/1\n")

_encode = msgspec.json.Encoder().encode
decode_seal = msgspec.json.Decoder(Seal).decode
_decode_texts = msgspec.json.Decoder(Texts).decode


class Anchor(msgspec.Struct, frozen=True):
    """A ledger's length and head, to be kept where the agent cannot write."""

    ledger: str
    length: Annotated[int, msgspec.Meta(ge=1)]
    head: str


class Block(msgspec.Struct, frozen=True):
    """Consecutive records, line by line and unchecked, to be checked a column at a time."""

    types: list[str]
    hashes: list[bytes]
    sealed: list[bytes]
    text_parts: list[bytes]


class Broken(StorageError):
    """One record is not what was written."""

    @classmethod
    def at(cls, position: int, reason: str) -> Broken:
        return cls("damaged", f"Event #{position} {reason}. {REMEDY}")


def _hasher(start: _Hash) -> Callable[[bytes], str]:
    def hex_hash(content: bytes) -> str:
        hash = start.copy()
        hash.update(content)
        return hash.hexdigest()

    return hex_hash


seal_hash = _hasher(SEAL)
text_hash = _hasher(TEXT)
_key_hash = _hasher(sha256(b"dreamledger/key/1\n"))
_request_hash = _hasher(sha256(b"dreamledger/request/1\n"))


def hashes(start: _Hash, contents: Iterable[bytes]) -> list[str]:
    """`seal_hash` or `text_hash` of each, without a call for each."""
    found, new = [], start.copy
    for content in contents:
        hash = new()
        hash.update(content)
        found.append(hash.hexdigest())
    return found


def linked_hashes(
    block: Block, seals: Sequence[Seal | Stamped], after: int, prev: str
) -> list[str] | None:
    """The block's hashes, if each record matches its own, and follows the one before it."""
    found = hashes(SEAL, block.sealed)
    sound = (
        "\n".join(found).encode() == b"\n".join(block.hashes)
        and [seal.prev for seal in seals] == [prev, *found[:-1]]
        and [seal.position for seal in seals] == list(range(after + 1, after + 1 + len(found)))
    )
    return found if sound else None


def key_hash(key: str) -> str:
    return _key_hash(key.encode())[:32]


def request_hash(request: bytes, text_parts: Iterable[bytes]) -> str:
    """Salted by the command's text parts, so that it confirms no guess once one is erased."""
    return _request_hash(b"\n".join((*text_parts, request)))[:16]


def text_part(texts: Texts, salt: str) -> bytes:
    return _encode({"salt": salt, **texts})


def join(hash: bytes, sealed: bytes, text_part: bytes) -> bytes:
    return b"\n".join((hash, sealed, text_part))


def split(record: bytes) -> list[bytes]:
    """The hash, sealed part and text part. What a damaged record lacks is empty."""
    return [*record.split(b"\n", 2), b"", b""][:3]


def close(seal: Seal, text_part: bytes) -> tuple[str, bytes]:
    """A new record's hash and bytes."""
    sealed = _encode(seal)
    hash = seal_hash(sealed)
    return hash, b"\n".join((hash.encode(), sealed, text_part))


def without_text(record: bytes) -> bytes:
    hash, sealed, _ = split(record)
    return join(hash, sealed, b"")


def peek(record: bytes) -> Seal | None:
    """The sealed part as it stands, unchecked, for tools that look at damage."""
    try:
        return decode_seal(split(record)[1])
    except (ValueError, RecursionError):
        return None


class _AnyFormat(msgspec.Struct):
    format: int


def format_of(sealed: bytes, seal: Seal | None) -> int:
    """The format that a sealed part claims, even if its other fields are not this format's."""
    try:
        return (seal or msgspec.json.decode(sealed, type=_AnyFormat)).format
    except (ValueError, RecursionError):
        return FORMAT


def unseal(position: int, record: bytes) -> tuple[Seal, str, bytes]:
    """The sealed part, hash and text part of a record that matches its hash and its place."""
    try:
        stored, sealed, text_part = record.split(b"\n", 2)
        hash = seal_hash(sealed)
        if hash.encode() != stored:
            raise Broken.at(position, "does not match its hash")
        seal = decode_seal(sealed)
    except (ValueError, RecursionError):
        raise Broken.at(position, "cannot be read") from None
    if seal.format != FORMAT:
        raise too_new(f"Event #{position} is in record format {seal.format}")
    if seal.position != position:
        raise Broken.at(position, f"was sealed as #{seal.position}")
    return seal, hash, text_part


def read_texts(seal: Seal, text_part: bytes) -> Texts:
    """The free text of a record: empty if it had none, or if that was erased."""
    if not text_part:
        return {}
    if text_hash(text_part) != seal.text:
        raise Broken.at(seal.position, "has text that does not match its hash")
    try:
        texts = _decode_texts(text_part)
    except ValueError:
        raise Broken.at(seal.position, "has text that cannot be read") from None
    texts.pop("salt", None)
    return texts


def too_new(what: str) -> StorageError:
    return StorageError("too_new", f"{what}, which this version cannot read: upgrade dreamledger.")
