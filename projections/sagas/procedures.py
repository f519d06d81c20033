"""The steps of a written procedure, in Markdown or plain text."""

from __future__ import annotations

import re

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.tale import RunStep, clipped
from dreamledger.projections import prose

_MARKER = re.compile(
    r"(?:[-*+•–]\s+(?:\[[ xX]\]\s+)?|\(?\d{1,4}[.)]\s+|step \d+\s*[:.)–-]\s*)", re.I
)
_HEADING = re.compile(r"#{1,6}\s+(.*)")
_RULE = re.compile(r"[-=*_]{3,}|\|[-:| ]+")
_CALLOUT = re.compile(r"\[!(\w+)\][+-]?\s*(.*)")
_MOST = limits.COMMANDS - 3
"""CREO, the conclusion and vale are commands too."""


def steps_in(procedure: str) -> tuple[str | None, list[RunStep]]:
    """Its first heading, and its steps: the items of its lists, and the sentences of its prose."""
    body = prose.parted("\n".join(procedure.removeprefix("\ufeff").splitlines()))[1]
    title, label, fenced, joining = None, "", False, False
    blocks: list[tuple[bool, list[str]]] = []
    for raw in prose.uncommented(body).split("\n"):
        text, is_quoted = raw.strip(), raw.lstrip().startswith(">")
        if not fenced:
            text, label = text.lstrip("> "), label if is_quoted else ""
        if text.startswith(("```", "~~~")):
            fenced = not fenced
        elif not text or (not fenced and _RULE.fullmatch(text)):
            joining = False
        elif fenced:
            # Code belongs to the step before it. The marks keep its lines apart.
            parts = blocks.pop()[1] if blocks else []
            parts.append(f"`{text}`")
            blocks.append((True, parts))
        elif heading := _HEADING.fullmatch(text):
            title, joining = title or heading[1], False
        elif is_quoted and (callout := _CALLOUT.fullmatch(text)):
            label, joining = f"{callout[1].capitalize()}: ", False
            blocks += [(True, [label + callout[2]])] if callout[2] else []
        elif marker := _MARKER.match(text):
            blocks.append((True, [label + text[marker.end() :]]))
            joining = True
        elif joining and (raw[0].isspace() or text[0].islower()):
            blocks[-1][1].append(text)
        else:
            blocks.append((bool(label), [label + text]))
            joining = True
        if len(blocks) > _MOST:
            break
    steps = [
        RunStep(step.strip())
        for is_whole, parts in blocks
        for step in ([" ".join(parts)] if is_whole else sentences(" ".join(parts)))
        if step.strip()
    ]
    if not steps:
        raise InvalidInput("invalid_argument", "procedure has no step. Write a list, or sentences.")
    if len(steps) > _MOST:
        raise InvalidInput("too_large", f"procedure has over {_MOST} steps. Split it.")
    return title and clipped(title, 200), steps
