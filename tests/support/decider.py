"""Given, when, then: pure decisions against a state, with no store.

    given(OBSERVED, pin(1)).when(archive(1)).then_refused("pinned")

A decision takes the state and the command's context, and returns drafts. Events stand at positions
1, 2 and so on, in the order in which they are given.
"""

from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter

import msgspec

from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.domain.ledger.record import CommandContext, Draft, Event, Seal, event_id
from dreamledger.domain.ledger.schema import Schema
from dreamledger.features.domains import BUILT_IN
from support.ledgers import START

SCHEMA = Schema(BUILT_IN)
COMMAND = "0123456789"


def id_at(position):
    return event_id(position, COMMAND)


def given(*history):
    return Story().given(*history)


class Story:
    """Each decision meets the state that all before it left."""

    def __init__(self):
        self.state, self.position, self.now = SCHEMA.state(), 0, START

    def given(self, *history):
        """Events, drafts, decisions that the owner has made, and spans of time that have passed."""
        for step in history:
            if isinstance(step, timedelta):
                self.now += step
            elif isinstance(step, Event | Draft):
                self._record(step if isinstance(step, Draft) else Draft(step), "owner")
            else:
                self.when(step).accepted()
        return self

    def when(self, decide, role="owner"):
        call = CommandContext(role, self.now, COMMAND, self.position + 1)
        try:
            drafts = decide(self.state, call)
        except DreamledgerError as error:
            return Outcome([], error)
        return Outcome([self._record(draft, role) for draft in drafts])

    def _record(self, draft, role):
        """The state is given the event as it would be read back, not as it was drafted."""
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
        return msgspec.structs.replace(draft, event=event)


@dataclass
class Outcome:
    drafts: list[Draft]
    refusal: DreamledgerError | None = None

    def accepted(self):
        """Its events. A refusal is raised."""
        if self.refusal:
            raise self.refusal
        return [draft.event for draft in self.drafts]

    def then(self, *expected):
        """Exactly these, in order. Each is an event, a class of event, or a whole draft."""
        assert len(self.accepted()) == len(expected), self.accepted()
        for draft, wanted in zip(self.drafts, expected, strict=True):
            found = draft if isinstance(wanted, Draft) else draft.event
            assert (type(found) if isinstance(wanted, type) else found) == wanted

    def then_nothing(self):
        assert self.accepted() == []

    def then_refused(self, code, saying=""):
        assert self.refusal, f"It was accepted, with {self.accepted()}"
        assert self.refusal.code == code, self.refusal.message
        assert saying in self.refusal.message


def like(shape, **fields):
    """For `then`: any event of that class with these fields. Dots are written as in vitals__hp."""
    return _Like(shape, fields)


@dataclass(eq=False)
class _Like:
    shape: type
    fields: dict

    def __eq__(self, event):
        return type(event) is self.shape and all(
            attrgetter(name.replace("__", "."))(event) == value
            for name, value in self.fields.items()
        )
