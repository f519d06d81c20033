"""Embeddings from an OpenAI-compatible endpoint."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf

from msgspec import Struct

from dreamledger.adapters.models.http import Rejected, endpoint, key_from, post_json
from dreamledger.domain.memory.policy import Embedding
from dreamledger.projections.models import Embedder, ModelFailed, ModelUnavailable, Vector

_AT_ONCE, _TIMEOUT, _RETRIES, _REPLY_BYTES = 32, 60, 1, 16 << 20
_TOO_LONG = (400, 413, 422, 500)
"""How servers answer an input that is longer than they take. llama.cpp's answer is 500."""
_ALWAYS_FITS = 64


class _Item(Struct):
    embedding: list[float]
    index: int = 0


class _Reply(Struct):
    data: list[_Item]


class RemoteEmbedder(Embedder):
    def __init__(self, url: str, settings: Embedding) -> None:
        self._url, self._settings = endpoint(url, "embeddings"), settings
        self._size = 0
        self._size = len(self.query("size"))
        self.name = f"{settings.model} {self._size} by endpoint"

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        lots = (texts[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE))
        return [vector for lot in lots for vector in self._ask(lot)]

    def query(self, text: str) -> Vector:
        return self._ask([text])[0]

    def _ask(self, texts: Sequence[str], retries: int = _RETRIES) -> list[Vector]:
        try:
            reply = post_json(
                self._url,
                {"model": self._settings.model, "input": texts},
                _Reply,
                key=key_from(self._settings.api_key_env),
                timeout=_TIMEOUT,
                retries=retries,
                limit=_REPLY_BYTES,
            )
        except ModelFailed as error:
            may_be_too_long = isinstance(error, Rejected) and error.status in _TOO_LONG
            if may_be_too_long and sum(map(len, texts)) > _ALWAYS_FITS:
                return self._in_halves(texts)
            raise ModelUnavailable(error.message.rstrip(".")) from None
        vectors = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        lengths = [hypot(*vector) for vector in vectors]
        if len(vectors) != len(texts) or not all(
            0 < length < inf and self._size in (0, len(vector))
            for vector, length in zip(vectors, lengths, strict=True)
        ):
            raise ModelUnavailable("the endpoint did not give one usable vector for each text")
        return list(map(_unit, vectors))

    def _in_halves(self, texts: Sequence[str]) -> list[Vector]:
        """A text that is refused by itself gets the mean of its halves."""
        if middle := len(texts) // 2:
            return self._ask(texts[:middle], 0) + self._ask(texts[middle:], 0)
        [text], middle = texts, len(texts[0]) // 2
        [first], [second] = self._ask([text[:middle]], 0), self._ask([text[middle:]], 0)
        return [_unit([x + y for x, y in zip(first, second, strict=True)])]


def _unit(vector: Vector) -> Vector:
    length = hypot(*vector) or 1
    return [x / length for x in vector]
