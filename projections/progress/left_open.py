"""The work that a session left open: what its own list has not ticked, or its last reply says."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from dreamledger.domain.sessions.calls import arguments_in
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.memory.exchanges import left_open_in

_LISTS = {"TodoWrite": ("todos", "content"), "update_plan": ("plan", "step")}
_OVER = ("completed", "deleted", "cancelled")
_MOST = 10


def left_open(steps: Sequence[SessionStep]) -> list[tuple[str, int]]:
    """Each title, with the position of the step that it comes from."""
    own = [it for it in steps if it.ok and not it.agent]
    tasks: dict[str, tuple[str, int]] = {}
    for step in (it for it in own if it.kind == "tool"):
        given = arguments_in(step.input or "")
        if step.name in _LISTS:
            field, title = _LISTS[step.name]
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                items = [it for it in json.loads(given[field]) if it["status"] not in _OVER]
                tasks = {str(it[title]): (str(it[title]), step.position) for it in items}
        elif step.name == "TaskCreate" and (number := re.search(r"\d+", step.output or "")):
            tasks[number[0]] = given.get("subject", ""), step.position
        elif step.name == "TaskUpdate" and given.get("status") in _OVER:
            tasks.pop(given.get("taskId", ""), None)
    found = [(title.strip(), at) for title, at in tasks.values() if title.strip()]
    if not found:
        for reply in [it for it in own if it.kind == "reply"][-1:]:
            found = [(it, reply.position) for it in left_open_in(reply.text or "")]
    return found[:_MOST]
