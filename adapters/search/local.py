"""ONNX models run by fastembed: one of its own, any from the hub, or a folder."""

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
from dreamledger.projections.models import ModelUnavailable, Vector

_FILES = ("onnx/model.onnx", "model.onnx", "model_optimized.onnx")
_registering = Lock()


class LocalEmbedder:
    def __init__(self, settings: Embedding, download: bool) -> None:
        with _unavailable(settings.model), _registering:
            self._model, self.name = _embedding_model(settings.model, download)

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        # A batch is padded to its longest text, so like goes with like.
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        with _unavailable(self.name):
            vectors = self._model.embed([texts[at] for at in order], batch_size=16)
            placed = dict(zip(order, vectors, strict=True))
        return [placed[at] for at in range(len(texts))]

    def query(self, text: str) -> Vector:
        with _unavailable(self.name):
            vector: Vector = next(iter(self._model.query_embed(text)))
        return vector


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
def _embedding_model(name: str, download: bool) -> tuple[Any, str]:
    folder = _folder(name, download, "TextEmbedding")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if folder is None:
        return _fastembeds_own(TextEmbedding, name, download), name
    file, alias = _model_file(folder), f"dreamledger/{folder}"
    pooling = _json(folder / "1_Pooling" / "config.json")
    with suppress(ValueError):  # It is registered already.
        TextEmbedding.add_custom_model(
            alias,
            PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=alias),
            dim=_json(folder / "config.json").get("hidden_size", 0),
            model_file=file,
        )
    model = TextEmbedding(alias, str(folder), specific_model_path=str(folder))
    with (folder / file).open("rb") as weights:
        size = weights.seek(0, os.SEEK_END)
        weights.seek(size // 2)
        return model, f"{name} {size} {crc32(weights.read(1 << 16))}"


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
    if name != Embedding().model:
        from fastembed import TextEmbedding
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        known = (
            TextEmbedding if kind == "TextEmbedding" else TextCrossEncoder
        ).list_supported_models()
        if name.lower() in (each["model"].lower() for each in known):
            return None
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "tokenizer*.json", "special_tokens_map.json", "1_Pooling/*", _FILES[0]]
    fetch: dict[str, Any] = {"allow_patterns": wanted, "etag_timeout": 5}
    for cache_dir in dict.fromkeys((_cache(), None)):
        with suppress(Exception):
            path = Path(
                snapshot_download(name, cache_dir=cache_dir, local_files_only=True, **fetch)
            )
            if all(
                (path / file).exists()
                for file in (_FILES[0], "tokenizer.json", "tokenizer_config.json")
            ):
                return path
    if not download or os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise FileNotFoundError("it has not been downloaded")
    path = Path(snapshot_download(name, cache_dir=_cache(), **fetch))
    warn(f"Downloaded the model {name}.")
    return path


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
