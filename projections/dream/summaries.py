"""One line for each event of dreams."""

from dreamledger.projections.ledger.summaries import Summaries

SUMMARIES: Summaries = {}
