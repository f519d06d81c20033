"""Operations on memory."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import asdict

from dreamledger.app.context import Context
from dreamledger.app.operation import EVERYONE, OWNER_AND_AGENT, Decision, Operation
from dreamledger.app.operations.results import Created, created
from dreamledger.app.projecting import keyword_index
from dreamledger.app.writer import commit
from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Draft, Entry, Occasion, visible
from dreamledger.domain.memory import commands
from dreamledger.domain.memory.commands import InLayer, InProject, Observe, Recall
from dreamledger.domain.memory.events import MemoriesRecalled
from dreamledger.domain.memory.state import Memory, Status
from dreamledger.domain.table.commands import SESSION_PREFIX
from dreamledger.projections.memory.keywords import query_terms
from dreamledger.projections.memory.views import Hit, MemoryView, memory_view
from dreamledger.replay.history import position_named


class ListMemories(Arguments, frozen=True):
    project: InProject = None
    layer: InLayer = None
    status: Annotated[Status | None, about("Only this status.")] = None
    limit: Annotated[Count | None, about("Only the latest so many.")] = None
    before: Annotated[Handle | None, about("Only those older than this id, for paging.")] = None


class Memories(Struct, frozen=True):
    memories: list[MemoryView]


class Recalled(Struct, frozen=True):
    hits: list[Hit]
    mode: Literal["keyword", "hybrid"] = "keyword"


def _observe(context: Context, command: Observe, occasion: Occasion) -> list[Draft]:
    _check_session(command.session)
    if command.project is None:
        return commands.observe(command, occasion, None)
    drafts = commands.observe(command, occasion, context.projects.get(command.project))
    context.projects.setdefault(command.project, occasion.position)
    return drafts


def _check_session(session: str | None) -> None:
    if session and session.startswith(SESSION_PREFIX):
        raise Refused(
            "reserved_session", f"Sessions that begin with {SESSION_PREFIX!r} are the table's own."
        )


def _in_scope(context: Context, memory: Memory, wanted: ListMemories | Recall) -> bool:
    return (
        visible(memory.audience, context.role)
        and wanted.layer in (None, memory.layer)
        and (
            wanted.project is None or memory.project in (None, context.projects.get(wanted.project))
        )
    )


def _list(context: Context, wanted: ListMemories) -> Memories:
    start = context.position
    if wanted.before is not None:
        start = position_named(context.ports.store, wanted.before, start) - 1
    matching = (
        memory_view(position, memory, context.texts_at)
        for position, memory in context.state.memories.scan(start, reverse=True)
        if wanted.status in (None, memory.status) and _in_scope(context, memory, wanted)
    )
    return Memories(list(islice(matching, wanted.limit))[::-1])


def _recall(context: Context, command: Recall) -> Recalled:
    _check_session(command.session)
    memories = context.state.memories
    with keyword_index(context) as index:
        matching = (
            (position, round(score, 6))
            for position, score in index.matches(query_terms(command.query), context.position)
            if (memory := memories.find(position)) and _in_scope(context, memory, command)
        )
        scores = dict(islice(matching, command.limit))
    if command.peek or context.in_the_past or context.role == "player" or not scores:
        return _hits(context, scores)
    decision = Decision[Recall, Recalled](
        lambda context, command, _: commands.recall(context.state, command, scores), _recalled
    )
    return commit(context, "memory.recall", decision, command)


def _recalled(context: Context, entries: Sequence[Entry]) -> Recalled:
    for entry in entries:
        if isinstance(entry.event, MemoriesRecalled):
            return _hits(context, dict(zip(entry.event.memories, entry.event.scores, strict=True)))
    return Recalled([])


def _hits(context: Context, scores: dict[int, float]) -> Recalled:
    return Recalled(
        [
            Hit(**asdict(memory_view(position, memory, context.texts_at)), score=score)
            for position, score in scores.items()
            if (memory := context.state.memories.find(position))
        ]
    )


GROUPS = {"memory": "Observe, recall and list memories."}

OBSERVE = Operation(
    "memory.observe", "Remember something.",
    Observe, Created, Decision(_observe, created), "write", OWNER_AND_AGENT,
)  # fmt: skip
RECALL = Operation(
    "memory.recall", "Find memories by keyword, and record what was given.",
    Recall, Recalled, _recall, "write", EVERYONE, takes_at=True,
)  # fmt: skip
LIST = Operation(
    "memory.list", "List memories, oldest first.",
    ListMemories, Memories, _list, "read", EVERYONE,
)  # fmt: skip
