"""The steps of a run, from a caller's log or from a session in the ledger."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import TABLE_SESSION, Audience, Seal, Texts
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.privacy import require_recording
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.sagas import limits
from dreamledger.domain.sagas.events import RunCritiqued
from dreamledger.domain.sagas.tale import RunStep
from dreamledger.domain.sessions.events import Taken, Told
from dreamledger.domain.sessions.steps import SessionStep
from dreamledger.features.domains import Context
from dreamledger.features.memory.scope import in_scope, may_see, project_named
from dreamledger.features.sessions.reader import sessions_of
from dreamledger.projections.sagas.attempts import Attempt
from dreamledger.replay.history import rows


class Run(NamedTuple):
    """`last_erasure` is the ledger's when the steps were read. `calls` are a session's steps."""

    steps: Sequence[RunStep]
    audience: Audience = "all"
    last_erasure: int | None = None
    calls: Sequence[Attempt] = ()

    def is_stale(self, context: Context) -> bool:
        """Whether it may hold words that have been erased since."""
        return self.last_erasure not in (None, identity(context.state).last_erasure)


def gather(
    context: Context,
    session: str | None,
    log: Sequence[str] | None,
    critiques: Sequence[str] | None = None,
) -> Run:
    """A session's events come first, then the log."""
    if session is None and log is None:
        raise InvalidInput("missing_argument", "A run needs log, or session.")
    log, critiques = log or (), critiques or ()
    for name, lines in (("log", log), ("critiques", critiques)):
        if len(lines) > limits.STEPS:
            size = f"{len(lines):,} lines; the limit is {limits.STEPS:,}"
            raise InvalidInput("too_large", f"{name} has {size}.")
    if sum(map(len, log)) + sum(map(len, critiques)) > limits.RUN_CHARS:
        raise InvalidInput("too_large", f"A run has at most {limits.RUN_CHARS:,} characters.")
    given = [RunStep(text) for text in log if text.strip()]
    given += [RunStep(text, "critique") for text in critiques if text.strip()]
    if any(_has_surrogate(step.text) for step in given):
        raise InvalidInput("invalid_argument", "The run is not valid Unicode. Save it as UTF-8.")
    if session is None:
        return Run(given)

    require_recording(context.state, session)
    found = deque(_steps_of(context, session), limits.STEPS)
    if not found and not log:
        raise Refused("not_found", f"Session {quoted(session)} has no events to tell of.")
    audience: Audience = "dm" if any(each == "dm" for _, each in found) else "all"
    steps, erasure = [*(step for step, _ in found), *given], identity(context.state).last_erasure
    if log or session.startswith(TABLE_SESSION):
        return Run(steps, audience, erasure)
    with sessions_of(context) as sessions:
        own, calls = of_a_session(sessions.steps(session))
    if not any(it.line is not None or it.causes for it in calls):
        return Run(steps, audience, erasure)
    return Run([*own, *(it for it in steps if it.kind == "critique")], audience, erasure, calls)


def of_a_session(steps: Iterable[SessionStep]) -> tuple[list[RunStep], list[Attempt]]:
    """What was asked, said and called. The two lists go by the same indexes."""
    told = (it for it in steps if it.kind in ("prompt", "command", "reply", "tool") and it.text)
    kept = deque(told, limits.STEPS)
    return (
        [RunStep(it.text or "", "step", it.position, it.ended) for it in kept],
        [Attempt(index, it) for index, it in enumerate(kept)],
    )


def _has_surrogate(text: str) -> bool:
    return not text.isascii() and text.encode(errors="ignore").decode() != text


def _steps_of(context: Context, session: str) -> Iterator[tuple[RunStep, Audience]]:
    mark = b'"session":' + msgspec.json.encode(session)
    may_read = in_scope(context, project_named(context, None))
    for position, _, record in rows(context.ports.store, 0, context.live.position):
        if mark not in record:
            continue
        seal, _, text_part = chain.unseal(position, record)
        if seal.session != session or (seal.text and not text_part):
            continue
        texts = chain.read_texts(seal, text_part)
        if memory := context.state.memories.find(position):
            if may_read(memory) and not memory.drawn_from:
                yield RunStep(texts["text"], "step", position), seal.audience
        elif seal.type == RunCritiqued.wire:
            if "text" in texts and all(map(may_read, _memories(context, seal.causes))):
                yield RunStep(texts["text"], "critique", position), seal.audience
        elif _is_a_step(context, seal):
            yield RunStep(_in_words(context, seal, texts), "step", position), seal.audience


def _is_a_step(context: Context, seal: Seal) -> bool:
    """What a session was told came from other sessions, and is no part of its story."""
    if not seal.type.startswith("session."):
        return not seal.type.startswith(("memory.", "saga.", "dream."))
    it = context.schema.decode(seal)
    return isinstance(it, Taken) and not isinstance(it, Told) and may_see(context, it.project)


def _memories(context: Context, positions: Sequence[int]) -> Iterable[Memory]:
    return context.state.memories.find_all(positions).values()


def _in_words(context: Context, seal: Seal, texts: Texts) -> str:
    what = context.schema.summary(context.schema.decode(seal)) or seal.type
    return ": ".join([what, *texts.values()])
