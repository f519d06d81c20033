"""Other programs' settings files, changed without disturbing what is not ours."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.domain.ledger.errors import InvalidInput, Refused


class Edit(NamedTuple):
    path: Path
    before: str
    after: str
    original: bytes | None
    encoding: str

    def write(self) -> None:
        target = self.path.resolve()  # A link into someone's dotfiles stays a link.
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with disk.replacing(target) as draft:
                draft.write_bytes(self.after.encode(self.encoding))
                if _bytes_of(target) != self.original:
                    raise Refused("busy", f"{shown(self.path)} has just changed. Try again.")
                if self.original is not None:
                    draft.chmod(target.stat().st_mode)
        except OSError as error:
            raise storage_error(error, self.path) from None


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice, and rewriting would drop one")
    return dict(pairs)


def edit(path: Path, change: Callable[[Any], None]) -> Edit | None:
    """None if `change`, which is given the file's content, finds nothing to do."""
    try:
        original = _bytes_of(path)
        encoding = json.detect_encoding(original or b"")
        before = (original or b"").decode(encoding)
        text = before.replace("\r\n", "\n")
        is_toml = path.suffix == ".toml"
        content = (
            tomlkit.parse(text)
            if is_toml
            else json.loads(text.strip() or "{}", object_pairs_hook=_once_each)
        )
        was = deepcopy(content.unwrap() if is_toml else content)
        change(content)
        if was == (content.unwrap() if is_toml else content):
            return None
        if is_toml:
            after = tomlkit.dumps(content).rstrip("\n") + "\n"
        else:
            indent = re.search(r"\n([ \t]+)\S", text)
            after = json.dumps(content, indent=indent[1] if indent else 2, ensure_ascii=False)
            after = after.encode(errors="backslashreplace").decode()
            after += "\n" * (text.endswith("\n") or not text)
    except OSError as error:
        raise storage_error(error, path) from None
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise _unparsed(path, str(error)) from None
    except (TypeError, AttributeError):
        raise _unparsed(path, "it does not have the shape that the harness documents") from None
    after = after.replace("\n", "\r\n") if "\r\n" in before else after
    return Edit(path, before, after, original, encoding)


def _unparsed(path: Path, reason: str) -> InvalidInput:
    return InvalidInput(
        "unreadable",
        f"Cannot read {shown(path)}: {reason[:200]}. Mend it first. Nothing was changed.",
    )
