"""The audit of an agent's session."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from dreamledger.domain.memory import privacy
from dreamledger.domain.sessions.audit import Fault, Rule, faults
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.sessions.reader import sessions_of
from dreamledger.projections.table.reports import Finding


def findings(context: Context, name: str) -> tuple[list[Finding], int]:
    """And how many steps were read."""
    with sessions_of(context) as sessions:
        row = sessions.named(name)
        steps, rules = list(sessions.steps(row.id)), list(_rules(context, row.project))
        return list(map(_finding, faults(sessions.inherited(row), steps, rules))), len(steps)


def in_the_last_reply(context: Context, session: str) -> list[Finding]:
    if privacy.is_incognito(context.state, session):
        return []
    with sessions_of(context) as sessions:
        row = sessions.index.session(session)
        steps = list(chain(sessions.inherited(row), sessions.steps(session))) if row else []
    last = max(
        (at for at, it in enumerate(steps) if it.kind == "reply" and not it.agent), default=0
    )
    return list(map(_finding, faults(steps[:last], steps[last : last + 1], ())))


def _rules(context: Context, project: int | None) -> Iterator[Rule]:
    state, allowed = context.state, scope.in_scope(context, project or 0, "directive")
    notable = [at for at, owner in state.notable.scan() if owner in (0, project)]
    for at, memory in state.memories.find_all(notable).items():
        if memory.status == "active" and allowed(memory) and (texts := context.texts_at(at)):
            yield Rule(at, memory.happened, texts["text"])


def _finding(fault: Fault) -> Finding:
    said, at = fault.evidence.said.rstrip("."), fault.evidence.at
    place = f" (#{at})" if at and f"#{at}" not in said else ""
    message = {
        "forbidden": f"{said}, against the rule “{fault.claim}”{place}.",
        "repeated": f"It repeated {fault.claim}. {said}.",
    }.get(fault.kind, f"The agent said “{fault.claim}” {said}{place}.")
    step = fault.step
    return Finding(
        step.position,
        fault.kind,
        message,
        step=step.id,
        claim=fault.claim,
        evidence=f"{said}.",
        evidence_at=at,
    )
