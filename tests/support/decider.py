"""Given, when, then: decisions against a state, with no store."""

from datetime import timedelta

import msgspec

from dreamledger.domain.ledger.record import CommandContext, Seal, event_id
from dreamledger.domain.ledger.schema import Schema
from dreamledger.features.domains import BUILT_IN
from support.ledgers import START

SCHEMA = Schema(BUILT_IN)
COMMAND = "0123456789"


class Story:
    """Each `when` decides on the state that the ones before it left, and gives its events."""

    def __init__(self):
        self.state, self.position, self.now = SCHEMA.state(), 0, START

    def after(self, **span):
        self.now += timedelta(**span)
        return self

    @property
    def last_id(self):
        return event_id(self.position, COMMAND)

    def when(self, decide, role="owner"):
        """`decide` takes the state and the occasion."""
        drafts = decide(self.state, CommandContext(role, self.now, COMMAND, self.position + 1))
        return [self._record(draft, role) for draft in drafts]

    def _record(self, draft, role):
        self.position += 1
        seal = Seal(
            type=draft.event.wire,
            version=draft.event.version,
            format=1,
            position=self.position,
            prev="",
            command=COMMAND,
            role=role,
            session=draft.session,
            audience=draft.audience,
            causes=draft.causes,
            recorded=self.now,
            happened=self.now,
            data=msgspec.Raw(msgspec.json.encode(draft.event)),
        )
        event = SCHEMA.decode(seal)
        self.state.evolve(event, seal)
        return event
