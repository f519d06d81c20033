"""What happens in a session. A step is known by the position of the event that begins it."""

from __future__ import annotations

from typing import ClassVar, Literal

from dreamledger.domain.ledger.record import Event

Harness = Literal["claude-code", "codex"]
Form = Literal["text", "json", "description"]
"""How an answer is written. A re-run cannot give back one that is only described."""


class Taken(Event, frozen=True, kw_only=True, omit_defaults=True):
    """A step. One that is found late stands `before` another, and a re-run's `repeats` one."""

    project: int | None = None
    parent: int | None = None
    """The call that it was taken inside."""
    agent: str | None = None
    """The harness's id for the subagent that took it."""
    before: int | None = None
    repeats: int | None = None


class Turn(Taken, frozen=True, kw_only=True):
    """A step whose words are an episodic memory too, if they are `remembered`."""

    layer: ClassVar[Literal["episodic"]] = "episodic"
    remembered: bool = True

    @property
    def source(self) -> Literal["user", "assistant", "tool"]:
        return "tool"

    @property
    def typed(self) -> bool:
        """Whether the user typed it to a harness. All else is the run's own."""
        return False


class Prompted(Turn, frozen=True, kw_only=True):
    """A `program` recorded it, or else a harness did. Text: `text`, and any `speaker`."""

    wire = "session.prompted"
    by: Literal["user", "agent", "script"] = "user"
    program: bool = False
    harness: Harness | None = None

    @property
    def source(self) -> Literal["user", "assistant"]:
        return "user" if self.by == "user" else "assistant"

    @property
    def typed(self) -> bool:
        return self.by == "user" and not self.program


class Replied(Turn, frozen=True, kw_only=True):
    """Text: `text`, and any `speaker`."""

    wire = "session.replied"

    @property
    def source(self) -> Literal["assistant"]:
        return "assistant"


class Noticed(Turn, frozen=True, kw_only=True):
    """What the harness told the agent, such as that a background task has ended. Text: `text`."""

    wire = "session.noticed"


class ToolCalled(Turn, frozen=True, kw_only=True):
    """If `pending`, its program will say how it ends.

    Text: the arguments as `text`, the tool as `speaker`, and any `folder` and `files`.
    """

    wire = "session.tool_called"
    pending: bool = False


class ToolReturned(Turn, frozen=True, kw_only=True):
    """`ok` is null if the harness did not say. `started` is a subagent that the call began.

    Text: the result as `text`, and the tool as `speaker`.
    """

    wire = "session.tool_returned"
    call: int | None = None
    ok: bool | None = True
    milliseconds: int | None = None
    form: Form = "text"
    started: str | None = None


class ModelCalled(Taken, frozen=True, kw_only=True):
    """`tokens_in` includes `tokens_cached`. Text: the model as `speaker`; any `text`, `input`."""

    wire = "session.model_called"
    ok: bool = True
    milliseconds: int | None = None
    form: Form = "text"
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    tokens: int = 0


class Compacted(Taken, frozen=True, kw_only=True):
    """The harness put a summary in the place of the conversation. Text: any `text`."""

    wire = "session.compacted"


class Told(Taken, frozen=True, kw_only=True):
    """Exactly what a hook injected. `of` is the event that gave its memories. Text: `text`."""

    wire = "session.told"
    of: int | None = None


class ValuesSet(Taken, frozen=True, kw_only=True):
    """A program's own state. Text: `text`, a JSON object that is merged into the earlier ones."""

    wire = "session.values_set"


class Branched(Event, frozen=True):
    """The event's session goes on from `parent`, whose steps it shares `upto` a position."""

    wire = "session.branched"
    parent: str
    how: Literal["fork", "rerun"]
    upto: int | None = None


class Confirmed(Event, frozen=True):
    """The transcript holds what a hook captured at `step`, and may know how the call ended."""

    wire = "session.confirmed"
    step: int
    ok: bool | None = None


class Joined(Event, frozen=True):
    """The steps of a `trace` are the session's, even those that came before that was known."""

    wire = "session.joined"
    trace: str
