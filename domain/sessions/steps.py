"""A session's steps as people, programs and the audit read them."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct

from dreamledger.domain.sessions.events import Form

Kind = Literal[
    "prompt", "command", "reply", "model", "tool", "notice", "told", "note", "set", "compaction"
]
"""A `command` is a prompt such as /commit. A `note` is what the agent chose to remember."""


class Usage(Struct, frozen=True):
    """`input` includes what was `cached`."""

    input: int
    output: int
    cached: int
    total: int


class SessionStep(Struct, frozen=True, kw_only=True):
    """`ok` is false only if it failed. `text` is null once it has been erased.

    A call's `text` is its `input` and then its `output`, which is null until it ends, at `ended`.
    `parent` is the call that it was taken inside, and `agent` the subagent that took it.
    """

    id: str
    position: int
    kind: Kind
    name: str | None = None
    text: str | None = None
    ok: bool = True
    time: datetime
    input: str | None = None
    output: str | None = None
    form: Form = "text"
    ended: int | None = None
    seconds: float | None = None
    tokens: Usage | None = None
    files: tuple[str, ...] = ()
    diff: str | None = None
    parent: int | None = None
    depth: int = 0
    agent: str | None = None
    repeats: int | None = None
