"""Runs operations against a ledger: validate, decide, append, project. It names no domain."""
