"""A function's arguments, result and exception as JSON, and back."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from hashlib import sha256
from typing import Any, get_type_hints

import msgspec

from dreamledger.domain.ledger import limits
from dreamledger.domain.sessions.steps import SessionStep

_LONGEST = limits.TEXT_CHARS // 2


def plain(value: Any) -> Any:
    """What JSON cannot hold, such as a client or `self`, is known by its type."""

    def other(it: Any) -> Any:
        if hasattr(it, "model_dump"):  # Pydantic's models, which providers' libraries return.
            return it.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return it.__fspath__() if hasattr(it, "__fspath__") else f"<{type(it).__name__}>"

    try:
        encoded = msgspec.json.encode(value, enc_hook=other, order=None)
    except (TypeError, ValueError, OverflowError, RecursionError):
        return ascii(value)[:_LONGEST]
    if len(encoded) > _LONGEST:
        return f"{encoded[:_LONGEST].decode(errors='ignore')}… ({len(encoded):,} bytes in all)"
    return msgspec.json.decode(encoded)


def restored(value: Any, function: Callable[..., Any]) -> Any:
    """As the type that the function is annotated to return, if it is."""
    try:
        wanted = get_type_hints(function).get("return", Any)
    except (NameError, TypeError):
        wanted = Any
    with suppress(TypeError, ValueError, AttributeError):
        return msgspec.convert(value, wanted, str_keys=True, dec_hook=_built)
    return value


def _built(kind: Any, value: Any) -> Any:
    return kind.model_validate(value) if hasattr(kind, "model_validate") else kind(value)


def survives(result: Any, output: Any, function: Callable[..., Any]) -> bool:
    """Whether a re-run could give the result back."""
    try:
        return bool(restored(output, function) == result)
    except (TypeError, ValueError):
        return False


def usage_in(output: Any) -> Any:
    """The token counts in a provider's answer."""
    found = output.get("usage") if isinstance(output, dict) else None
    is_counted = isinstance(found, dict) and any(name.endswith("_tokens") for name in found)
    return found if is_counted else None


def failure(error: BaseException) -> str:
    kind = type(error)
    module = "" if kind.__module__ == "builtins" else f"{kind.__module__}."
    said = f"{module}{kind.__qualname__}: {error}"[:_LONGEST]
    return said.encode(errors="replace").decode()


def particulars(error: BaseException) -> dict[str, Any] | None:
    """What a handler may ask of an exception, beyond its words."""
    fields = {name: it for name, it in vars(error).items() if not name.startswith("_")}
    if isinstance(error, OSError):
        names = ("errno", "strerror", "filename")
        fields |= {name: it for name in names if (it := getattr(error, name)) is not None}
    is_only_words = not fields and error.args == (str(error),)
    return None if is_only_words else {"args": plain(error.args), "fields": plain(fields)}


def was_cancelled(step: SessionStep) -> bool:
    return not step.ok and (step.output or "").startswith("asyncio.exceptions.CancelledError:")


def raised(step: SessionStep) -> Exception:
    """One of the same type, if that is loaded, with the same words. Nothing is imported for it."""
    words, found, rest = (step.output or "").rpartition('\n{"args":')
    name, _, message = (words if found else rest).partition(": ")
    kept: dict[str, Any] = {"args": [message], "fields": {}}
    with suppress(ValueError):
        kept |= msgspec.json.decode(found + rest) if found else {}
    base: Any = getattr(builtins, name, None)
    parts = name.split(".")
    for at in range(1, len(parts)):
        with suppress(KeyError, AttributeError):
            base = reduce(getattr, parts[at:], sys.modules[".".join(parts[:at])])
    if not (isinstance(base, type) and issubclass(base, Exception)):
        base = Exception
    members = {"__str__": lambda _: message, "__module__": ".".join(parts[:-1]) or "builtins"}
    with suppress(TypeError):
        kind: type[Exception] = type(parts[-1], (base,), members)
        error = kind.__new__(kind)
        error.args = tuple(kept["args"])
        for field, value in kept["fields"].items() if isinstance(kept["fields"], dict) else ():
            with suppress(AttributeError):
                setattr(error, field, value)
        return error
    return Exception(message)


class Histories:
    """A model is sent the whole conversation each time. Only what is new in it is stored."""

    def __init__(self) -> None:
        self._sent: set[bytes] = set()

    def shortened(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: self._rest(it) if isinstance(it, list) else it for name, it in arguments.items()
        }

    def _rest(self, items: list[Any]) -> list[Any]:
        so_far, shared, mark = sha256(), 0, ""
        for count, item in enumerate(items, 1):
            so_far.update(msgspec.json.encode(item) + b"\n")
            if so_far.digest() in self._sent:
                shared, mark = count, so_far.hexdigest()[:8]
        self._sent.add(so_far.digest())
        return [f"… the {shared} sent before ({mark})", *items[shared:]] if shared else items
