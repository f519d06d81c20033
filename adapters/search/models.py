"""The embedder and the reranker that the settings ask for, or the lack of them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.config import embedding_of
from dreamledger.adapters.faults import warn
from dreamledger.domain.memory.policy import Embedding, Policy
from dreamledger.projections.ledger import Check
from dreamledger.projections.models import Asked, Embedder, Encoded, ModelUnavailable, Vector

_REST, _BETWEEN_DOWNLOADS = 30, 3600
"""Seconds before a model is looked for again, and before the hub is asked again."""
_QUERY_CHARS = 2000
_NO_LANCEDB = "LanceDB, which is not installed, and has no build for some platforms"


class _Failure(msgspec.Struct):
    model: str
    reason: str
    time: float


class _Prefixed:
    def __init__(self, inner: Embedder, settings: Embedding) -> None:
        self._inner, self._settings = inner, settings
        self.name = f"{inner.name} {settings.passage_prefix}"

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        return self._inner.passages([self._settings.passage_prefix + text for text in texts])

    def query(self, text: str) -> Vector:
        return self._inner.query(self._settings.query_prefix + text[:_QUERY_CHARS])

    def encode(self, texts: Sequence[str]) -> Sequence[Encoded]:
        return self._inner.encode([self._settings.passage_prefix + text for text in texts])

    def ask(self, text: str) -> Asked:
        return self._inner.ask(self._settings.query_prefix + text[:_QUERY_CHARS])


class ConfiguredSearch:
    """A failure is noted in a file, so that it is said once and not by every command."""

    def __init__(self, policy: Policy | None, note: Path) -> None:
        """With no policy, there are no models."""
        self._policy, self._note = policy or Policy(), note
        self._settings = embedding_of(policy) if policy else Embedding("none")
        self._embedder: Embedder | None = None
        self._resting_until = 0.0
        self._download = True

    def embedder(self) -> Embedder | None:
        if self._settings.model == "none" or time.monotonic() < self._resting_until:
            return None
        if self._embedder is None:
            failure = self._failure
            self._download = failure is None or time.time() - failure.time > _BETWEEN_DOWNLOADS
            try:
                self._embedder = _Prefixed(self._load(), self._settings)
            except ModelUnavailable as error:
                self.give_up(error)
        return self._embedder

    def _load(self) -> Embedder:
        if not find_spec("lancedb"):
            raise ModelUnavailable(_NO_LANCEDB)
        if self._settings.url is not None:
            from dreamledger.adapters.search.remote import RemoteEmbedder

            return RemoteEmbedder(self._settings.url, self._settings)
        from dreamledger.adapters.search.local import LocalEmbedder

        return LocalEmbedder(self._settings, self._download)

    def give_up(self, error: ModelUnavailable) -> None:
        self._resting_until = time.monotonic() + _REST
        if self._failure is None:
            warn(f"No embedding model ({error}). Recall goes by keyword until there is one.")
        if self._download:
            self._failure = _Failure(self._settings.model, str(error), time.time())
            with suppress(OSError):
                disk.make_folder(self._note.parent)
                self._note.write_bytes(msgspec.json.encode(self._failure))

    def worked(self) -> None:
        if self._failure is not None:
            self._failure, self._download = None, True
            with suppress(OSError):
                self._note.unlink()

    @cached_property
    def _failure(self) -> _Failure | None:
        with suppress(OSError, ValueError):
            failure = msgspec.json.decode(self._note.read_bytes(), type=_Failure)
            if failure.model == self._settings.model:
                return failure
        return None

    def reranker(self) -> Callable[[str, Sequence[str]], Sequence[float]] | None:
        return self._reranker

    @cached_property
    def _reranker(self) -> Callable[[str, Sequence[str]], Sequence[float]] | None:
        if self._policy.reranker is not None:
            from dreamledger.adapters.search.local import local_reranker

            try:
                return local_reranker(self._policy.reranker)
            except ModelUnavailable as error:
                warn(f"Recall goes without its reranker ({error}).")
        return None

    def check(self) -> Check:
        """Having no model is a way to run, not a fault."""
        if self._failure:
            return Check("recall", True, f"by keyword, for want of {self._failure.reason}")
        model = self._settings.model
        if model != "none" and not find_spec("lancedb"):
            return Check("recall", True, f"by keyword, for want of {_NO_LANCEDB}")
        return Check("recall", True, "by keyword" if model == "none" else f"hybrid, with {model}")
