"""A step in a few words, for the terminal and for the exported page alike."""

from __future__ import annotations

import re

from dreamledger.domain.language.colours import uncoloured
from dreamledger.domain.sessions.calls import arguments_in, shell_line
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.sessions.views import SessionView

_TELLING = ("file_path", "notebook_path", "pattern", "path", "url", "query", "description", "skill")


def speaker(step: SessionStep) -> str:
    if step.kind == "reply":
        return step.name or ("Subagent" if step.agent else "Agent")
    return step.name or ("Task" if step.agent else "User")


def headline(step: SessionStep, project: str | None) -> str:
    """What a call was about, on one line."""
    arguments = arguments_in(step.input or "")
    said = shell_line(step.name or "", arguments) if step.kind == "tool" else None
    if step.files and step.diff:
        said = ", ".join(step.files)
    said = said or next(filter(None, map(arguments.get, _TELLING)), None)
    said = said or ", ".join(f"{name}: {it}" if name else it for name, it in arguments.items())
    return " ".join(relative(said[:1000], project).split())


def relative(text: str, project: str | None) -> str:
    return text.replace(f"{project}/", "") if project and "/" in project.strip("/") else text


def output_of(step: SessionStep) -> str:
    """Without the colours that a program wrote for a terminal, or the harness's tags."""
    return re.sub(r"</?tool_use_error>", "", uncoloured(step.output or "")).strip("\n")


def notice(step: SessionStep) -> str:
    text = step.text or ""
    summary = re.search(r"<summary>(.*?)</summary>", text[:2000])
    return summary[1] if summary else " ".join(re.sub(r"</?[\w-]+>", " ", text[:2000]).split())


def duration(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def tally(session: SessionView) -> list[str]:
    counts = {
        "prompt": session.prompts,
        "tool call": session.tool_calls,
        "subagent call": session.subagent_calls,
        "file": session.files,
        "token": session.tokens,
    }
    said = {it: f"{count:,} {it}{'s' * (count != 1)}" for it, count in counts.items() if count}
    if session.errors:
        said["tool call"] += f" ({session.errors:,} failed)"
    if session.files:
        said["file"] += " changed"
    return [duration((session.ended - session.started).total_seconds()), *said.values()]
