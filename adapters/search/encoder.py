"""A sentence encoder in an ONNX file, run with nothing but its tokenizer and the runtime."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from dreamledger.adapters import priority
from dreamledger.domain.language.vocabulary import STOP_WORDS
from dreamledger.projections.models import Asked, Encoded, Vector

Floats = NDArray[np.float32]

_MOST_WORDS, _MOST_THREADS = 96, 8


class Encoder:
    """Each text is run alone. That pads nothing, and its vector never depends on its company."""

    def __init__(
        self,
        name: str,
        file: Path,
        tokens: int,
        folder: Path,
        by_first: bool = False,
        gives_words: bool = False,
    ) -> None:
        self.name, self._by_first, self._gives_words = name, by_first, gives_words
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(tokens)
        options = onnxruntime.SessionOptions()
        # So it runs in the caller's thread, at the caller's priority.
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self._inputs = [it.name for it in self._session.get_inputs()]

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        return [it.vector for it in self.encode(texts)]

    def query(self, text: str) -> Vector:
        return self.ask(text).vector

    def encode(self, texts: Sequence[str]) -> Sequence[Encoded]:
        threads = 1 if priority.is_lowered() else min(os.cpu_count() or 1, _MOST_THREADS)
        if min(threads, len(texts)) < 2:
            return list(map(self._encode, texts))
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(self._encode, texts))
        finally:
            pool.shutdown(cancel_futures=True)

    def _encode(self, text: str) -> Encoded:
        vector, words = self.ask(text)
        return Encoded(vector, np.packbits(np.array([*words.values()]) > 0).tobytes())

    def ask(self, text: str) -> Asked:
        tokens = self._tokenizer.encode(text)
        ids = np.array([tokens.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        pooled = states if states.ndim == 1 else states[0] if self._by_first else states.mean(0)
        words = _words(text, tokens, states) if self._gives_words else {}
        return Asked(pooled / (np.linalg.norm(pooled) or 1), words)


def _words(text: str, tokens: Encoding, states: Floats) -> dict[str, Vector]:
    """For each telling word, the sum of its pieces' vectors."""
    pieces: dict[int, list[int]] = {}
    for at, number in enumerate(tokens.word_ids):
        if number is not None:
            pieces.setdefault(number, []).append(at)
    found: dict[str, Vector] = {}
    offsets = tokens.offsets
    for first, *rest in pieces.values():
        last = rest[-1] if rest else first
        word = text[offsets[first][0] : offsets[last][1]].lower()
        if word.isalnum() and word not in STOP_WORDS and len(found) < _MOST_WORDS:
            found.setdefault(word, states[first : last + 1].sum(0) if rest else states[first])
    return found
