"""The limits of dreams."""

MINUTES_BETWEEN_DREAMS = 30
"""The least minutes between two dreams of memory, unless forced."""

MODEL_CHARS = 4000
"""Characters of the user's own words in one turn that a language model is asked to read."""

TURNS_A_QUESTION = 40
"""Turns that a language model is asked to read at once."""

MIRRORED_LINES = 60
"""Memories in a block of CLAUDE.md or AGENTS.md, or in an auto-memory folder."""
