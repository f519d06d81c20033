"""Instructional and tactical sagas, from the steps of a procedure."""

from __future__ import annotations

import re

from dreamledger.domain.sagas.events import Kind
from dreamledger.domain.sagas.tale import Lesson, RunStep, Tale, framed, line

_WARNING = re.compile(
    r"\W*(?:(?:never|always|do not|don.t|avoid|beware|warning|caution|danger|(?:make|be) sure)\b"
    r"|(?:note|tip|important):)",
    re.I,
)
_CONDITION = re.compile(r"\W*(?:if|when|whenever|unless|should|once|against|in case)\b", re.I)
_LESSON_CHARS = 1000


def tell(agent: str, kind: Kind, steps: list[RunStep]) -> Tale:
    """Warnings are advice, as are the conditions of tactics. The rest is a sequence to follow."""
    body, advice = [], []
    runs: list[list[tuple[int, str]]] = [[]]
    size = number = 0
    for index, step in enumerate(steps):
        text = step.text
        if _WARNING.match(text) or (kind == "tactical" and _CONDITION.match(text)):
            body.append(line("SUGGERO", text, [index]))
            advice.append(Lesson(text, (index,)))
            continue
        body.append(line("PERTURBO", text, [index]))
        # In parts, since the brief takes a lesson whole or not at all.
        if size + len(text) > _LESSON_CHARS:
            runs.append([])
            size = 0
        size, number = size + len(text), number + 1
        runs[-1].append((index, f"({number}) {text}"))
    sequence = [
        Lesson("In order: " + " ".join(text for _, text in run), tuple(index for index, _ in run))
        for run in runs
        if run
    ]
    return Tale(agent, kind, True, framed(agent, True, body, range(len(steps))), sequence + advice)
