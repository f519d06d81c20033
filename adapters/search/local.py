"""Models on this machine: any from the hub, a folder, or one of fastembed's own."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from zlib import crc32

from dreamledger.adapters.faults import warn
from dreamledger.domain.memory.policy import Embedding
from dreamledger.projections.models import Asked, Embedder, Encoded, ModelUnavailable, Vector

_FILES = ("onnx/model.onnx", "model.onnx", "model_optimized.onnx")
_DEFAULT, _QUICK = Embedding().model, "onnx/model_quantized.onnx"
"""The default model's two files give the same vectors, to a cosine of 0.99."""
_DEFAULT_TOKENS, _MOST_TOKENS = 256, 512
_registering = Lock()


class LocalEmbedder:
    def __init__(self, settings: Embedding, download: bool) -> None:
        with _unavailable(settings.model), _registering:
            self._model = _embedding_model(settings.model, download)
        self.name = self._model.name

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        with _unavailable(self.name):
            return self._model.passages(texts)

    def query(self, text: str) -> Vector:
        with _unavailable(self.name):
            return self._model.query(text)

    def encode(self, texts: Sequence[str]) -> Sequence[Encoded]:
        with _unavailable(self.name):
            return self._model.encode(texts)

    def ask(self, text: str) -> Asked:
        with _unavailable(self.name):
            return self._model.ask(text)


class _OfFastembed(Embedder):
    def __init__(self, name: str, download: bool) -> None:
        from fastembed import TextEmbedding

        self.name, self._model = name, _fastembeds_own(TextEmbedding, name, download)

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        # A batch is padded to its longest text, so like goes with like.
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        vectors = self._model.embed([texts[at] for at in order], batch_size=16)
        placed = dict(zip(order, vectors, strict=True))
        return [placed[at] for at in range(len(texts))]

    def query(self, text: str) -> Vector:
        vector: Vector = next(iter(self._model.query_embed(text)))
        return vector


def fetch_the_quick_file(settings: Embedding) -> None:
    """For a machine that has only the default model's slower file, and time to spare."""
    is_wanted = (settings.model, settings.url) == (_DEFAULT, None)
    if is_wanted and _cached(_DEFAULT, _FILES[0]) and not _cached(_DEFAULT, _QUICK):
        with suppress(Exception):
            _download(_DEFAULT, _QUICK)


def local_reranker(name: str) -> Callable[[str, Sequence[str]], Sequence[float]]:
    with _unavailable(name), _registering:
        model = _cross_encoder(name)
    return lambda query, texts: list(model.rerank(query[:1000], texts))


@contextmanager
def _unavailable(name: str) -> Iterator[None]:
    """The hub, the tokenizer and the runtime each have errors of their own."""
    try:
        yield
    except Exception as error:
        raise ModelUnavailable(f"{name}: {' '.join(str(error).split())[:200]}") from None


@cache
def _embedding_model(name: str, download: bool) -> Embedder:
    from dreamledger.adapters.search.encoder import Encoder

    folder = _folder(name, download, "TextEmbedding")
    if folder is None:
        return _OfFastembed(name, download)
    if name == _DEFAULT:
        file = _QUICK if (folder / _QUICK).exists() else _FILES[0]
        return Encoder(name, folder / file, _DEFAULT_TOKENS, folder, gives_words=True)
    with (folder / (file := _model_file(folder))).open("rb") as weights:
        size = weights.seek(0, os.SEEK_END)
        weights.seek(size // 2)
        name = f"{name} {size} {crc32(weights.read(1 << 16))}"
    tokens = _json(folder / "tokenizer_config.json").get("model_max_length", _MOST_TOKENS)
    by_first = _json(folder / "1_Pooling" / "config.json").get("pooling_mode_cls_token", False)
    return Encoder(name, folder / file, min(tokens, _MOST_TOKENS), folder, by_first=by_first)


@cache
def _cross_encoder(name: str) -> Any:
    folder = _folder(name, True, "TextCrossEncoder")
    from fastembed.common.model_description import ModelSource
    from fastembed.rerank.cross_encoder import TextCrossEncoder

    if folder is None:
        return _fastembeds_own(TextCrossEncoder, name, True)
    alias = f"dreamledger/{folder}"
    TextCrossEncoder.add_custom_model(alias, ModelSource(hf=alias), _model_file(folder))
    return TextCrossEncoder(alias, str(folder), specific_model_path=str(folder))


def _folder(name: str, download: bool, kind: str) -> Path | None:
    """Where the model's files are. None if fastembed knows the model, and so fetches it itself."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111
    if path.is_absolute():
        return path
    if name != _DEFAULT:
        from fastembed import TextEmbedding
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        known = (
            TextEmbedding if kind == "TextEmbedding" else TextCrossEncoder
        ).list_supported_models()
        if name.lower() in (each["model"].lower() for each in known):
            return None
    files = [_QUICK, _FILES[0]] if name == _DEFAULT else [_FILES[0]]
    if found := next(filter(None, (_cached(name, file) for file in files)), None):
        return found
    if not download:
        raise FileNotFoundError("it has not been downloaded")
    path = _download(name, files[0])
    warn(f"Downloaded the model {name}.")
    return path


def _cached(name: str, file: str) -> Path | None:
    """By the hub's documented layout, since its client takes longer to load than the model."""
    from huggingface_hub.constants import HF_HUB_CACHE

    for root in filter(None, (_cache(), HF_HUB_CACHE)):
        with suppress(OSError, ValueError):
            repository = Path(root, f"models--{name.replace('/', '--')}")
            path = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
            if all(
                (path / it).exists() for it in (file, "tokenizer.json", "tokenizer_config.json")
            ):
                return path
    return None


def _download(name: str, file: str) -> Path:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise FileNotFoundError("it has not been downloaded")
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "tokenizer*.json", "special_tokens_map.json", "1_Pooling/*", file]
    return Path(snapshot_download(name, cache_dir=_cache(), allow_patterns=wanted, etag_timeout=5))


def _fastembeds_own(kind: Any, name: str, download: bool) -> Any:
    from huggingface_hub.constants import HF_HUB_CACHE

    # Its default cache is a temporary folder.
    with warnings.catch_warnings(action="ignore"):
        return kind(name, _cache() or HF_HUB_CACHE, local_files_only=not download)


def _cache() -> str | None:
    return os.environ.get("FASTEMBED_CACHE_PATH") or None


def _model_file(folder: Path) -> str:
    for file in _FILES:
        if (folder / file).is_file():
            return file
    raise FileNotFoundError(f"it has no {' or '.join(_FILES[:2])}")


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}
