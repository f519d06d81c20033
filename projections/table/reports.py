"""What an audit finds."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct

Verdict = Literal["clean", "not yet verifiable", "discrepancies"]


class Finding(Struct, frozen=True):
    """`position` is null for a finding in a transcript, which has a `line` instead.

    One in an agent's session has its `step`, the `claim` or the rule, and the `evidence`.
    """

    position: int | None
    kind: str
    message: str
    expected: Any = None
    recorded: Any = None
    line: int | None = None
    step: str | None = None
    claim: str | None = None
    evidence: str | None = None
    evidence_at: int | None = None


class SessionDice(Struct, frozen=True):
    """Rolls by what could be done with them. `unverified` ones wait for their key."""

    session: str
    campaign: str
    verified: int
    unverified: int
    attested: int
    wrong: int


class DieFairness(Struct, frozen=True):
    """`p` is the chance that fair dice fall this unevenly; null while there are too few."""

    sides: int
    attested: bool
    count: int
    mean: float
    expected_mean: float
    p: float | None


class DcFairness(Struct, frozen=True):
    """`expected` is the successes that the DCs and modifiers made likely."""

    side: str
    purpose: str
    count: int
    mean_dc: float
    successes: int
    expected: float


class Fairness(Struct, frozen=True):
    dice: list[DieFairness]
    dcs: list[DcFairness]


class Audit(Struct, frozen=True, kw_only=True):
    """`ok` is false if there are `problems`. The other lists are for a person to weigh.

    `counts` has the full length of each list. `passages` is how many a transcript held, and `steps`
    how many an agent's session has.
    """

    ok: bool
    verdict: Verdict
    deltas: int
    sessions: list[SessionDice]
    problems: list[Finding]
    unapplied: list[Finding]
    owed: list[Finding]
    retries: list[Finding]
    rulings: list[Finding]
    counts: dict[str, int]
    fairness: Fairness
    passages: int | None = None
    steps: int | None = None
