"""A game table whose numbers are owned by code."""
