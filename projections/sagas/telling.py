"""The saga of a run that is made of calls: its errors, and what fixed them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from posixpath import commonpath, relpath

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.causes import files_in
from dreamledger.domain.sagas.tale import Lesson, Line, Outcome, clipped, line
from dreamledger.projections.sagas.attempts import Attempt
from dreamledger.projections.sagas.episodes import Episode

_COMMANDS, _FILES, _DIFF_LINES, _REASON_CHARS = 3, 3, 3, 260
_A_SETTING = re.compile(
    r"\.(?:json|toml|ya?ml|ini|cfg|txt|env|xml|mod|lock|gradle)\Z|file\Z|/\.\w+\Z"
)
_PATTER = re.compile(r"(?i)\W*(?:now\b|let me|let['’]s|I['’]ll|I will|got it|found)|.*[:?]\Z")


def scene(episode: Episode) -> Iterator[Line]:
    first, count, past = episode.failures[0], len(episode.failures), episode.past
    times = f" {count:,} times" * (count > 1)
    words = f"{first.shown} failed{times}: “{episode.cause.quote}”"
    yield line("PERTURBO", words, [it.index for it in episode.failures])
    if past and episode.fix:
        words = f"That error was gone after {_changes(episode.fix, False)}."
        yield line("PERTURBO", words, [*(it.index for it in episode.fix), past.index])
    elif past:
        words = f"{past.shown} got past it." if episode.is_reworded else "It passed on another try."
        yield line("PERTURBO", words, [past.index])


def lesson(episode: Episode, run: Sequence[Attempt], at_least: int) -> Lesson | None:
    """An error that was never fixed is a lesson only if it came `at_least` so many times."""
    first, past, fix = episode.failures[0], episode.past, episode.fix
    cites = [it.index for it in (first, episode.failures[-1], *fix, *episode.in_vain)]
    words = f"{first.shown} failed with “{episode.cause.quote}”."
    if past and fix and not _is_its_own_slip(episode, run):
        words += f" What fixed it: {_changes(fix, True)}."
        commands = [it for it in episode.in_vain if not it.edited]
        words += f" Before that, {_changes(commands, False)} had not been enough." * bool(commands)
        if reason := _reason(episode, run):
            words += f" The agent said then: “{reason[1]}”"
            cites.append(reason[0])
    elif past and episode.is_reworded:
        words += f" What worked instead: {_instead(episode.failures[-1], past)}."
    elif not past and len(episode.failures) >= at_least:
        tried = episode.in_vain
        words += " No fix was found."
        words += f" This did not help: {_changes(tried, False)}." * bool(tried)
    else:
        return None
    # What was mended in one source file says nothing of a like error in another.
    is_local = not past or any(not _A_SETTING.search(it) for each in fix for it in each.edited)
    places = files_in(first.step.output or "")[: limits.PLACES] if is_local else []
    cites += [past.index] if past else []
    outcome: Outcome = "fixed" if past else "not fixed"
    return Lesson(words, tuple(sorted(set(cites))), episode.cause.key, tuple(places), outcome)


def _instead(failed: Attempt, past: Attempt) -> str:
    moved = past.folder and past.folder != failed.folder
    return past.shown + f", in the folder {past.folder}" * bool(moved and "cd " not in past.shown)


def _is_its_own_slip(episode: Episode, run: Sequence[Attempt]) -> bool:
    """Code that the run had just written, and then mended, will not fail so again."""
    start = episode.failures[0].index
    written = {path for it in run if it.index < start for path in it.edited}
    return all(it.edited and written.issuperset(it.edited) for it in episode.fix)


def _changes(changes: Sequence[Attempt], in_detail: bool) -> str:
    commands = list(dict.fromkeys(it.shown for it in changes if not it.edited))[-_COMMANDS:]
    edits = [it for it in changes if it.edited]
    paths = list(dict.fromkeys(path for it in edits for path in it.edited))
    parts = [", then ".join(commands)] * bool(commands)
    if paths:
        names = _short(paths)
        if in_detail and (difference := _difference(edits[0].step.diff or "")):
            names[0] += f" ({difference})"
        more = f" and {len(names) - _FILES:,} more" * (len(names) > _FILES)
        parts.insert(
            len(parts) * (changes[0] not in edits), f"editing {', '.join(names[:_FILES])}{more}"
        )
    return ", and ".join(parts)


def _short(paths: list[str]) -> list[str]:
    if len(paths) > 1 and all(it.startswith("/") for it in paths):
        return [relpath(it, commonpath(paths)) for it in paths]
    return [it.rpartition("/")[2] for it in paths]


def _difference(diff: str) -> str:
    """Only a small one."""
    old, new = (
        [it[1:].strip() for it in diff.splitlines() if it[:1] == sign and it[1:].strip()]
        for sign in "-+"
    )
    if max(len(old), len(new)) > _DIFF_LINES:
        return ""
    was, now = (f"`{clipped(' '.join(it), 120)}`" for it in (old, new))
    return f"{was} became {now}" if old and new else f"added {now}" if new else f"removed {was}"


def _reason(episode: Episode, run: Sequence[Attempt]) -> tuple[int, str] | None:
    """What the agent said just before it made the fix."""
    start, end = episode.failures[-1].index, episode.fix[0].index
    between = [it for it in run if start < it.index < end and it.step.kind != "model"]
    if not between or between[-1].step.kind != "reply":
        return None
    prose = between[-1].output.partition("```")[0].replace("**", "")
    said = " ".join([it for it in sentences(prose) if not _PATTER.match(it)][:2])
    return (
        (between[-1].index, said) if len(said.split()) > 3 and len(said) <= _REASON_CHARS else None
    )
