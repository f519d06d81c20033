"""What recall, the brief and a dossier give, for people."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.cli.render.memory import marks, memory_table
from dreamledger.adapters.cli.terminal import Styled, Terminal, bold, dim, note, plural
from dreamledger.features.memory.recall import Dossier, Recalled
from dreamledger.projections.memory.brief import Brief

_PARTS = ("keywords", "meaning", "context", "that_day")


def _recalled(out: Terminal, recalled: Recalled) -> None:
    for hit in recalled.hits:
        text = f"… {hit.passage.strip()} …" if hit.passage else hit.text or "(erased)"
        for number, line in enumerate(filter(None, text.split("\n"))):
            out.say(bold(f"{hit.speaker}: " if hit.speaker and not number else ""), line)
        facts = [hit.id, out.time(hit.time), hit.layer, marks(hit), hit.origin or hit.project]
        out.say(dim("  " + " · ".join([*filter(None, facts), f"score {hit.score:.3g}"])))
        if hit.disputed_with:
            out.say(Styled(f"  Disputed by {', '.join(hit.disputed_with)}", "yellow"))
        if hit.factors:
            said = {name: f"{name} {factor:.2f}" for name, factor in hit.factors.items()}
            out.say(dim(f"  = ({' + '.join(said.pop(name) for name in _PARTS)})"))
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
    "memory.recall": _recalled,
    "memory.brief": brief,
    "memory.dossier": _dossier,
    "memory.remind": brief,
}
