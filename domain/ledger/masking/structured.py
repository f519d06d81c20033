"""Masking JSON, in which a name may tell that its value is a secret."""

from __future__ import annotations

import json
from typing import Any

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.masking import MASK, mask, masked


def masked_json(value: Any, places: list[int], label: str = "", depth: int = 0) -> Any:
    """Adds to `places` how many it masks."""
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [masked_json(each, places, label, depth + 1) for each in value]
    if isinstance(value, dict):
        named = value.get("name") if isinstance(value.get("name"), str) else None
        return {
            masked(key): masked_json(
                it, places, named if named and key == "value" else key, depth + 1
            )
            for key, it in value.items()
        }
    if isinstance(value, str) and len(value) <= limits.TEXT_CHARS:
        value, found = mask(value)
        places.append(found)
    # Only a label can make a secret of what is none alone.
    is_word = type(value) in (str, int) and len(str(value)) <= limits.LABEL_CHARS
    if label and is_word and masked(shown := json.dumps({label: value})) != shown:
        alone = json.dumps(value)
        if masked(alone) == alone:
            places.append(1)
            return MASK
    return value
