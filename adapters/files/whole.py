"""Small files that are read whole: a saga, a procedure, a run's log, a saga.json."""

from __future__ import annotations

import json
import re
from typing import Any

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.files.text import label, read_text
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.progress.limits import PROFILE_CHARS
from dreamledger.domain.sagas.limits import RUN_CHARS


def read_lines(name: str) -> list[str]:
    """A file of lines, or a JSON array of strings."""
    text = read_text(name, RUN_CHARS)
    if re.match(r'\s*\[\s*"', text) and text.rstrip().endswith("]"):
        try:
            return msgspec.json.decode(text, type=list[str])
        except msgspec.DecodeError:
            pass  # A log's own lines may look like that.
    return text.rstrip("\n").split("\n")


def read_profile(name: str) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if seen.setdefault(key, value) != value:
                raise InvalidInput("malformed", f"{label(name)} has two values for {quoted(key)}.")
        return seen

    try:
        profile = json.loads(read_text(name, PROFILE_CHARS), object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        fault = f"line {error.lineno}: not valid JSON: {error.msg.removesuffix(' at')}"
        raise InvalidInput("malformed", f"{label(name)}, {fault}.") from None
    except (ValueError, RecursionError):
        profile = None
    if not isinstance(profile, dict):
        raise InvalidInput(
            "malformed", f"{label(name)} is not a saga.json, which is one object with xp in it."
        )
    return profile


def check_replaceable(name: str) -> None:
    """Only an earlier saga.json is written over."""
    path = user_path(name)
    try:
        if not path.exists() or not path.stat().st_size or "xp" in read_profile(name):
            return
    except OSError as error:
        raise storage_error(error, path) from None
    except InvalidInput:
        pass
    raise Refused("exists", f"{shown(path)} exists and is not a saga.json. Choose another name.")


def write_profile(name: str, profile: object) -> None:
    path, content = user_path(name), msgspec.json.format(msgspec.json.encode(profile)) + b"\n"
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
            return
        with disk.replacing(path.resolve()) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise storage_error(error, path) from None
