"""What `[memory]` in config.toml can set."""

from __future__ import annotations

from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from dreamledger.domain.ledger.record import Role
from dreamledger.domain.memory.events import Layer

NEVER = float("inf")
Days = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class LayerPolicy(Settings, frozen=True):
    half_life_days: float
    archive_after_days: float
    weight: float
    in_brief: bool = True
    max_chars: int | None = None
    read: tuple[Role, ...] = ("agent", "player")
    write: tuple[Role, ...] = ("agent",)


class LayerChanges(Settings, frozen=True):
    half_life_days: Days | None = None
    archive_after_days: Days | None = None
    weight: Annotated[float, Meta(gt=0, le=100)] | None = None
    in_brief: bool | None = None
    max_chars: Annotated[int, Meta(gt=0)] | None = None
    read: tuple[Role, ...] | None = None
    write: tuple[Role, ...] | None = None


_DEFAULTS: dict[Layer, LayerPolicy] = {
    "episodic": LayerPolicy(21, 90, 1.0),
    "consolidated": LayerPolicy(180, 540, 1.02),
    "semantic": LayerPolicy(730, NEVER, 1.06),
    "directive": LayerPolicy(NEVER, NEVER, 1.12, write=()),
    "reference": LayerPolicy(365, NEVER, 1.0, max_chars=2000),
}


class Embedding(Settings, frozen=True):
    model: str = "Xenova/all-MiniLM-L6-v2"
    url: Annotated[str, Meta(pattern=r"\Ahttps?://[^\s/@?#]+(?:[/?][^\s#]*)?\Z")] | None = None
    api_key_env: str | None = None
    query_prefix: str = ""
    passage_prefix: str = ""
    min_similarity: Annotated[float, Meta(ge=0, lt=1)] = 0.2


class Policy(Settings, frozen=True, dict=True):
    fusion: Literal["score", "rrf"] = "score"
    reranker: str | None = None
    decay_floor: Share = 0.9
    erase_tool_output_after_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None
    embedding: Embedding = Embedding()
    layers: dict[Layer, LayerChanges] = {}

    def __post_init__(self) -> None:
        rules = self.of["directive"]
        if min(rules.half_life_days, rules.archive_after_days) < NEVER or "agent" in rules.write:
            raise ValueError("Directives never decay, and only the owner makes them")

    @cached_property
    def of(self) -> dict[Layer, LayerPolicy]:
        def changed(layer: Layer) -> LayerPolicy:
            changes = asdict(self.layers.get(layer, LayerChanges()))
            return replace(_DEFAULTS[layer], **{k: v for k, v in changes.items() if v is not None})

        return {layer: changed(layer) for layer in _DEFAULTS}

    def may_read(self, role: Role, layer: Layer) -> bool:
        return role == "owner" or role in self.of[layer].read

    def may_write(self, role: Role, layer: Layer) -> bool:
        return role == "owner" or role in self.of[layer].write
