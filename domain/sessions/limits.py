"""The limits of sessions. docs/reference.md lists them from here."""

STEPS_A_PAGE = 500
"""Steps that `session.show` gives when it is not told."""

SESSIONS_A_PAGE = 50
"""Sessions that `session.list` gives when it is not told."""

SPILLED_BYTES = 1_000_000
"""Bytes that are kept of a result which a harness wrote to a file: its start and its end."""

COMMAND_CHARS = 20_000
"""Characters of a shell command, without its here-documents, that blame and the audit read."""

SPANS_ABOVE = 64
"""Spans above one in a trace, among which the tool call that it belongs to is looked for."""
