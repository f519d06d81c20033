"""What `[dream]` in config.toml can set."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Mirror(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["obsidian", "auto_memory", "block"]
    path: Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")]
    project: str | None = None


class DreamSettings(Struct, frozen=True, forbid_unknown_fields=True):
    model_calls: Annotated[int, Meta(ge=0)] = 200
    calls_a_day: Annotated[int, Meta(ge=0)] = 200
    tokens_a_day: Annotated[int, Meta(ge=0)] = 400_000
    mirrors: tuple[Mirror, ...] = ()
