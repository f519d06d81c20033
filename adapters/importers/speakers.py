"""Whether a person is behind a session's prompts. Hooks and ingest both ask here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

# Editors and apps embed Claude Code through its TypeScript SDK, so `sdk-ts` is not among these.
_SCRIPTS = ("sdk-cli", "sdk-py", "claude-code-github-action", "github-action", "mcp")


def claude_is_headless(record: Mapping[str, Any]) -> bool | None:
    """None if the record does not say."""
    entrypoint = record.get("entrypoint")
    return entrypoint in _SCRIPTS if entrypoint else None


def claude_speaks_for_itself(record: Mapping[str, Any]) -> bool:
    """A message in the user's place that came from a task, a timer or another agent."""
    origin = record.get("origin")
    return isinstance(origin, dict) and origin.get("kind", "human") != "human"


def claude_hook_is_headless(variables: Mapping[str, str], session: str) -> bool | None:
    """The variables of a harness that only started this one say nothing about it."""
    if variables.get("CLAUDE_CODE_SESSION_ID", session) != session:
        return None
    return claude_is_headless({"entrypoint": variables.get("CLAUDE_CODE_ENTRYPOINT")})


def codex_is_headless(meta: Mapping[str, Any]) -> bool:
    """A subagent's thread is, too."""
    source = meta.get("source")
    return (
        meta.get("originator") == "codex_exec"
        or meta.get("thread_source") == "subagent"
        or source in ("exec", "mcp")
        or (isinstance(source, dict) and "subagent" in source)
    )
