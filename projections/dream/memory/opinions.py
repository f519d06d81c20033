"""What a language model may add to the rules. Each answer is checked against the texts."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from dreamledger.domain.dream.language.comparison import Reading, Verdict, read, veto
from dreamledger.domain.ledger.masking import masked
from dreamledger.projections.dream.questions import Asker
from dreamledger.projections.models import Model

_OVERLAP = 0.25


class _Judged(Struct):
    relation: Literal["distinct", "same", "conflict", "update"]


class _Worded(Struct):
    text: str


def _says_no_more(text: str, worded: Reading, originals: list[Reading]) -> bool:
    known = frozenset[str]().union(*(each.terms for each in originals))
    return (
        bool(text.strip())
        and len(text) <= 400
        and masked(text) == text
        and not worded.passing
        and len(worded.terms - known) <= 1 < len(worded.terms & known)
        and not any(veto(each, worded) for each in originals)
    )


def worth_asking(older: Reading, newer: Reading) -> bool:
    shared, either = older.terms & newer.terms, older.terms | newer.terms
    same_voice = None in (older.voice, newer.voice) or older.voice == newer.voice
    are_statements = all(each.whole and not each.passing for each in (older, newer))
    return are_statements and same_voice and len(shared) >= _OVERLAP * len(either)


def judge(
    asker: Asker, model: Model, texts: tuple[str, str], older: Reading, newer: Reading
) -> Verdict | None:
    instructions = (
        "How does the newer statement relate to the older? same: they say the same. conflict: both"
        " cannot be true. update: the newer says that the older has changed. distinct: anything"
        " else, or if in doubt."
    )
    answer = asker.ask(model, instructions, {"older": texts[0], "newer": texts[1]}, _Judged)
    if answer is None or answer.relation == "distinct":
        return None
    if answer.relation == "same":
        return None if veto(older, newer) else Verdict("same", "a model finds them the same")
    if answer.relation == "update" and newer.clause and newer.clause.changed:
        return Verdict("update", "a model finds that the newer one reports a change")
    return Verdict("conflict", "a model finds them at odds")


def reword(
    asker: Asker, model: Model, texts: tuple[str, str], readings: list[Reading], speaker: str | None
) -> str | None:
    instructions = "These say the same. Write it as one plain sentence. Add nothing, drop nothing."
    answer = asker.ask(model, instructions, texts, _Worded)
    if answer is None:
        return None
    worded = read(answer.text, speaker)
    is_new = worded.fingerprint not in (each.fingerprint for each in readings)
    return answer.text.strip() if is_new and _says_no_more(answer.text, worded, readings) else None
