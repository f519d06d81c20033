"""Memories, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from dreamledger.adapters.cli.terminal import Part, Terminal, dim, note, plural
from dreamledger.adapters.replies import masking_notice
from dreamledger.features.memory.operations import Changed, Memories
from dreamledger.projections.memory.views import MemoryView

if TYPE_CHECKING:
    from dreamledger.features.memory.ingest import Ingested


def _words(memory: MemoryView) -> Part:
    if memory.text is None:
        return dim("(erased)")
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def marks(memory: MemoryView) -> str:
    said = [memory.status * (memory.status != "active"), "pinned" * memory.pinned]
    return ", ".join(filter(None, [*said, "proposed" * memory.proposed]))


def memory_table(out: Terminal, memories: Sequence[MemoryView], indent: str = "") -> None:
    rows = [
        (dim(m.id), out.time(m.time), ", ".join(filter(None, (m.layer, marks(m)))), _words(m))
        for m in memories
    ]
    out.table(rows, indent=indent)


def _memories(out: Terminal, found: Memories) -> None:
    memory_table(out, found.memories)
    if not found.memories:
        note("No memories.")


def _ingested(out: Terminal, it: Ingested) -> None:
    counts = {"known already": it.known, "withheld": it.withheld, "archived": it.archived}
    rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    out.say(f"Read {plural(it.files, 'file')}: {plural(it.added, 'memory')} added{rest}.")
    if it.masked:
        out.say(masking_notice(it.masked))
    if it.skipped:
        out.say("Skipped: ", ", ".join(f"{reason} ({n:,})" for reason, n in it.skipped.items()))
    for example in it.examples:
        out.say(dim(f"  {example}"))


def _changed(out: Terminal, it: Changed) -> None:
    out.say("Done." if it.changed else "It was so already.")


_TENDING = (
    "move",
    "pin",
    "unpin",
    "archive",
    "restore",
    "resolve",
    "approve",
    "reject",
    "incognito",
)

RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    **{
        f"memory.{verb}": lambda out, it: out.say(it.id)
        for verb in ("observe", "correct", "propose")
    },
    **{f"memory.{verb}": _changed for verb in _TENDING},
    "memory.list": _memories,
    "memory.ingest": _ingested,
}
