"""Noticing prose that turns a failed roll into a success. It is a guess, so it only warns."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.stems import roots
from dreamledger.domain.table.narration.words import FILLER, bare, words

_GIVES_WAY = (
    r"\b(?:succeed(?:s|ed)?|success(?:ful(?:ly)?)?|manage[sd]? to|let's say|pulls? it off"
    r"|(?:it|that|this) works|(?:click|swing|spring|pop|slide|creak)s? open|gives? way"
    r"|(?:slip|sneak)s? (?:past|by|through)|makes? it (?:across|over|through|up|past)|unnoticed"
    r"|believes you|lets? you (?:pass|through|in)|waves? you (?:through|on|in)"
    r"|(?:gets?|got) it(?: open)?|reach(?:es)? the top)\b"
)
_LANDS = (
    r"\b(?:hits?|connects?|strikes? true|finds its mark|lands|bites (?:deep|into)|sinks into)\b"
)
_WIDE = r"\b(?:wall|floor|ground|shield|air|dirt|stone|wide|armou?r|tree|post|door)\b"
_DESPITE = (
    r"\b(?:any(?:way|how)|n(?:ever|one)theless|regardless|all the same|somehow|even so|after all)\b"
)
_DENIED = (
    r"\b(?:not|no|never|nothing|fail\w*|almost|nearly|cannot|unable|without|if|would|could|might"
    r"|tr(?:y|ies|ied|ying)|attempt\w*|before|only|hope\w*|want\w*|refus\w*|need\w*|until|miss\w*"
    r"|eludes?|beyond)\b|n't\b"
)


class Failure(NamedTuple):
    """A failed roll, with what was attempted and what success would have meant."""

    position: int
    who: str
    kind: str
    task: str
    on_success: str


def reversals(text: str, failures: Sequence[Failure], succeeded: Collection[str]) -> Iterator[int]:
    """`succeeded` holds the kinds of roll that went well this turn, and may be what is told."""
    breaks = r"[;—]|\.\.\. |\b(?:but|yet|so|though|and then)\b|, and "
    clauses = [
        clause.strip()
        for sentence in (sentences(text) if failures else ())
        for clause in re.split(breaks, bare(sentence))
        if not re.search(_DENIED, clause) and not clause.endswith("?")
    ]
    for failure in failures:
        if any(_reverses(clause, failure, failure.kind in succeeded) for clause in clauses):
            yield failure.position


def _reverses(clause: str, failure: Failure, mixed: bool) -> bool:
    said = frozenset(root for word in words(clause) for root in roots(word))

    def share(text: str) -> float:
        telling = [word for word in words(text) if word not in FILLER]
        return sum(not said.isdisjoint(roots(word)) for word in telling) / max(len(telling), 1)

    theirs = bool(re.search(r"\b(?:your?|it|he|she|they)\b", clause)) or share(failure.who) > 0
    if failure.kind == "attack":
        return (
            theirs
            and not mixed
            and bool(re.search(_LANDS, clause)) > bool(re.search(_WIDE, clause))
        )
    if share(failure.on_success) >= 0.75:
        return True
    if failure.kind == "check" and theirs and not mixed and share(failure.task) == 1:
        return True
    about_it = share(failure.task) > 0 or share(failure.on_success) > 0
    if re.search(_GIVES_WAY, clause):
        return not mixed and (theirs or about_it)
    return about_it and bool(re.search(_DESPITE, clause))
