"""Keys that the forms of a word share. Every function takes a word in lower case."""

from __future__ import annotations

import re
from functools import lru_cache

from dreamledger.domain.language.vocabulary import AMBIGUOUS_FORMS, IRREGULAR_FORMS

_INFLECTION = re.compile(r"(?:ed|ing|e|e?(?<!s)s)\Z")
_DOUBLED = re.compile(r"(.+([^aeiou]))\2(?:ed|ing)")
_OTHER_ENDINGS = [
    pair.split(">")
    for pair in """s> ses>s zes>z ches>ch oes>o ies>y ied>y ves>f ves>fe men>man ices>ex ices>ix
    ae>a i>us eaux>eau acra>acrum aria>arium tera>teron mata>maton mata>matum cked>c cking>c
    ued>ue uing>ue""".split()
]
"""Endings that Snowball may not see through, each with what it could stand for."""
_SCRIPTS = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u04ff", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """The Snowball stem. It suits a search, to which a poisoner has to do with poison."""
    if word.isascii():
        return snowball(IRREGULAR_FORMS.get(word, word), "english")
    by_script = (name for first, last, name in _SCRIPTS if first <= word[-1] <= last)
    return snowball(word, next(by_script, "english")) or word


def snowball(word: str, language: str) -> str:
    from Stemmer import Stemmer  # A write that stems nothing does not pay for this import.

    found: str = Stemmer(language, 0).stemWord(word[:100])
    return found


@lru_cache(1 << 14)
def roots(word: str) -> frozenset[str]:
    """Two words share one of these if they could differ by inflection alone."""
    found = {word, AMBIGUOUS_FORMS.get(word, word), uninflected(word)}
    for ending, base in () if word.endswith("ss") else _OTHER_ENDINGS:
        if word.endswith(ending) and len(word) > max(len(ending) + (ending != "ves"), 3):
            found.add(word.removesuffix(ending) + base)
    if doubled := _DOUBLED.fullmatch(word):
        found |= {doubled[1], doubled[1] + doubled[2]}
    return frozenset(found)


def uninflected(word: str) -> str:
    """The stem, with any suffix but an inflection put back, so that a poisoner is not poison."""
    word = IRREGULAR_FORMS.get(word, word)
    root = stem(word)
    suffix = _INFLECTION.sub("", word)[len(root) :]
    return root if suffix == root[-1:] else root + suffix


def singular(word: str) -> str:
    """For names, where number alone may differ: Marketing is not Markets."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "oes")):
        return word[:-2]
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))
    if is_plural and word != "news":
        return singular(word[:-1])
    return word[:-2] + "y" if len(word) > 4 and word.endswith("ie") else word
