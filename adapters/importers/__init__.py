"""Readers of the files that `ingest` takes."""
