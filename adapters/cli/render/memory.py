"""Memories, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dreamledger.adapters.cli.terminal import Part, Terminal, dim, note
from dreamledger.app.operations.memory import Memories, Recalled
from dreamledger.projections.memory.views import MemoryView


def _words(memory: MemoryView) -> Part:
    if memory.text is None:
        return dim("(erased)")
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def memory_table(out: Terminal, memories: Sequence[MemoryView], indent: str = "") -> None:
    rows = [(dim(m.id), out.time(m.time), m.layer, _words(m)) for m in memories]
    out.table(rows, indent=indent)


def _memories(out: Terminal, found: Memories) -> None:
    memory_table(out, found.memories)
    if not found.memories:
        note("No memories.")


def _recalled(out: Terminal, recalled: Recalled) -> None:
    for hit in recalled.hits:
        facts = [hit.id, out.time(hit.time), hit.layer, hit.project, f"score {hit.score:.3g}"]
        out.say(_words(hit))
        out.say(dim("  " + " · ".join(fact for fact in facts if fact)))
    if not recalled.hits:
        note("Nothing matches.")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "memory.observe": lambda out, created: out.say(created.id),
    "memory.recall": _recalled,
    "memory.list": _memories,
}
