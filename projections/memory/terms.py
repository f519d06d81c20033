"""Text as the terms that keyword search indexes and looks for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from dreamledger.domain.language.inflections import OTHER_SCRIPTS
from dreamledger.domain.language.stems import stem
from dreamledger.domain.language.vocabulary import STOP_WORDS
from dreamledger.domain.ledger import limits

VERSION = 3
"""Raise this when a text would give other terms. What holds terms then rebuilds."""

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces do not mark where their words end.
_UNSPACED = (
    "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# Combining marks and the vowel signs of Indic scripts belong to a word, but are not in \w.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_SUFFIX = r"(?:\+\+|#(?!\w))?"  # C++ and C# are not C.
_ASCII_WORD = re.compile(rf"[a-z0-9]+{_SUFFIX}")
_APOSTROPHE = r"(?i)(?<=[a-z])['’](?:s\b|(?=(?:t|m|d|re|ve|ll)\b))"
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])")
_CAMEL = r"\b[A-Za-z][a-z0-9]{1,40}(?:[A-Z][a-z0-9]{1,40}){1,12}\b"
_JOINT = re.compile(r"[-_.][A-Za-z0-9]")
_JOINED = r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?:[-_.][A-Za-z0-9]++)+"
_BETWEEN = r"[\s\u2190-\u21ff\u2500-\u257f]+"  # Arrows and boxes, as tools draw them.
_is_plain = re.compile("[a-z0-9]+").fullmatch
_LATIN_ACCENT = "(?<=[a-z])[\u0300-\u036f]+"


@cache
def _any_word() -> re.Pattern[str]:
    return re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+{_SUFFIX}|[{_EMOJI}]")


def index_terms(text: str) -> list[str]:
    return list(map(stem, _words(text, singles=True)))


def distinct_terms(text: str) -> set[str]:
    """The same as `index_terms` gives, and faster on code and logs, which repeat themselves."""
    pieces = set(text.split()) if text.isascii() else set(re.split(_BETWEEN, text))
    found = set(filter(_is_plain, pieces))
    pieces -= found
    if not text.isascii():
        wide = {it for it in pieces if not it.isascii()}
        found.update(_words(" ".join(wide), singles=True))
        pieces -= wide
    found.update(_words(" ".join(pieces), singles=True))
    return {it if it.isdigit() else stem(it) for it in found}


def phrase_terms(text: str) -> list[str]:
    """The terms that stand together wherever the text does."""
    return list(map(stem, _words(text, singles=False, parts=False)))[: limits.QUERY_TERMS]


def query_terms(query: str) -> list[str]:
    """Stop words are dropped, unless they are all there is."""
    words = _words(query, singles=False)
    telling = [word for word in words if word not in STOP_WORDS and word not in OTHER_SCRIPTS]
    telling = telling or words
    return list(dict.fromkeys(map(stem, telling)))[: limits.QUERY_TERMS]


def _words(text: str, singles: bool, parts: bool = True) -> list[str]:
    """A name in camel case also gives its parts, and one such as foo-bar its whole, at the end."""
    if parts and _JOINT.search(text) and (joined := re.findall(_JOINED, text)):
        text += " " + " ".join(re.sub(r"[-_.]", "", each) for each in joined).lower()
    if parts and not text[1:].islower() and _HUMP.search(text):
        text += " " + _HUMP.sub(" ", " ".join(re.findall(_CAMEL, text)))
    if "'" in text or "’" in text:
        text = re.sub(_APOSTROPHE, "", text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    bare = re.sub(_LATIN_ACCENT, "", unicodedata.normalize("NFKD", text).casefold())
    return list(_paired(unicodedata.normalize("NFC", bare), singles))


def _paired(text: str, singles: bool) -> Iterator[str]:
    """Unspaced runs become overlapping pairs, so that a word is found anywhere inside one."""
    for match in _any_word().finditer(text):
        run = match[1]
        if not run or len(run) == 1:
            yield match[0]
            continue
        yield from (run[start : start + 2] for start in range(len(run) - 1))
        if singles:
            yield from run
