"""Questions with typed answers, over OpenAI's chat completions API."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from dreamledger.adapters.models.http import endpoint, is_loopback, key_from, post_json
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.app.models import NOTHING_CHOSEN, Model, ModelFailed
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted

T = TypeVar("T", bound=Struct)

ANSWER_TOKENS = 2048
"""A small model can repeat itself until its context is full."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class ChatModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.name = settings.model
        self.is_local = is_loopback(settings.url)
        self._settings = settings

    def ask(self, instructions: str, question: str, shape: type[T]) -> T:
        schema = _schema(shape)
        # Some servers ignore response_format, and none shows it to the model.
        prompt = (
            f"{instructions}\n\nAnswer with one JSON object, and nothing else, that fits this "
            f"schema:\n{msgspec.json.encode(schema).decode()}"
        )
        request: dict[str, object] = {
            "model": self.name,
            "messages": [
                {"role": "system", "content": prompt},
                {"role": "user", "content": question},
            ],
            "temperature": 0,
            "max_tokens": ANSWER_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        completion = post_json(
            endpoint(self._settings.url, "chat/completions"),
            request,
            _Completion,
            key=key_from(self._settings.api_key_env),
            timeout=self._settings.timeout,
            retries=self._settings.retries,
        )
        return self._answer(completion, shape)

    def _answer(self, completion: _Completion, shape: type[T]) -> T:
        """A bad answer is not asked for again: at temperature 0 it would be the same."""
        model = f"The model {quoted(self.name)}"
        choice = completion.choices[0] if completion.choices else _Choice(_Message())
        if choice.finish_reason == "length":
            raise ModelFailed(f"{model} ran out of tokens before it finished its answer.")
        if choice.finish_reason == "content_filter" or not choice.message.content:
            raise ModelFailed(f"{model} gave no answer.")
        # The decoder's own messages quote the answer, which may hold a memory.
        try:
            return msgspec.json.decode(_unwrapped(choice.message.content), type=shape)
        except msgspec.ValidationError:
            raise ModelFailed(f"{model} answered with JSON of the wrong shape.") from None
        except (msgspec.DecodeError, RecursionError):
            raise ModelFailed(f"{model} answered with something other than JSON.") from None


class ConfiguredModels:
    def __init__(self, settings: Mapping[str, ModelSettings]) -> None:
        self._models = {name: ChatModel(each) for name, each in settings.items()}

    def for_stage(self, stage: str, chosen: Mapping[str, str] = NOTHING_CHOSEN) -> Model | None:
        for step in (stage, "placement", "default"):
            name = chosen.get(step, step)
            if name in self._models:
                return self._models[name]
            if step in chosen:
                # Falling back could send text meant for a local model to a hosted one.
                hint = did_you_mean(name, self._models) or " Add a [models.NAME] table for it."
                raise InvalidInput(
                    "bad_config", f"config.toml has no model named {quoted(name)}.{hint}"
                )
        return None


def _unwrapped(content: str) -> str:
    """The answer without a reasoning block before it or one code fence around it."""
    content = content.strip()
    if content.startswith("<think>"):
        content = content.partition("</think>")[2].strip()
    parts = content.split("```")
    if len(parts) >= 3 and not content.startswith("{"):
        return re.sub(r"(?i)^json", "", "```".join(parts[1:-1]))
    return content


@cache
def _schema(shape: type) -> dict[str, Any]:
    """Strict mode wants an object at the root, every field required, and no others allowed."""
    (root,), definitions = msgspec.json.schema_components([shape])
    for definition in definitions.values():
        if "properties" in definition:
            definition["required"] = list(definition["properties"])
            definition["additionalProperties"] = False
            for field in definition["properties"].values():
                field.pop("default", None)
    schema = definitions[root["$ref"].rpartition("/")[2]]
    everything = msgspec.json.encode(definitions).decode()
    used = {name: each for name, each in definitions.items() if f'"#/$defs/{name}"' in everything}
    return {**schema, "$defs": used} if used else schema
