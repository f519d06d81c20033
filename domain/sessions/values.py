"""A program's own state, as the paths and the values that `session.set` has given."""

from __future__ import annotations

from typing import Any

Values = dict[str, Any]
"""By dotted path, such as order.total. A list is one value."""


def merged(values: Values, patch: dict[str, Any], within: str = "") -> Values:
    """Objects are merged, and null removes."""
    values = dict(values)
    for name, value in patch.items():
        path = f"{within}{name}"
        if isinstance(value, dict):
            values.pop(path, None)
            values = merged(values, value, f"{path}.")
            continue
        for inner in [it for it in values if it.startswith(f"{path}.")]:
            del values[inner]
        values[path] = value
    return values


def under(values: Values, path: str) -> Values:
    """One value, or all those of an object."""
    return {name: it for name, it in values.items() if f"{name}.".startswith(f"{path}.")}
