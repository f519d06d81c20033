"""Where the ledger is, and its settings."""

from __future__ import annotations

import json
import os
import re
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import inspect

from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.domain.dream.settings import DreamSettings
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.ledger.limits import SETTINGS_BYTES
from dreamledger.domain.memory.policy import Embedding, Policy
from dreamledger.engine.validation import bare

FILE = "config.toml"


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    store: Annotated[str, msgspec.Meta(pattern=r"\Apostgres(?:ql)?://")] | None = None
    plugins: list[Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.]*\Z")]] = []
    timezone: Annotated[str, msgspec.Meta(max_length=100)] | None = None
    lock_timeout: Annotated[float, msgspec.Meta(ge=0, le=86_400)] = 120
    sql_timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 15
    background: bool = True
    memory: Policy = msgspec.field(default_factory=Policy)
    dream: DreamSettings = msgspec.field(default_factory=DreamSettings)
    models: dict[str, ModelSettings] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        # A model may have any name, so a slip for this one would otherwise never show.
        for name in () if "default" in self.models else self.models:
            if len(name) <= len("default") + 1 and len(set(name.lower()) ^ set("default")) <= 1:
                raise ValueError(f"[models.{name}] would not be used. Write [models.default]")

    @property
    def zone(self) -> tzinfo | None:
        if self.timezone is None:
            return None
        from zoneinfo import ZoneInfo, available_timezones

        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            hint = did_you_mean(self.timezone, available_timezones())
            raise InvalidInput(
                "bad_config",
                f"{FILE}: timezone {quoted(self.timezone)} is not known."
                f"{hint or ' Use a name such as Europe/Paris.'}",
            ) from None


def embedding_of(policy: Policy) -> Embedding:
    model = os.environ.get("DREAMLEDGER_EMBEDDING")
    return Embedding(model) if model else policy.embedding


def ledger_folder(given: str | os.PathLike[str] | None) -> Path:
    if given is None:
        given = os.environ.get("DREAMLEDGER_DIR") or None
    if given is None:
        from platformdirs import user_data_path

        return user_data_path("dreamledger", appauthor=False)
    return user_path(given)


def state_folder(name: str) -> Path:
    """For the little that must be kept outside every ledger's folder."""
    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return user_path(state or "~/.local/state") / name


def load(folder: Path) -> Config:
    path = folder / FILE
    try:
        with path.open("rb") as file:
            content = file.read(SETTINGS_BYTES + 1)
    except FileNotFoundError:
        return Config()
    except NotADirectoryError:
        raise InvalidInput(
            "invalid_argument", f"{shown(folder)} is a file, not a folder."
        ) from None
    except OSError as error:
        raise InvalidInput("bad_config", f"Cannot read {shown(path)}: {error.strerror}.") from None
    if len(content) > SETTINGS_BYTES:
        raise InvalidInput("bad_config", f"{shown(path)} has over {SETTINGS_BYTES:,} bytes.")
    import tomllib

    try:
        text = content.decode(json.detect_encoding(content))
        return msgspec.convert(tomllib.loads(re.sub(r"\r\n?", "\n", text)), Config)
    except (ValueError, RecursionError) as error:
        unknown = re.search(r"unknown field `(.*?)`(?: - at `\$(.*)`)?", str(error))
        if unknown is None:
            raise InvalidInput("bad_config", f"{shown(path)}: {error}.") from None
        names = _settings_at(unknown[2] or "")
        hint = did_you_mean(unknown[1], names) or f" The settings are {', '.join(names)}."
        raise InvalidInput(
            "bad_config", f"{shown(path)}: there is no setting {quoted(unknown[1])}.{hint}"
        ) from None


def _settings_at(table: str) -> list[str]:
    """The names in a table that msgspec calls, say, `.memory.layers[...]`."""
    type: Any = inspect.type_info(Config)
    for name in re.findall(r"(?<=\.)\w+|\[", table):
        if name == "[":
            type = bare(getattr(type, "value_type", None) or type.item_type)
        elif isinstance(type, inspect.StructType):
            type = bare(next(field.type for field in type.fields if field.name == name))
    return [field.name for field in type.fields]
