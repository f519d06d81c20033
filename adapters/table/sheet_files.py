"""From the text of a sheet, in any of its formats, to a master."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec
import yaml

from dreamledger.adapters.table import foundry, front_matter
from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.table.characters.masters import Master

_DEPTH = 64
_VALUES = 1_000_000
_Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_master(text: str) -> Master:
    text = text.replace("\xa0", " ")  # As a web page pastes it. YAML takes it for a letter.
    if fenced := re.fullmatch(r"\s*```\w*(\n.*)\n```\s*", text, re.S):
        text = fenced[1]  # As a model hands it over.
    start = text.lstrip()
    matter = re.match(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", text, re.S | re.M)
    if start.startswith(("{", "[")):
        data = _json(text)
    elif matter:
        data = _yaml("\n" * text.count("\n", 0, matter.start(1)) + matter[1])
    elif re.search(r"^(name|system|items|class|classes) *:", text, re.M | re.I):
        data = _yaml(text)
    else:
        data = None
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if not isinstance(data, dict):
        raise InvalidInput(
            "bad_sheet",
            "It is not a sheet. A master is Markdown that begins with front matter between two"
            " lines of ---, or one Foundry actor in JSON or YAML.",
        )
    master = foundry.master(data) if "system" in data else front_matter.master(data)
    return msgspec.json.decode(msgspec.json.encode(master), type=Master)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput("bad_sheet", f"It is not valid JSON: {str(error)[:200]}.") from None


def _yaml(text: str) -> Any:
    """Built from the parser's events, so that nothing in the file can run, or grow without bound.

    Scalars stay strings: YAML would take a feature called `No` for false, and `010` for eight.
    """
    top: list[Any] = []
    open_: list[tuple[list[Any], yaml.Event | None]] = [(top, None)]
    anchors: dict[str, Any] = {}
    try:
        for count, event in enumerate(yaml.parse(text, _Loader)):
            if len(open_) > _DEPTH or count > _VALUES:
                raise InvalidInput("too_large", "It is too large or too deep for a sheet.")
            if isinstance(event, yaml.CollectionStartEvent):
                open_.append(([], event))
                continue
            start: Any = event
            value: Any
            if isinstance(event, yaml.CollectionEndEvent):
                items, start = open_.pop()
                value = _mapping(items, start) if isinstance(event, yaml.MappingEndEvent) else items
            elif isinstance(event, yaml.ScalarEvent):
                is_null = not event.style and event.value in ("", "~", "null")
                value = None if is_null else event.value
            elif isinstance(event, yaml.AliasEvent):
                value = anchors.get(event.anchor or "")
            else:
                continue
            if start.anchor:
                anchors[start.anchor] = value
            open_[-1][0].append(value)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it has a character that YAML forbids"
        raise InvalidInput("bad_sheet", f"It is not valid YAML{where}: {problem}.") from None
    return top[0] if top else None


def _mapping(items: list[Any], start: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or key in found:
            problem = f"{quoted(key)} twice" if isinstance(key, str) else "a key that is not a word"
            line = start.start_mark.line + 1
            raise InvalidInput(
                "bad_sheet", f"The mapping that starts at line {line} has {problem}."
            )
        found[key] = value
    return found
