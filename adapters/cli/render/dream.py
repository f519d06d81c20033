"""Dreams, for people."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from dreamledger.adapters.cli.terminal import Styled, Terminal, bold, dim, note, plural
from dreamledger.features.dream.operations import Journal, Synced
from dreamledger.projections.dream.views import ChangeView, Dreamed, Touched, Undone

_ON_SCREEN = 15
"""Of each kind. A pipe gets them all."""
_SIGNS = {
    "supersede": "-+",
    "merge": " -",
    "duplicate": " -",
    "dispute": "!!",
    "archive": "--",
    "delete": "--",
}
_INTO = ("group", "expand", "build", "place", "move")
"""Changes to trees, whose first subject is the node that the rest go into or under."""
_COLOURS = {"-": "red", "+": "green", "!": "yellow"}


def _change(out: Terminal, change: ChangeView) -> None:
    if change.kind == "propose" and change.after and change.made:
        out.say("proposed ", bold(change.after), f": {change.reason}  ", dim(_id(change.made.id)))
        _subjects(
            out, replace(change, kind=change.after, made=change.made if change.made.text else None)
        )
        return
    moved = " → ".join(filter(None, (change.before, change.after)))
    facts = [_id(change.id), change.model and f"asked {change.model}", "undone" * change.undone]
    out.say(
        bold(change.kind),
        f" {moved}" * bool(moved),
        f": {change.reason}  ",
        dim(" · ".join(filter(None, facts))),
    )
    _subjects(out, change)


def _id(id: str) -> str:
    return "" if id.endswith("-planned") else id


def _subjects(out: Terminal, change: ChangeView) -> None:
    if change.kind in ("move", "duplicate"):
        change = replace(change, subjects=change.subjects[:2])
    signs = "--" if change.made and change.kind == "merge" else _SIGNS.get(change.kind, "  ")
    subjects, made = change.subjects[: 1 if change.kind == "escalate" else None], change.made
    if change.kind in _INTO:
        home = " › ".join(_words(it) for it in (subjects[0], made) if it)
        out.say(Styled(f"  + {home}", "green") if made else f"  → {home}", clip=True)
        subjects, made = subjects[1:], None
    lines = [(signs[n > 0], it) for n, it in enumerate(subjects[:3])]
    for sign, it in lines + ([("+", made)] if made else []):
        out.say(Styled(f"  {sign} {_words(it)}", _COLOURS.get(sign)), clip=True)
    if len(subjects) > 3:
        out.say(dim(f"    and {len(subjects) - 3:,} more"))


def _words(it: Touched) -> str:
    return " ".join(it.text.split()) if it.text else "(erased)"


def _problems(problems: Sequence[str]) -> None:
    for problem in problems:
        note(problem)


def dreamed(out: Terminal, dream: Dreamed) -> None:
    counts = Counter[str]()
    for change in dream.changes:
        counts[change.kind] += 1
        if counts[change.kind] <= _ON_SCREEN or not out.interactive:
            _change(out, change)
    if out.interactive and max(counts.values(), default=0) > _ON_SCREEN:
        out.say(dim(f"Only {_ON_SCREEN} of each kind are shown. Pipe this to a pager for all."))
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    summary = f"{plural(len(dream.changes), 'change')} ({kinds})" if kinds else "no changes"
    summary += f", for {dream.energy:,} energy" * bool(dream.energy)
    if dream.dreams == [] and not (dream.changes or dream.energy):
        if out.interactive:  # Cron would mail it.
            out.say("There is nothing to dream about.")
    elif dream.id is None:
        out.say(f"A dream would make {summary}. Nothing was written.")
    else:
        ids = dream.dreams or [dream.id]
        out.say("Dream " if len(ids) == 1 else "Dreams ", bold(", ".join(ids)), f": {summary}.")
    if dream.id and counts["propose"]:
        out.say(dim("What is proposed waits for `tree accept ID` or `tree reject ID`."))
    if dream.calls:
        out.say(
            dim(f"{plural(dream.calls, 'call')} to a model, for about {dream.tokens:,} tokens.")
        )
    _problems(dream.problems)


def _journal(out: Terminal, journal: Journal) -> None:
    out.table(
        (
            dim(it.id),
            out.time(it.time),
            it.subject,
            plural(it.changes, "change")
            + f", {it.undone:,} undone" * bool(it.undone)
            + f", {it.energy:,} energy" * bool(it.energy)
            + ", unfinished" * (not it.finished),
        )
        for it in journal.dreams
    )
    if not journal.dreams:
        note("No dreams yet.")


def _undone(out: Terminal, it: Undone) -> None:
    out.say(f"{plural(len(it.undone), 'change')} undone.")
    _problems(it.problems)


def _synced(out: Terminal, it: Synced) -> None:
    out.say(f"{plural(it.written, 'file')} changed.")
    _problems(it.problems)


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "dream.run": dreamed,
    "dream.show": dreamed,
    "dream.journal": _journal,
    "dream.undo": _undone,
    "dream.sync": _synced,
}
