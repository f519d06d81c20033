"""Memories as they stand. Their words stay in the ledger, at each memory's position."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Audience, Stamp, event_id
from dreamledger.domain.ledger.shelf import Index, Shelf
from dreamledger.domain.ledger.state import Evolve, State
from dreamledger.domain.memory import events
from dreamledger.domain.memory.events import Layer, Proposer, Source
from dreamledger.domain.memory.strength import Strength, reviewed

Status = Literal["active", "disputed", "merged", "superseded", "archived", "erased"]

EVERY_SESSION = ""
FILE_SESSION = "file:"
_BLOCK_BITS, _PROJECT_SHIFT = 5, 30
_GIVEN_KEPT = 500
_OPENING, _CLOSING, _TALKS = 3, 11, 6


class Project(Struct, frozen=True, gc=False, omit_defaults=True):
    id: str
    seen: tuple[int, ...] = ()
    """The later events that say where its repository is."""
    renamed: int | None = None
    """The one of them that has its name now."""


class Memory(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """Other memories are named by position."""

    id: str
    layer: Layer
    source: Source
    session: str | None
    project: int | None
    happened: datetime
    audience: Audience = "all"
    status: Status = "active"
    echo: bool = False
    recalls: int = 0
    first_given: int = 0
    strength: Strength | None = None
    pinned: bool = False
    proposed: bool = False
    archived_as: str | None = None
    successor: int | None = None
    """What it was merged into, or superseded by."""
    drawn_from: tuple[int, ...] = ()
    members: tuple[int, ...] = ()
    """What was merged into it."""
    spread: int = 1
    """The sessions that say so of their own accord."""
    rivals: tuple[int, ...] = ()
    replaced: tuple[int, ...] = ()
    """What it has superseded."""
    repeated: datetime | None = None
    """When one of its members last said so."""
    tended: datetime | None = None
    """When it was last moved or restored, or drawn from its source."""
    of_a_run: bool = False
    """An agent or a program said it in the course of a run. It is recalled, but is no fact."""
    typed_to: str | None = None
    """The harness that the user typed it to, or an empty name if that is not known."""
    answer: int | None = None
    """The agent's last reply to it."""
    read_by: Proposer | None = None
    """Who has read it for what lasts."""
    lessons: tuple[int, ...] = ()
    """What has been learned from it."""
    learned_by: Proposer | None = None
    verbatim: bool = False
    wider: bool = False
    """It holds in its project, and waits for the owner to make it global."""
    later: tuple[int, ...] = ()
    """Turns of the user's that may change it."""
    filed: int | None = None
    """The event that names its file, if that is not the one that it came from."""

    @property
    def from_a_file(self) -> bool:
        return (self.session or "").startswith(FILE_SESSION)

    @property
    def is_the_users_turn(self) -> bool:
        return self.source == "user" and not (self.drawn_from or self.echo or self.from_a_file)

    @property
    def last_said(self) -> datetime:
        return self.repeated or self.happened

    @property
    def current(self) -> bool:
        return self.status in ("active", "disputed")


class Privacy(Struct, frozen=True, gc=False):
    """The spans in which a session was incognito, the last perhaps unended; and its erasure."""

    incognito: tuple[tuple[datetime, datetime | None], ...] = ()
    erased: datetime | None = None

    @property
    def on(self) -> bool:
        return bool(self.incognito) and self.incognito[-1][1] is None


class MemoryState(State):
    projects: Shelf[int, Project]
    memories: Shelf[int, Memory]
    privacy: Shelf[str, Privacy]
    notable: Index[int, int]
    """The project, or 0, of each memory that has ever been more than a raw turn."""
    by_project: Index[int, int]
    """Which of each 32 positions have ever been a project's memories, as bits. See `of_project`."""
    unannounced: Index[int, bool]
    """For each rule that has been learned or overruled, whether the user has yet to be shown."""
    announced: Index[str, tuple[int, ...]]
    """The rules that each session's user was last shown."""
    given: Index[str, tuple[int, ...]]
    """What each session has been told since its last whole brief."""
    talks: Index[str, tuple[int, ...]]
    """The first and the last few turns that the user typed in each session."""
    last_talks: Index[int, tuple[tuple[datetime, str], ...]]
    """For each project, the sessions in which the user typed last, and when."""


