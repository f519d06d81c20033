"""The limits of memory."""

HITS = 10_000
"""Hits of one recall."""

EMBEDDED_PASSAGES = 200
"""Passages of one memory that are embedded, half from each end. Keywords cover them all."""

EMBEDDED_TOOL_PASSAGES = 4
"""The same, for a tool's output."""

FILE_BYTES = 32 * 1024 * 1024
"""Bytes in a Markdown or text file that `ingest` reads. A transcript has no limit."""
