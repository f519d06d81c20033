"""Checking, copying, erasing and recovering a ledger."""
