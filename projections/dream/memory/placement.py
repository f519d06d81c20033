"""Where a memory belongs, and when it is stale. docs/dreams.md gives the formulas."""

from __future__ import annotations

import re
from datetime import datetime
from math import log2, sqrt

from dreamledger.domain.dream.language.clauses import SUBJECT
from dreamledger.domain.dream.language.comparison import Reading
from dreamledger.domain.memory.consolidation import is_protected
from dreamledger.domain.memory.cues import Found
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.memory.strength import days, retention

SEMANTIC = 1.5
FORGOTTEN = 0.1

_NEARLY_ALL = 0.75
_UNSETTLED = re.compile(
    r"""(?ix) \b(?:(?:is|are|was|were|isn['’]?t|aren['’]?t|keeps?)\ (?:not\ |now\ |still\ )?\w+ing
    | still | again | seems? | looks? | needs? | wants? | fail\w* | broken? | bug | errors?
    | wrong | missing
    | (?:do|does|did)(?:n['’]?t|\ not)\ (?:work|show|load|run) | I | it | this | that | these | you
    | yesterday | today | tonight | tomorrow | ago | (?:last|next)\ \w+)\b"""
)
_A_PLACE = re.compile(r"(?:\b(?:at|in|under)|:) (?:https?://|[~.]?/?\w+/)\S+\Z")


def home_of_a_note(
    text: str, reading: Reading, found: list[Found], is_the_users: bool
) -> tuple[Layer, bool] | None:
    """For a note that is one statement: its layer, and whether it is proposed as a rule."""
    sort = (
        found[0].sort
        if len(found) == 1 and len(found[0].quote) >= _NEARLY_ALL * len(text)
        else None
    )
    if sort == "rule" and is_the_users:
        return "directive", False
    if sort in ("rule", "order"):
        return None if is_the_users else ("consolidated", True)
    if not sort and (found or not is_settled(text, reading)):
        return None
    return "reference" if _A_PLACE.search(text) else "consolidated", False


def is_settled(text: str, reading: Reading) -> bool:
    """It says how something is, and not how the work is going."""
    clause = reading.clause
    if not clause or not clause.verb or clause.modal or (clause.past and not clause.changed):
        return False
    is_exact = clause.verb != "be" or any(it.kind != "word" for it in reading.marks)
    return (
        is_exact
        and bool(clause.keys_in(SUBJECT) or text.lower().startswith("we "))
        and not _UNSETTLED.search(text)
    )


def support(memory: Memory, now: datetime) -> float:
    """What repetition and spaced use say for a memory."""
    reviews = memory.strength.reviews - 1 if memory.strength else 0
    return log2(memory.spread) + reviews * sqrt(retention(memory.strength, now))


def is_stale(memory: Memory, policy: Policy, now: datetime) -> bool:
    if memory.status != "active" or memory.proposed or is_protected(memory):
        return False
    idle = days(max(memory.last_said, memory.tended or memory.happened), now)
    allowed = policy.of[memory.layer].archive_after_days * (1 + log2(memory.spread))
    return idle > allowed and retention(memory.strength, now) < FORGOTTEN
