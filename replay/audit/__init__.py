"""The audit: the one reader of history that decides again, in order to compare."""
