"""Every stated limit. docs/reference.md lists them from here."""

TEXT_CHARS = 4 * 1024 * 1024
"""Characters in one text."""

LABEL_CHARS = 4096
"""Characters in a key, speaker, project, title or file name."""

HANDLE_CHARS = 200
"""Characters in a session id, campaign or creature name."""

QUERY_CHARS = 100_000
"""Characters in a recall or SQL query."""

QUERY_TERMS = 256
"""Distinct words of a recall query that are searched for. The rest are left out."""

LINE_CHARS = 64 * 1024 * 1024
"""Characters in one line of input, a hook's or an MCP message, or in one item of a JSON array."""

BODY_BYTES = 16 * 1024 * 1024
"""Bytes in one request to the daemon, and in a request of traces once it is unpacked."""

SETTINGS_BYTES = 1024 * 1024
"""Bytes in config.toml."""

REPLY_BYTES = 4 * 1024 * 1024
"""Bytes in the reply of a language model's server."""

YAML_DEPTH = 64
"""Levels in YAML front matter. Past it, a note's is read line by line, and a sheet is refused."""

YAML_VALUES = 1_000_000
"""Values in YAML front matter, likewise."""

NESTING = 32
"""Levels of arrays and objects in one operation."""

HIT_POINTS = 1_000_000
"""Largest hit point total, damage or healing."""

PROBLEMS = 100
"""Problems that `verify` lists. It counts the rest."""

SQL_MEMORY_MB = 2048
"""Megabytes that one SQL query may use."""
