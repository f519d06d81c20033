"""JSON Schemas of operations, for MCP and OpenAPI."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import msgspec

from dreamledger.engine.operations import Operation

_HOLDS_NAMES = ("properties", "$defs")


def without(schema: Any, keywords: Collection[str], in_names: bool = False) -> Any:
    if isinstance(schema, list):
        return [without(each, keywords) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        name: without(inner, keywords, not in_names and name in _HOLDS_NAMES)
        for name, inner in schema.items()
        if in_names or name not in keywords
    }


def input_schema(operation: Operation[..., Any], hidden: Collection[str]) -> dict[str, Any]:
    """Self-contained and short, since a model pays for every word of it on every turn."""
    (root,), definitions = msgspec.json.schema_components([operation.arguments])

    def flat(schema: Any) -> Any:
        if isinstance(schema, list):
            return [flat(each) for each in schema]
        if not isinstance(schema, dict):
            return schema
        schema = dict(schema)
        if isinstance(reference := schema.get("$ref"), str):
            del schema["$ref"]
            schema = definitions[reference.rpartition("/")[2]] | schema
        choices = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
        if choices:
            del schema["anyOf"]
            schema = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | schema
            if len(choices) == 1:
                return flat(schema)
        if "default" in schema and schema["default"] in (None, False, []):
            del schema["default"]
        if all(isinstance(each, str) for each in schema.get("enum", [0])):
            schema["type"] = "string"
        return {name: flat(inner) for name, inner in schema.items()}

    noise = ("title", "pattern", "minLength", "maxLength", "maximum", "maxItems", "maxProperties")
    schema: dict[str, Any] = without(flat(root), noise)
    schema.pop("description", None)
    schema["properties"] = {n: it for n, it in schema["properties"].items() if n not in hidden}
    return schema
