"""Whether a statement says only what the words that it quotes say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dreamledger.domain.language.topics import topic_of, topics, words_in
from dreamledger.domain.language.vocabulary import NUMBERS, listed
from dreamledger.domain.ledger.errors import quoted

_DENIALS = listed("""
    not no never dont doesnt didnt cant cannot wont shouldnt mustnt isnt arent without avoid avoids
    stop instead rather off nor neither
""")
_BREAK = r"[,;:!?()\n—]|\.(?!\S)| - |\b(?:but|so|because|just)\b"
_RELATIONS = listed("over than before after from to into with")
_TRIMMINGS = listed("a an the please pls just always")
_NOT_ENGLISH = listed("""
    und nicht immer niemals nie bitte der das ist wir auf mit für kein keine nunca siempre el los
    las que para usa usamos en les pas toujours jamais nous est une não sempre che niet altijd het
""")
_ADDED_AT_MOST, _REWORDED_AT_MOST = 1 / 2, 1 / 3


class Verdict(NamedTuple):
    """With a `fault` the statement is refused. If it is in `doubt`, the quote takes its place."""

    fault: str | None = None
    doubt: bool = False
    contradicts: bool = False


def judge(statement: str, quote: str, around: str, earlier: str = "") -> Verdict:
    """`quote` is whole sentences. It may borrow words from `around`, and from what it replaces."""
    known = topics(around) | topics(earlier)
    everything = f"{around}\n{earlier}".lower()
    known |= {str(NUMBERS[it]) for it in words_in(everything) if it in NUMBERS}
    is_foreign = is_not_english(quote)
    for word in _exact_words(statement, names=not is_foreign):
        if topic_of(word) not in known and not _is_within(word.lower(), everything):
            return Verdict(f"The user did not say {quoted(word)}.")
    if is_foreign:
        return Verdict(doubt=True)  # Nothing here can check a translation, or find a denial.
    said, own = topics(statement), topics(quote)
    added = {it for it in said - known if not _is_within(it, everything)}
    clauses = (topics(it) for it in re.split(rf"{_BREAK}|\b(?:and|or|unless|except)\b", statement))
    if said and not said & own:
        return Verdict("The statement is not about what the quote says.")
    if added and (
        len(added) >= _ADDED_AT_MOST * len(said) or any(it and it <= added for it in clauses)
    ):
        words = dict.fromkeys(it for it in words_in(statement) if topic_of(it) in added)
        return Verdict(f"The statement adds {quoted(', '.join(words))} to what the user said.")
    here, there = _denied(statement), _denied(quote)
    shared = here.keys() & there.keys()
    flipped = sum(here[it].isdisjoint(there[it]) for it in shared)
    if 2 * flipped > len(shared):
        fault = "One of the statement and the user's sentence denies what the other says."
        return Verdict(fault, contradicts=True)
    is_reworded = added and (len(added) > _REWORDED_AT_MOST * len(said) or own - said)
    return Verdict(doubt=bool(not said or is_reworded or flipped or _swaps(statement, quote)))


def agree(one: str, other: str) -> bool:
    """They are the same words, but for articles, politeness and inflection."""

    def core(text: str) -> list[str]:
        return [topic_of(it) or it for it in words_in(text.lower()) if it not in _TRIMMINGS]

    return core(one) == core(other)


def may_agree(one: str, other: str) -> bool:
    """They share a topic, and differ in no denial, number or identifier."""
    here, there = _denied(one), _denied(other)
    shared = here.keys() & there.keys()
    exact = [set(map(str.lower, _exact_words(it, names=False))) for it in (one, other)]
    denies = any(here[it].isdisjoint(there[it]) for it in shared)
    return bool(shared) and exact[0] == exact[1] and not denies and not _swaps(one, other)


def _is_within(word: str, text: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def is_not_english(text: str) -> bool:
    words = [it.lower() for it in words_in(text)]
    signs = sum(it in _NOT_ENGLISH or not it.isascii() for it in words)
    return 8 * signs >= len(words) > 0


def _exact_words(statement: str, names: bool) -> Iterator[str]:
    """Numbers, identifiers and names, for which no other word will do."""
    for sentence in re.split(r"[.:;!?]\s+", statement):
        for at, word in enumerate(words_in(sentence)):
            is_name = names and at and word[:1].isupper()
            if topic_of(word) and (is_name or not word.isalpha()):
                yield word


def _denied(text: str) -> dict[str, set[bool]]:
    """For each topic, whether a denial stands before it in its clause, each time that it comes."""
    found: dict[str, set[bool]] = {}
    for clause in re.split(_BREAK, re.sub(r"(?i)\bno matter|\bwhy \w+n['’]t", "", text)):
        is_denied = False
        for word in words_in(clause):
            if word.lower() in _DENIALS:
                is_denied = True
            elif topic := topic_of(word):
                found.setdefault(topic, set()).add(is_denied)
    return found


def _swaps(statement: str, quote: str) -> bool:
    """As "tabs over spaces" does with "spaces over tabs"."""

    def sides(text: str) -> set[tuple[str, str, str]]:
        words = (it.lower() if it.lower() in _RELATIONS else topic_of(it) for it in words_in(text))
        kept = list(filter(None, words))
        return {
            (before, relation, after)
            for at, (relation, after) in enumerate(pairwise(kept))
            if relation in _RELATIONS
            for before in kept[:at]
        }

    said, own = sides(statement), sides(quote)
    return any((after, relation, before) in own for before, relation, after in said - own)
