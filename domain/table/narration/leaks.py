"""Finding a secret in text: by an alias in any case or inflection, or by its own wording."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.stems import roots
from dreamledger.domain.ledger.record import Texts
from dreamledger.domain.table.narration.words import FILLER, bare, words

_UNSPACED = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]")
_ARTICLES = ("a", "an", "the")
_PAUSE = re.compile(r"\.\.\.|[.!?]\W{0,3}\s(?![A-Z][a-z])")
"""What stands on one side of a pause in a fact may be the whole secret."""
_LONG_FACT = 5
_PHRASE_WORDS = 20
_WORDING_CHARS = 4000

Phrase = tuple[frozenset[str], ...]


class Leak(NamedTuple):
    """Sentences and words count from 1. The leak is located, never quoted."""

    fact: int
    sentence: int
    word: int


class _Pattern(NamedTuple):
    fact: int
    phrase: Phrase
    is_alias: bool


class Secrets:
    def __init__(self, facts: Mapping[int, Texts]) -> None:
        self._starting: dict[str, list[_Pattern]] = {}
        self._fragments: list[tuple[int, str]] = []
        for fact, texts in facts.items():
            for alias in texts.get("aliases", "").splitlines():
                self._add_alias(fact, alias)
            for sentence in sentences(texts.get("text", "")[:_WORDING_CHARS], wrapped=True):
                for wording in dict.fromkeys((sentence, *_PAUSE.split(sentence))):
                    self._add_wording(fact, wording)

    def _add_wording(self, fact: int, wording: str) -> None:
        telling = [word for word in words(wording) if word not in FILLER][:_PHRASE_WORDS]
        if _UNSPACED.search(wording):
            self._fragments.append((fact, bare(wording).strip(" .。")))
        elif len(telling) > 1:
            self._add(fact, telling, is_alias=False)

    def _add_alias(self, fact: int, alias: str) -> None:
        said = words(alias)[:_PHRASE_WORDS]
        if _UNSPACED.search(bare(alias)) or not said:
            self._fragments += [(fact, bare(alias).strip())] if bare(alias).strip() else []
            return
        if len(sentences(alias)) > 1:  # Such as "J. Crow", which no one sentence would hold.
            self._fragments.append((fact, bare(alias).strip()))
        if len(said) > 1 and said[0] in _ARTICLES:
            said = said[1:]
        self._add(fact, said, is_alias=True)
        if len(said) > 1:
            self._add(fact, ["".join(said)], is_alias=True)

    def _add(self, fact: int, said: Sequence[str], is_alias: bool) -> None:
        pattern = _Pattern(fact, tuple(map(roots, said)), is_alias)
        for root in pattern.phrase[0]:
            if pattern not in (alike := self._starting.setdefault(root, [])):
                alike.append(pattern)

    def leaks(self, text: str) -> list[Leak]:
        """The first place at which each secret is given away."""
        found: dict[int, Leak] = {}
        for number, sentence in enumerate(sentences(text, wrapped=True), 1):
            said = words(sentence)
            hyphenated = set(re.findall(r"\b(\w+)-(?=(\w+))", bare(sentence)))
            for index, word in enumerate(said):
                for pattern in self._patterns(word):
                    if pattern.fact not in found and _follows(pattern, said, index):
                        found[pattern.fact] = Leak(pattern.fact, number, index + 1)
                # One word that has been written as two, such as "shape-shifter".
                first = said[index - 1] if index else ""
                if min(len(word), len(first)) > 2 and word not in FILLER:
                    apart = first in FILLER and (first, word) not in hyphenated
                    for pattern in () if apart else self._patterns(first + word):
                        if pattern.is_alias and len(pattern.phrase) == 1:
                            found.setdefault(pattern.fact, Leak(pattern.fact, number, index))
        whole = bare(text)
        for fact, fragment in self._fragments:
            if fact not in found and (at := whole.find(fragment)) >= 0:
                found[fact] = Leak(fact, len(sentences(whole[: at + 1], wrapped=True)), 1)
        return list(found.values())

    def _patterns(self, word: str) -> list[_Pattern]:
        return [pattern for root in roots(word) for pattern in self._starting.get(root, ())]


def _follows(pattern: _Pattern, said: Sequence[str], start: int) -> bool:
    """An alias comes word for word. A fact may be padded, and a long one by a little more."""
    phrase = pattern.phrase
    slack = 0 if pattern.is_alias else len(phrase) // _LONG_FACT
    matched = 1
    for word in said[start + 1 : start + 4 * len(phrase) + 4]:
        if matched == len(phrase):
            break
        if not roots(word).isdisjoint(phrase[matched]):
            matched += 1
        elif pattern.is_alias or (word not in FILLER and (slack := slack - 1) < 0):
            return False
    return matched == len(phrase)
