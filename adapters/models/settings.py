"""A `[models.NAME]` table of config.toml. Every command loads this, so it imports little."""

from __future__ import annotations

import re
from typing import Annotated, Any

import msgspec


class ModelSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    """The base of the API, such as http://localhost:11434/v1."""
    model: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 60
    """Seconds for one question, retries and waits included."""
    retries: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2
    request: dict[str, Any] = {}
    """More fields for each request, such as reasoning_effort. They take the place of ours."""

    def __post_init__(self) -> None:
        # Neither message repeats the value, which may be a key put in the wrong place.
        if not re.fullmatch(r"https?://[^\s/@?#]+(?:[/?][^\s#]*)?", self.url):
            raise ValueError(
                "url must look like http://localhost:11434/v1, with no user name or password"
            )
        if self.api_key_env is not None and not re.fullmatch(r"[A-Za-z_]\w*", self.api_key_env):
            raise ValueError("api_key_env must name an environment variable, not hold the key")
