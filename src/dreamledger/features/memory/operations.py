"""Operations that make, tend and list memories."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, Label, about
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, names, position_meant
from dreamledger.domain.memory import commands, curation, privacy
from dreamledger.domain.memory.commands import Observe, Propose
from dreamledger.domain.memory.curation import CorrectMemory, MoveMemory, OfMemory, Target
from dreamledger.domain.memory.events import Layer, MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.privacy import SetIncognito
from dreamledger.domain.memory.state import Status
from dreamledger.engine.operations import EVERYONE, OWNER, Operations, Write, reads, writes
from dreamledger.engine.results import Created
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.scope import warn_the_spool
from dreamledger.features.progress.badges import with_badge
from dreamledger.features.progress.mentions import with_mentions
from dreamledger.features.sessions.turns import is_at_a_table
from dreamledger.projections.memory.views import MemoryView
from dreamledger.replay.history import position_named

InProject = Annotated[Label | None, about("Only this project's memories, and the global ones.")]
InLayer = Annotated[Layer | None, about("Only this layer.")]


class ListMemories(Arguments, frozen=True):
    project: InProject = None
    layer: InLayer = None
    status: Annotated[Status | None, about("Only this status.")] = None
    proposed: Annotated[bool, about("Only the rules that wait for approval.")] = False
    limit: Annotated[Count | None, about("Only the latest so many.")] = None
    before: Annotated[Handle | None, about("Only those older than this id, for paging.")] = None


class Memories(Struct, frozen=True):
    """`notice` says so if the project matched nothing."""

    memories: list[MemoryView]
    notice: str | None = None


class Changed(Struct, frozen=True):
    """`changed` is false if it was so already."""

    changed: bool


def _observe(context: Context, command: Observe, call: CommandContext) -> list[Draft]:
    scope.check_session(context, command.session)
    project, drafts = scope.project_for_writing(context, command.project, call)
    made = commands.observe(context.port(Policy), command, call.role, project)
    if call.role == "agent" and is_at_a_table(context):  # A game master's notes are its own.
        made = replace(made, audience="dm")
    drafts.append(made)
    return with_mentions(context, drafts, call)


def _incognito(context: Context, command: SetIncognito, call: CommandContext) -> list[Draft]:
    if command.session and not context.state.privacy.find(command.session):
        from dreamledger.features.sessions.reader import session_meant

        command = replace(
            command, session=session_meant(context, command.session, generated_only=True)
        )
    drafts = privacy.set_incognito(context.state, command)
    if not drafts or command.mode == "off" or privacy.is_incognito(context.state, None):
        return drafts
    return with_badge(context, drafts, "incognito", call.position)


def _propose(context: Context, command: Propose, call: CommandContext) -> list[Draft]:
    scope.check_session(context, command.session)
    project, drafts = scope.project_for_writing(context, command.project, call)
    at = call.position + len(drafts)
    return drafts + commands.propose(context.port(Policy), command, call, project, at)


def _made(context: Context, entries: Sequence[Entry]) -> Created:
    return Created(next(it.seal.id for it in entries if isinstance(it.event, MemoryObserved)))


def _changed(context: Context, entries: Sequence[Entry]) -> Changed:
    return Changed(any(entry.event.wire.startswith("memory.") for entry in entries))


def _target(context: Context, command: OfMemory) -> Target:
    state = context.state
    if (memory := state.memories.find(position_meant(command.id))) and names(command.id, memory.id):
        scope.check_reach(context, memory)
    return curation.target(state, context.port(Policy), command.id, context.role)


def _resolve(context: Context, it: Target) -> list[Draft]:
    for rival in context.state.memories.find_all(it.memory.rivals).values():
        scope.check_reach(context, rival)
    return curation.resolve(context.state, context.port(Policy), it, context.role)


def _reopen(context: Context, it: Target) -> list[Draft]:
    return curation.reopen(context.state, context.port(Policy), it, context.role)


def _tending(decide: Callable[[Context, Target], list[Draft]]) -> Write[OfMemory, Changed]:
    return Write(lambda context, it, _: decide(context, _target(context, it)), _changed)


def _correct(context: Context, command: CorrectMemory, call: CommandContext) -> list[Draft]:
    scope.check_session(context, command.session)
    it, policy = _target(context, command), context.port(Policy)
    was = context.texts_at(it.position)
    return curation.correct(context.state, policy, it, command, was, call)


def _moved(context: Context, it: Target, layer: Layer, project: int | None) -> list[Draft]:
    text = context.texts_at(it.position).get("text", "")
    return curation.move(
        context.state, context.port(Policy), it, layer, project, text, context.role
    )


def _move(context: Context, command: MoveMemory, call: CommandContext) -> list[Draft]:
    curation.check_move(command)
    it = _target(context, command)
    project, drafts = scope.project_for_writing(context, command.project, call)
    project = project or (None if command.everywhere else it.memory.project)
    return drafts + _moved(context, it, command.layer or it.memory.layer, project)


def _approve(context: Context, it: Target) -> list[Draft]:
    curation.require_proposed(it)
    if it.memory.wider:
        return _moved(context, it, it.memory.layer, None)
    return _moved(context, it, "directive", it.memory.project)


def _list(context: Context, wanted: ListMemories) -> Memories:
    start = context.position
    if wanted.before is not None:
        start = position_named(context.ports.store, wanted.before, start) - 1
    project = scope.project_named(context, wanted.project)
    allowed = scope.in_scope(context, project, wanted.layer)
    matching = (
        scope.view(context, position, memory)
        for position, memory in scope.latest_first(context, project, start)
        if wanted.status in (None, memory.status)
        and (not wanted.proposed or (memory.proposed and memory.current))
        and allowed(memory)
    )
    return Memories(
        list(islice(matching, wanted.limit))[::-1], scope.notice_of(context, wanted.project)
    )


class MemoryOperations(Operations, group="memory"):
    """Observe, recall, list and tend memories."""

    observe = writes(Observe, Write(_observe, _made), "Remember something.")
    list = reads(ListMemories, _list, "List memories, oldest first.", EVERYONE)
    correct = writes(
        CorrectMemory, Write(_correct, _made), "Supersede a memory with the right words."
    )
    move = writes(MoveMemory, Write(_move, _changed), "Move a memory to another layer or project.")
    pin = writes(
        OfMemory,
        _tending(lambda context, it: curation.pin(context.state, it, True)),
        "Keep a memory in the brief, and from decaying.",
        OWNER,
    )
    unpin = writes(
        OfMemory,
        _tending(lambda context, it: curation.pin(context.state, it, False)),
        "Let a pinned memory age again.",
        OWNER,
    )
    archive = writes(
        OfMemory,
        _tending(lambda _, it: curation.archive(it)),
        "Put a memory out of the brief. Recall still reaches it.",
    )
    restore = writes(
        OfMemory,
        _tending(lambda _, it: curation.restore(it)),
        "Make a memory active again, on its own.",
    )
    resolve = writes(OfMemory, _tending(_resolve), "Settle a dispute in this memory's favour.")
    reopen = writes(
        OfMemory,
        _tending(_reopen),
        "Put a replaced memory back in dispute with the one that replaced it.",
        OWNER,
    )
    propose = writes(Propose, Write(_propose, _made), "Propose a rule, for the owner to approve.")
    approve = writes(
        OfMemory,
        _tending(_approve),
        "Make a proposed rule a directive, or global if it asked to be.",
        OWNER,
    )
    reject = writes(
        OfMemory,
        _tending(lambda _, it: curation.reject(it)),
        "Turn down a proposed rule, and archive it.",
        OWNER,
    )
    incognito = writes(
        SetIncognito,
        Write(_incognito, _changed, unguarded=True, afterwards=warn_the_spool),
        "Stop recording, or start again.",
        OWNER,
    )
