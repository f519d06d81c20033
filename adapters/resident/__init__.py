"""The one process of a ledger that keeps the models warm, and indexes in the background."""
