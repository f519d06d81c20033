"""Operations on sagas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Annotated

from msgspec import Struct
from msgspec.structs import asdict

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, position_in, visible
from dreamledger.domain.sagas import language
from dreamledger.domain.sagas.commands import (
    Agent,
    Critique,
    Generate,
    Import,
    Instruct,
    Validate,
    Whose,
)
from dreamledger.domain.sagas.events import Author, RunCritiqued, SagaTold
from dreamledger.domain.sagas.state import Saga, agent_key
from dreamledger.engine.operations import EVERYONE, A, Drafting, Operations, R, Write, reads, writes
from dreamledger.features.domains import Context
from dreamledger.features.memory.scope import may_see
from dreamledger.features.sagas import endings, handlers
from dreamledger.features.sessions.reader import sessions_of
from dreamledger.projections.sagas.views import AnimusView, SagaHeading, SagaView, animus_view
from dreamledger.replay.history import seal_at


class OfAgent(Arguments, frozen=True):
    agent: Whose


class OfSaga(Arguments, frozen=True):
    id: Annotated[Handle, about("The saga's id.")]


class ListSagas(Arguments, frozen=True):
    agent: Annotated[Agent | None, about("Only this agent's.")] = None
    limit: Annotated[Count | None, about("Only the latest so many.")] = None


class Review(Arguments, frozen=True):
    session: Annotated[
        Handle | None, about("One that has ended. By default, all that are an hour quiet.")
    ] = None


class Sagas(Struct, frozen=True):
    sagas: list[SagaHeading]


class Critiqued(Struct, frozen=True):
    """`critique` is null if no model answered and the rules see nothing amiss."""

    id: str | None
    critique: str | None
    by: Author
    fallback: str | None = None


class Validated(Struct, frozen=True):
    """`commands` is the saga as the printer writes it."""

    ok: bool
    problems: list[str]
    commands: list[str]


def _asking(
    plan: Callable[[Context, A, bool], handlers.Decide],
    reply: Callable[[Context, Sequence[Entry]], R],
) -> Write[A, R]:
    """`plan` is told whether it may ask a model."""

    def prepare(context: Context, command: A) -> Drafting[A]:
        decide = plan(context, command, True)
        return lambda context, _, call: decide(context, call)

    def plain(context: Context, command: A, call: CommandContext) -> list[Draft]:
        return plan(context, command, False)(context, call)

    return Write(plain, reply, prepare=prepare)


def _validate(context: Context, command: Validate) -> Validated:
    context.position = context.ports.store.head().position  # It needs no ledger.
    try:
        commands = language.parse(command.commands)
    except InvalidInput as error:
        if error.code != "malformed":
            raise
        return Validated(False, [error.message], [])
    problems = language.problems(commands)
    return Validated(not problems, problems, [language.printed(each) for each in commands])


def _heading(context: Context, position: int, saga: Saga) -> SagaHeading:
    task = context.texts_at(position).get("task") or None
    return SagaHeading(saga.id, saga.agent, saga.kind, saga.success, saga.happened, task)


def _view(context: Context, position: int, saga: Saga) -> SagaView:
    store, texts = context.ports.store, context.texts_at(saga.told)
    told = context.schema.decode(seal_at(store, saga.told))
    assert isinstance(told, SagaTold)
    commands = texts["commands"].split("\n") if texts else []
    return SagaView(
        **asdict(_heading(context, position, saga)),
        commands=commands,
        cites=[[seal_at(store, at).id for at in each] for each in told.cites[: len(commands)]],
        lessons=[seal_at(store, at).id for at in saga.lessons],
        by=told.by,
        fallback=texts.get("fallback"),
    )


def _told(context: Context, entries: Sequence[Entry]) -> SagaView:
    position = next(it.event.saga for it in entries if isinstance(it.event, SagaTold))
    saga = context.state.sagas.find(position)
    assert saga is not None
    return _view(context, position, saga)


def _critiqued(context: Context, entries: Sequence[Entry]) -> Critiqued:
    for entry in entries:
        if isinstance(entry.event, RunCritiqued):
            texts = chain.read_texts(entry.seal, entry.text_part)
            return Critiqued(
                entry.seal.id, texts.get("text"), entry.event.by, texts.get("fallback")
            )
    return Critiqued(None, None, "rules")


def _may_read(context: Context, saga: Saga) -> bool:
    return visible(saga.audience, context.role) and may_see(context, saga.project)


def _show(context: Context, wanted: OfSaga) -> SagaView:
    position = position_in(wanted.id) or 0
    saga = context.state.sagas.find(position)
    if saga is None or saga.id != wanted.id or not _may_read(context, saga):
        raise Refused("not_found", f"There is no saga {quoted(wanted.id)}. See saga.list.")
    return _view(context, position, saga)


def _list(context: Context, wanted: ListSagas) -> Sagas:
    matching = (
        _heading(context, position, saga)
        for position, saga in context.state.sagas.scan(reverse=True)
        if _may_read(context, saga)
        and (wanted.agent is None or agent_key(wanted.agent) == agent_key(saga.agent))
    )
    return Sagas(list(islice(matching, wanted.limit))[::-1])


def _review(context: Context, command: Review) -> Sagas:
    if command.session is None:
        names = endings.ended(context)
    else:
        with sessions_of(context) as sessions:
            names = [sessions.named(command.session).id]
    told = endings.tell(context, names)
    return Sagas([_heading(context, *it) for it in context.state.sagas.find_all(told).items()])


def _animus(context: Context, wanted: OfAgent) -> AnimusView:
    return animus_view(context.state, wanted.agent, context.now)


class SagaOperations(Operations, group="saga"):
    """Turn runs into stories and lessons."""

    generate = writes(
        Generate,
        _asking(handlers.generate, _told),
        "Tell the saga of a run, and keep its lessons.",
        long=True,
    )
    review = writes(
        Review,
        _review,
        "Tell the saga of each session that got past a failure, or kept failing.",
        long=True,
    )
    critique = writes(
        Critique,
        _asking(handlers.critique, _critiqued),
        "Ask the guide about a run that is under way.",
        long=True,
    )
    instruct = writes(
        Instruct,
        Write(handlers.instruct, _told),
        "Make an instructional or tactical saga of a written procedure.",
    )
    import_ = writes(
        Import, Write(handlers.import_, _told), "Record a saga that was written elsewhere."
    )
    validate = reads(
        Validate, _validate, "Parse a saga, and say how it falls short.", EVERYONE, takes_at=False
    )
    show = reads(OfSaga, _show, "Show a saga, with the events behind each line.", EVERYONE)
    list = reads(ListSagas, _list, "List sagas, oldest first.", EVERYONE)
    animus = reads(
        OfAgent,
        _animus,
        "Say how cautious and how confident an agent's sagas have left it.",
        EVERYONE,
    )
