"""The words of a text that say what it is about."""

from __future__ import annotations

import re

from dreamledger.domain.language.stems import stem
from dreamledger.domain.language.vocabulary import COMMON_WORDS, listed

# An address or a path is one word, and a script without spaces is taken two signs at a time.
_WORD = r"(?=([\u3040-\u9fff]{2}))|[^\W\u3040-\u9fff]+(?:[.:/@'’]+[^\W\u3040-\u9fff]+)*"
_EVERYDAY = COMMON_WORDS | listed("""
    actually add adding adds also anymore btw cant code codebase didnt doesnt id ill isnt its lets
    oh ok okay pls prefer preference preferred prefers project repo repository rule said sure thanks
    thats theres user users wants wont yeah yes youre avoid stop agent assistant decided don
""")


def words_in(text: str) -> list[str]:
    """As they are written, without apostrophes."""
    found = (it[1] or it[0] for it in re.finditer(_WORD, text))
    return [re.sub(r"(?<=\w{4})['’]s\Z|['’]", "", it) for it in found]


def topic_of(word: str) -> str | None:
    word = word.lower()
    if word in _EVERYDAY or (len(word) == 1 and word.isalpha() and word.isascii()):
        return None
    return stem(word) if word.isalpha() else word


def topics(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(topic_of, words_in(text))))
