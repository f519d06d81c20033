"""A session's steps, for people."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bold, dim, plural
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.projections.sessions import wording
from dreamledger.projections.sessions.comparison import is_bare

_DIFF_LINES, _FAILURE_LINES, _FOLDED_CHARS = 20, 3, 160
_COLOURS = {"+": "green", "-": "red"}


def _cut(text: str) -> str:
    return text if len(text) <= _FOLDED_CHARS else f"{text[: _FOLDED_CHARS - 1]}…"


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").expandtabs(4).split("\n")


def diff_lines(out: Terminal, diff: str, indent: Part, most: int | None = _DIFF_LINES) -> None:
    lines = _lines(diff)
    for line in lines[:most]:
        out.say(indent, Styled(line, _COLOURS.get(line[:1])), clip=most is not None)
    if most is not None and len(lines) > most:
        out.say(indent, dim(f"… {plural(len(lines) - most, 'more line')}"))


class Transcriber:
    """Calls are folded to a line, unless `full`."""

    def __init__(self, out: Terminal, project: str | None = None, full: bool = False) -> None:
        self._out, self._project, self._full = out, project, full
        self._day = ""
        self._was_speech = False

    def steps(self, steps: Iterable[SessionStep], pause: Callable[[], None] = lambda: None) -> None:
        for step in (it for it in steps if not is_bare(it)):
            margin = "  │ " * (step.depth or bool(step.agent))
            is_speech = step.kind in ("prompt", "command", "reply")
            if (is_speech or self._was_speech) and not margin:
                self._out.say()
            if is_speech:
                self._speech(step, margin)
            elif step.kind in ("tool", "model") and step.text is not None:
                self._call(step, margin)
            else:
                self._aside(step, margin)
            self._was_speech = is_speech and not margin
            pause()

    def _body(self, text: str, margin: str, faint: bool = False) -> None:
        for line in _lines(text):
            self._out.say(dim(margin), dim(line) if faint else line)

    def _speech(self, step: SessionStep, margin: str) -> None:
        out, text = self._out, "(erased)" if step.text is None else step.text
        who = bold(wording.speaker(step), "green" if step.kind == "reply" else "cyan")
        if margin and not self._full:
            out.say(dim(margin), who, " ", _cut(" ".join(text[:1000].split())), clip=True)
            return
        day, _, hour = out.time(step.time).partition(" ")
        when, self._day = hour if day == self._day else f"{day} {hour}", day
        out.say(dim(margin), who, dim(f"  {when}  #{step.position}"))
        self._body(text, f"{margin}  ")

    def _call(self, step: SessionStep, margin: str) -> None:
        out, output, inside = self._out, wording.output_of(step), f"{margin}      "
        mark = dim("·") if step.ok else bold("✗", "red")
        notes = [] if step.ok else ["failed"]
        notes += [wording.duration(step.seconds)] if step.seconds and step.seconds >= 2 else []
        notes += [plural(step.tokens.total, "token")] if step.tokens and step.tokens.total else []
        notes += ["replayed"] * bool(step.repeats)
        said = dim(f" ({', '.join(notes)})" if notes else "")
        headline = (
            "" if self._full and not step.diff else _cut(wording.headline(step, self._project))
        )
        name = bold(step.name or "tool", None if step.ok else "red")
        out.say(
            dim(margin),
            "  ",
            mark,
            dim(f" #{step.position} "),
            name,
            said,
            f" {headline}",
            clip=True,
        )
        if step.diff and (step.ok or self._full):
            diff_lines(out, step.diff, dim(inside), None if self._full else _DIFF_LINES)
        elif self._full and step.input:
            self._body(step.input, inside)
        lines = [it for it in _lines(output) if it.strip()]
        if self._full and output:
            self._body(output, inside, faint=True)
        elif not step.ok:
            gap = ["…"] * (len(lines) > _FAILURE_LINES + 1)
            for line in lines[:1] + gap + lines[1:][-_FAILURE_LINES:]:
                out.say(dim(inside), Styled(_cut(line), "red"), clip=True)
        elif len(lines) == 1 and not (step.diff or step.agent):
            out.say(dim(f"{inside}→ {_cut(wording.relative(lines[0], self._project))}"), clip=True)

    def _aside(self, step: SessionStep, margin: str) -> None:
        text = "(erased)" if step.text is None else step.text
        said = {
            "told": f"It was told{f' by {step.name}' * bool(step.name and not step.ended)}:",
            "compaction": "The conversation was compacted.",
            "note": f"Remembered: {text}",
            "set": f"Set {text}",
            "notice": wording.notice(step) or text,
        }.get(step.kind, text)
        line = _cut(" ".join(said[:1000].split()))
        self._out.say(dim(margin), "  ", Styled(f"» #{step.position} {line}", "yellow"), clip=True)
        if step.kind == "told" or (self._full and text and text not in line):
            self._body(text, f"{margin}      ", faint=True)
