"""From what a caller sent to an operation's typed arguments, or to an error that says why not."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

import msgspec
from msgspec import inspect

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import PATTERNS, Arguments
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.ledger.masking import SHORTEST_SECRET, is_plain, mask, mask_together
from dreamledger.domain.ledger.record import Role
from dreamledger.domain.ledger.times import parse_time
from dreamledger.engine.operations import Operation

_KINDS = {
    "str": "a string",
    "int": "a whole number",
    "float": "a decimal number",
    "bool": "true or false",
    "array": "an array",
    "object": "an object",
}
_NEVER_MASKED = frozenset({"key", "time", "at", "session", "file", "folder", "aside", "path"})


def validate(
    operation: Operation[..., Any], given: Mapping[str, Any], role: Role, zone: tzinfo | None
) -> tuple[Arguments, int]:
    """The arguments, and how many places in them were masked."""
    if role not in operation.roles:
        allowed = " or ".join(operation.roles)
        raise Refused("forbidden", f"Only the {allowed} may call {operation.name}, not the {role}.")
    places: list[int] = []
    plain, masks = {}, operation.effect == "write"
    fields, labelled = operation.fields, operation.arguments.labelled
    for name, value in given.items():
        if name not in fields:
            raise _unknown_argument(operation, str(name))
        if name in labelled:
            plain[name] = _masked_json(name, value, places)
            continue
        if type(value) is not str or not value.isascii() or value.isspace():
            if value is None:
                continue
            value = _plain(name, value)
            if masks and name in operation.arguments.in_lines and _are_lines(value):
                plain[name], found = mask_together(value)
                places.append(found)
                continue
        elif len(value) < SHORTEST_SECRET or is_plain(value):
            plain[name] = value
            continue
        plain[name] = _masked(value, places) if masks and name not in _NEVER_MASKED else value
    if "time" in plain:
        if role != "owner":
            raise Refused("forbidden", "Only the owner may set time. Leave it out.")
        if isinstance(plain["time"], str):
            # One spelling for each instant, so that a retry is recognised however it is written.
            plain["time"] = parse_time("time", plain["time"], zone).isoformat()
    if "at" in plain and not operation.takes_at:
        raise InvalidInput(
            "invalid_argument", f"{operation.name} works on the present, so it takes no at."
        )
    try:
        return msgspec.convert(plain, operation.arguments), sum(places)
    except msgspec.ValidationError as error:
        raise _explained(operation, plain, str(error)) from None


def _are_lines(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        type(it) is str and len(it) <= limits.TEXT_CHARS for it in value
    )


def _masked(value: Any, places: list[int], depth: int = 0) -> Any:
    """Here, so that neither the spool nor the hash of a request ever sees a secret."""
    if type(value) is str and SHORTEST_SECRET <= len(value) <= limits.TEXT_CHARS:
        value, found = mask(value)
        places.append(found)
        return value
    if isinstance(value, list | tuple) and depth < limits.NESTING:
        return [_masked(each, places, depth + 1) for each in value]
    if isinstance(value, dict) and depth < limits.NESTING:
        return {name: _masked(each, places, depth + 1) for name, each in value.items()}
    return value


def _masked_json(name: str, given: Any, places: list[int]) -> Any:
    from dreamledger.domain.ledger.masking.structured import masked_json

    try:
        return masked_json(msgspec.json.decode(msgspec.json.encode(given)), places)
    except RecursionError:
        raise InvalidInput("too_large", f"{name} is over {limits.NESTING} levels deep.") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInput("invalid_argument", f"{name} is not JSON: {error}.") from None


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)  # Spreadsheets and models write 12.0.
    if hasattr(value, "__fspath__"):
        value = value.__fspath__()
    if isinstance(value, str) and value.isspace():
        return ""  # Blank counts as empty, wherever empty is refused.
    _require_unicode(name, value)
    return value


def _require_unicode(name: str, value: Any, depth: int = 0) -> None:
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise InvalidInput(
                "invalid_argument", f"{name}: character {error.start + 1} is not valid Unicode."
            ) from None
    elif isinstance(value, list | tuple | dict) and depth < limits.NESTING:
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_unicode(name, each, depth + 1)


def _unknown_argument(operation: Operation[..., Any], name: str) -> InvalidInput:
    hint = (
        did_you_mean(name, operation.fields) or f" It takes {', '.join(sorted(operation.fields))}."
    )
    return InvalidInput(
        "unknown_argument", f"{operation.name} has no argument {quoted(name)}.{hint}"
    )


def _explained(operation: Operation[..., Any], given: Mapping[str, Any], text: str) -> InvalidInput:
    """msgspec's message, in the caller's terms."""
    if missing := re.match(r"Object missing required field `(\w+)`", text):
        return InvalidInput("missing_argument", f"{operation.name} needs {missing[1]}.")
    problem, _, path = text.rpartition(" - at ")
    field = re.search(r"\$\.(\w+)", path)
    if field is None:
        return InvalidInput("invalid_argument", f"{operation.name}: {text[:200]}.")
    name = field[1]
    if limit := re.match(r"Expected `str` of length <= (\d+)", problem):
        size = f"{len(it):,}" if isinstance(it := given[name], str) else "an item with too many"
        return InvalidInput(
            "too_large", f"{name} has {size} characters; the limit is {int(limit[1]):,}."
        )
    if problem.startswith("Invalid enum value"):
        word, choices = problem[19:].strip("'\""), choices_in(field_types(operation)[name])
        problem = f"cannot be {quoted(word)}.{did_you_mean(word, choices)} Use {', '.join(choices)}"
    elif problem.startswith("Expected `str` of length >= 1"):
        problem = "must not be blank"
    elif most := re.match(r"Expected `(?:array|object)` of length <= (\d+)", problem):
        problem = f"may have at most {int(most[1]):,} items"
    elif bound := re.match(r"Expected `int` ([<>])= (\d+)", problem):
        problem = f"must be at {'least' if bound[1] == '>' else 'most'} {int(bound[2]):,}"
    elif kinds := re.match(r"Expected `(.+)`, got `(.+)`", problem):
        wanted = " or ".join(_KINDS.get(k, k) for k in kinds[1].split(" | ") if k != "null")
        problem = f"must be {wanted}, not {_KINDS.get(kinds[2], kinds[2])}"
    else:
        problem = next((v for k, v in PATTERNS.items() if repr(k) in problem), problem[:200])
    return InvalidInput("invalid_argument", f"{name} {problem}.")


def field_types(operation: Operation[..., Any]) -> dict[str, inspect.Type]:
    struct = inspect.type_info(operation.arguments)
    assert isinstance(struct, inspect.StructType)
    return {field.encode_name: field.type for field in struct.fields}


def bare(type: inspect.Type) -> inspect.Type:
    """A type without its description, and without null as an alternative."""
    if isinstance(type, inspect.Metadata):
        return bare(type.type)
    if isinstance(type, inspect.UnionType):
        members = [each for each in type.types if not isinstance(each, inspect.NoneType)]
        return bare(members[0]) if len(members) == 1 else type
    return type


def choices_in(type: inspect.Type) -> list[str]:
    """The words allowed for a value, for the items of a list or for the keys of an object."""
    match bare(type):
        case inspect.LiteralType(values=values):
            return [str(value) for value in values]
        case inspect.ListType(item_type=inner) | inspect.DictType(key_type=inner):
            return choices_in(inner)
    return []
