"""A call's arguments as text that people and recall can read, and that can be taken apart again."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

_NAME = r"[\w.$@-]{1,100}"
# 0.1.0 did not indent, so there only a name that the harnesses' tools use begins an argument.
_NAMES_AT_FIRST = (
    "(?:command|cmd|description|timeout|workdir|run_in_background|file_path|content|old_string"
    "|new_string|replace_all|edits|pattern|path|prompt|subagent_type)"
)
_SHELLS = re.compile(r"(?i)bash|shell|exec|terminal|command|^(?:z?sh|run|cmd)$")


def call_text(arguments: Any) -> str:
    """`name: value` for each argument. A value's later lines are indented."""
    if isinstance(arguments, str) and arguments.startswith("{"):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    if not isinstance(arguments, dict):
        return "" if arguments is None else as_text(arguments)
    return "\n".join(
        f"{name}: {as_text(value)}".replace("\n", "\n  ") for name, value in arguments.items()
    )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def arguments_in(text: str) -> dict[str, str]:
    """A text that names no argument is under the empty name."""
    parts = re.split(rf"(?:\A|\n)({_NAME}):(?: |$)", text)
    if parts[0]:
        return {"": text}
    return {name: it.replace("\n  ", "\n") for name, it in zip(*[iter(parts[1:])] * 2, strict=True)}


def indented(text: str) -> str:
    """A call as 0.1.0 wrote it, in the form of `call_text`."""
    if not re.match(rf"{_NAMES_AT_FIRST}: ", text):
        return text
    return re.sub(rf"\n(?!{_NAMES_AT_FIRST}: )", "\n  ", text)


def shell_line(tool: str, arguments: dict[str, str]) -> str | None:
    """What a call gave to a shell, if it is that kind of call."""
    line = arguments.get("command") or arguments.get("cmd") or arguments.get("")
    if line is None or not _SHELLS.search(tool):
        return None
    with suppress(ValueError, RecursionError, TypeError):
        if line.startswith('["'):
            import shlex

            words = json.loads(line)
            is_script = len(words) == 3 and re.fullmatch(r"-l?c", words[1])
            return str(words[2]) if is_script else shlex.join(words)
    return line
