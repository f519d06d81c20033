"""Text as the terms that keyword search indexes and looks for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

from dreamledger.domain.ledger import chain, limits
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.memory.events import MemoryObserved

VERSION = 1
"""Raise this when a text would give other terms. The index then rebuilds."""

_STOP_WORDS = frozenset(
    """a about am an and are as at be been but by can could did do does for from had has have he
    her him his how i if in into is it its me my of on or our s she so than that the their them then
    there these they this those to us was we were what when where which who whom why will with
    would you your""".split()  # noqa: SIM905
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: spaces do not mark where their words end.
_UNSPACED = (
    "\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# Combining marks and the vowel signs of Indic scripts belong to a word, but are not in \w.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_SUFFIX = r"(?:\+\+|#(?!\w))?"  # C++ and C# are not C.
_ASCII_TERM = re.compile(rf"[a-z0-9]+{_SUFFIX}")


@cache
def _any_term() -> re.Pattern[str]:
    return re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+{_SUFFIX}|[{_EMOJI}]")


def documents(entries: Iterable[Entry]) -> Iterator[tuple[int, list[str]]]:
    """The position and terms of each memory that still has its text, the speaker included."""
    for entry in entries:
        if isinstance(entry.event, MemoryObserved) and entry.text_part:
            texts = chain.read_texts(entry.seal, entry.text_part)
            yield entry.seal.position, index_terms(" ".join(texts.values()))


def index_terms(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TERM.findall(text.lower())
    return list(_terms(text, singles=True))


def query_terms(query: str) -> list[str]:
    """Stop words are dropped, unless they are all there is."""
    terms = list(dict.fromkeys(_terms(query, singles=False)))
    return ([term for term in terms if term not in _STOP_WORDS] or terms)[: limits.QUERY_TERMS]


def _terms(text: str, singles: bool) -> Iterator[str]:
    """Unspaced runs become overlapping pairs, so that a word is found anywhere inside one."""
    for match in _any_term().finditer(unicodedata.normalize("NFKC", text).casefold()):
        run = match[1]
        if not run or len(run) == 1:
            yield match[0]
            continue
        yield from (run[start : start + 2] for start in range(len(run) - 1))
        if singles:
            yield from run
