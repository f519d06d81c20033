"""The commands in a line of shell, and what each can do, as far as its words show."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dreamledger.domain.sessions import limits

Purpose = Literal["look", "files", "git", "test", "build", "other"]
"""`look` changes nothing, `files` only the files that it names, and `other` may do anything."""

_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*['"\\]?(\w+)['"]?([^\n]*)(?s:.*?)(?:\n\s*\1\b|\Z)""")
_TOKEN = re.compile(
    r"""\#[^\n]* | (?P<redirect>[\d&]?>>?[&|]?|<+) | (?P<joint>\|\||&&|\|&?|[;&()\n])
    | (?P<word>(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|[^\s;|&()<>'"\\])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)""", re.DOTALL)
_BEFORE_THE_PROGRAM = re.compile(
    r"\w+=.*|-.*|\d+[smh]?|[{!]|sudo|time|env|timeout|nice|nohup|exec|xargs|do|then|else|if|while",
    re.DOTALL,
)
_LOOKS = frozenset(
    """[ [[ awk basename cat cd cmp column cut date df diff dirname done du echo exit export false
    fd fi file find for grep head jq less ls lsof nl printenv printf ps pushd popd pwd readlink
    realpath rg sed set sleep sort stat tail test tr tree true type uname uniq wc which }""".split()
)
_FILES = frozenset("chmod cp ln mkdir mv rm rmdir tee touch".split())
_GIT_KEEPS_FILES = frozenset(
    """add blame branch commit config describe diff fetch grep log ls-files push remote rev-list
    rev-parse shortlog show status tag""".split()
)
_INSTALLS = frozenset("add i info install list remove show uninstall update upgrade view".split())
_TESTS = re.compile(
    r"(?:^|[\W_])(?:py|unit|c|vi|nex|doc|mini)?tests?(?:$|[\W_A-Z])|[a-z]Test$"
    r"|^(?:jest|mocha|ava|rspec|phpunit|pest|tox|nox|cypress|behave|bats|gotestsum|spec|e2e)\b"
)
_BUILDS = re.compile(
    r"(?:^|[\W_])(?:build|compile|assemble)|^(?:tsc|gcc|g\+\+|cc|clang|javac|rustc|ninja|webpack"
    r"|c?make|msbuild|xcodebuild|mvnw?|gradlew?)$"
)
_ONLY_CHECKS = re.compile(
    r"(?:\A| )(?:ruff check|mypy|pyright|eslint|flake8|pylint"
    r"|(?:run|pnpm|yarn) (?:lint|type-?check))(?: |\Z)"
)
_NEITHER = re.compile(
    r"--(?:version|help|collect-only|list|dry-run)|ruff|mypy|eslint|prettier|black|flake8|rubocop"
)


class Command(NamedTuple):
    words: tuple[str, ...]
    """From the program on."""
    wrappers: tuple[str, ...]
    """What stands before the program, such as sudo."""
    outputs: tuple[str, ...]
    """The files that it is redirected to."""
    decides: bool
    """Whether the line fails if it does."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def operands(self) -> list[str]:
        words = list(self.words[1:])
        while self.program == "git" and words[:1] in (["-C"], ["-c"]):
            del words[:2]
        return [it for it in words if not it.startswith("-")]

    @property
    def in_place(self) -> bool:
        flags = (re.match(r"-[a-zE]*i|--in-place", it) for it in self.words)
        return self.program in ("sed", "perl") and any(flags)

    @property
    def only_looks(self) -> bool:
        """It is one of the shell's own small tools, which show things."""
        is_one = self.program in _LOOKS and {"-exec", "-delete"}.isdisjoint(self.words)
        return not self.program or (is_one and not self.in_place)

    @property
    def purpose(self) -> Purpose:
        program, operands = self.program, self.operands
        if program in _FILES or self.in_place:
            return "files"
        if self.only_looks:
            return "look"
        if program == "git":
            return "git" if _GIT_KEEPS_FILES.issuperset(operands[:1]) else "other"
        # A runner is often wrapped, as in `uv run pytest`, so each word may be the one that tells.
        names = [it.rstrip("/").rpartition("/")[2] for it in (program, *operands) if " " not in it]
        line = " ".join(self.words)
        if _ONLY_CHECKS.search(line) and not re.search(
            r"--(?:fix|write)|\b(?:add|install)\b", line
        ):
            return "look"
        if program in ("gh", "curl", "find") or any(map(_NEITHER.fullmatch, self.words)):
            return "other"
        if not _INSTALLS.isdisjoint(operands[:2]):
            return "build" if _BUILDS.search(program) else "other"
        if any(map(_TESTS.search, names)):
            return "test"
        return "build" if any(map(_BUILDS.search, names)) else "other"


def commands_in(line: str, depth: int = 0) -> Iterator[Command]:
    line = _HERE_DOCUMENT.sub(r"\2", line).replace("\\\n", " ")[: limits.COMMAND_CHARS].strip()
    words: list[str] = []
    outputs: list[str] = []
    redirect = None
    for token in _TOKEN.finditer(f"{line}\n"):
        if token["redirect"]:
            redirect = token["redirect"]
        elif word := token["word"]:
            word = _QUOTED.sub(lambda it: it[1] or it[2] or it[3] or "", word)
            if redirect is None:
                words.append(word)
            elif ">" in redirect and not redirect.endswith("&") and not word.startswith("/dev/"):
                outputs.append(word)
            redirect = None
        elif token["joint"] and (words or outputs):
            start = next(
                (at for at, it in enumerate(words) if not _BEFORE_THE_PROGRAM.fullmatch(it)),
                len(words),
            )
            decides = token["joint"] in ("&&", ")") or token.end() > len(line)
            command = Command((*words[start:],), (*words[:start],), (*outputs,), decides)
            is_script = len(command.words) == 3 and re.fullmatch(r"-\w*c", command.words[1])
            if is_script and command.program.endswith("sh") and depth < 2:
                inner = commands_in(command.words[2], depth + 1)
                yield from (it._replace(decides=it.decides and decides) for it in inner)
            else:
                yield command
            words, outputs = [], []
