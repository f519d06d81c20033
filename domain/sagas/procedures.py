"""Instructional and tactical sagas, from a written procedure."""

from __future__ import annotations

import re

from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.events import Kind
from dreamledger.domain.sagas.tale import Lesson, Step, Tale, clipped, framed, line

_MARKER = re.compile(
    r"(?:[-*+•–]\s+(?:\[[ xX]\]\s+)?|\(?\d{1,4}[.)]\s+|step \d+\s*[:.)–-]\s*)", re.I
)
_HEADING = re.compile(r"#{1,6}\s+(.*)")
_RULE = re.compile(r"[-=*_]{3,}")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[^a-z\s])|(?<=[。！？])")
_WARNING = re.compile(
    r"\W*(?:never|always|do not|don.t|avoid|beware|warning|caution|note:|make sure|be sure)", re.I
)
_CONDITION = re.compile(r"\W*(?:if|when|whenever|unless|should|once|against|in case)\b", re.I)
_LESSON_CHARS = 1000


def steps_in(procedure: str) -> tuple[str | None, list[Step]]:
    """Its first heading, and its steps: the items of its lists, and the sentences of its prose."""
    title, fenced, joining = None, False, False
    blocks: list[tuple[bool, list[str]]] = []
    for raw in procedure.removeprefix("\ufeff").splitlines():
        text = raw.strip()
        if text.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced and blocks:
            blocks[-1] = True, blocks[-1][1]
            blocks[-1][1].append(text)
        elif not text or _RULE.fullmatch(text):
            joining = False
        elif heading := _HEADING.fullmatch(text):
            title, joining = title or heading[1], False
        elif marker := _MARKER.match(text):
            blocks.append((True, [text[marker.end() :]]))
            joining = True
        elif joining and (raw[0].isspace() or text[0].islower()):
            blocks[-1][1].append(text)
        else:
            blocks.append((False, [text]))
            joining = True
        if len(blocks) > limits.COMMANDS:
            break
    steps = [
        Step(part.strip())
        for is_item, parts in blocks
        for part in ([" ".join(parts)] if is_item else _SENTENCE_END.split(" ".join(parts)))
        if part.strip()
    ]
    if not steps:
        raise InvalidInput("invalid_argument", "procedure has no step. Write a list, or sentences.")
    if len(steps) > (most := limits.COMMANDS - 3):
        raise InvalidInput("too_large", f"procedure has over {most} steps. Split it.")
    return title and clipped(title, 200), steps


def tell(agent: str, kind: Kind, steps: list[Step]) -> Tale:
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
