"""The saga of a session that has ended, which nobody needs to ask for."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.record import TABLE_SESSION, CommandContext, Draft
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory import privacy
from dreamledger.domain.sagas import limits, narrative
from dreamledger.domain.sagas.events import SagaTold
from dreamledger.domain.sessions.prompts import title_of
from dreamledger.engine.operations import step
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.sagas import saga_events
from dreamledger.features.sagas.runs import Run, of_a_session
from dreamledger.features.sessions.reader import sessions_of
from dreamledger.projections.memory.exchanges import aim_in
from dreamledger.projections.sagas.episodes import Episode, episodes
from dreamledger.projections.sagas.readings import of_calls

QUIET = timedelta(hours=1)
"""After so long a session has ended, though no hook said so."""


def ended(context: Context, scanned: int = 0, looked: datetime | None = None) -> list[str]:
    """Those that have made calls and gone quiet since a look at that position and time."""
    latest: dict[str, tuple[datetime, int]] = {}
    with_calls = set()
    for at, it in context.state.memories.scan():
        if it.session and not it.session.startswith(TABLE_SESSION):
            latest[it.session] = max(it.happened, latest.get(it.session, (it.happened,))[0]), at
            with_calls.update([it.session] * (it.source == "tool" and not it.from_a_file))
    return [
        session
        for session, (when, at) in sorted(latest.items(), key=lambda it: it[1])
        if session in with_calls and context.now - when >= QUIET
        if at > scanned or looked is None or looked - when < QUIET
    ]


def tell(context: Context, names: Iterable[str]) -> list[int]:
    """The positions of the sagas. What one has told of a session is not told again."""
    return [saga for name in names for saga in _tell(context, name)]


def _tell(context: Context, session: str) -> list[int]:
    if privacy.is_incognito(context.state, session):
        return []
    erasure = identity(context.state).last_erasure
    with sessions_of(context) as sessions:
        row = sessions.index.session(session)
        view = row and sessions.view(row)
        if not (row and view):
            return []
        steps, calls = of_a_session(sessions.steps(session))
    met = [it for it in episodes(calls) if _is_worth_a_saga(it)]

    def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
        state = context.state
        ends = [steps[(it.past or it.failures[-1]).index].position or 0 for it in met]
        new = [it for it, end in zip(met, ends, strict=True) if not state.told_steps.find(end)]
        if not new or erasure != identity(state).last_erasure:
            return []
        success = new[-1].past is not None
        reading = of_calls(calls, new, success)
        turns = state.memories.find_all([it.position or 0 for it in steps]).values()
        agent = next((it.typed_to for it in turns if it.typed_to), "agent")
        tale = narrative.told(agent, success, steps, reading.story, reading.lessons)
        run = Run(steps, "dm" if any(it.audience == "dm" for it in turns) else "all")
        asked = [it.step for it in calls[: new[0].failures[0].index] if it.is_prompt]
        aim = [it for it in asked if aim_in(it.text or "")][-1:] or asked[:1]
        task = title_of(aim[0].text or "") if aim else None
        origin = saga_events.Origin(row.project, task, session, tuple(it.position for it in aim))
        return saga_events.of_a_tale(context, origin, call, run, tale)

    if not met:
        return []
    with writing(context) as writer:
        when = NoArguments(time=min(view.ended, context.now).isoformat())
        entries, _ = writer.run("saga.review", step(decide), when)
    context.stand_at(context.live.position)
    return [it.event.saga for it in entries if isinstance(it.event, SagaTold)]


def _is_worth_a_saga(episode: Episode) -> bool:
    if episode.past is None:
        return len(episode.failures) >= limits.KEPT_FAILING
    return bool(episode.fix) or episode.is_reworded
