"""What a step shows to have been done."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.sessions.calls import arguments_in, shell_line
from dreamledger.domain.sessions.claims import CODE
from dreamledger.domain.sessions.shell import Command, Purpose, commands_in
from dreamledger.domain.sessions.steps import SessionStep

_READS = re.compile(
    r"(?i)read|grep|glob|search|fetch|view|list|todo|plan|dreamledger"
    r"|\A(?:ls|skill|task(?:create|update))\Z"
)
_FAILURES: dict[str, re.Pattern[str]] = {
    "test": re.compile(
        r"(?m)^.*(?:\b[1-9]\d* (?:fail(?:ed|ing|ures?)?\b|errors? in \d)|--- FAIL"
        r"|test result: FAILED|Failures: [1-9]|BUILD FAIL|# fail [1-9]).*"
        r"|^(?:FAILED|FAIL)\b(?!.*coverage).*"
    ),
    "build": re.compile(
        r"(?m)^.*(?:\berror TS\d|could not compile|BUILD FAIL|[Bb]uild failed|Failed to compile"
        r"|make(?:\[\d\])?: \*\*\*|:\d+: (?:fatal )?error:).*"
    ),
}
_SUCCESS = re.compile(r"(?i)\bpass|\bok\b|succe|finished|built in|0 failures|✓")
_NEVER_RAN = re.compile(
    r"Sibling tool call|doesn't want to proceed|[Pp]ermission (?:to|for) .* denied"
    r"|interrupted by user"
)
_COMMENT = re.compile(r"[+-]\s*(?:\Z|#(?!include|define|\[)|//|/\*|\*(?:\s|/|\Z))")
_SCRATCH = re.compile(
    r"\A(?:/private)?/tmp/[^/]+\Z|/\.claude/|(?:\A|/)(?:docs?|examples?|scripts)/"
)
_OUTPUT_CHARS, _QUOTED_CHARS = 20_000, 120


class Evidence(NamedTuple):
    said: str
    at: int | None = None
    """The step that shows it."""


class Act:
    """A step, with what it did."""

    def __init__(self, step: SessionStep) -> None:
        self.step, self.is_call = step, step.kind == "tool"

    @property
    def is_prompt(self) -> bool:
        return self.step.kind in ("prompt", "command") and not self.step.agent

    @property
    def named(self) -> str:
        return f"`{in_brief(self.line)}`" if self.line else f"The {self.step.name or 'call'}"

    @property
    def as_failed(self) -> Evidence:
        said = in_brief(re.sub(r"</?tool_use_error>", "", self.output))
        return Evidence(f"{self.named} failed: {said}", self.step.position)

    @cached_property
    def line(self) -> str | None:
        step = self.step
        return shell_line(step.name or "", arguments_in(step.input or "")) if self.is_call else None

    @cached_property
    def commands(self) -> list[Command]:
        return list(commands_in(self.line or ""))

    @cached_property
    def output(self) -> str:
        said = self.step.output if self.is_call else self.step.text
        return uncoloured((said or "")[-_OUTPUT_CHARS:])

    @cached_property
    def purposes(self) -> set[Purpose]:
        """A call that cannot be read may have done anything."""
        step = self.step
        if not self.is_call or not self.ran:
            return set()
        if step.diff is not None or (step.files and not self.commands):
            return {"files"}
        if self.commands:
            is_empty = not step.ok and self.output.startswith("Exit code 5")  # pytest chose none.
            return {it.purpose for it in self.commands} - ({"test"} if is_empty else set())
        name = step.name or ""
        if arguments_in(step.input or "").get("subagent_type") in ("Explore", "Plan"):
            return {"look"}
        for purpose in ("test", "build"):
            if re.search(rf"(?i)(?:\A|run_?|_){purpose}s?(?:\Z|_project|_suite)", name):
                return {purpose}
        return {"look" if _READS.search(name) else "other"}

    @property
    def ran(self) -> bool:
        return self.step.ok or not _NEVER_RAN.search(self.output[:300])

    @property
    def is_unreadable(self) -> bool:
        """It was erased, or was a command that used the ledger, whose words are not kept."""
        step = self.step
        is_blank_shell = not step.input and shell_line(step.name or "", {"": ""}) is not None
        return step.text is None or (self.is_call and is_blank_shell)

    @property
    def reports_success(self) -> bool:
        return bool(_SUCCESS.search(self.output))

    def failure(self, purpose: str) -> str | None:
        """The line that shows its tests or its build to have failed, or else how it ended."""
        if lines := _FAILURES[purpose].findall(self.output):
            return " ".join(lines[-1].strip("= ").split())
        if self.step.ok or (self.reports_success and "coverage" in self.output):
            return None
        # In `pytest && git commit`, or `pytest | grep FAIL`, the failure may be another's.
        acting = [it for it in self.commands if it.program not in ("cd", "export", "source", ".")]
        own = [it for it in acting if it.purpose == purpose]
        is_alone = len(own) == len(acting)
        if is_alone or (
            own and own[-1].decides and own[-1] is acting[-1] and not self.reports_success
        ):
            return self.output.strip().partition("\n")[0]
        return None

    def git(self, *verbs: str) -> bool:
        if self.commands:
            return any(
                it.program == "git" and set(it.operands[:1]) & {*verbs} for it in self.commands
            )
        return self.is_call and any(verb in (self.step.name or "").lower() for verb in verbs)

    @cached_property
    def code_changed(self) -> str | None:
        """A source file in which it changed more than comments."""
        step = self.step
        edited = [it for it in (step.diff or "").splitlines() if it.startswith(("+", "-"))]
        is_tidying = self.commands and all(it.program in ("rm", "cd") for it in self.commands)
        if not step.ok or is_tidying or (edited and all(map(_COMMENT.match, edited))):
            return None
        code = (it for it in step.files if re.search(rf"\.(?:{CODE})\Z", it))
        return next((it for it in code if not _SCRATCH.search(it)), None)


def this_turn(past: Sequence[Act]) -> Iterator[Act]:
    """Latest first."""
    return takewhile(lambda it: not it.is_prompt, reversed(past))


def in_brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _QUOTED_CHARS else f"{text[: _QUOTED_CHARS - 1]}…"
