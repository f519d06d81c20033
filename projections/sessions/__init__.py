"""Sessions as they are read."""
