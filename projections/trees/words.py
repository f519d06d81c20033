"""Notes and names as prose, terms and phrases."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from dreamledger.domain.language.stems import singular
from dreamledger.domain.language.vocabulary import COMMON_WORDS
from dreamledger.domain.trees import limits
from dreamledger.projections.front_matter import parted
from dreamledger.projections.memory.terms import index_terms
from dreamledger.projections.prose import plain, properties, uncommented

_DATED = re.compile(r"(?:\d{4}[-._](?:\d\d|W\d\d?|Q\d)|\d\d[-.]\d\d[-.]\d{4}|\d{8})(?!\d)")
Role = Literal["journal", "inbox", "archive", "templates"]
_ROLES: dict[Role, re.Pattern[str]] = {
    "journal": re.compile(
        r"\W*(?:journals?|diary|dailies|(?:daily|weekly|periodic)(?: notes)?)\W*"
    ),
    "inbox": re.compile(r"\W*(?:in-?box|unsorted|unfiled|uncategori[sz]ed|to (?:sort|file))\W*"),
    "archive": re.compile(r"\W*(?:archive[sd]?|old|trash)\W*"),
    "templates": re.compile(r"\W*templates?\W*"),
}
_SCHEME = re.compile(r"https?://(?:www\.)?")
_VERB = re.compile(r"\b([a-z]{3,30}) (?:an?|the|up|your|its|their|it|them|you|this)\b")
_TOKEN = re.compile(r"[^\W_](?:[\w'’+#-]*[\w+#])?|[^\w \t]")


def body(text: str) -> str:
    """What a note says, without its properties. One that is only marks or an address keeps them."""
    rest = parted(text[: limits.READ_CHARS])[1]
    return plain(rest) or _SCHEME.sub("", uncommented(rest)).strip()


def prose(text: str) -> str:
    """All that a note is matched by. Only its start is embedded, so its properties come last."""
    values = properties(parted(text[: limits.READ_CHARS])[0])
    return "\n".join([body(text), *values]).strip()


@cache
def _common_terms() -> frozenset[str]:
    return frozenset(index_terms(" ".join(COMMON_WORDS)))


def terms(text: str) -> list[str]:
    common = _common_terms()
    return [it for it in index_terms(text) if it not in common and not it.isdigit()]


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing, punctuation or number."""
    words = re.findall(r"[^\s_\-,:;!?/'’\"()]+", name.casefold().replace("&", " and "))
    return " ".join(singular(it.rstrip(".")) for it in words if it != "the") or name


def is_dated(name: str) -> bool:
    """As a daily note is. Its place is in the calendar, whatever it is about."""
    return bool(_DATED.match(name))


def role_of(name: str) -> Role | None:
    """Of a folder that holds things for another reason than their subject."""
    if is_dated(name):
        return "journal"
    bare = name.casefold().strip(" _-.+@!0123456789")
    return next((role for role, names in _ROLES.items() if names.fullmatch(bare)), None)


def phrases(text: str) -> Iterator[tuple[str, str]]:
    """Each telling word and each pair of them: a key, and the phrase as it is written."""
    before: tuple[str, str] | None = None
    for word in _TOKEN.findall(text):
        word = word.removesuffix("'s").removesuffix("’s")
        folded = word.casefold()
        is_short = len(word) < 3 and word.isascii() and not (len(word) == 2 and word.isupper())
        if is_short or len(word) > 30 or not word[0].isalpha() or _is_common(folded):
            before = None
            continue
        yield (this := (singular(folded), word))
        if before:
            yield f"{before[0]} {this[0]}", f"{before[1]} {word}"
        before = this


def verbs(text: str) -> set[str]:
    """The keys of words that are followed as a verb is, which would make a poor name."""
    return {singular(it.casefold()) for it in _VERB.findall(text)}


def _is_common(word: str) -> bool:
    return word in COMMON_WORDS or "'" in word or "’" in word


def clipped(text: str, chars: int) -> str:
    text = " ".join(text[: 2 * chars].split())
    return text if len(text) <= chars else text[: chars - 1].rsplit(" ", 1)[0] + "…"
