"""Credentials and private spans are masked before a text is stored.

A secret is known by its shape, its label or its place in a command, never by looking random alone:
a commit hash, a UUID or a checksum is kept. All of it runs in linear time.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

MASK, PRIVATE = "[masked]", "[private]"
SHORTEST_SECRET = len("://:x@y")

_WORDS_AS_X = bytes(b"x "[not 32 < byte < 127] for byte in range(256))
_LONG_WORD = b"x" * 16
"""Every token has a run of so many printable ASCII characters."""
_LABELS = ("pass", "pw", "psk", "secret", "token", "cred", "key", "auth")

SIGNS = (
    *_LABELS,
    *"""< :// @tcp( sig hooks bearer cookie curl http smbclient sql mariadb 7z mongo login -cli ldap
    bcp zip mosquitto rabbitmq sudo -stdin identified machine default :5432: getconnection( jwt.
    securestring""".split(),
)
"""A text with none of these, and no long word, holds nothing to mask. Every hint has one in it."""
_SHORT, _REMEMBERED = 2000, 50_000
_harmless: set[str] = set()


class Masked(NamedTuple):
    text: str
    places: int
    """How many were masked."""


def masked(text: str) -> str:
    return mask(text).text


def mask(text: str) -> Masked:
    """Masking twice is masking once."""
    if is_plain(text):
        return Masked(text, 0)
    places = 0
    if "<" in text:
        from dreamledger.domain.ledger.masking.private import private_spans

        text, places = _replaced(text, list(private_spans(text)), PRIVATE)
    text, secrets = _replaced(text, list(_secrets(text)), MASK)
    return Masked(text, places + secrets)


def is_plain(text: str) -> bool:
    """Most text is made of words that have all been seen to be harmless before."""
    if len(text) > _SHORT:
        return False
    if _harmless.issuperset(words := text.split()):
        return True
    lower = text.lower()
    if any(map(lower.__contains__, SIGNS)) or _has_a_long_word(text):
        return False
    if len(_harmless) > _REMEMBERED:
        _harmless.clear()
    _harmless.update(words)
    return True


def _has_a_long_word(text: str) -> bool:
    return _LONG_WORD in text.encode(errors="replace").translate(_WORDS_AS_X)


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    """Most text needs no pattern, and every write would pay for loading and running them."""
    from dreamledger.domain.ledger.masking import places

    lower = text.lower()
    yield from places.secrets_in(text, lower)
    if _has_a_long_word(text):
        from dreamledger.domain.ledger.masking.shapes import tokens_in

        yield from tokens_in(text)
    if any(word in lower for word in _LABELS):
        from dreamledger.domain.ledger.masking.labels import labelled_in

        yield from labelled_in(text, lower)


def _replaced(text: str, spans: list[tuple[int, int]], mark: str) -> Masked:
    kept, reached = list[str](), 0
    for start, end in sorted(spans):
        if start > reached or not kept:
            kept += text[reached:start], mark
        reached = max(reached, end)
    return Masked("".join([*kept, text[reached:]]), len(kept) // 2)


def lines_left(text: str, spans: Iterable[tuple[int, int]]) -> list[int]:
    """The numbers of the lines that still begin a line once the spans have been replaced."""
    joined, number, reached = set[int](), 0, 0
    for start, end in sorted(spans):
        if end > reached:
            first = number + text.count("\n", reached, start)
            number, reached = first + text.count("\n", max(start, reached), end), end
            joined.update(range(first + 1, number + 1))
    return [it for it in range(text.count("\n") + 1) if it not in joined]


def masked_lines(text: str) -> list[int]:
    """For each line of the masked text, the line of `text` on which it begins."""
    from dreamledger.domain.ledger.masking.private import private_spans

    lines = lines_left(text, spans := list(private_spans(text)))
    text = _replaced(text, spans, PRIVATE).text
    return [lines[it] for it in lines_left(text, _secrets(text))]


def mask_together(items: Sequence[str]) -> tuple[list[str], int]:
    """As one text, with the places masked. Items that one secret runs through become one."""
    text, places = mask(whole := "\n".join(items))
    if text == whole:
        return list(items), places
    owners = [number for number, it in enumerate(items) for _ in range(it.count("\n") + 1)]
    lines = zip(masked_lines(whole), text.split("\n"), strict=True)
    by_item = groupby(lines, lambda it: owners[it[0]])
    return ["\n".join(line for _, line in own) for _, own in by_item], places
