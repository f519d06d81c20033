"""Stems for the languages that share English's alphabet, and so cannot be told by one word.

A text is stemmed as each language that it may be in. A query is too short to tell, so it is stemmed
as each language that is there to be found.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from dreamledger.domain.language.stems import snowball
from dreamledger.domain.language.vocabulary import STOP_WORDS

MARK = "#"
"""Stands between a language and a stem of it, as in `german#haus`."""

# For each, its own letters and its commonest words. None of them is usual in English or in code.
_SIGNS = {
    "czech": ("ěřůčšžý", "je jsou na se že pro kde jak který která ale nebo jsme není při"),
    "danish": ("æøå", "og er det på til af ikke med som har jeg hvor hvad vi skal den"),
    "dutch": ("", "het een van en op niet voor zijn dat met waar wat wij ook naar wordt bij de"),
    "finnish": ("äö", "ja ei että ovat oli mutta missä mikä kun myös tämä kanssa aina"),
    "french": (
        "çèêàùœé",
        "le la les un une des du de et est sont dans pour sur pas que qui où nous avec au aux",
    ),
    "german": (
        "äöüß",
        """der die das den dem ein eine einen und ist sind nicht mit auf für von zu im wir ich wo
        wie wird werden bei nach""",
    ),
    "hungarian": ("őűöüá", "az és egy nem hogy van hol meg vagy csak mindig kell"),
    "indonesian": ("", "yang dan di ini itu dengan untuk tidak dari kami ke mana adalah"),
    "italian": ("àèìòù", "il lo la le gli di che è per una un non sono con del della nel sul dove"),
    "norwegian": ("æøå", "og er det på til av ikke med som har jeg hvor hva vi skal den"),
    "polish": ("ąćęłńśźż", "na się nie jest są że jak gdzie dla czy ale oraz przez"),
    "portuguese": ("ãõçêá", "os um uma de da dos das que não para com em na é são está onde"),
    "romanian": ("ășțî", "și în de la cu pe este sunt nu un pentru unde care din"),
    "spanish": (
        "ñáíóú",
        "el la los las un una de del que en es por para con se está están dónde qué cómo",
    ),
    "swedish": ("åäö", "och är det på att av inte med som har jag var vad vi ska den för"),
    "turkish": ("ğışçöü", "ve bir bu için ile değil nerede çok daha olarak her gibi"),
}
_SMALL = {name: frozenset(words.split()) for name, (_, words) in _SIGNS.items()}
_ANY_SMALL = frozenset[str]().union(*_SMALL.values())
_ASCII_WORD = re.compile("[a-z]+")
_WORD = r"[a-zß-öø-ɏ]+"
_MOST = 4

OTHER_SCRIPTS = frozenset(
    """и в во не на с со что как а то по но из у к за от о об для это где когда мы я он она они вы
    ты бы же ли или наш наша наши какой какая какие και το η ο τα οι να σε με για από που πού
    είναι του της στο στη""".split()
)
"""The commonest words of languages that their script gives away."""


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return re.findall(_WORD, unicodedata.normalize("NFC", text.replace("İ", "i")).lower())


def languages_of(text: str) -> list[str]:
    """The likeliest few, if any is likelier than English."""
    if text.isascii() and _ANY_SMALL.isdisjoint(text.lower().split()):
        return []
    words = set(_words(text))
    accented = [set(word) for word in words if not word.isascii()]
    votes = Counter(
        {
            name: 2 * len(words & _SMALL[name]) + sum(not it.isdisjoint(letters) for it in accented)
            for name, (letters, _) in _SIGNS.items()
        }
    )
    least = max(*votes.values(), 2 * len(words & STOP_WORDS - _ANY_SMALL) + 1, len(words) // 8)
    return [name for name, count in votes.items() if count >= least and _has(name)][:_MOST]


@cache
def _has(language: str) -> bool:
    from Stemmer import algorithms

    return language in algorithms()


def is_small(word: str, languages: Iterable[str]) -> bool:
    return word in OTHER_SCRIPTS or any(word in _SMALL[it] for it in languages)


def marked_stems(text: str, languages: Iterable[str]) -> list[str]:
    return [
        _marked(word, language)
        for language in languages
        for word in _words(text)
        if len(word) > 2 and word not in _SMALL[language]
    ]


@lru_cache(1 << 14)
def _marked(word: str, language: str) -> str:
    bare = unicodedata.normalize("NFKD", snowball(word, language))
    return language + MARK + "".join(it for it in bare if not unicodedata.combining(it))
