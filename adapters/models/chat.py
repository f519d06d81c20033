"""Questions with typed answers, over OpenAI's chat completions API."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from dreamledger.adapters.models.http import Rejected, endpoint, is_loopback, key_from, post_json
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.projections.models import NOTHING_CHOSEN, Model, ModelFailed

T = TypeVar("T", bound=Struct)

ANSWER_TOKENS = 2048
"""A small model can repeat itself until its context is full."""
THINKING_TOKENS = 16_384
"""For a model whose reasoning counts against the limit."""
_REFUSE_OLD_FIELDS = ("api.openai.com", "api.anthropic.com")


class _Message(Struct):
    content: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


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
        self._tuning: dict[str, int] = {"temperature": 0, "max_tokens": ANSWER_TOKENS}
        """The fields that servers disagree on. Each is changed or dropped once it is refused."""
        if urlsplit(settings.url).hostname in _REFUSE_OLD_FIELDS:
            self._tuning = {"max_completion_tokens": THINKING_TOKENS}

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
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        choice = self._complete(request)
        if self._tuning.get("max_tokens") == ANSWER_TOKENS and _ran_out_thinking(choice):
            self._tuning = self._tuning | {"max_tokens": THINKING_TOKENS}
            choice = self._complete(request)
        return self._answer(choice, shape)

    def _complete(self, request: dict[str, object]) -> _Choice:
        settings = self._settings
        while True:
            tuning = dict(self._tuning)
            if "max_completion_tokens" in settings.request:
                tuning.pop("max_tokens", None)
            try:
                completion = post_json(
                    endpoint(settings.url, "chat/completions"),
                    request | tuning | settings.request,
                    _Completion,
                    key=key_from(settings.api_key_env),
                    timeout=settings.timeout,
                    retries=settings.retries,
                )
            except Rejected as error:
                refused = [it for it in tuning if error.names(it) and it not in settings.request]
                if not refused:
                    raise
                self._tuning = {name: it for name, it in tuning.items() if name not in refused}
                if "max_tokens" in refused:
                    self._tuning["max_completion_tokens"] = THINKING_TOKENS
            else:
                return completion.choices[0] if completion.choices else _Choice(_Message())

    def _answer(self, choice: _Choice, shape: type[T]) -> T:
        """A bad answer is not asked for again: it would most likely be the same."""
        model = f"The model {quoted(self.name)}"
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


def _ran_out_thinking(choice: _Choice) -> bool:
    said = choice.message
    thought = said.reasoning or said.reasoning_content or (said.content or "").startswith("<think>")
    return choice.finish_reason == "length" and bool(thought)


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
