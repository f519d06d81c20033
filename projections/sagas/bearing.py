"""Which lessons bear on a task. For most tasks, none does."""

from __future__ import annotations

import re
from math import log

from dreamledger.domain.language.vocabulary import COMMON_WORDS
from dreamledger.projections.memory.terms import index_terms, query_terms

_HEADING = re.compile(r"Lesson for [^:]*?(?:, on (?P<task>.*?))?: ", re.DOTALL)
# What any task, and the wording of any lesson, may say.
_EVERYDAY = frozenset(
    index_terms(
        f"""{" ".join(COMMON_WORDS)} write add fix run create update change check find help try work
        file code error fail lesson agent said editing deal cause found name line approach please"""
    )
)


def bearing_on(task: str, lessons: dict[int, str]) -> list[int]:
    """Those of a like task, or with two of its words or half of them. Rare words count most."""
    wanted, shared = set(query_terms(task)) - _EVERYDAY, {}
    for at, text in lessons.items():
        heading = _HEADING.match(text)
        own = (heading and heading["task"]) or ""
        in_its_task = wanted.intersection(index_terms(own))
        words = in_its_task | wanted.intersection(
            index_terms(text[heading.end() if heading else 0 :])
        )
        is_the_same = own.casefold() == task.strip().casefold()
        if is_the_same or in_its_task or len(words) > 1 or 2 * len(words) >= len(wanted) > 0:
            shared[at] = words
    having = {word: sum(word in it for it in shared.values()) for word in wanted}
    return sorted(
        shared, key=lambda at: -sum(log(1 + len(lessons) / having[it]) for it in sorted(shared[at]))
    )
