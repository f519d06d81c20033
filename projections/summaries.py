"""One line for each event, from its exact fields alone."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Event
from dreamledger.projections import ledger as ledger
from dreamledger.projections.dream import inspection as dream
from dreamledger.projections.memory import inspection as memory
from dreamledger.projections.progress import inspection as progress
from dreamledger.projections.sagas import inspection as sagas
from dreamledger.projections.table import inspection as table
from dreamledger.projections.trees import inspection as trees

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
