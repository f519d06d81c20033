"""A `[models.NAME]` table of config.toml. Every command loads this, so it imports little."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

import msgspec

NO_HOOKS = "DREAMLEDGER_NO_HOOKS"
"""Set for a program that a dream runs, so that its question is not captured as a session."""


class ModelSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str | None = None
    """The base of the API, such as http://localhost:11434/v1."""
    command: tuple[Annotated[str, msgspec.Meta(pattern=r"\A[^\x00]*\Z")], ...] = ()
    """A program that takes the prompt on its standard input, and prints the answer."""
    harness: Literal["claude-code", "codex"] | None = None
    model: Annotated[str, msgspec.Meta(min_length=1, max_length=200)] | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None
    """Seconds for one question, retries and waits included: 60, or 300 for a program."""
    retries: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2
    request: dict[str, Any] = {}
    """More fields for each request, such as reasoning_effort. They take the place of ours."""

    def __post_init__(self) -> None:
        if [bool(self.url), bool(self.command), bool(self.harness)].count(True) != 1:
            raise ValueError("give exactly one of url, command and harness")
        if self.url and not self.model:
            raise ValueError("a url needs a model")
        # Neither message repeats the value, which may be a key put in the wrong place.
        if self.url and not re.fullmatch(r"https?://[^\s/@?#]+(?:[/?][^\s#]*)?", self.url):
            raise ValueError(
                "url must look like http://localhost:11434/v1, with no user name or password"
            )
        if self.api_key_env is not None and not re.fullmatch(r"[A-Za-z_]\w*", self.api_key_env):
            raise ValueError("api_key_env must name an environment variable, not hold the key")
