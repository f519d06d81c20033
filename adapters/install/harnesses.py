"""Where each harness keeps its settings and its history, and what our entries look like."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dreamledger.adapters.install.settings_files import Edit, edit
from dreamledger.adapters.projects import repository_of

_OUR_HOOK = re.compile(
    r"""(?:^|[\s/\\'"])dreamledger(?:\.exe)?['"]?\s(?:.*\s)?hook(?:\s+--[\w-]+)*\s*$"""
)
_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
)
_TIMEOUT = 5
_WINDOWS = os.name == "nt"
_NEEDS_THE_PATH = " A team may share these settings, so they need `dreamledger` on the PATH."
_OUR_TOOLS = "mcp__dreamledger"


class Harness(NamedTuple):
    servers: Path
    table: Sequence[str] = ("mcpServers",)
    """Where in that file the servers are."""
    options: Sequence[str] = ()
    hooks: Path | None = None
    events: Sequence[str] = ()
    history: Sequence[Path] = ()
    afterwards: str = ""
    is_claude_code: bool = False
    shared_with: Path | None = None
    """The project whose team would get these files, which then may not name our program's path."""
    team_servers: Path | None = None
    """A file of the team's, from which an entry of ours with this machine's paths is taken out."""


def harness(name: str, project: Path | None) -> Harness:
    """With a project, its own settings; otherwise the user's."""
    home = Path.home()
    if name == "cursor":
        return Harness(
            (project or home) / ".cursor" / "mcp.json",
            options=("--project", "${workspaceFolder}"),
            afterwards="Restart Cursor." + _NEEDS_THE_PATH * bool(project),
            shared_with=project,
        )
    moved = os.environ.get("CODEX_HOME" if name == "codex" else "CLAUDE_CONFIG_DIR")
    if name == "codex":
        root = Path(moved or home / ".codex")
        place = project / ".codex" if project else root
        return Harness(
            place / "config.toml",
            ("mcp_servers",),
            hooks=place / "hooks.json",
            events=_EVENTS,
            history=(root / "sessions", root / "AGENTS.md"),
            afterwards="Restart Codex, and trust the hooks when it asks."
            + _NEEDS_THE_PATH * bool(project),
            shared_with=project,
        )
    root = Path(moved or home / ".claude")
    # Claude Code keeps one user's servers for one repository in that user's own file.
    own = ("projects", (repository_of(project) or project).as_posix()) if project else ()
    return Harness(
        Path(moved or home) / ".claude.json",
        (*own, "mcpServers"),
        hooks=project / ".claude" / "settings.local.json" if project else root / "settings.json",
        events=(*_EVENTS, "PostToolUseFailure"),
        history=(root / "projects", root / "CLAUDE.md"),
        afterwards="Restart Claude Code.",
        is_claude_code=True,
        team_servers=project and project / ".mcp.json",
    )


def our_command(it: Harness, ledger: Path | None) -> list[str]:
    """Absolute where it can be, because a harness does not run in the user's shell."""
    if it.shared_with:
        return ["dreamledger", *(["--ledger", _portable(ledger)] if ledger else [])]
    script = Path(sys.executable).with_name("dreamledger.exe" if _WINDOWS else "dreamledger")
    # Without -P, a module in the project that the harness works in would shadow one of ours.
    start = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "dreamledger"]
    return start + (["--ledger", str(ledger)] if ledger else [])


def _portable(ledger: Path) -> str:
    """A harness may start anywhere in the project, so a relative path would not do."""
    home = Path.home()
    return f"~/{ledger.relative_to(home).as_posix()}" if home in ledger.parents else str(ledger)


def edits(it: Harness, command: list[str] | None, options: Sequence[str] = ()) -> list[Edit]:
    """What installing would change or, with no command, uninstalling. Nothing is written."""

    def set_hooks(settings: Any) -> None:
        _set_hooks(it.events, _hook(it, [*command, "hook"]) if command else None, settings)
        if it.is_claude_code:
            _allow_our_tools(bool(command), settings)

    server: dict[str, Any] | None = None
    if command:
        server = {"command": command[0], "args": [*command[1:], "mcp", *it.options, *options]}
        if it.is_claude_code:
            server["alwaysLoad"] = True  # Or it sends a first prompt without waiting for our tools.
    found = [
        edit(it.servers, partial(_set_server, it.table, server)),
        it.hooks and edit(it.hooks, set_hooks),
        it.team_servers and edit(it.team_servers, _drop_our_paths),
    ]
    return [each for each in found if each]


def as_a_model(name: str, config: Path) -> Edit | None:
    """The change to our own settings that lets dreams ask a harness. None if they have a model."""

    def add(settings: Any) -> None:
        models = settings.get("models", {})
        if all(it.get("harness") not in (name, None) for it in models.values()):
            table = {name if models else "default": {"harness": name}}
            (models or settings).update(table if models else {"models": table})

    return edit(config, add)


def _hook(it: Harness, words: list[str]) -> dict[str, Any]:
    if _WINDOWS and it.is_claude_code:
        # It would give a line to Git Bash or to PowerShell, which quote differently.
        return {"command": words[0], "args": words[1:]}
    return {"command": (subprocess.list2cmdline if _WINDOWS else shlex.join)(words)}


def _set_server(table: Sequence[str], entry: dict[str, Any] | None, settings: Any) -> None:
    """Tables are made as they are needed, and removed once they are empty."""
    key, *inner = (*table, "dreamledger")
    if entry and key not in settings:
        settings[key] = {inner[0]: {}} if inner else {}
    if key not in settings:
        return
    if inner:
        was_empty = not settings[key]
        _set_server(inner[:-1], entry, settings[key])
        if not settings[key] and not was_empty:
            del settings[key]
    elif entry:
        settings[key].update(entry)
    else:
        del settings[key]


def _drop_our_paths(settings: Any) -> None:
    if Path(settings.get("mcpServers", {}).get("dreamledger", {}).get("command", "")).is_absolute():
        del settings["mcpServers"]["dreamledger"]


def _allow_our_tools(allow: bool, settings: Any) -> None:
    """Otherwise each call asks the user, and one with no user to ask is denied."""
    allowed = settings.get("permissions", {}).get("allow", [])
    if allow and _OUR_TOOLS not in allowed:
        settings.setdefault("permissions", {}).setdefault("allow", []).append(_OUR_TOOLS)
    elif not allow and _OUR_TOOLS in allowed:
        allowed.remove(_OUR_TOOLS)
        if not allowed:
            del settings["permissions"]["allow"]
        if not settings["permissions"]:
            del settings["permissions"]


def _is_ours(hook: Any) -> bool:
    return bool(_OUR_HOOK.search(" ".join([hook.get("command", ""), *hook.get("args", [])])))


def _set_hooks(events: Sequence[str], command: dict[str, Any] | None, settings: Any) -> None:
    hooks = settings.get("hooks", {})
    had_any = bool(hooks)
    for event in dict.fromkeys([*hooks, *events]):
        groups, wanted = hooks.get(event, []), command if event in events else None
        if not isinstance(groups, list):
            raise TypeError
        for group in list(groups):
            for hook in list(filter(_is_ours, group.get("hooks", []))):
                if wanted:
                    hook.pop("args", None)
                    hook.update(wanted)
                    wanted = None
                    continue
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
        if wanted:
            entry = {"type": "command", **wanted, "timeout": _TIMEOUT}
            if event == "SessionEnd":
                del entry["timeout"]  # The harness has a short one of its own for this.
            hooks[event] = [*groups, {"hooks": [entry]}]
    if hooks:
        settings["hooks"] = hooks
    elif had_any:
        del settings["hooks"]
