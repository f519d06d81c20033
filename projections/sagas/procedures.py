"""The steps of a written procedure, in Markdown or plain text."""

from __future__ import annotations

import re

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.tale import RunStep, clipped
from dreamledger.projections import front_matter, markdown, prose

_MARKER = re.compile(
    r"(?:[-*+•–]\s+(?:\[[ xX]\]\s+)?|\(?\d{1,4}[.)]\s+|step \d+\s*[:.)–-]\s*)", re.I
)
_RULE = re.compile(r"[-=*_]{3,}|\|[-:| ]+")
_CALLOUT = re.compile(r"\[!(\w+)\][+-]?\s*(.*)")
_MOST = limits.COMMANDS - 3
"""CREO, the conclusion and vale are commands too."""


def steps_in(procedure: str) -> tuple[str | None, list[RunStep]]:
    """Its first heading, and its steps: the items of its lists, and the sentences of its prose."""
    body = front_matter.parted("\n".join(procedure.removeprefix("\ufeff").splitlines()))[1]
    title, label, joining = None, "", False
    blocks: list[tuple[bool, list[str]]] = []
    for block in markdown.blocks(prose.uncommented(body)):
        if block.kind == "heading" and not _MARKER.match(block.lines[0].lstrip()):
            title, joining = title or block.title or None, False
        elif block.kind == "fence":
            # Code belongs to the step before it. The marks keep its lines apart.
            marks = " \t>" if block.lines[0].lstrip().startswith(">") else " \t"
            parts = blocks.pop()[1] if blocks else []
            parts += [f"`{code}`" for it in block.code if (code := it.lstrip(marks).strip())]
            blocks.append((True, parts))
        elif block.kind == "hr":
            joining = False
        else:
            for raw in block.lines:
                text, is_quoted = raw.strip().lstrip("> "), raw.lstrip().startswith(">")
                label = label if is_quoted else ""
                if not text or _RULE.fullmatch(text):
                    joining = False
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
