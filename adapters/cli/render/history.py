"""Events and what they changed, for people."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from dreamledger.adapters.cli.render.memory import memory_table
from dreamledger.adapters.cli.render.progress import standing
from dreamledger.adapters.cli.render.table import table
from dreamledger.adapters.cli.render.transcript import Transcriber
from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bold, dim, note, plural
from dreamledger.features.history.browse import Page
from dreamledger.features.history.replay import Replayed
from dreamledger.projections.changes import Change, Facts
from dreamledger.projections.events import EventView
from dreamledger.projections.relations import Rows
from dreamledger.replay.bisect import Bisection
from dreamledger.replay.diff import Difference
from dreamledger.replay.fold import Step
from dreamledger.replay.log import Log
from dreamledger.replay.outline import Outline
from dreamledger.replay.series import Series
from dreamledger.replay.why import Explanation

_COLOURS = {
    "memory": "cyan",
    "session": "green",
    "table": "magenta",
    "quest": "yellow",
    "progress": "yellow",
}
_HEADLINES = (
    "hp",
    "max_hp",
    "life",
    "layer",
    "status",
    "completed",
    "xp",
    "level",
    "rank",
    "unlocked",
)
_MEMORIES_SHOWN = 10
_SPANS_SHOWN = 10


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple):
        value = ", ".join(map(_plain, value)) or None
    return "none" if value is None else _plain(value)


def _event(out: Terminal, event: EventView) -> None:
    texts = dict(event.text)
    speaker = f"{texts.pop('speaker')}: " if "speaker" in texts else ""
    words = " ".join(
        text for name, text in texts.items() if name not in ("origin", "quote", "folder")
    )
    parts: list[Part] = [
        dim(f"#{event.position}".ljust(5) + f" {out.time(event.happened)}  "),
        Styled(event.type.ljust(21), _COLOURS.get(event.type.partition(".")[0])),
        bold(" (!)" if event.problem else "", "red"),
        f" {event.summary}" if event.summary else "",
    ]
    if event.erased or words:
        said = dim("(text erased)") if event.erased else Styled(speaker + words)
        parts += [dim(" · ") if event.summary else " ", said]
    out.say(*parts, clip=True)


def _log(out: Terminal, log: Log) -> None:
    for event in log.events:
        _event(out, event)


def _show(out: Terminal, event: EventView) -> None:
    out.say(
        bold(f"#{event.position} {event.type}"), dim(f" v{event.version}"), f"  {event.summary}"
    )
    envelope = {
        "id": event.id,
        "role": event.role,
        "session": event.session,
        "audience": event.audience,
        "causes": " ".join(f"#{cause}" for cause in event.causes),
        "happened": out.time(event.happened, seconds=True),
        "recorded": out.time(event.recorded, seconds=True),
        "hash": event.hash,
        "prev": event.prev,
    }
    for section in ({name: it for name, it in envelope.items() if it}, event.data, event.text):
        if section:
            out.say()
        for name, value in section.items():
            for number, line in enumerate(_plain(value).split("\n")):
                out.say(dim(f"  {'' if number else name:<10} "), line)
    if event.erased:
        out.say()
        out.say(dim("  Its text has been erased."))
    if event.problem:
        out.say()
        out.say(bold(event.problem, "red"))


def _headlines(facts: Facts) -> str:
    return ", ".join(f"{name} {_brief(facts[name])}" for name in _HEADLINES if name in facts)


def _shifts(change: Change) -> str:
    before = change.before or {}
    return ", ".join(f"{n} {_brief(before[n])} → {_brief(change.after[n])}" for n in before)


def _steps(out: Terminal, steps: Iterable[Step], pause: Callable[[], None] = lambda: None) -> None:
    for step in steps:
        _event(out, step.event)
        for change in step.changes:
            if change.before:  # A new thing is described by its event already.
                out.say(dim(f"        └ {change.id}: "), bold(_shifts(change)), clip=True)
        pause()


def replay(out: Terminal, replayed: Replayed, pause: Callable[[], None] = lambda: None) -> None:
    if replayed.transcript:
        if len(replayed.steps) < replayed.step_count:
            out.say(dim("Its last steps (see --limit):"))
        Transcriber(out, next((it.project for it in replayed.memories), None)).steps(
            replayed.transcript, pause
        )
    elif 0 < len(replayed.steps) < replayed.step_count:
        out.say(
            dim(f"The last {len(replayed.steps):,} of {replayed.step_count:,} steps (see --limit):")
        )
    _steps(out, [] if replayed.transcript else replayed.steps, pause)
    if replayed.steps:
        out.say()
    where = f", where session {replayed.session} ends" if replayed.session else ""
    out.say(bold(f"State at #{replayed.position}{where}"))
    latest = [] if replayed.transcript else replayed.memories[-_MEMORIES_SHOWN:]
    out.say(
        plural(replayed.memory_count, "memory"),
        " from this session" if replayed.session else "",
        dim(f", the last {len(latest)}:" if 0 < len(latest) < replayed.memory_count else ""),
    )
    memory_table(out, latest, indent="  ")
    for view in replayed.tables:
        table(out, view)
    standing(out, replayed.profile)
    out.say(dim(f"head    {replayed.head}"))
    out.say(dim(f"digest  {replayed.digest}"))


def _diff(out: Terminal, difference: Difference) -> None:
    counts = ", ".join(plural(count, kind) for kind, count in difference.counts.items())
    out.say(bold(f"#{difference.start} → #{difference.end}: "), counts or "nothing changed")
    rows: list[tuple[Part, ...]] = []
    for change in difference.changes:
        sign = bold("+", "green") if change.before is None else bold("~", "yellow")
        what = _shifts(change) or ("" if change.text else _headlines(change.after))
        said = " · ".join(part for part in (what, change.text) if part)
        rows.append((sign, change.kind, dim(change.id), said))
    out.table(rows)
    if left_out := sum(difference.counts.values()) - len(rows):
        out.say(dim(f"and {left_out:,} more (see --limit)"))


def _why(out: Terminal, why: Explanation) -> None:
    locked = "still locked" if why.kind == "achievement" else ""
    now = _headlines(why.now) if why.now else locked
    if why.kind == "value":
        now = ", ".join(
            f"{name} {_plain(it)}".removeprefix(f"{why.id} ")
            for name, it in (why.now or {}).items()
        )
    out.say(bold(f"{why.kind} {why.id}".removeprefix("profile ")), f": {now}" if now else "")
    shown = sum(bool(step.changes) for step in why.steps)
    if why.now and shown < why.count:
        out.say(dim(f"The last {shown:,} of {why.count:,} changes (see --limit):"))
    _steps(out, why.steps)


def _bisect(out: Terminal, found: Bisection) -> None:
    if found.position is None:
        out.say("It never holds.")
        return
    out.say(bold(f"It first holds at #{found.position}."))
    Transcriber(out).steps([found.after] if found.after else [])
    _steps(out, [found.step] if found.step else [])
    for span in found.spans[:_SPANS_SHOWN]:
        ending = "on, and still does" if span.end is None else f"until #{span.end}"
        out.say(f"It holds from #{span.start} {ending}.")
    if more := len(found.spans[_SPANS_SHOWN:]):
        now = "holds" if found.holds else "does not hold"
        out.say(f"It comes back {plural(more, 'more time')}, and {now} now.")


def _timeline(out: Terminal, outline: Outline) -> None:
    rows = []
    for it in outline.buckets:
        names = (s.session for s in outline.sessions if s.start <= it.end and it.start <= s.end)
        dreams = (f"dream {d.id}" for d in outline.dreams if it.start <= d.position <= it.end)
        during = ", ".join((*dict.fromkeys(names), *dreams))
        span = f"#{it.start}" if it.start == it.end else f"#{it.start}–{it.end}"
        rows.append((span, out.time(it.time), " ".join(it.domains), during))
    out.table(rows, header=("events", "until", "about", "during"))


def _series(out: Terminal, series: Series) -> None:
    names = series.points[0].values if series.points else {}
    rows = (
        (f"#{it.position}", out.time(it.time), *map(_plain, it.values.values()))
        for it in series.points
    )
    out.table(rows, header=("event", "time", *names))


def _browse(out: Terminal, page: Page) -> None:
    memory_table(out, page.memories)
    out.table((dim(it.id), it.state, it.title or "(erased)") for it in page.quests)
    out.table(
        (dim(f"#{it.position}"), it.card.title, f"+{it.card.xp} XP", it.card.quest or "(erased)")
        for it in page.rewards
    )
    for campaign in page.campaigns:
        clocks = "".join(f" · {it.name} {it.clock}" for it in campaign.clocks)
        out.say(bold(campaign.name), " open" if campaign.session else " closed", clocks)
    for roll in page.rolls:
        _event(out, roll)
    if page.next:
        out.say(dim(f"There may be more: --before {page.next}"))


def _sql(out: Terminal, found: Rows) -> None:
    cells = ([dim("NULL") if it is None else _plain(it) for it in row] for row in found.rows)
    out.table(cells, header=found.columns)
    if out.interactive:
        note(plural(len(found.rows), "row"))


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "ledger.log": _log,
    "ledger.show": _show,
    "ledger.browse": _browse,
    "ledger.step": lambda out, step: _steps(out, [step]),
    "ledger.timeline": _timeline,
    "ledger.series": _series,
    "ledger.replay": replay,
    "ledger.diff": _diff,
    "ledger.why": _why,
    "ledger.bisect": _bisect,
    "ledger.sql": _sql,
}
