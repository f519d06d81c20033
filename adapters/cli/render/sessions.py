"""Sessions, for people."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from dreamledger.adapters.cli.render.transcript import Transcriber, diff_lines
from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bold, dim, note, plural
from dreamledger.domain.sessions.prompts import title_of
from dreamledger.projections.sessions import wording

if TYPE_CHECKING:
    from dreamledger.features.sessions.blame import FileChange, FileChanges
    from dreamledger.features.sessions.operations import SessionExported, SessionList
    from dreamledger.projections.sessions.comparison import Parting
    from dreamledger.projections.sessions.views import SessionView
    from dreamledger.projections.table.reports import Audit

_DIFFERS = {
    "kind": "they take different kinds of step",
    "name": "they make different calls",
    "input": "they ask for different things",
    "ok": "one fails",
    "output": "they get different answers",
    "text": "they say different things",
    "length": "one has ended",
}


def _list(out: Terminal, found: SessionList) -> None:
    def row(it: SessionView) -> tuple[Part, ...]:
        project = re.split(r"[/\\]", it.project or "")[-1]
        took = wording.duration((it.ended - it.started).total_seconds())
        failed = Styled(f"{it.errors:,}", "red" if it.errors else None)
        about = it.title or (f"a {it.how} of {it.parent}" if it.parent else "")
        counts = f"{it.prompts:,}", f"{it.tool_calls:,}", failed
        return dim(it.short), out.time(it.started), took, project, *counts, about

    if found.sessions:
        header = "id", "started", "took", "project", "prompts", "calls", "failed", "about"
        out.table(map(row, found.sessions), header)
    if found.more:
        note("There are more. See --limit, --search and --since.")
    elif not found.sessions:
        note("No sessions.")


def heading(out: Terminal, session: SessionView) -> None:
    out.say(bold(session.title or session.id), clip=True)
    parent = session.parent and f"a {session.how} of {session.parent}"
    out.say(dim(" · ".join(filter(None, (session.id, session.project, parent)))))
    out.say(dim(" · ".join((out.time(session.started), *wording.tally(session)))))


def _diff(out: Terminal, found: Parting) -> None:
    if found.same:
        out.say(f"They are the same, in all {plural(found.shared, 'step')}.")
        return
    out.say(bold(f"After {plural(found.shared, 'shared step')}, {_DIFFERS[found.what or 'text']}."))
    for label, step in (("a", found.a), ("b", found.b)):
        out.say(bold(f"{label}:"), "" if step else " (ended)")
        Transcriber(out).steps([step] if step else [])
    if found.diff:
        out.say(bold(f"The {found.what}, from a to b:"))
        diff_lines(out, found.diff, "  ")


def _blame(out: Terminal, found: FileChanges) -> None:
    if not found.steps:
        note("No recorded step changed that file.")
    elif len(found.steps) < found.count:
        note(f"The last {len(found.steps):,} of {found.count:,} changes (see --limit):")
    for path, of_it in groupby(found.steps, lambda it: it.path):
        out.say(bold(path))
        for (short, title), of_the_session in groupby(of_it, lambda it: (it.short, it.title)):
            out.say("  ", Styled(short, "cyan"), dim(f"  {title or ''}"), clip=True)
            out.table(map(partial(_change, out), of_the_session), indent="    ")


def _change(out: Terminal, it: FileChange) -> tuple[Part, ...]:
    signs = [line[:1] for line in (it.diff or "").split("\n")]
    size = f" +{signs.count('+')} −{signs.count('-')}" if it.diff else ""
    prompt = f"“{title_of(it.prompt)}”" if it.prompt else dim("(no prompt)")
    return (
        dim(f"#{it.position}"),
        out.time(it.time),
        f"{it.name}{size}{' (failed)' * (not it.ok)}",
        prompt,
    )


def _exported(out: Terminal, it: SessionExported) -> None:
    out.say(f"Wrote {plural(it.steps, 'step')} of {it.session} to {it.file}.")


def _audit(out: Terminal, audit: Audit) -> None:
    if audit.steps is None:
        from dreamledger.adapters.cli.render.table import audit_report

        audit_report(out, audit)
        return
    for finding in audit.problems:
        out.say(bold(f"#{finding.position} ", "red"), finding.message)
    found = plural(len(audit.problems), "finding") if audit.problems else "Nothing found"
    out.say(
        bold(found, "red" if audit.problems else "green"), f" in {plural(audit.steps, 'step')}."
    )


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    **{
        f"session.{verb}": lambda out, it: out.say(it.id)
        for verb in ("record", "finish", "set", "branch")
    },
    "session.list": _list,
    "session.diff": _diff,
    "session.blame": _blame,
    "session.export": _exported,
    "ledger.audit": _audit,
}
