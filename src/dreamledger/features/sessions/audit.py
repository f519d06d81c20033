"""One audit, for the table and for an agent's work."""

from __future__ import annotations

from typing import Annotated

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import Arguments, FileName, Handle, about
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import TABLE_SESSION
from dreamledger.engine.operations import EVERYONE, Operations, reads
from dreamledger.features.domains import Context
from dreamledger.features.sessions.findings import findings
from dreamledger.features.sessions.reader import LAST
from dreamledger.features.table.sessions import audit_table, table_session
from dreamledger.projections.table.reports import Audit, Fairness, Finding
from dreamledger.replay.history import rows_backwards


class RunAudit(Arguments, frozen=True):
    session: Annotated[
        Handle | None, about("An agent's session or a table's. By default, all of the table.")
    ] = None
    transcript: Annotated[
        FileName | None, about("What the player was shown: text, or a harness's JSON Lines.")
    ] = None
    campaign: Annotated[Handle | None, about("With no session, only this campaign.")] = None


def _last_sitting(context: Context) -> str | None:
    """The table's last session, if the last thing that any session did was done there."""
    for _, _, record in rows_backwards(context.ports.store, context.position):
        if (seal := chain.peek(record)) and seal.session:
            return seal.session if seal.session.startswith(TABLE_SESSION) else None
    return None


def _audit(context: Context, wanted: RunAudit) -> Audit:
    name, transcript = wanted.session, str(wanted.transcript) if wanted.transcript else None
    if name is None or context.role == "player" or table_session(context, name):
        return audit_table(context, name, transcript, wanted.campaign)
    if name == LAST and (sitting := _last_sitting(context)):
        return audit_table(context, sitting, transcript)
    if transcript is not None:
        raise InvalidInput("invalid_argument", "transcript goes with a table's session only.")
    problems, steps = findings(context, name)
    others: dict[str, list[Finding]] = {
        it: [] for it in ("unapplied", "owed", "retries", "rulings")
    }
    return Audit(
        ok=not problems,
        verdict="discrepancies" if problems else "clean",
        deltas=0,
        sessions=[],
        problems=problems,
        counts=dict.fromkeys(others, 0) | {"problems": len(problems)},
        fairness=Fairness([], []),
        passages=None,
        steps=steps,
        **others,
    )


class AuditOperations(Operations, group="ledger"):
    audit = reads(
        RunAudit,
        _audit,
        "Recompute the table's rolls and changes, or hold what an agent said against what it did.",
        EVERYONE,
    )
