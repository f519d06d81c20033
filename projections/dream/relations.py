"""The SQL tables and views of dreams."""

TABLES: dict[str, str] = {}
VIEWS: dict[str, str] = {}
