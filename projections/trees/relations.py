"""The SQL tables and views of trees."""

TABLES: dict[str, str] = {}
VIEWS: dict[str, str] = {}
