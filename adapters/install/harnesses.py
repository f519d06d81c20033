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

_OUR_HOOK = re.compile(
    r"""(?:^|[\s/\\'"])dreamledger(?:\.exe)?['"]?\s(?:.*\s)?hook(?:\s+--[\w-]+)*\s*$"""
)
_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")
_TIMEOUT = 5


class Harness(NamedTuple):
    servers: Path
    hooks: Path | None = None
    events: Sequence[str] = ()
    history: Sequence[Path] = ()
    afterwards: str = ""


def harness(name: str, project: Path | None) -> Harness:
    """With a project, its own settings; otherwise the user's."""
    home = Path.home()
    if name == "cursor":
        return Harness((project or home) / ".cursor" / "mcp.json", afterwards="Restart Cursor.")
    moved = os.environ.get("CODEX_HOME" if name == "codex" else "CLAUDE_CONFIG_DIR")
    if name == "codex":
        root = Path(moved or home / ".codex")
        place = project / ".codex" if project else root
        return Harness(
            place / "config.toml", place / "hooks.json", _EVENTS,
            (root / "sessions", root / "AGENTS.md"),
            "Restart Codex, and trust the hooks when it asks.",
        )  # fmt: skip
    root = Path(moved or home / ".claude")
    return Harness(
        project / ".mcp.json" if project else Path(moved or home) / ".claude.json",
        project / ".claude" / "settings.local.json" if project else root / "settings.json",
        (*_EVENTS, "PostToolUseFailure", "SessionEnd"),
        (root / "projects", root / "CLAUDE.md"),
        "Restart Claude Code.",
    )


def our_command(ledger: Path | None) -> list[str]:
    """Absolute, because a harness does not run in the user's shell."""
    script = Path(sys.executable).with_name("dreamledger.exe" if os.name == "nt" else "dreamledger")
    # Without -P, a module in the project that the harness works in would shadow one of ours.
    start = [str(script)] if script.exists() else [sys.executable, "-P", "-m", "dreamledger"]
    return start + (["--ledger", str(ledger)] if ledger else [])


def edits(it: Harness, command: list[str] | None, tools: str = "memory") -> list[Edit]:
    """What installing would change or, with no command, uninstalling. Nothing is written."""
    key = "mcp_servers" if it.servers.suffix == ".toml" else "mcpServers"
    server = command and [*command, "mcp", *(["--tools", tools] if tools != "memory" else [])]
    found = [edit(it.servers, partial(_set_server, key, server))]
    if it.hooks:
        flags = [] if "SessionEnd" in it.events else ["--dream-at-start"]
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        hook = quote([*command, "hook", *flags]) if command else None
        found.append(edit(it.hooks, partial(_set_hooks, it.events, hook)))
    return [each for each in found if each]


def _set_server(key: str, command: list[str] | None, settings: Any) -> None:
    if command:
        if key not in settings:
            settings[key] = {"dreamledger": {}}
        if "dreamledger" not in settings[key]:
            settings[key]["dreamledger"] = {}
        settings[key]["dreamledger"].update({"command": command[0], "args": command[1:]})
    elif "dreamledger" in settings.get(key, {}):
        del settings[key]["dreamledger"]
        if not settings[key]:
            del settings[key]


def _set_hooks(events: Sequence[str], command: str | None, settings: Any) -> None:
    hooks = settings.get("hooks", {})
    had_any = bool(hooks)
    for event in dict.fromkeys([*hooks, *events]):
        groups, wanted = hooks.get(event, []), command if event in events else None
        if not isinstance(groups, list):
            raise TypeError
        for group in list(groups):
            for hook in [
                it for it in group.get("hooks", []) if _OUR_HOOK.search(it.get("command", ""))
            ]:
                if wanted:
                    hook["command"], wanted = wanted, None
                    continue
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
        if wanted:
            entry = {"type": "command", "command": wanted, "timeout": _TIMEOUT}
            if event == "SessionEnd":
                del entry["timeout"]  # The harness has a short one of its own for this.
            hooks[event] = [*groups, {"hooks": [entry]}]
    if hooks:
        settings["hooks"] = hooks
    elif had_any:
        del settings["hooks"]
