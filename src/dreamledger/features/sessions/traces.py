"""Recording traces. A trace belongs to its conversation, or else is a session of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions.events import Joined
from dreamledger.engine.operations import step
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Said
from dreamledger.features.sessions.capture import Capture


class Trace(NamedTuple):
    """What one request holds of it. Its spans may come in several, the outermost last."""

    id: str
    conversation: str | None
    steps: Sequence[Said]


def receive(context: Context, traces: Sequence[Trace]) -> None:
    if context.role == "player" or not context.port(Policy).may_write(context.role, "episodic"):
        raise Refused("forbidden", f"The {context.role} may not record a session.")
    if not any(it.steps or it.conversation for it in traces):
        return
    with writing(context) as writer:
        for trace in traces:
            state = context.state
            joined = state.joined_traces.find(trace.id)
            session = joined or trace.conversation or trace.id
            if privacy.is_incognito(state, session):
                continue
            if trace.conversation and not joined and session != trace.id:
                drafts = [Draft(Joined(trace.id), session=session)]
                writer.run("session.record", step(lambda *_, it=drafts: it), NoArguments())
            Capture(context).take(writer, [replace(it, session=session) for it in trace.steps])
