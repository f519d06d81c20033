"""The YAML at the top of a Markdown file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import InvalidInput, quoted

# A page may also open with a rule, so front matter must begin with a key, or be empty.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*+(?:[^\s:][^\n:]{0,100}:\s|---))"
    r"(?s:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)


def parted(text: str) -> tuple[str, str]:
    """The front matter, with its rules, and the rest."""
    end = found.end() if (found := _FRONT_MATTER.match(text)) else 0
    return text[:end], text[end:]


def fields(front_matter: str) -> Iterator[tuple[str, str]]:
    """Each value, with the nearest key above it. What is not valid YAML is read by line."""
    try:
        return _values("", from_yaml(front_matter), set()) if front_matter else iter(())
    except InvalidInput:
        return fields_by_line(front_matter)


def fields_by_line(front_matter: str) -> Iterator[tuple[str, str]]:
    """Models often write `description: Note: this`, which YAML forbids."""
    for line in front_matter.split("\n"):
        key, colon, value = line.strip().partition(":")
        if not key.startswith("#"):
            yield (key, re.sub(r"\A[\"']|[\"']\Z", "", value.strip())) if colon else ("", key)


def _values(key: str, value: Any, seen: set[int]) -> Iterator[tuple[str, str]]:
    """A collection is visited once, however many aliases name it."""
    if not isinstance(value, dict | list):
        yield key, (value or "").strip()
    elif id(value) not in seen:
        seen.add(id(value))
        for name, inner in (
            value.items() if isinstance(value, dict) else ((key, it) for it in value)
        ):
            yield from _values(name, inner, seen)


def from_yaml(text: str, error_code: str = "malformed") -> Any:
    """The first document. Nothing in it can run, and an alias shares its value.

    Scalars stay strings: YAML would take a feature called `No` for false, and `010` for eight.
    """
    import yaml

    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_scalar(self, node: yaml.ScalarNode) -> Any:
            return None if not node.style and node.value in ("", "~", "null") else node.value

        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            found = {}
            for name, value in node.value:
                if not isinstance(key := self.construct_object(name), str) or key in found:
                    fault = f"{quoted(key)} twice" if isinstance(key, str) else "an unusable key"
                    raise yaml.MarkedYAMLError(None, None, f"it has {fault}", name.start_mark)
                found[key] = self.construct_object(value)
            return found

    try:
        # The loader recurses in C, so too deep a file would crash the process.
        depths = accumulate(
            isinstance(it, yaml.CollectionStartEvent) - isinstance(it, yaml.CollectionEndEvent)
            for it in yaml.parse(text, Loader)
        )
        if any(it > limits.YAML_DEPTH or n > limits.YAML_VALUES for n, it in enumerate(depths)):
            raise InvalidInput("too_large", "Its YAML is too large or too deep.")
        return next(yaml.load_all(text, Loader), None)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it has a character that YAML forbids"
        raise InvalidInput(error_code, f"It is not valid YAML{where}: {problem}.") from None
