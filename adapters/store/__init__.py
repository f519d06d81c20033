"""The ledger's storage, its lock and its snapshots."""
