"""From the text of a sheet, in any of its formats, to a master."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec

from dreamledger.adapters.table import foundry, front_matter
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.table.characters.masters import Master
from dreamledger.projections.front_matter import from_yaml, parted
from dreamledger.projections.markdown import blocks


def read_master(text: str) -> Master:
    text = text.replace("\xa0", " ")  # As a web page pastes it. YAML takes it for a letter.
    if text.lstrip().startswith(("```", "~~~")):  # As a model hands it over.
        fence = next(it for it in blocks(text) if it.kind != "gap")
        text = "\n" * (fence.start + 1) + "\n".join(fence.code)
    start = text.lstrip()
    if start.startswith(("{", "[")):
        data = _json(text)
    elif matter := parted(start)[0]:
        data = from_yaml("\n" * text.count("\n", 0, -len(start)) + matter, "bad_sheet")
    elif re.search(r"^(name|system|items|class|classes) *:", text, re.M | re.I):
        data = from_yaml(text, "bad_sheet")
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
