"""What happens to memories."""

from __future__ import annotations

from typing import Literal

from dreamledger.domain.ledger.record import Event, Instant

Layer = Literal["episodic", "consolidated", "semantic", "directive", "reference"]
Source = Literal["user", "assistant", "tool"]
Kind = Literal["rule", "preference", "decision", "fact", "promise"]
Proposer = Literal["agent", "model", "cue"]
Form = Literal["brief", "dossier", "update", "rules"]
"""An `update` is what a continued session lacks, and `rules` are a subagent's brief."""
Mode = Literal["keyword", "hybrid"]


class ProjectNamed(Event, frozen=True):
    """A project's name is often a path, so other events know only its position.

    Text: `name`, and for a repository its `checkout` and `origin`.
    """

    wire = "memory.project_named"


class ProjectSeen(Event, frozen=True):
    """Its repository is in a new place, whose name it takes if it `moved`. Text: as above."""

    wire = "memory.project_seen"
    project: int
    moved: bool


class MemoryObserved(Event, frozen=True, omit_defaults=True):
    """Text: `text`, and any `speaker` and `origin`. An `echo` repeats what the ledger had said."""

    wire = "memory.observed"
    layer: Layer
    source: Source
    project: int | None
    echo: bool = False


class MemoryDerived(Event, frozen=True):
    """Drawn from `sources`, as of when they were `said`.

    Text: `text`, any `speaker` and `quote`.
    """

    wire = "memory.derived"
    layer: Layer
    source: Source
    project: int | None
    sources: tuple[int, ...]
    said: Instant


class MemoryLearned(MemoryDerived, frozen=True):
    """Drawn from a turn of the user's, through the gate. Text: `text`, `quote`, any `speaker`.

    If `verbatim`, its text is the user's own. If `wider`, the owner is asked to make it global.
    """

    wire = "memory.learned"
    kind: Kind
    by: Proposer
    verbatim: bool
    wider: bool


class TurnsReviewed(Event, frozen=True):
    """A model has read them for what lasts, or an agent was handed them to."""

    wire = "memory.reviewed"
    memories: tuple[int, ...]
    by: Proposer


class RulesAnnounced(Event, frozen=True):
    """The user was shown that these were learned."""

    wire = "memory.announced"
    memories: tuple[int, ...]


class MemoryFollowed(Event, frozen=True):
    """The user's turn `by` may change it, so the two are told together. Or no longer are."""

    wire = "memory.followed"
    memory: int
    by: int
    followed: bool


class MemoryRefiled(Event, frozen=True):
    """Its words now stand in the file that is the event's session. Text: `origin`."""

    wire = "memory.refiled"
    memory: int


class MemoriesRecalled(Event, frozen=True):
    """What an agent was given, best first. Text: `query`."""

    wire = "memory.recalled"
    memories: tuple[int, ...]
    scores: tuple[float, ...]
    mode: Mode


class MemoriesShown(Event, frozen=True):
    """What an agent was given without searching, which strengthens nothing. Text: any `entity`."""

    wire = "memory.shown"
    memories: tuple[int, ...]
    form: Form


class MemoryMoved(Event, frozen=True):
    wire = "memory.moved"
    memory: int
    layer: Layer
    project: int | None


class MemoryPinned(Event, frozen=True):
    wire = "memory.pinned"
    memory: int
    pinned: bool


class RuleProposed(Event, frozen=True):
    """The memory waits for the owner to make it a directive, or no longer does."""

    wire = "memory.proposed"
    memory: int
    proposed: bool


class MemoryArchived(Event, frozen=True):
    wire = "memory.archived"
    memory: int
    reason: Literal["asked", "stale", "left_its_file", "undone", "taken_back"]


class MemorySuperseded(Event, frozen=True):
    wire = "memory.superseded"
    memory: int
    by: int


class MemoriesMerged(Event, frozen=True):
    wire = "memory.merged"
    memories: tuple[int, ...]
    into: int


class MemoriesDisputed(Event, frozen=True):
    """The two contradict each other, or are no longer held to."""

    wire = "memory.disputed"
    memory: int
    rival: int
    disputed: bool


class MemoryRestored(Event, frozen=True):
    """It is active again, and stands alone."""

    wire = "memory.restored"
    memory: int


class MemoryErased(Event, frozen=True):
    wire = "memory.erased"
    memory: int


class SessionErased(Event, frozen=True):
    """What the event's session said until now is never ingested again."""

    wire = "memory.session_erased"


class IncognitoSet(Event, frozen=True):
    """For the event's session or, if it has none, for the whole ledger."""

    wire = "memory.incognito"
    on: bool
