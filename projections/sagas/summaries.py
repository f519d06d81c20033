"""One line for each event of sagas."""

from dreamledger.projections.ledger.summaries import Summaries

SUMMARIES: Summaries = {}
