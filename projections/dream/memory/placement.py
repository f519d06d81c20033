"""Where a memory belongs, and when it is stale. docs/dreams.md gives the formulas."""

from __future__ import annotations

import re
from datetime import datetime
from math import log2, sqrt

from dreamledger.domain.dream.language.statements import Statement
from dreamledger.domain.memory.consolidation import is_protected
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.memory.strength import days, retention

CONSOLIDATED, SEMANTIC = 0.5, 1.5
SURE = 0.85
FORGOTTEN = 0.1

_INSTRUCTS = re.compile(r"\b(?:prefers?|rather|always|never)\b", re.IGNORECASE)
_RELATIVE = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|i just|(?:last|next|this) "
    r"(?:week|month|year|night|summer|winter|mon|tue|wed|thu|fri|sat|sun)\w*)\b",
    re.IGNORECASE,
)


def home(statement: Statement, memory: Memory, speaker: str | None) -> tuple[Layer, bool]:
    """The layer for a statement, and whether it should be proposed as a rule."""
    if statement.kind == "reference":
        return "reference", False
    # A named person's taste is a fact about them. The user's own is an instruction.
    own = (speaker or "user").casefold() == "user"
    binds = statement.kind == "rule" or (
        statement.kind == "preference" and own and bool(_INSTRUCTS.search(statement.text))
    )
    if binds and memory.source == "user" and statement.confidence >= SURE:
        return "directive", False
    return "consolidated", binds


def leans_on_its_day(statement: Statement) -> bool:
    """Such as "last Friday", which means nothing later without the day it was said."""
    return bool(_RELATIVE.search(statement.text))


def support(memory: Memory, now: datetime) -> float:
    """What repetition and spaced use say for a memory."""
    reviews = memory.strength.reviews - 1 if memory.strength else 0
    return log2(memory.spread) + reviews * sqrt(retention(memory.strength, now))


def salience(confidence: float, novelty: float) -> float:
    return confidence * (0.5 + 0.5 * novelty)


def is_stale(memory: Memory, policy: Policy, now: datetime) -> bool:
    if memory.status != "active" or memory.proposed or is_protected(memory):
        return False
    idle = days(max(memory.last_said, memory.tended or memory.happened), now)
    allowed = policy.of[memory.layer].archive_after_days * (1 + log2(memory.spread))
    return idle > allowed and retention(memory.strength, now) < FORGOTTEN
