"""Operations that give memories out. Each records what it gave, unless told to peek."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, Query, about
from dreamledger.domain.ledger.errors import InvalidInput, StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.memory import commands, limits, privacy
from dreamledger.domain.memory.commands import Asker
from dreamledger.domain.memory.events import MemoriesRecalled, Mode
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.progress.commands import alert
from dreamledger.domain.sagas.commands import Agent
from dreamledger.engine.operations import EVERYONE, Operations, step, writes
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.operations import InLayer, InProject
from dreamledger.features.memory.ports import Scope
from dreamledger.features.progress.badges import with_badge
from dreamledger.projections.memory import brief
from dreamledger.projections.memory.brief import Brief
from dreamledger.projections.memory.views import Hit, MemoryView

_LATELY, _LOOK_BACK = 5, 500
_REMINDER_BUDGET = 3000


class Asking(Arguments, frozen=True, kw_only=True):
    project: InProject = None
    peek: Annotated[bool, about("Record nothing.")] = False
    session: Annotated[Handle | None, about("The conversation that is asking.")] = None


class Recall(Asking, frozen=True):
    query: Annotated[Query, about("Words or a question. Nothing in it is syntax.")]
    limit: Annotated[int, Meta(ge=0, le=limits.HITS), about("The most hits to give.")] = 10
    layer: InLayer = None
    explain: Annotated[bool, about("Show the factors of each score.")] = False


class AskBrief(Asking, frozen=True):
    budget: Annotated[
        int, Meta(ge=100, le=10**7), about("The most characters, counting four for each token.")
    ] = 9800
    agent: Annotated[Agent | None, about("Only this agent's stance and lessons.")] = None
    task: Annotated[
        Query | None, about("What comes next, to pick the lessons that bear on it.")
    ] = None


class AskDossier(Asking, frozen=True):
    entity: Annotated[Label, about("The name of a person, a place or a thing.")]
    limit: Annotated[Count, about("The most memories in each part.")] = 10


class Remind(Asking, frozen=True):
    prompt: Annotated[Query, about("What the user has just said.")]


class Recalled(Struct, frozen=True):
    """`notice` says so if the project matched nothing."""

    hits: list[Hit]
    mode: Mode
    notice: str | None = None


class Dossier(Struct, frozen=True, kw_only=True):
    """`former` is what was superseded or archived. Each part has the latest first."""

    entity: str
    count: int
    sessions: int
    first: datetime | None
    last: datetime | None
    known: list[MemoryView]
    disputed: list[MemoryView]
    former: list[MemoryView]
    mentions: list[MemoryView]
    said: list[MemoryView]
    notice: str | None = None


def _project(context: Context, command: Asking) -> int | None:
    scope.check_session(context, command.session, writing=False)
    return scope.project_named(context, command.project)


def _record(
    context: Context, op: str, command: Asking, drafts: Callable[[Context, Asker], list[Draft]]
) -> Sequence[Entry]:
    """The events of the command, which on a retry are those of its first time."""
    silent = command.peek or context.in_the_past or context.role == "player"
    if silent or privacy.is_incognito(context.state, command.session):
        return ()
    asker = command.session, _project(context, command)

    def decide(context: Context, _: Asking, call: CommandContext) -> list[Draft]:
        given, badge = (
            drafts(context, asker) + scope.following(context, command.project),
            op.removeprefix("memory.").replace("remind", "recall"),
        )
        if given or badge == "brief":
            return with_badge(context, given, badge, call.position)
        return []

    decision = step(decide)
    try:
        return commit(context, op, decision, command)
    except StorageError as error:
        if error.code != "read_only":
            raise
        raise StorageError(error.code, f"{error.message} With peek, nothing is written.") from None


def _recall(context: Context, command: Recall) -> Recalled:
    from dreamledger.features.memory.search import search

    within = Scope(context.position, _project(context, command), command.layer)
    found, mode = search(context, command.query, within, command.limit)
    matches = {match.position: match for match in found}
    scores = {match.position: match.score for match in found}

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        return commands.recall(context.state, command.query, scores, mode, asker)

    for entry in _record(context, "memory.recall", command, drafts) if found else ():
        if isinstance(event := entry.event, MemoriesRecalled):
            scores, mode = dict(zip(event.memories, event.scores, strict=True)), event.mode
    hits = []
    for position, score in scores.items():
        memory, match = context.state.memories.find(position), matches.get(position)
        assert memory is not None
        view, passage = scope.view(context, position, memory), None
        if match and match.is_own and view.text:
            passage = view.text[match.passage.start : match.passage.end]
        hits.append(
            Hit(
                **asdict(view),
                score=score,
                passage=None if passage == view.text else passage,
                factors=match.explained() if match and command.explain else None,
            )
        )
    return Recalled(hits, mode, scope.notice_of(context, command.project))


def _brief(context: Context, command: AskBrief) -> Brief:
    from dreamledger.features.progress.brief import slipping
    from dreamledger.features.sagas.brief import lessons, stances

    state, policy, project = context.state, context.port(Policy), _project(context, command)
    allowed = scope.in_scope(context, project)
    positions = [
        at for at, owner in state.notable.scan() if project is None or owner in (0, project)
    ]
    notable = [pair for pair in state.memories.find_all(positions).items() if allowed(pair[1])]
    turns = (
        (position, memory)
        for position, memory in islice(state.memories.scan(reverse=True), _LOOK_BACK)
        if (memory.layer, memory.source, memory.of_a_run) == ("episodic", "user", False)
        and allowed(memory)
    )
    recent = islice(turns, _LATELY * policy.of["episodic"].in_brief)
    learned, taken = lessons(context, notable, command.agent, command.task)
    notable = [pair for pair in notable if pair[0] not in taken]
    pressing = [slipping(context), stances(context, command.agent, project), learned]
    sections = brief.sections(notable, recent, pressing, context.texts_at, policy, context.now)
    composed, given = brief.compose(sections, command.budget)

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        owed = alert(context.state, context.now)
        alerts = [owed[item.id] for item in composed.items if item.id in owed]
        return alerts + commands.show(context.state, "brief", None, given, asker)

    _record(context, "memory.brief", command, drafts)
    return replace(composed, notice=scope.notice_of(context, command.project))


def _dossier(context: Context, command: AskDossier) -> Dossier:
    from dreamledger.features.memory.indexes import keyword_index
    from dreamledger.projections.memory.terms import phrase_terms

    phrase, project = phrase_terms(command.entity), _project(context, command)
    if not phrase:
        raise InvalidInput("invalid_argument", "entity has no word in it to look for.")
    with keyword_index(context) as index:
        spoke = index.mentions(phrase, Scope(context.position, project))
    allowed = scope.in_scope(context, project)
    found = context.state.memories.find_all(list(spoke))
    about = [(at, it) for at, it in found.items() if allowed(it) and it.status != "erased"]
    about.sort(key=lambda pair: (pair[1].happened, pair[0]), reverse=True)
    parts: dict[str, list[MemoryView]] = {
        part: [] for part in ("known", "disputed", "former", "mentions", "said")
    }
    given = []
    for position, memory in about:
        if memory.rivals:
            part = "disputed"
        elif memory.layer == "episodic" and memory.status != "superseded":
            part = "said" if spoke[position] else "mentions"
        else:
            part = "known" if memory.current else "former"
        if memory.status != "merged" and len(parts[part]) < command.limit:
            parts[part].append(scope.view(context, position, memory))
            given.append(position)

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        return commands.show(context.state, "dossier", {"entity": command.entity}, given, asker)

    _record(context, "memory.dossier", command, drafts)
    return Dossier(
        entity=command.entity,
        count=len(about),
        sessions=len({memory.session for _, memory in about} - {None}),
        first=about[-1][1].happened if about else None,
        last=about[0][1].happened if about else None,
        notice=scope.notice_of(context, command.project),
        **parts,
    )


def _remind(context: Context, command: Remind) -> Brief:
    from dreamledger.features.memory.reminders import reminders

    within = Scope(context.position, _project(context, command))
    section, scores, mode = reminders(context, command.prompt, within, command.session)
    composed, given = brief.compose([section], _REMINDER_BUDGET)

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        kept = {position: scores[position] for position in given}
        return commands.recall(context.state, command.prompt, kept, mode, asker)

    if not given:
        return Brief("", [], 0)
    _record(context, "memory.remind", command, drafts)
    return composed


class RecallOperations(Operations, group="memory"):
    recall = writes(
        Recall, _recall, "Find memories by words and by meaning.", EVERYONE, takes_at=True
    )
    brief = writes(
        AskBrief, _brief, "Say what a new session should know, rules first.", takes_at=True
    )
    dossier = writes(
        AskDossier,
        _dossier,
        "Gather what is known about a person, a place or a thing.",
        EVERYONE,
        takes_at=True,
    )
    remind = writes(
        Remind, _remind, "Give the few memories that bear on a prompt, or none.", takes_at=True
    )
