"""The Python API. Only what `dreamledger` itself exports is public."""