def _file(state: MemoryState, position: int, project: int | None) -> None:
    key = (project or 0) << _PROJECT_SHIFT | position >> _BLOCK_BITS
    state.by_project[key] = (state.by_project.find(key) or 0) | 1 << position % 32


def of_project(state: MemoryState, project: int, upto: int) -> Iterator[int]:
    """The positions of the memories that have ever been in it, or with 0 global; latest first."""
    first = project << _PROJECT_SHIFT
    for key, bits in state.by_project.scan(first | upto >> _BLOCK_BITS, reverse=True):
        if key < first:
            return
        start = key - first << _BLOCK_BITS
        yield from (
            at for at in range(min(start + 31, upto), start - 1, -1) if bits >> at - start & 1
        )


def group(state: MemoryState, position: int, memory: Memory) -> dict[int, Memory]:
    """A memory and all that stand behind it: what was merged in, and what they were drawn from."""
    found, waiting = {position: memory}, [*memory.members, *memory.drawn_from]
    while waiting:
        more = state.memories.find_all([each for each in waiting if each not in found])
        found |= more
        waiting = [each for it in more.values() for each in (*it.members, *it.drawn_from)]
    return found


def _supported(state: MemoryState, position: int, memory: Memory) -> Memory:
    """Once a memory has been given to an agent, only the user's saying it again is support."""
    behind = group(state, position, memory)
    given = min((it.first_given for it in behind.values() if it.first_given), default=0)
    support = [
        it
        for at, it in behind.items()
        if not (it.drawn_from or it.echo or it.status == "erased")
        and (it.source == "user" or not given or at < given)
    ]
    latest = max((it.happened for it in support), default=memory.happened)
    return replace(
        memory,
        spread=max(len({it.session or it.happened.date() for it in support}), 1),
        repeated=latest if latest > memory.happened else None,
    )


def _change(state: MemoryState, position: int, **fields: Any) -> None:
    if memory := state.memories.find(position):
        memory = replace(memory, **fields)
        if "members" in fields:
            memory = _supported(state, position, memory)
        if memory.pinned or memory.rivals or memory.proposed or memory.layer != "episodic":
            state.notable[position] = memory.project or 0
        state.memories[position] = memory


def _set_status(
    state: MemoryState,
    position: int,
    status: Status,
    successor: int | None = None,
    archived_as: str | None = None,
) -> None:
    """Leaving a status ends the disputes and the merge that went with it."""
    memory = state.memories.find(position)
    if memory is None or memory.status == "erased":
        return
    for rival in memory.rivals:
        _set_rival(state, rival, position, False)
    _change(state, position, status=status, successor=successor, archived_as=archived_as, rivals=())
    into = memory.successor if memory.status == "merged" else None
    if into and (survivor := state.memories.find(into)):
        _change(state, into, members=tuple(each for each in survivor.members if each != position))


def _set_rival(state: MemoryState, position: int, rival: int, disputed: bool) -> None:
    if (memory := state.memories.find(position)) and memory.current:
        rivals = tuple(each for each in memory.rivals if each != rival) + (rival,) * disputed
        _change(state, position, rivals=rivals, status="disputed" if rivals else "active")


def _project_named(state: MemoryState, event: events.ProjectNamed, stamp: Stamp) -> None:
    state.projects[stamp.position] = Project(event_id(stamp.position, stamp.command))


def _project_seen(state: MemoryState, event: events.ProjectSeen, stamp: Stamp) -> None:
    if was := state.projects.find(event.project):
        renamed = stamp.position if event.moved else was.renamed
        state.projects[event.project] = Project(was.id, (*was.seen, stamp.position), renamed)


def _observed(state: MemoryState, event: events.MemoryObserved, stamp: Stamp) -> None:
    at = stamp.position
    state.memories[at] = Memory(
        f"{at}-{stamp.command}",
        event.layer,
        event.source,
        stamp.session,
        event.project,
        stamp.happened,
        stamp.audience,
        "active",
        event.echo,
    )
    _file(state, at, event.project)
    if event.layer != "episodic":
        state.notable[at] = event.project or 0


