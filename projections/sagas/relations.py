"""The SQL tables and views of sagas."""

TABLES: dict[str, str] = {}
VIEWS: dict[str, str] = {}
