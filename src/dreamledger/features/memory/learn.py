"""`memory.learn`: the agent says what lasts in the user's words, and the gate decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, position_in, visible
from dreamledger.domain.memory import events, gate, learning, limits
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.gate import Admitted, Lesson
from dreamledger.domain.memory.learning import Learn
from dreamledger.domain.memory.second_thoughts import takes_back
from dreamledger.domain.memory.state import Status
from dreamledger.domain.progress.due import due_in, parse_due
from dreamledger.engine.operations import Operations, Write, writes
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.projections.progress import promises


class Learned(Struct, frozen=True):
    """`text` is what was kept: the statement, or the user's sentence if the two differ too much.

    One that is `proposed` holds in its project, and everywhere once the owner approves.
    A promise has its `quest`, and any `due`.
    """

    id: str
    layer: Layer
    status: Status | Literal["proposed"]
    text: str | None
    quest: str | None = None
    due: datetime | None = None


def _learn(context: Context, command: Learn) -> Learned:
    if command.due is not None and command.kind != "promise":
        raise InvalidInput("invalid_argument", "Only a promise has a due. Leave it out.")
    scope.check_session(context, command.session)
    turn, lesson = _admitted(context, command)  # The search is made before the lock is taken.
    answer: list[int] = []

    def decide(context: Context, _: Learn, call: CommandContext) -> list[Draft]:
        position, drafts = _decide(context, command, turn, lesson, call)
        answer[:] = [position]
        return drafts

    def result(context: Context, entries: Sequence[Entry]) -> Learned:
        first = getattr(entries[0].event, "memory", entries[0].seal.position) if entries else 0
        position = answer[0] if answer else first
        memory = context.state.memories.find(position)
        if memory is None:
            raise Refused("key_conflict", "That key has been used, and learned nothing new.")
        is_waiting = memory.proposed and memory.current
        text = context.texts_at(position).get("text")
        learned = Learned(
            memory.id, memory.layer, "proposed" if is_waiting else memory.status, text
        )
        quest = context.state.quests.find(context.state.promised.find(position) or 0)
        return replace(learned, quest=quest.id, due=quest.due) if quest else learned

    return commit(context, "memory.learn", Write(decide, result), command)


def _turns(context: Context, command: Learn) -> Iterator[Target]:
    """The user's, latest first."""
    project = scope.project_named(context, command.project)
    for position, memory in context.state.memories.scan(reverse=True):
        is_here = project is None or (memory.project or 0) == project
        if memory.is_the_users_turn and is_here and visible(memory.audience, context.role):
            yield Target(position, memory)


def _admitted(context: Context, command: Learn) -> tuple[int, Admitted]:
    lesson = Lesson(
        statement=masked(command.statement),
        quote=masked(command.quote),
        kind=command.kind,
        everywhere=command.everywhere,
    )
    old = _replaced(context, command)
    replaced = old and context.texts_at(old.position).get("text")
    refusals = []
    for turn in islice(_turns(context, command), limits.QUOTED_TURNS):
        texts = context.texts_at(turn.position)
        is_the_users = texts.get("speaker", "user").casefold() == "user"
        if texts and is_the_users and gate.holds(texts["text"], lesson.quote):
            try:
                return turn.position, gate.admit(lesson, texts["text"], replaced)
            except Refused as refusal:
                refusals.append(refusal)
                if refusal.code != "not_the_users_words":
                    raise
    raise next(iter(refusals), None) or Refused(
        "not_the_users_words",
        f"The user has not typed {quoted(command.quote)} in this project. Copy their words exactly,"
        " from one message. For what you found out yourself, use memory.observe.",
    )


def _replaced(context: Context, command: Learn) -> Target | None:
    if command.replaces is None:
        return None
    position = position_in(command.replaces) or 0
    memory = context.state.memories.find(position)
    allowed = scope.in_scope(context, scope.project_named(context, command.project))
    if memory is None or memory.id != command.replaces or not allowed(memory):
        raise Refused(
            "not_found",
            f"There is no memory {quoted(command.replaces)} here. Recall gives the ids. Or leave"
            " out replaces.",
        )
    return Target(position, memory)


def _decide(
    context: Context, command: Learn, position: int, lesson: Admitted, call: CommandContext
) -> tuple[int, list[Draft]]:
    """The memory to answer with, and the events."""
    state, at = context.state, call.position
    said = state.memories.find(position)
    if said is None or said.status == "erased":
        raise Refused("erased", "The turn that this quotes has been erased.")
    turn, old = Target(position, said), _replaced(context, command)
    if old and turn.position in _sources_of_successor(context, old):
        old = None  # These words have overruled it already.
    if old:
        shown = state.announced.find(command.session or "") or ()
        text = context.texts_at(old.position).get("text", "")
        learning.check_replaced(old, text, turn, lesson.quote, old.position in shown)
        if takes_back(lesson.quote):
            return old.position, learning.take_back([old], position)
    earlier = learning.learned_before(state, turn, lesson.quote, context.texts_at)
    if gone := next(filter(learning.is_withdrawn, earlier), None):
        raise Refused(
            "replaced",
            f"That was learned as {gone.memory.id}, and the user has withdrawn it since.",
        )
    drafts = []
    same = (it for it in earlier if it.memory.current and it.memory.layer == lesson.layer)
    # One promise is one quest, however it is worded.
    known = next(
        (
            it
            for it in same
            if _text(context, it) == lesson.text or state.promised.find(it.position)
        ),
        None,
    )
    if known:
        at = known.position
    else:
        drafts = learning.learn(turn, lesson, "agent", at, command.session)
        drafts += learning.absorb(earlier, lesson, at)
    if lesson.kind == "promise" and said.audience == "all" and not state.promised.find(at):
        due = _due(context, command, lesson.quote, said.happened, call.now)
        project = None if lesson.reach == "everywhere" else said.project
        again = promises.made_before(state, lesson.text, project, context.texts_at)
        others = (it for it in again if not old or it != old.position)
        drafts += [Draft(events.MemorySuperseded(it, at), causes=(it, at)) for it in others]
        drafts += promises.opened(lesson.text, due, at, project, call.position + len(drafts))
    # What holds everywhere is not overruled by what holds in one project, only followed by it.
    if old and old.memory.project is None and said.project and lesson.reach != "everywhere":
        drafts.append(old.draft(events.MemoryFollowed(old.position, at, True), at))
    elif old:
        drafts.append(old.draft(events.MemorySuperseded(old.position, at), at))
    return at, drafts


def _due(
    context: Context, command: Learn, quote: str, said: datetime, now: datetime
) -> datetime | None:
    """The user's "tomorrow" counts from when they said it."""
    if command.due is None:
        return due_in(quote, said, context.ports.zone)
    is_quoted = gate.holds(quote, str(command.due))
    return parse_due(command.due, said if is_quoted else now, context.ports.zone)


def _text(context: Context, it: Target) -> str | None:
    return context.texts_at(it.position).get("text")


def _sources_of_successor(context: Context, old: Target) -> tuple[int, ...]:
    successor = context.state.memories.find(old.memory.successor or 0)
    return successor.drawn_from if successor else ()


class LearnOperations(Operations, group="memory"):
    learn = writes(
        Learn,
        _learn,
        "Keep a rule, preference, decision, fact or promise that the user has stated.",
    )
