"""The files that a call changes, and how, as far as its arguments show."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff

from dreamledger.domain.sessions.calls import arguments_in, shell_line
from dreamledger.domain.sessions.shell import Command, commands_in

_EDITS = re.compile(r"(?i)write|edit|create|delete|remove|replace|patch|save|append")
_PATHS = ("file_path", "notebook_path", "path", "file", "filename", "target_file")
_PATCH = re.compile(r"(?ms)^\*\*\* Begin Patch\n(.*?)^\*\*\* End Patch")
_PATCHED = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$")
_UNSURE = re.compile(r"[*?$`{]|\A[~.]+/?\Z|\A\Z")
_COMPARED_LINES = 2000


def files_changed(tool: str, text: str, folder: str | None) -> tuple[str, ...]:
    """Whole paths where the folder is known, with forward slashes."""
    arguments = arguments_in(text)
    line, folder = shell_line(tool, arguments), arguments.get("workdir") or folder or ""
    if patch := _patch_in(tool, arguments):
        paths = [whole(it.strip(), folder) for it in _PATCHED.findall(patch)]
    elif line is not None:
        paths = []
        for command in commands_in(line):
            if command.program == "cd" and command.operands:
                folder = whole(command.operands[0], folder)
            named = (*_named(command), *command.outputs)
            paths += [whole(it, folder) for it in named if not _UNSURE.search(it)]
    elif _EDITS.search(tool) and arguments.get("command") != "view":
        paths = [whole(arguments[it], folder) for it in _PATHS if arguments.get(it)][:1]
    else:
        paths = []
    return tuple(dict.fromkeys(paths))


def whole(path: str, folder: str) -> str:
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/")
    is_whole = re.match(r"~|[A-Za-z]:/", path)
    return posixpath.normpath(path if is_whole else posixpath.join(folder, path))


def _named(command: Command) -> list[str]:
    program, operands = command.program, command.operands
    if program == "git" and operands[:1] in (["mv"], ["rm"]) and "--cached" not in command.words:
        program, *operands = operands
    if command.in_place:
        # The script comes first, unless each has its own -e.
        return list(filter(None, operands))[max(command.words.count("-e"), 1) :]
    if program in ("cp", "mv") and len(operands) > 1:
        *sources, target = operands
        is_folder = target.endswith(("/", ".")) or len(sources) > 1
        made = [f"{target}/{posixpath.basename(it)}" for it in sources] if is_folder else [target]
        return made + sources * (program == "mv")
    return operands if program in ("rm", "tee", "touch") else []


def _patch_in(tool: str, arguments: dict[str, str]) -> str | None:
    text = shell_line(tool, arguments) or ""
    if "patch" in tool.lower():
        text = "\n".join(arguments.values())
    found = _PATCH.search(text.replace("*** Begin Patch", "\n*** Begin Patch", 1))
    return found[1] if found else None


def diff_of(tool: str, text: str) -> str | None:
    """Lines that begin with +, - or a space. None if the call is no edit."""
    arguments = arguments_in(text)
    if patch := _patch_in(tool, arguments):
        return patch.rstrip("\n")
    if not _EDITS.search(tool) or arguments.keys().isdisjoint(_PATHS):
        return None
    edits = [arguments]
    with suppress(KeyError, ValueError, TypeError, RecursionError):
        edits = [dict(it) for it in json.loads(arguments["edits"])]
    lines = [
        line
        for it in edits
        for line in changes(
            str(it.get("old_string") or it.get("old_str") or ""),
            str(next(filter(None, map(it.get, ("new_string", "new_str", "content"))), "")),
        )
    ]
    return "\n".join(lines) or None


def changes(before: str, after: str) -> Iterator[str]:
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _COMPARED_LINES:  # Comparing takes quadratic time at worst.
        yield from (*(f"-{it}" for it in old), *(f"+{it}" for it in new))
    else:
        lines = list(unified_diff(old, new, n=2, lineterm=""))[3:]
        yield from ("@@" if it.startswith("@@") else it for it in lines)