def heard(
    state: MemoryState, stamp: Stamp, source: Source, project: int | None, typed_to: str | None
) -> None:
    """A session's turn is an episodic memory."""
    id = event_id(stamp.position, stamp.command)
    state.memories[stamp.position] = Memory(
        id,
        "episodic",
        source,
        stamp.session,
        project,
        stamp.happened,
        stamp.audience,
        of_a_run=typed_to is None,
        typed_to=typed_to,
    )
    _file(state, stamp.position, project)
    if typed_to is not None and stamp.session:
        turns = state.talks.find(stamp.session) or ()
        state.talks[stamp.session] = (
            *turns[:_OPENING],
            *turns[_OPENING:][-_CLOSING:],
            stamp.position,
        )
        latest = state.last_talks.find(project or 0) or ()
        others = [it for it in latest if it[1] != stamp.session]
        when = max(
            it[0] for it in (*latest, (stamp.happened, stamp.session)) if it[1] == stamp.session
        )
        state.last_talks[project or 0] = tuple(sorted([*others, (when, stamp.session)]))[-_TALKS:]


def answered(state: MemoryState, stamp: Stamp) -> None:
    """The agent's last reply to a turn is its answer."""
    if talk := state.talks.find(stamp.session or ""):
        turn = state.memories.find(talk[-1])
        if turn and turn.happened <= stamp.happened:
            state.memories[talk[-1]] = replace(turn, answer=stamp.position)


def _told(state: MemoryState, stamp: Stamp, memories: tuple[int, ...]) -> None:
    if stamp.session:
        before = state.given.find(stamp.session) or ()
        state.given[stamp.session] = tuple(dict.fromkeys(before + memories))[-_GIVEN_KEPT:]


def _derived(state: MemoryState, event: events.MemoryDerived, stamp: Stamp) -> None:
    state.memories[stamp.position] = Memory(
        event_id(stamp.position, stamp.command),
        event.layer,
        event.source,
        stamp.session,
        event.project,
        event.said,
        stamp.audience,
        drawn_from=event.sources,
    )
    _file(state, stamp.position, event.project)
    _change(state, stamp.position, members=(), tended=stamp.happened)


def _learned(state: MemoryState, event: events.MemoryLearned, stamp: Stamp) -> None:
    _derived(state, event, stamp)
    at = stamp.position
    _change(state, at, learned_by=event.by, verbatim=event.verbatim, wider=event.wider)
    for position, turn in state.memories.find_all(event.sources).items():
        read_by = turn.read_by or (None if event.by == "cue" else event.by)
        _change(state, position, lessons=(*turn.lessons, at), read_by=read_by)
    if event.layer == "directive":
        state.unannounced[at] = True
    _told(state, stamp, (at,))


def _reviewed(state: MemoryState, event: events.TurnsReviewed, stamp: Stamp) -> None:
    for position, memory in state.memories.find_all(event.memories).items():
        _change(state, position, read_by="model" if memory.read_by == "model" else event.by)


def _announced(state: MemoryState, event: events.RulesAnnounced, stamp: Stamp) -> None:
    state.unannounced.update(dict.fromkeys(event.memories, False))
    state.announced[stamp.session or EVERY_SESSION] = event.memories


def _followed(state: MemoryState, event: events.MemoryFollowed, stamp: Stamp) -> None:
    if memory := state.memories.find(event.memory):
        others = tuple(it for it in memory.later if it != event.by)
        _change(state, event.memory, later=others + (event.by,) * event.followed)


def _proposed(state: MemoryState, event: events.RuleProposed, stamp: Stamp) -> None:
    _change(state, event.memory, proposed=event.proposed)
    if not event.proposed:
        _change(state, event.memory, wider=False)


def _refiled(state: MemoryState, event: events.MemoryRefiled, stamp: Stamp) -> None:
    _change(state, event.memory, session=stamp.session, filed=stamp.position)


