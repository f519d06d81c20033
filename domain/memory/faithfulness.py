"""Whether a statement says only what the words that it quotes say."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from dreamledger.domain.language.topics import topic_of, topics, words_in
from dreamledger.domain.language.vocabulary import NUMBERS, first_of_group, listed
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
# Each of these changes what a clause asks, so a statement may neither add nor drop one.
_OPERATORS = first_of_group("""
    if unless, only, except, before, after, until, most max maximum under less fewer,
    least min minimum over more, can may, without, when whenever
""")
_CONDITIONS = r"(?i)\s*(?:if|unless|only|except|when|whenever|until|for|as long as)\b"
_NO_DENIAL = r"(?i)\bno matter|\bwhy \w+n['’]t|\b(?:don['’]?t|do not|never) forget|\bi['’]?d rather"
_ALIKE = 0.8


class Verdict(NamedTuple):
    """With a `fault` the statement is refused. If it is in `doubt`, the quote takes its place."""

    fault: str | None = None
    doubt: bool = False
    contradicts: bool = False


def judge(
    statement: str, quote: str, around: str, earlier: str = "", binds: bool = True
) -> Verdict:
    """`quote` is whole sentences. It may borrow words from `around`, and from what it replaces.

    Words alone cannot show that a rewording is true. So only what plainly adds or reverses is a
    fault, and any other rewording is in doubt.
    """
    if agree(statement, quote):
        return Verdict()
    everything = f"{around}\n{earlier}".lower()
    known = topics(everything) | {str(NUMBERS[it]) for it in words_in(everything) if it in NUMBERS}
    is_foreign = is_not_english(quote)
    for word in _exact_words(statement):
        if not (topic_of(word) in known or _is_within(word.lower(), everything)):
            return Verdict(f"The user did not say {quoted(word)}.")
    if is_foreign:
        return Verdict(doubt=True)  # Nothing here can check a translation, or find a denial.
    said, own = topics(statement), topics(quote)
    if said and not any(is_like(it, own) for it in said):
        return Verdict("The statement is not about what the quote says.")
    added = {it for it in said - known if not _is_within(it, everything)}
    new = {it for it in added if not is_like(it, known)}
    names = (
        it
        for part in re.split(r"[.:;!?]\s", statement)
        for it in words_in(part)[1:]
        if it[0].isupper()
    )
    if name := next((it for it in names if topic_of(it) in new), None):
        return Verdict(f"The user did not say {quoted(name)}.")
    for clause in re.split(r"[;:.]\s|\b(?:and|or|also)\b", statement):
        about, unsaid = topics(clause), topics(clause) & new
        if unsaid and (unsaid == about or 3 * len(unsaid) > 2 * len(about) or len(unsaid) > 3):
            words = (it for it in words_in(clause) if topic_of(it) in new)
            return Verdict(f"The statement adds {quoted(', '.join(words))} to what the user said.")
    here, there = _denied(statement), _denied(quote)
    shared = here.keys() & there.keys()
    flipped = {it for it in shared if here[it].isdisjoint(there[it])}
    denies_nothing = _DENIALS.isdisjoint(words_in(quote.lower())) and flipped == shared
    if 2 * len(flipped) > len(shared) and (
        denies_nothing or any(True in there[it] for it in flipped)
    ):
        fault = "One of the statement and the user's sentence denies what the other says."
        return Verdict(fault, contradicts=True)
    kept = " ".join(
        it for it in re.split(_BREAK, quote) if topics(it) & said or re.match(_CONDITIONS, it)
    )
    lost = topics(kept) - said
    is_reworded = (lost or added) if binds else (lost and added) or 3 * len(added) > len(said)
    is_turned = flipped or _operators(statement) != _operators(kept) or _swaps(statement, quote)
    return Verdict(doubt=bool(not said or is_reworded or is_turned))


def _operators(text: str) -> set[str]:
    return {_OPERATORS[it] for it in words_in(text.lower()) if it in _OPERATORS}


def is_like(topic: str, others: Collection[str]) -> bool:
    """One of them, short for one of them or the other way about, or one of them mistyped."""
    if topic in others or not topic[:1].isalpha():
        return topic in others
    short = (it for it in others if min(len(it), len(topic)) > 2)
    return any(it.startswith(topic) or topic.startswith(it) for it in short) or bool(
        get_close_matches(topic, others, 1, _ALIKE)
    )


def agree(one: str, other: str) -> bool:
    """They are the same words, but for articles, politeness and inflection."""

    def core(text: str) -> list[str]:
        return [topic_of(it) or it for it in words_in(text.lower()) if it not in _TRIMMINGS]

    return core(one) == core(other)


def may_agree(one: str, other: str) -> bool:
    """They share a topic, and differ in no denial, number or identifier."""
    here, there = _denied(one), _denied(other)
    shared = here.keys() & there.keys()
    exact = [set(map(str.lower, _exact_words(it))) for it in (one, other)]
    denies = any(here[it].isdisjoint(there[it]) for it in shared)
    return bool(shared) and exact[0] == exact[1] and not denies and not _swaps(one, other)


def _is_within(word: str, text: str) -> bool:
    next = r"\d" if word[-1].isdigit() else r"[^\W_]"
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?!{next})", text))


def is_not_english(text: str) -> bool:
    words = [it.lower() for it in words_in(text)]
    signs = sum(it in _NOT_ENGLISH or not it.isascii() for it in words)
    return 8 * signs >= len(words) > 0


def _exact_words(statement: str) -> Iterator[str]:
    """Numbers and identifiers, for which no other word will do."""
    return (it for it in words_in(statement) if topic_of(it) and not it.isalpha())


def _denied(text: str) -> dict[str, set[bool]]:
    """For each topic, whether a denial stands before it in its clause, each time that it comes."""
    found: dict[str, set[bool]] = {}
    for clause in re.split(_BREAK, re.sub(_NO_DENIAL, "", text)):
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
