"""A call as an attempt at something: what it tried, how it went, and what it changed."""

from __future__ import annotations

import re
from functools import cached_property

from dreamledger.domain.sagas.causes import Cause, causes_in
from dreamledger.domain.sagas.tale import clipped
from dreamledger.domain.sessions.evidence import Act
from dreamledger.domain.sessions.shell import Command
from dreamledger.domain.sessions.steps import SessionStep

_RUNNER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm) exec|npx|bunx|python[\d.]* -m) "
)
_CHANGES = re.compile(
    r"""(?x) (?:\A|[\ :_-])(?:install|reinstall|uninstall|ci|add|remove|update|upgrade|sync|get|tidy
        |download|build|rebuild|generate|codegen|migrate|seed|setup|init|bootstrap|configure|set|use
        |login|link|start|restart|stop|up|down|prune|clean|create|pull|fetch|rebase|merge|stash
        |checkout|switch|restore|reset|venv|format|fmt|fix|write)(?:\Z|[\ :_.-])
    | \A(?:source|\.|p?kill|chown|createdb|make|gofmt|black|(?:p?npm|bun)\ i|git\ config)(?:\ |\Z)
    | \A(?:(?:ba)?sh\ )?\S+\.sh\b | \Ayarn\Z"""
)
_ONLY_ASKS = re.compile(r"(?:git (?:add|commit)|gh (?!auth)|kubectl get|curl|echo)\b")
_NOISE = re.compile(r"\s+2>(?:&1|\s?/dev/null)|\s*\|\s*(?:tail|head)\b[^|&;]*\Z")
_SHOWN_CHARS = 160


class Attempt(Act):
    """`index` is that of its step in the run. Unless `is_marked`, nobody said how it ended."""

    def __init__(self, index: int, step: SessionStep, is_marked: bool = True) -> None:
        super().__init__(step)
        self.index, self._is_marked = index, is_marked

    @cached_property
    def acting(self) -> list[Command]:
        return [it for it in self.commands if not it.only_looks]

    @property
    def is_a_try(self) -> bool:
        """The harness's own tools, and a look at a file, fail in ways that teach nothing."""
        if not (self.is_call and self.ran) or self.step.output is None or self.is_unreadable:
            return False
        if self.line is not None:
            return bool(self.acting) and not self.git("diff", "log", "show", "grep", "blame")
        is_the_harnesss = re.fullmatch(r"(?:[A-Z][a-z]+)+|write_stdin", self.step.name or "")
        return not is_the_harnesss and not self.purposes <= {"look", "files"}

    @cached_property
    def causes(self) -> list[Cause]:
        """Empty if it did not fail."""
        if not self.is_a_try:
            return []
        lines = (self.step.output or "").split("\n")
        if not self.step.ok:
            return causes_in(lines) or causes_in(lines, loosely=True)
        # After `| tail` the exit code is another program's. `gh` shows the logs of other runs.
        if self._is_marked and all(it.decides or it.program == "gh" for it in self.acting):
            return []
        if self._reports_failure:
            return causes_in(lines)
        if self.reports_success:
            return []
        return [it for it in causes_in(lines) if it.is_sure or not self._is_marked]

    @cached_property
    def _reports_failure(self) -> bool:
        return self.step.ok and any(self.failure(it) for it in ("test", "build"))

    @property
    def passed(self) -> bool:
        """What is sent to the background, or through a filter, has not been seen to pass."""
        is_unseen = re.search(r"in (?:the )?background|Process running", self.output[:300]) or any(
            it.program in ("grep", "rg") for it in self.commands
        )
        return self.step.ok and not (self.causes or self._reports_failure or is_unseen)

    @cached_property
    def aims(self) -> list[tuple[str, ...]]:
        """For each command, its program and operands, however it was started."""
        if self.line is None:
            return [(self.step.name or "",)]
        found = []
        for command in self.acting:
            words = command.words[1:]
            if runner := _RUNNER.match(" ".join((command.program, *words))):
                program, *rest = command.words[runner[0].count(" ") :] or command.words
                words = tuple(rest)
            else:
                program = command.program
            operands = [it for it in words if not it.startswith("-") and it != "run"]
            found.append((re.sub(r"(?<=[a-z])[\d.]+\Z", "", program), *operands))
        return found

    @cached_property
    def folder(self) -> str | None:
        moves = [it.operands[0] for it in self.commands if it.program == "cd" and it.operands]
        return moves[-1].rstrip("/").rpartition("/")[2] if moves else None

    @cached_property
    def edited(self) -> tuple[str, ...]:
        return self.step.files if self.step.ok and self.step.diff is not None else ()

    @cached_property
    def changes(self) -> list[Command]:
        """Its commands that leave the project or the machine different."""
        return [
            it
            for it in self.commands
            if it.purpose == "files"
            or it.program in ("export", "unset")
            or (it.only_looks and it.outputs and not it.outputs[0].startswith("/tmp/"))
            or (
                it.purpose not in ("test", "look")
                and _CHANGES.search(" ".join(it.words))
                and not _ONLY_ASKS.match(" ".join(it.words))
            )
        ]

    @property
    def shown(self) -> str:
        if self.line is None:
            return f"`{self.step.name}({clipped(' '.join((self.step.input or '').split()), 120)})`"
        line = re.sub(r"\Acd ['\"]?/\S+ && ", "", _NOISE.sub("", self.line.strip()))
        first, more, _ = line.partition("\n")
        if more and " && " in first:
            first, more = first.rpartition(" && ")[0], ""
        return f"`{clipped(first, _SHOWN_CHARS)}{' …' * bool(more)}`"
