"""Erasure: one commit drops the text and records that; then every file is cleared of it."""

from __future__ import annotations

from collections.abc import Sequence

from dreamledger.app.context import Context
from dreamledger.app.ports import Ports
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.events import TextErased
from dreamledger.domain.ledger.record import Draft, Seal
from dreamledger.domain.memory import commands as memory
from dreamledger.projections.state import State
from dreamledger.replay.history import rows


def reach(context: Context, subject: Seal) -> list[int]:
    """The texts still stored in an event and in all that it caused, however indirectly."""
    tainted, found = {subject.position}, []
    start, end = subject.position - 1, context.position
    with context.ports.progress("Tracing", end - start) as reached:
        for position, _, record in rows(
            context.ports.store, start, end, lambda at: reached(at - start)
        ):
            seal, _, text_part = chain.unseal(position, record)
            if position in tainted or not tainted.isdisjoint(seal.causes):
                tainted.add(position)
                if text_part:
                    found.append(position)
    return found


def drafts(state: State, positions: Sequence[int], at: int) -> list[Draft]:
    """The erasure, to stand at position `at`, and what each domain makes of it."""
    if not positions:
        return []
    return [Draft(TextErased(tuple(positions))), *memory.erase(state, positions, at)]


def finish(ports: Ports) -> str | None:
    """Clears the files, if that is due. Returns what stood in the way, if anything did."""

    def discard_projections() -> None:
        ports.keywords().discard()
        ports.sql().discard()

    if ports.store.scrub_due():
        try:
            with ports.store.lock():
                ports.store.scrub(discard_projections)
        except StorageError as error:
            return error.message
    return None
