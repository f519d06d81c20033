"""Questions with typed answers, over OpenAI's chat completions API."""

from __future__ import annotations

from typing import Any, TypeVar
from urllib.parse import urlsplit

from msgspec import Struct

from dreamledger.adapters.models.answers import decoded, schema_of, with_shape
from dreamledger.adapters.models.http import Rejected, endpoint, is_loopback, key_from, post_json
from dreamledger.adapters.models.settings import ModelSettings
from dreamledger.domain.ledger.errors import quoted
from dreamledger.projections.models import ModelFailed, tokens_in

T = TypeVar("T", bound=Struct)

ANSWER_TOKENS = 2048
"""A small model can repeat itself until its context is full."""
THINKING_TOKENS = 16_384
"""For a model whose reasoning counts against the limit."""
_SECONDS = 60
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
    usage: dict[str, Any] | None = None


class ChatModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.name, self._url = settings.model or "", settings.url or ""
        self.is_local, self.is_a_program, self.tokens = is_loopback(self._url), False, 0
        self._settings = settings
        self._tuning: dict[str, int] = {"temperature": 0, "max_tokens": ANSWER_TOKENS}
        """The fields that servers disagree on. Each is changed or dropped once it is refused."""
        if urlsplit(self._url).hostname in _REFUSE_OLD_FIELDS:
            self._tuning = {"max_completion_tokens": THINKING_TOKENS}

    def ask(self, instructions: str, question: str, shape: type[T]) -> T:
        # Some servers ignore response_format, and none shows it to the model.
        schema, prompt = schema_of(shape), with_shape(instructions, shape)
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
                    endpoint(self._url, "chat/completions"),
                    request | tuning | settings.request,
                    _Completion,
                    key=key_from(settings.api_key_env),
                    timeout=settings.timeout or _SECONDS,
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
                used = completion.usage.get("total_tokens") if completion.usage else None
                estimate = tokens_in(str(request["messages"]), str(completion.choices))
                self.tokens += used if isinstance(used, int) and 0 < used < 2**32 else estimate
                return completion.choices[0] if completion.choices else _Choice(_Message())

    def _answer(self, choice: _Choice, shape: type[T]) -> T:
        if choice.finish_reason == "length":
            raise ModelFailed(
                f"The model {quoted(self.name)} ran out of tokens before it finished its answer."
            )
        content = "" if choice.finish_reason == "content_filter" else choice.message.content
        return decoded(self.name, content or "", shape)


def _ran_out_thinking(choice: _Choice) -> bool:
    said = choice.message
    thought = said.reasoning or said.reasoning_content or (said.content or "").startswith("<think>")
    return choice.finish_reason == "length" and bool(thought)
