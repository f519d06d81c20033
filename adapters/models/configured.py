"""Which of the models in config.toml serves each stage."""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

from dreamledger.adapters.models.chat import ChatModel
from dreamledger.adapters.models.programs import ClaudeCode, Codex, Command
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.trees.events import Stage
from dreamledger.projections.models import NOTHING_CHOSEN, Model

_A_CALL_FOR_EACH_PAIR = ("judge", "merge")
_KEEP_A_PLAYER_WAITING = ("narrate",)


class ConfiguredModels:
    def __init__(self, settings: Mapping[str, ModelSettings]) -> None:
        self._settings = settings
        self._models = {name: _model(each) for name, each in settings.items()}

    def for_stage(self, stage: str, chosen: Mapping[str, str] = NOTHING_CHOSEN) -> Model | None:
        name = self._name_for(stage, chosen)
        # What the other stages read may have come from any harness's session.
        if name is None or (self._settings[name].harness and stage not in get_args(Stage)):
            return None
        is_too_dear = stage in _A_CALL_FOR_EACH_PAIR and self._settings[name].command
        return None if is_too_dear and name != stage else self._models[name]

    def reader(self, harness: str | None) -> Model | None:
        own = (name for name, it in self._settings.items() if harness and it.harness == harness)
        return self.for_stage("extract") or next(map(self._models.get, own), None)

    def _name_for(self, stage: str, chosen: Mapping[str, str]) -> str | None:
        for step in (
            (stage,) if stage in _KEEP_A_PLAYER_WAITING else (stage, "placement", "default")
        ):
            name = chosen.get(step, step)
            if name in self._models:
                return name
            if step in chosen:
                # Falling back could send text meant for a local model to a hosted one.
                hint = did_you_mean(name, self._models) or " Add a [models.NAME] table for it."
                raise InvalidInput(
                    "bad_config", f"config.toml has no model named {quoted(name)}.{hint}"
                )
        return None


def _model(settings: ModelSettings) -> Model:
    if settings.harness:
        return (Codex if settings.harness == "codex" else ClaudeCode)(settings)
    return Command(settings) if settings.command else ChatModel(settings)
