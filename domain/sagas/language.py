"""The command language of sagas: its parser, printer and validator.

A command is one line, so its text is all that lies between the first quote and the last, and an
apostrophe needs no escape. Only backslashes, line breaks and control characters have one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.ledger.limits import TEXT_CHARS
from dreamledger.domain.sagas import limits

Verb = Literal["CREO", "PERTURBO", "SUGGERO", "OSTENDO", "REDIMO", "vale"]

_VERBS: dict[str, Verb] = {verb.lower(): verb for verb in get_args(Verb)}
_CLOSING = {"'": "'’", '"': '"”', "‘": "’'", "’": "’'", "“": '”"'}
_TO_ESCAPE = re.compile("[\\\\\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r"}
_ESCAPED = re.compile(r"\\(?:([\\nr'])|u((?![dD][89a-fA-F])[0-9a-fA-F]{4}))")
_WRAPPING = re.compile(r"\A(?:<pre>|```\w*)|(?:</pre>|```)\Z")


class Command(NamedTuple):
    verb: Verb
    text: str | None = None


def printed(command: Command) -> str:
    if command.text is None:
        return command.verb
    text = _TO_ESCAPE.sub(lambda it: _ESCAPES.get(it[0]) or f"\\u{ord(it[0]):04x}", command.text)
    return f"{command.verb} '{text}'"


def parse(saga: str | Sequence[str]) -> list[Command]:
    """From lines, a JSON array of them, or a list. The first fault ends it, naming its place."""
    unit, lines = "command", saga
    if isinstance(saga, str):
        saga = saga.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        before = saga[: len(saga) - len(saga.lstrip())].count("\n")
        saga = "\n" * before + _WRAPPING.sub("", saga.strip().removesuffix("\x1a").rstrip())
        if saga.lstrip().startswith(("[", "{")):
            lines = _array(saga)
        else:
            unit, lines = "line", saga.split("\n")
    if sum(map(len, lines)) > TEXT_CHARS:
        raise InvalidInput("too_large", f"A saga has at most {TEXT_CHARS:,} characters.")
    commands = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                commands.append(_command(line.strip()))
            except InvalidInput as error:
                raise error.located(f"{unit} {number}") from None
            if len(commands) > limits.COMMANDS:
                raise InvalidInput("too_large", f"A saga has at most {limits.COMMANDS:,} commands.")
    return commands


def _array(source: str) -> list[str]:
    try:
        value = json.loads(source)
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at")
        raise _malformed(f"line {error.lineno}: not valid JSON: {fault}.") from None
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict):  # What `--json` prints for a saga.
        value = value.get("commands")
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise _malformed("A saga in JSON is an array of strings, one for each command.")
    return value


def _command(line: str) -> Command:
    word = re.split(r"""[\s'"‘’“]""", line, maxsplit=1)[0]
    verb, rest = _VERBS.get(word.lower()), line[len(word) :].lstrip()
    if verb is None:
        hint = did_you_mean(word, _VERBS.values()) or f" Use {', '.join(_VERBS.values())}."
        raise _malformed(f"{quoted(word or line)} is not a command.{hint}")
    if not rest:
        return Command(verb)
    if len(rest) < 2 or rest[-1] not in _CLOSING.get(rest[0], ""):
        raise _malformed(f"the text of {verb} must begin and end with a quote: {verb} '…'.")
    if re.search("[\ud800-\udfff]", rest):
        raise _malformed("it is not valid Unicode. Save the file as UTF-8.")
    return Command(verb, _ESCAPED.sub(_unescaped, rest[1:-1]))


def _unescaped(found: re.Match[str]) -> str:
    return {"n": "\n", "r": "\r"}.get(found[1], found[1]) if found[1] else chr(int(found[2], 16))


def _malformed(problem: str) -> InvalidInput:
    return InvalidInput("malformed", problem)


def problems(commands: Sequence[Command]) -> list[str]:
    """Every way in which the commands fall short of a saga."""
    verbs, found = [command.verb for command in commands], []
    endings = [at for at, verb in enumerate(verbs) if verb in ("OSTENDO", "REDIMO")]
    if verbs[:1] != ["CREO"]:
        found.append("CREO must come first.")
    for number, (verb, text) in enumerate(commands, 1):
        if verb == "CREO" and verbs.index(verb) + 1 < number:
            found.append(f"Command {number}: a saga has only one CREO.")
        if verb == "vale" and number < len(verbs):
            found.append(f"Command {number}: nothing may follow vale.")
        if verb == "vale" and text is not None:
            found.append(f"Command {number}: vale takes no text.")
        if verb in ("CREO", "PERTURBO", "SUGGERO") and not (text or "").strip():
            found.append(f"Command {number}: {verb} needs a text.")
    if len(endings) != 1:
        found.append("A saga has one conclusion: OSTENDO for success, or REDIMO for failure.")
    elif set(verbs[endings[0] + 1 :]) - {"vale"}:
        found.append(f"Command {endings[0] + 1}: only vale may follow {verbs[endings[0]]}.")
    if "REDIMO" in verbs and "SUGGERO" not in verbs:
        found.append("A failure needs advice: a SUGGERO before REDIMO.")
    if "vale" not in verbs:
        found.append("vale must come last.")
    return found
