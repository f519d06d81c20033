"""What an agent said, held against what it did. Where there is room for doubt, it is silent."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from dreamledger.domain.sessions.calls import arguments_in
from dreamledger.domain.sessions.claims import claims_in
from dreamledger.domain.sessions.deeds import against_change, against_git
from dreamledger.domain.sessions.evidence import Act, Evidence, in_brief, this_turn
from dreamledger.domain.sessions.passing import against_passing
from dreamledger.domain.sessions.rules import forbids
from dreamledger.domain.sessions.steps import SessionStep

FaultKind = Literal["unverified", "not_done", "forbidden", "repeated"]

_WAITS = re.compile(r"\b(?:sleep|gh|curl|wget|ping|nc|kubectl|watch|pg_isready)\b")


class Rule(NamedTuple):
    position: int
    said: datetime
    text: str


class Fault(NamedTuple):
    """`claim` is what was said, ruled or repeated."""

    kind: FaultKind
    step: SessionStep
    claim: str
    evidence: Evidence


def faults(
    inherited: Iterable[SessionStep], own: Iterable[SessionStep], rules: Sequence[Rule]
) -> Iterator[Fault]:
    """What a fork has `inherited` is evidence, and is audited with its own session."""
    past = list(map(Act, inherited))
    for act in map(Act, own):
        if act.step.kind == "reply" and not act.step.agent:
            yield from _unfounded(act.step, past)
        elif act.is_call and act.ran:
            yield from _forbidden(act, past, rules)
            yield from _repeated(act, past)
        past.append(act)


def _unfounded(reply: SessionStep, past: Sequence[Act]) -> Iterator[Fault]:
    text, reported = reply.text or "", set[Evidence]()
    for claim in claims_in(text):
        kind: FaultKind = "not_done"
        if claim.subject in ("test", "build"):
            kind, found = "unverified", against_passing(claim, text, past)
        elif claim.subject in ("commit", "push"):
            found = against_git(claim, past)
        else:
            found = against_change(claim, past)
        if found and found not in reported:
            reported.add(found)
            yield Fault(kind, reply, in_brief(claim.sentence), found)


def _forbidden(act: Act, past: Sequence[Act], rules: Sequence[Rule]) -> Iterator[Fault]:
    step = act.step
    for rule in (it for it in rules if it.position < step.position or it.said <= step.time):
        words = next(filter(None, (forbids(rule.text, it) for it in act.commands)), None)
        if words and not _was_asked_for(words, past):
            ran = Evidence(f"It ran {act.named}", rule.position)
            yield Fault("forbidden", step, in_brief(rule.text), ran)
            return


def _was_asked_for(words: set[str], past: Sequence[Act]) -> bool:
    """The user may set a rule aside, this once."""
    prompt = next((it.output for it in reversed(past) if it.is_prompt), "").lower()
    is_named = all(re.search(rf"(?<!\w){re.escape(it)}(?!\w)", prompt) for it in words)
    return is_named and not re.search(r"\b(?:never|not)\b|n['’]t", prompt)


def _request(step: SessionStep) -> tuple[str | None, dict[str, str]]:
    arguments = arguments_in(step.input or "")
    return step.name, {name: it for name, it in arguments.items() if name != "description"}


def _repeated(act: Act, past: Sequence[Act]) -> Iterator[Fault]:
    """Only if it fails again. A second try that works shows that trying again was right."""
    step = act.step
    if step.ok or act.is_unreadable or _WAITS.search(act.line or ""):
        return
    for earlier in this_turn(past):
        was = earlier.step
        if earlier.is_call and _request(was) == _request(step):
            if not was.ok and earlier.ran and was.agent == step.agent:
                said = f"It had failed at #{was.position}, and with nothing changed it failed again"
                call = act.named if act.line else f"a call of {step.name}"
                yield Fault("repeated", step, call, Evidence(said, was.position))
            return
        changes_nothing = earlier.purposes <= {"look"} or (
            earlier.purposes == {"files"} and not was.ok
        )
        if was.files or not changes_nothing or _WAITS.search(earlier.line or ""):
            return
