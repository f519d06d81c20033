"""Memories, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bold, dim, note, plural
from dreamledger.adapters.replies import masking_notice
from dreamledger.features.memory.operations import Changed, Memories
from dreamledger.projections.front_matter import parted
from dreamledger.projections.memory.views import SUMMED, MemoryView

if TYPE_CHECKING:
    from dreamledger.features.memory.ingest import Ingested
    from dreamledger.features.memory.recall import Dossier, Recalled
    from dreamledger.projections.memory.brief import Brief


def _words(memory: MemoryView) -> Part:
    if memory.text is None:
        return dim("(erased)")
    lead = memory.speaker or memory.title
    return f"{lead}: {_unadorned(memory, memory.text)}" if lead else memory.text


def _unadorned(memory: MemoryView, text: str) -> str:
    """A page's properties would come before its words."""
    return (memory.title and parted(text)[1].strip()) or text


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
    if it.sessions:
        out.say(f"{plural(it.sessions, 'session')} recorded. `dreamledger sessions` lists them.")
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
    "reopen",
    "approve",
    "reject",
    "incognito",
)


def _recalled(out: Terminal, recalled: Recalled) -> None:
    for hit in recalled.hits:
        text = f"… {hit.passage.strip()} …" if hit.passage else hit.text or "(erased)"
        text = _unadorned(hit, text)
        for number, line in enumerate(filter(None, text.split("\n"))):
            lead = hit.speaker or hit.title
            out.say(bold(f"{lead}: " if lead and not number else ""), line)
        facts = [hit.id, out.time(hit.time), hit.layer, marks(hit), hit.origin or hit.project]
        out.say(dim("  " + " · ".join([*filter(None, facts), f"score {hit.score:.3g}"])))
        if hit.disputed_with:
            out.say(Styled(f"  Disputed by {', '.join(hit.disputed_with)}", "yellow"))
        if hit.factors:
            said = {name: f"{name} {factor:.2f}" for name, factor in hit.factors.items()}
            out.say(dim(f"  = ({' + '.join(said.pop(name) for name in SUMMED)})"))
            out.say(dim(f"    × {' × '.join(said.values())}"))
    if not recalled.hits:
        note("Nothing matches.")


def brief(out: Terminal, it: Brief) -> None:
    for line in it.text.split("\n") if it.text else ():
        out.say(bold(line) if line.startswith("## ") else line)
    if not it.text:
        note("There is nothing to tell yet.")


def _dossier(out: Terminal, it: Dossier) -> None:
    if it.first is None or it.last is None:
        note(f"Nothing mentions {it.entity}.")
        return
    span = f"{out.time(it.first)} to {out.time(it.last)}"
    out.say(bold(it.entity), dim(f"  {plural(it.count, 'memory')}, {span}"))
    for title in ("known", "disputed", "former", "mentions", "said"):
        if memories := getattr(it, title):
            out.say(title.capitalize())
            memory_table(out, memories, "  ")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    **{
        f"memory.{verb}": lambda out, it: out.say(it.id)
        for verb in ("observe", "correct", "propose")
    },
    **{f"memory.{verb}": _changed for verb in _TENDING},
    "memory.learn": lambda out, it: out.say(
        it.id, dim(f"  {it.layer}, {it.status}  "), it.text or ""
    ),
    "memory.list": _memories,
    "memory.ingest": _ingested,
    "memory.index": lambda out, it: out.say(
        f"Indexed up to #{it.position}, by keyword{' and by meaning' * (it.mode == 'hybrid')}."
    ),
    "memory.recall": _recalled,
    "memory.brief": brief,
    "memory.dossier": _dossier,
    "memory.remind": brief,
}
