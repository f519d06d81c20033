"""Each memory's text, reading and sparse code, worked out once in a dream."""

from __future__ import annotations

from collections.abc import Callable

from dreamledger.domain.dream import codes
from dreamledger.domain.dream.codes import Code
from dreamledger.domain.dream.language.comparison import Reading, read
from dreamledger.domain.ledger.record import TABLE_SESSION, Texts, TextsAt
from dreamledger.domain.memory.cues import way_of_working
from dreamledger.domain.memory.state import Memory


def is_raw_record(memory: Memory) -> bool:
    """Two alike steps of a run, or two alike blows at the table, are still two events."""
    at_the_table = (memory.session or "").startswith(TABLE_SESSION)
    return memory.layer == "episodic" and (
        memory.source == "tool" or memory.of_a_run or at_the_table
    )


class Statements:
    def __init__(self, texts_at: TextsAt, is_lesson: Callable[[int], bool]) -> None:
        self._texts_at, self.is_lesson = texts_at, is_lesson
        self._texts: dict[int, Texts] = {}
        self._readings: dict[int, Reading] = {}
        self._codes: dict[int, Code] = {}

    def know(self, position: int, texts: Texts) -> None:
        self._texts[position] = texts

    def texts(self, position: int) -> Texts:
        if position not in self._texts:
            self._texts[position] = self._texts_at(position)
        return self._texts[position]

    def of(self, position: int) -> Reading:
        if position not in self._readings:
            texts = self.texts(position)
            self._readings[position] = read(texts["text"], texts.get("speaker"))
        return self._readings[position]

    def code(self, position: int, memory: Memory) -> Code:
        """Empty for what is never compared."""
        if position not in self._codes:
            code: Code = ()
            if not is_raw_record(memory) and self._is_comparable(position, memory):
                it, scope = self.of(position), f"{memory.project} {memory.audience}"
                if not it.passing:
                    code = codes.code(it.terms, it.fingerprint, scope)
                elif memory.layer != "episodic" and self.is_lesson(position):
                    code = codes.code_of_wording(it.fingerprint, scope)
            self._codes[position] = code
        return self._codes[position]

    def _is_comparable(self, position: int, memory: Memory) -> bool:
        """What was typed to a harness is compared only through what is learned from it."""
        texts = self.texts(position)
        is_a_turn = memory.layer == "episodic" and memory.typed_to is not None
        return bool(texts and (not is_a_turn or way_of_working(texts["text"])))
