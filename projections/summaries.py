"""One line for each event, from its exact fields alone."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Event
from dreamledger.projections.dream import summaries as dream
from dreamledger.projections.ledger import summaries as ledger
from dreamledger.projections.memory import summaries as memory
from dreamledger.projections.progress import summaries as progress
from dreamledger.projections.sagas import summaries as sagas
from dreamledger.projections.table import summaries as table
from dreamledger.projections.trees import summaries as trees

SUMMARIES = (
    ledger.SUMMARIES
    | memory.SUMMARIES
    | table.SUMMARIES
    | progress.SUMMARIES
    | trees.SUMMARIES
    | dream.SUMMARIES
    | sagas.SUMMARIES
)


def summary(event: Event) -> str:
    return SUMMARIES[type(event)](event)
