"""Each memory's text, reading and sparse code, worked out once in a dream."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager

from dreamledger.domain.dream import codes
from dreamledger.domain.dream.codes import Code
from dreamledger.domain.dream.language.comparison import Reading, read
from dreamledger.domain.ledger.record import TABLE_SESSION, Texts
from dreamledger.domain.memory.events import MemoryDerived, MemoryObserved
from dreamledger.domain.memory.state import Memory
from dreamledger.engine.context import Context
from dreamledger.engine.projector import current, version_of
from dreamledger.replay.history import rows


def is_raw_record(memory: Memory) -> bool:
    """Two alike tool calls, or two alike blows at the table, are still two events."""
    at_the_table = (memory.session or "").startswith(TABLE_SESSION)
    return memory.layer == "episodic" and (memory.source == "tool" or at_the_table)


class Readings:
    def __init__(self, context: Context, texts_at: Callable[[int], Texts]) -> None:
        self._context, self._texts_at = context, texts_at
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

    def is_lesson(self, position: int) -> bool:
        return self._context.state.lessons.find(position) is not None

    def code(self, position: int, memory: Memory) -> Code:
        """Empty for what is never compared."""
        if position not in self._codes:
            code: Code = ()
            if not is_raw_record(memory) and self.texts(position):
                it, scope = self.of(position), f"{memory.project} {memory.audience}"
                if not it.passing:
                    code = codes.code(it.terms, it.fingerprint, scope)
                elif memory.layer != "episodic" and self.is_lesson(position):
                    code = codes.code_of_wording(it.fingerprint, scope)
            self._codes[position] = code
        return self._codes[position]

    def cells(self, wanted: Collection[int], upto: int) -> dict[int, tuple[int, ...]]:
        """Who has these cells, among the memories that earlier dreams have seen or made."""
        if not wanted or not upto:
            return {}
        with self._indexed(upto):
            return self._context.ports.dream().cells.members(wanted)

    def index(self) -> None:
        """Done at the end of a dream, while the readings are at hand, so the next starts warm."""
        with self._indexed(self._context.position):
            pass

    def _indexed(self, upto: int) -> AbstractContextManager[None]:
        context, types = self._context, (MemoryObserved.wire, MemoryDerived.wire)

        def coded(start: int, end: int) -> Iterator[tuple[int, Code]]:
            made = [at for at, type, _ in rows(context.ports.store, start, end) if type in types]
            for position, memory in sorted(context.state.memories.find_all(made).items()):
                if memory.status != "merged":
                    yield position, self.code(position, memory)

        version, cells = version_of(context, codes.VERSION), context.ports.dream().cells
        return current(context, cells, "Coding", version, coded, upto=upto)