def _recalled(state: MemoryState, event: events.MemoriesRecalled, stamp: Stamp) -> None:
    _told(state, stamp, event.memories)
    for rank, position in enumerate(event.memories):
        if memory := state.memories.find(position):
            state.memories[position] = replace(
                memory,
                recalls=memory.recalls + 1,
                first_given=memory.first_given or stamp.position,
                strength=reviewed(memory.strength, stamp.happened, rank),
            )


def _shown(state: MemoryState, event: events.MemoriesShown, stamp: Stamp) -> None:
    if event.form == "brief" and stamp.session:
        state.given[stamp.session] = ()
    if event.form != "rules":
        _told(state, stamp, event.memories)
    for position, memory in state.memories.find_all(event.memories).items():
        if not memory.first_given:
            state.memories[position] = replace(memory, first_given=stamp.position)


def _merged(state: MemoryState, event: events.MemoriesMerged, stamp: Stamp) -> None:
    for position in event.memories:
        _set_status(state, position, "merged", event.into)
    if survivor := state.memories.find(event.into):
        _change(state, event.into, members=survivor.members + event.memories)


def _moved(state: MemoryState, event: events.MemoryMoved, stamp: Stamp) -> None:
    _change(state, event.memory, layer=event.layer, project=event.project, tended=stamp.happened)
    _file(state, event.memory, event.project)
    memory = state.memories.find(event.memory)
    if memory and memory.learned_by == "cue" and event.layer == "directive":
        state.unannounced[event.memory] = True


def _superseded(state: MemoryState, event: events.MemorySuperseded, stamp: Stamp) -> None:
    _set_status(state, event.memory, "superseded", event.by)
    if successor := state.memories.find(event.by):
        _change(state, event.by, replaced=(*successor.replaced, event.memory))
        old = state.memories.find(event.memory)
        if successor.learned_by and old and old.layer == "directive":
            state.unannounced[event.memory] = not state.unannounced.find(event.memory)


def _restored(state: MemoryState, event: events.MemoryRestored, stamp: Stamp) -> None:
    _set_status(state, event.memory, "active")
    _change(state, event.memory, tended=stamp.happened)


def _disputed(state: MemoryState, event: events.MemoriesDisputed, stamp: Stamp) -> None:
    _set_rival(state, event.memory, event.rival, event.disputed)
    _set_rival(state, event.rival, event.memory, event.disputed)


def _session_erased(state: MemoryState, event: events.SessionErased, stamp: Stamp) -> None:
    if session := stamp.session:
        was = state.privacy.find(session) or Privacy()
        state.privacy[session] = replace(was, erased=stamp.happened)


def _incognito(state: MemoryState, event: events.IncognitoSet, stamp: Stamp) -> None:
    session = stamp.session or EVERY_SESSION
    was = state.privacy.find(session) or Privacy()
    spans = was.incognito
    if event.on:
        spans = (*spans, (stamp.happened, None))
    elif was.on:
        spans = (*spans[:-1], (spans[-1][0], stamp.happened))
    state.privacy[session] = replace(was, incognito=spans)


EVOLVE: Evolve = {
    events.ProjectNamed: _project_named,
    events.ProjectSeen: _project_seen,
    events.MemoryObserved: _observed,
    events.MemoryDerived: _derived,
    events.MemoriesRecalled: _recalled,
    events.MemoriesShown: _shown,
    events.MemoryMoved: _moved,
    events.MemoryPinned: lambda s, e, _: _change(s, e.memory, pinned=e.pinned),
    events.RuleProposed: _proposed,
    events.MemoryLearned: _learned,
    events.TurnsReviewed: _reviewed,
    events.RulesAnnounced: _announced,
    events.MemoryFollowed: _followed,
    events.MemoryRefiled: _refiled,
    events.MemoryArchived: lambda s, e, _: _set_status(s, e.memory, "archived", None, e.reason),
    events.MemorySuperseded: _superseded,
    events.MemoriesMerged: _merged,
    events.MemoriesDisputed: _disputed,
    events.MemoryRestored: _restored,
    events.MemoryErased: lambda s, e, _: _set_status(s, e.memory, "erased"),
    events.SessionErased: _session_erased,
    events.IncognitoSet: _incognito,
}
