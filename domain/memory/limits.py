"""The limits of memory."""

HITS = 10_000
"""Hits of one recall."""

EMBEDDED_PASSAGES = 200
"""Passages of one memory that are embedded, half from each end. Keywords cover them all."""

FILE_BYTES = 32 * 1024 * 1024
"""Bytes in a Markdown or text file that `ingest` or a tree reads. A transcript has no limit."""

IMPORT_DEPTH = 5
"""Files of rules that are followed through `@imports`, one from another."""

LESSON_CHARS = 600
"""Characters in one thing that is learned."""

QUOTED_TURNS = 5000
"""The latest turns of the user's in which `memory.learn` looks for its quote."""
