"""`bisect` and `why`, on the values that a program has set in a session."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.sessions.values import Values, merged, under
from dreamledger.features.domains import Context
from dreamledger.features.sessions.reader import Sessions, sessions_of
from dreamledger.projections.changes import Change
from dreamledger.projections.sessions.rows import SessionRow, StepRow
from dreamledger.replay.bisect import Bisection, Span, condition_in, holds, misfit
from dreamledger.replay.fold import Step
from dreamledger.replay.history import view_at
from dreamledger.replay.why import Explanation

_CAUSES = ("prompt", "reply", "model", "tool")


class _Setting(NamedTuple):
    row: StepRow
    before: Values
    after: Values


def _settings(sessions: Sessions, session: SessionRow) -> Iterator[_Setting]:
    values: Values = {}
    for row in sessions.index.of_kind(session.id, sessions.within, "set"):
        if text := sessions.reader.step(row).text:
            before, values = values, merged(values, msgspec.json.decode(text))
            yield _Setting(row, before, values)


def _step(context: Context, setting: _Setting, path: str) -> Step:
    before, after = under(setting.before, path), under(setting.after, path)
    names = [it for it in before | after if before.get(it) != after.get(it)]
    was, now = ({it: side.get(it) for it in names} for side in (before, after))
    change = Change("value", setting.row.session, was, now)
    return Step(view_at(context.ports.store, setting.row.position), [change])


def _unknown(path: str, session: str, settings: list[_Setting]) -> Refused:
    paths = sorted({name for it in settings for name in it.after})
    hint = did_you_mean(path, paths) or (f" It has {', '.join(paths[:20])}." if paths else "")
    return Refused("not_found", f"Session {quoted(session)} has set no {quoted(path)}.{hint}")


def bisect_values(context: Context, name: str, condition: str) -> Bisection:
    subject, field, sign, wanted = condition_in(condition)
    path = f"{subject}.{field}".lstrip(".")
    with sessions_of(context) as sessions:
        settings = list(_settings(sessions, session := sessions.named(name)))
        given = [it.after[path] for it in settings if path in it.after]
        if not given:
            raise _unknown(path, session.id, settings)
        if all(advice := [misfit(it, sign, wanted) for it in given]):
            raise InvalidInput("invalid_argument", f"The value {path} {advice[-1]}.")
        spans, first = list[Span](), None
        for setting in settings:
            held = bool(spans) and spans[-1].end is None
            if held != (path in setting.after and holds(setting.after[path], sign, wanted)):
                at, first = setting.row.position, first or setting
                spans.append(Span(spans.pop().start, at) if held else Span(at, None))
        if first is None:
            return Bisection(None, None, [], False)
        cause = sessions.index.before(first.row, _CAUSES)
        after = sessions.reader.step(cause) if cause else None
    return Bisection(spans[0].start, _step(context, first, path), spans, not spans[-1].end, after)


def why_value(context: Context, name: str, path: str, limit: int) -> Explanation:
    """Each change, after the step that led to it."""
    with sessions_of(context) as sessions:
        settings = list(_settings(sessions, session := sessions.named(name)))
        changes = [it for it in settings if under(it.before, path) != under(it.after, path)]
        if not changes:
            raise _unknown(path, session.id, settings)
        steps: dict[int, Step] = {}
        for setting in changes[len(changes) - min(limit, len(changes)) :]:
            cause = sessions.index.before(setting.row, _CAUSES)
            for at in filter(None, (cause.position, cause.ended) if cause else ()):
                if at <= context.position:
                    steps[at] = Step(view_at(context.ports.store, at), [])
            steps[setting.row.position] = _step(context, setting, path)
    now = under(settings[-1].after, path)
    return Explanation("value", path, now, len(changes), [steps[at] for at in sorted(steps)])
