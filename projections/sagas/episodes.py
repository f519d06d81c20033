"""Each error that a run met, and what got past it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from dreamledger.domain.sagas.causes import Cause
from dreamledger.projections.sagas.attempts import Attempt

_LOOK_AHEAD = 400
"""Steps after a failure in which its end is looked for."""
_ALIKE = 0.7
_ONLY_REPORTS = re.compile(
    r" (?:-[vqxs]+|--(?:verbose|quiet|debug|silent|tb|reporter|color)\S*)(?!\S)"
)


class Episode(NamedTuple):
    """`past` is the try at which the error was gone, and `fix` what was changed just before.

    With no `fix`, the try was itself different, or else the error went by itself.
    """

    cause: Cause
    failures: list[Attempt]
    in_vain: list[Attempt]
    fix: list[Attempt]
    past: Attempt | None

    @property
    def is_reworded(self) -> bool:
        """It passed with nothing changed but how it was run."""
        last, past = self.failures[-1], self.past
        return bool(past and not self.fix and _request(past) != _request(last))


def episodes(run: Sequence[Attempt]) -> list[Episode]:
    """An attempt's first cause stands for it, since the others often follow from that."""
    found, taken = [], set[int]()
    for at, first in enumerate(run):
        if first.causes and first.index not in taken:
            found.append(episode := _follow(run, at))
            taken.update(it.index for it in episode.failures)
    return found


def _follow(run: Sequence[Attempt], at: int) -> Episode:
    cause, failures = run[at].causes[0], [run[at]]
    in_vain, since, tries = list[Attempt](), list[Attempt](), 0
    gone: Episode | None = None
    for later in run[at + 1 : at + _LOOK_AHEAD]:
        last = failures[-1]
        is_again = later.is_a_try and any(_tries_again(it, later) for it in (failures[0], last))
        if any(it.key == cause.key for it in later.causes):
            failures.append(later)
            in_vain, since, gone, tries = in_vain + since, [], None, 0
        elif is_again and (later.passed or later.causes):
            own = [later] * _prepares(later, last)
            gone = gone or Episode(cause, failures, in_vain, since + own, later)
            if later.passed:
                return gone._replace(fix=list(_as_it_ended(gone.fix, since)))
        elif not (tries or since) and later.is_a_try and _is_another_way(cause, last, later):
            return Episode(cause, failures, in_vain, [], later)
        elif later.edited or (later.changes and later.passed):
            since.append(later)
        else:
            tries += later.is_a_try
    # Another error may only have hidden this one, unless a command named what was missing.
    if gone and any(_names(cause, it) for it in gone.fix):
        return gone
    return Episode(cause, failures, in_vain, [], None)


def _request(attempt: Attempt) -> object:
    """What was run, whatever became of its output."""
    if attempt.line is None:
        return attempt.step.input
    return attempt.folder, _ONLY_REPORTS.sub("", attempt.shown.partition(" | ")[0].strip("`"))


def _tries_again(failed: Attempt, later: Attempt) -> bool:
    """The same, or more of it, or just the part that had failed."""
    if failed.folder and later.folder and failed.folder != later.folder:
        return False
    if failed.line is None:
        return failed.aims == later.aims and _likeness(failed, later) >= _ALIKE
    return all(any(_covers(failed, aim, it) for it in later.aims) for aim in _blamed(failed))


def _blamed(failed: Attempt) -> list[tuple[str, ...]]:
    """Of several commands, the tests or the build if it has them, and otherwise all."""
    pairs = zip(failed.acting, failed.aims, strict=True)
    return [aim for it, aim in pairs if it.purpose in ("test", "build")][-1:] or failed.aims


def _covers(failed: Attempt, aim: tuple[str, ...], other: tuple[str, ...]) -> bool:
    if aim[0] != other[0]:
        return False
    dropped, added = set(aim) - set(other), set(other) - set(aim)
    is_a_check = any(it.purpose in ("test", "build", "look") for it in failed.acting)
    if not (dropped or added) or not is_a_check:
        return not (dropped or added)
    is_a_part = re.compile(r"[/.:]|\Atests?_|\Atests\Z").search
    failing = "\n".join(
        it for it in failed.output.splitlines() if re.search(r"(?i)fail|error|\w[:(]\d", it)
    )
    return all(map(is_a_part, dropped)) and all(
        is_a_part(it) and re.split(r"/|::", it.rstrip("/"))[-1] in failing for it in added
    )


def _prepares(later: Attempt, failed: Attempt) -> bool:
    """As in `npm install && npm test`."""
    before = {it.words for it in failed.commands}
    return len(later.commands) > 1 and any(
        it.words not in before and it is not later.acting[-1] for it in later.changes
    )


def _is_another_way(cause: Cause, failed: Attempt, later: Attempt) -> bool:
    """The very next try, with a part that the error named changed, or a tool that it named."""
    if failed.line is None or later.line is None:
        return False
    was, now = failed.aims[0], later.aims[0]
    named = set(re.findall(r"[\w@.-]+", cause.quote.lower()))
    if was[0] != now[0]:
        is_advised = now[0] in named and was[0] not in named
        is_missing = was[0] in named and "not found" in cause.key and later.passed
        return was[1:2] == now[1:2] and (is_advised or is_missing)
    flags = {it.partition("=")[0] for each in later.acting for it in each.words if it[:1] == "-"}
    is_advised = any(len(it) > 2 and it in failed.output for it in flags if it not in failed.line)
    dropped = set(was) - set(now)
    is_mended = dropped and all(it.lower() in cause.quote.lower() for it in dropped)
    is_alike = is_mended and _likeness(failed, later) >= _ALIKE
    return later.passed and bool(is_alike or (is_advised and was[1:2] == now[1:2]))


def _likeness(one: Attempt, other: Attempt) -> float:
    return SequenceMatcher(None, one.shown, other.shown).ratio()


def _names(cause: Cause, change: Attempt) -> bool:
    return any(it in cause.key.split() for aim in change.aims for it in aim[2:])


def _as_it_ended(fix: list[Attempt], since: list[Attempt]) -> Iterator[Attempt]:
    """A command that had to be given again with another value is told as it last stood."""
    for change in fix:
        yield next(it for it in reversed([change, *since]) if it is change or _redoes(change, it))


def _redoes(change: Attempt, later: Attempt) -> bool:
    if len(change.changes) != 1 or len(later.changes) != 1:
        return False
    was, now = change.changes[0].words, later.changes[0].words
    differing = [at for at, it in enumerate(was) if now[at : at + 1] != (it,)]
    return len(was) == len(now) and all(at and was[at - 1].startswith("--") for at in differing)
