"""How any model is asked for a typed answer, and how that is read."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, TypeVar

import msgspec

from dreamledger.domain.ledger.errors import quoted
from dreamledger.projections.models import ModelFailed

T = TypeVar("T", bound=msgspec.Struct)


def with_shape(instructions: str, shape: type) -> str:
    return (
        f"{instructions}\n\nAnswer with one JSON object, and nothing else, that fits this "
        f"schema:\n{msgspec.json.encode(schema_of(shape)).decode()}"
    )


def decoded(name: str, content: str, shape: type[T]) -> T:
    """A bad answer is not asked for again: it would most likely be the same."""
    model = f"The model {quoted(name)}"
    if not content.strip():
        raise ModelFailed(f"{model} gave no answer.")
    # The decoder's own messages quote the answer, which may hold a memory.
    try:
        return msgspec.json.decode(_unwrapped(content), type=shape)
    except msgspec.ValidationError:
        raise ModelFailed(f"{model} answered with JSON of the wrong shape.") from None
    except (ValueError, RecursionError):
        raise ModelFailed(f"{model} answered with something other than JSON.") from None


def _unwrapped(content: str) -> str:
    """The answer without a reasoning block before it or one code fence around it."""
    content = content.strip()
    if content.startswith("<think>"):
        content = content.partition("</think>")[2].strip()
    parts = content.split("```")
    if len(parts) >= 3 and not content.startswith("{"):
        return re.sub(r"(?i)^json", "", "```".join(parts[1:-1]))
    return content


@cache
def schema_of(shape: type) -> dict[str, Any]:
    """Strict mode wants an object at the root, every field required, and no others allowed."""
    (root,), definitions = msgspec.json.schema_components([shape])
    for definition in definitions.values():
        if "properties" in definition:
            definition["required"] = list(definition["properties"])
            definition["additionalProperties"] = False
            for field in definition["properties"].values():
                field.pop("default", None)
    schema = definitions[root["$ref"].rpartition("/")[2]]
    everything = msgspec.json.encode(definitions).decode()
    used = {name: each for name, each in definitions.items() if f'"#/$defs/{name}"' in everything}
    return {**schema, "$defs": used} if used else schema
