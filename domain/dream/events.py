"""What happens in a dream. The changes themselves are the events of other domains."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Event, Instant


class DreamStarted(Event, frozen=True):
    """`subject` is `memory`, or a tree's id. `began` is by the real clock."""

    wire = "dream.started"
    subject: str
    began: Instant


class ChangeMade(Event, frozen=True, omit_defaults=True):
    """The rest of its command is the change. `marks` name it, so that no dream makes it again."""

    wire = "dream.changed"
    dream: int
    kind: str
    reason: str
    subjects: tuple[int, ...]
    marks: tuple[str, ...] = ()
    before: str | None = None
    after: str | None = None
    model: str | None = None


class DreamFinished(Event, frozen=True, omit_defaults=True):
    """`scanned` is the last position that the dream looked at. `more` was left for the next.

    `edition` is that of the rules by which it dreamed.
    """

    wire = "dream.finished"
    dream: int
    scanned: int
    energy: int = 0
    more: bool = False
    edition: int = 0


class ModelsAsked(Event, frozen=True):
    """What a dream spent of the day's caps, on a `day` by the real clock."""

    wire = "dream.spent"
    day: str
    calls: int
    tokens: int


class ChangeUndone(Event, frozen=True):
    """The rest of its command reverses the change, as far as later writes have left it."""

    wire = "dream.undone"
    change: int
