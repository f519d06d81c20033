"""One line for each event of trees."""

from dreamledger.projections.ledger.summaries import Summaries

SUMMARIES: Summaries = {}
