"""Operations that give memories out. Each records what it gave, unless told to peek."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import asdict, replace

from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.errors import InvalidInput, StorageError
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, position_in
from dreamledger.domain.memory import commands, privacy
from dreamledger.domain.memory.commands import Asker
from dreamledger.domain.memory.events import Form, MemoriesRecalled, Mode, TurnsReviewed
from dreamledger.domain.progress.commands import alert
from dreamledger.engine.operations import EVERYONE, OWNER, Operations, step, writes
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.asking import AskBrief, AskDossier, Asking, Recall, Remind
from dreamledger.features.memory.ports import Background, Scope
from dreamledger.features.progress.badges import with_badge
from dreamledger.projections.memory import brief
from dreamledger.projections.memory.brief import Brief
from dreamledger.projections.memory.views import Hit, MemoryView

if TYPE_CHECKING:
    from dreamledger.projections.memory.matches import Match

_REMINDER_BUDGET, _ROOM_FOR_ADVICE = 3000, 2000
_WITHDRAWN = "episodic", "tool", "undone"
_STILL_INDEXING = (
    "This is from what has been indexed so far. The rest is being indexed in the background, and"
    " `dreamledger memory index` waits for it."
)
_FORMS: dict[str | None, Form] = {"continued": "update", "subagent": "rules"}


class Recalled(Struct, frozen=True):
    """`indexing` is true if some memories could not be searched in full yet.

    `notice` says so, or that the project matched nothing.
    """

    hits: list[Hit]
    mode: Mode
    notice: str | None = None
    indexing: bool = False


class Indexed(Struct, frozen=True):
    position: int
    mode: Mode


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
    silent = silent or not context.port(Background).is_awaited()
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
    from dreamledger.features.trees.titles import with_titles
    from dreamledger.projections.memory.passages import best_part

    within = Scope(context.position, _project(context, command), command.layer)
    found, mode, indexing = search(context, command.query, within, command.limit)
    matches = {match.position: match for match in found}
    scores = {match.position: match.score for match in found}
    allowed = scope.in_scope(context, within.project, within.layer)
    scores = dict(
        islice(with_titles(context, command.query, scores, allowed).items(), command.limit)
    )

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        return commands.recall(context.state, command.query, scores, mode, asker)

    for entry in _record(context, "memory.recall", command, drafts) if scores else ():
        if isinstance(event := entry.event, MemoriesRecalled):
            scores, mode = dict(zip(event.memories, event.scores, strict=True)), event.mode
    hits = []
    for position, score in scores.items():
        memory, match = context.state.memories.find(position), matches.get(position)
        assert memory is not None
        view, passage = scope.view(context, position, memory), None
        if match and match.is_own and view.text:
            passage = view.text[match.passage.start : match.passage.end]
            if match.passage.printed:
                passage = best_part(passage, match.passage.terms.split())
        hits.append(
            Hit(
                **asdict(view),
                score=score,
                passage=None if passage == view.text else passage,
                factors=_explained(match, score) if match and command.explain else None,
            )
        )
    notices = scope.notice_of(context, command.project), _STILL_INDEXING * indexing
    return Recalled(hits, mode, " ".join(filter(None, notices)) or None, indexing)


def _index(context: Context, _: NoArguments) -> Indexed:
    from dreamledger.features.memory.indexes import index_everything

    return Indexed(context.position, "hybrid" if index_everything(context) else "keyword")


def _explained(match: Match, score: float) -> dict[str, float]:
    title = round(score / match.score, 4) if match.score else 1
    return match.explained() | ({"title": title} if title > 1 else {})


def _brief(context: Context, command: AskBrief) -> Brief:
    from dreamledger.features.memory import briefing
    from dreamledger.features.memory.telling import UNREVIEWED, Teller

    scope.check_session(context, command.session, writing=False)
    teller = Teller(context, command.project, command.session, command.harness)
    may_learn = command.occasion == "start" or (context.role == "agent" and not command.occasion)
    advice = briefing.WHEN_TO_LEARN * (may_learn and command.budget >= _ROOM_FOR_ADVICE)
    sections = briefing.sections(context, teller, command)
    composed, given = brief.compose(sections, command.budget, advice)
    handed = tuple(position_in(it.id) or 0 for it in composed.items if it.section == UNREVIEWED)

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        owed = alert(context.state, context.now)
        alerts = [owed[item.id] for item in composed.items if item.id in owed]
        form = _FORMS.get(command.occasion, "brief")
        reviewed = [Draft(TurnsReviewed(handed, "agent"))] * bool(handed)
        return alerts + commands.show(context.state, form, None, given, asker) + reviewed

    _record(context, "memory.brief", command, drafts)
    return replace(composed, notice=scope.notice_of(context, command.project))


def _dossier(context: Context, command: AskDossier) -> Dossier:
    from dreamledger.features.memory.indexes import keyword_index
    from dreamledger.features.trees.titles import titles
    from dreamledger.projections.memory.terms import index_terms, phrase_terms
    from dreamledger.projections.trees.titles import naming

    phrase, project = phrase_terms(command.entity), _project(context, command)
    if not phrase:
        raise InvalidInput("invalid_argument", "entity has no word in it to look for.")
    with keyword_index(context) as index:
        spoke = index.mentions(phrase, Scope(context.position, project))
    named = naming(titles(context), phrase)
    spoke = dict.fromkeys(named, False) | spoke

    def holds(at: int) -> bool:
        terms = index_terms(context.texts_at(at).get("text", ""))
        return at in named or f" {' '.join(phrase)} " in f" {' '.join(terms)} "

    allowed = scope.in_scope(context, project)
    found = context.state.memories.find_all(list(spoke))
    about = [(at, it) for at, it in found.items() if allowed(it) and it.status != "erased"]
    # A note that was edited or deleted has left its tree, and is no longer the user's word.
    about = [(at, it) for at, it in about if (it.layer, it.source, it.archived_as) != _WITHDRAWN]
    if len(phrase) > 1:
        about = [(at, it) for at, it in about if it.source != "tool" or spoke[at] or holds(at)]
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
    from dreamledger.features.memory.telling import Teller
    from dreamledger.features.sagas.remedies import remedies

    within = Scope(context.position, _project(context, command))
    teller = Teller(context, command.project, command.session, command.harness)
    sections = [remedies(context, command.prompt, teller.allowed, command.session)]
    scores: dict[int, float] = {}
    mode: Mode = "keyword"
    if not command.failed:
        from dreamledger.features.memory.reminders import Reminders
        from dreamledger.features.progress.promises import seemingly_kept

        reminders = Reminders(context, teller, command.prompt, command.session)
        section, scores, mode = reminders.find(within)
        sections += [seemingly_kept(context, command.prompt, within.project), section]
    composed, given = brief.compose(sections, _REMINDER_BUDGET)

    def drafts(context: Context, asker: Asker) -> list[Draft]:
        if command.failed:  # The output is stored with its call, where an erasure finds it.
            return commands.show(context.state, "update", None, given, asker)
        kept = {position: scores.get(position, 0) for position in given}
        return commands.recall(context.state, command.prompt, kept, mode, asker)

    if given:
        _record(context, "memory.remind", command, drafts)
    return composed if composed.items else Brief("", [], 0)


class RecallOperations(Operations, group="memory"):
    recall = writes(
        Recall, _recall, "Find memories by words and by meaning.", EVERYONE, takes_at=True
    )
    brief = writes(
        AskBrief, _brief, "Say where we were, and what a new session should know.", takes_at=True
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
    index = writes(
        NoArguments, _index, "Finish indexing now, instead of in the background.", OWNER, long=True
    )
