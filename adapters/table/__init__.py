"""The table's files."""
