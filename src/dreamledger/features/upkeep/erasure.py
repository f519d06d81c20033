"""Erasure: one commit drops the text and records that; then every file is cleared of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import Refused, StorageError, quoted
from dreamledger.domain.ledger.events import TextErased
from dreamledger.domain.ledger.record import CommandContext, Draft, Seal, position_in
from dreamledger.domain.memory import privacy
from dreamledger.domain.sessions.events import (
    Branched,
    Compacted,
    ModelCalled,
    Prompted,
    Replied,
    ToolCalled,
    ToolReturned,
)
from dreamledger.domain.table.events import TextWithheld
from dreamledger.engine.ports import CacheLost
from dreamledger.features.domains import Context, State
from dreamledger.features.dream.mirrors import sync
from dreamledger.features.memory import indexes
from dreamledger.features.memory.ports import HookSpool
from dreamledger.features.memory.scope import find_project
from dreamledger.features.sessions.reader import session_meant
from dreamledger.features.upkeep.caches import discard_indexes, discard_words
from dreamledger.replay.history import rows, rows_backwards, seal_at

_LOOK_BACK = 200

Kind = Literal["session", "project"]


class Subject(NamedTuple):
    """What is to be erased: some events, or a session's."""

    positions: Collection[int] = ()
    session: str | None = None
    is_project: bool = False


def decide(context: Context, name: str, kind: Kind | None, call: CommandContext) -> list[Draft]:
    subject = _subject(context, name, kind)
    texts, sessions = _reach(context, subject)
    if subject.session is not None and subject.session not in sessions:
        raise _unknown(context, name, kind)
    # A session that is erased whole must not come back from a transcript.
    gone = sessions if subject.is_project else {subject.session} if subject.session else set()
    return drafts(context.state, texts, call.position, gone)


def _subject(context: Context, name: str, kind: Kind | None) -> Subject:
    state = context.state
    project = None if kind == "session" else find_project(context, name)
    position = None if kind == "session" else position_in(name)
    if position and position <= context.position:
        seal = seal_at(context.ports.store, position)
        if seal.id == name and state.projects.find(position):
            project = position
        elif seal.id == name and kind is None:
            if seal.text is None and not _was_withheld(context, seal):
                raise Refused("no_text", f"Event #{position} ({seal.type}) has no text to erase.")
            parts = (privacy.same_words(state, it) for it in (position, *_result_of(context, seal)))
            return Subject([*(it for part in parts for it in part), *_answer_behind(context, seal)])
    if project is None:
        if kind == "project":
            raise _unknown(context, name, kind)
        meant = session_meant(context, name, generated_only=True)
        if meant != name and kind is None:
            raise Refused(
                "not_an_id",
                f"Erasing cannot be undone, so give the whole id, {meant}, or its kind.",
            )
        return Subject(session=meant)
    members = [project]
    for at, memory in state.memories.scan():
        if kind is None and memory.session == name:
            raise Refused("ambiguous", f"{quoted(name)} is a project and a session. Give kind.")
        if memory.project == project:
            members.append(at)
    return Subject(members, is_project=True)


def _result_of(context: Context, seal: Seal) -> list[int]:
    """A tool call and its result are one step, which has the call's id."""
    store = context.ports.store
    later = rows(store, seal.position, context.position) if seal.type == ToolCalled.wire else ()
    for position, type, record in later:
        if type == ToolReturned.wire:
            event = store.schema.decode(chain.unseal(position, record)[0])
            if isinstance(event, ToolReturned) and event.call == seal.position:
                return [position]
    return []


def _answer_behind(context: Context, seal: Seal) -> list[int]:
    """A program's reply is often its model's last answer, word for word."""
    if seal.type != Replied.wire:
        return []
    for position, type, record in islice(
        rows_backwards(context.ports.store, seal.position - 1), _LOOK_BACK
    ):
        earlier, _, text_part = chain.unseal(position, record)
        if earlier.session == seal.session and type in (ModelCalled.wire, Prompted.wire):
            return [position] * _quotes_its_session(earlier, text_part)
    return []


def _quotes_its_session(seal: Seal, text_part: bytes) -> bool:
    """A model's input and a summary may repeat anything that came before them."""
    is_quoting = seal.type in (ModelCalled.wire, Compacted.wire)
    return is_quoting and bool(chain.read_texts(seal, text_part).keys() - {"speaker"})


def _was_withheld(context: Context, seal: Seal) -> bool:
    """Words that would tell the player a secret stand in the next event instead."""
    return seal.more and seal_at(context.ports.store, seal.position + 1).type == TextWithheld.wire


def _unknown(context: Context, name: str, kind: Kind | None) -> Refused:
    number = position_in(f"{name.removeprefix('#')}-")
    if kind is None and name.removeprefix("#").isdigit() and 0 < (number or 0) <= context.position:
        id = seal_at(context.ports.store, number or 0).id
        return Refused("not_an_id", f"Erasing cannot be undone, so it takes the whole id: {id}.")
    return Refused("not_found", f"No {kind or 'event, session or project'} is {quoted(name)}.")


def _reach(context: Context, subject: Subject) -> tuple[list[int], set[str]]:
    """The texts still stored in the subject and in all that it caused, and its own sessions."""
    tainted, found, sessions = set(subject.positions), [], set()
    traces = (
        it for it, session in context.state.joined_traces.scan() if session == subject.session
    )
    erased = {subject.session, *traces} if subject.session else set()
    touched, parents = set[str](), context.state.parent_sessions
    start, end = min(tainted, default=1) - 1, context.position
    with context.ports.progress("Tracing", end - start) as reached:
        for position, _, record in rows(
            context.ports.store, start, end, lambda at: reached(at - start)
        ):
            seal, _, text_part = chain.unseal(position, record)
            own = position in tainted or seal.session in erased
            if own and seal.session:
                sessions.add(seal.session)
            quotes = seal.session in touched and _quotes_its_session(seal, text_part)
            if seal.type == Branched.wire and parents.find(seal.session or "") in touched:
                touched.add(seal.session or "")
            if (own and seal.text) or quotes or not tainted.isdisjoint(seal.causes):
                tainted.add(position)
                touched.update([seal.session] if seal.session else [])
                if text_part:
                    found.append(position)
    return found, sessions


def drafts(
    state: State, positions: Sequence[int], at: int, sessions: Iterable[str] = ()
) -> list[Draft]:
    """The erasure, to stand at position `at`, and what each domain makes of it."""
    if not positions:
        return []
    return [Draft(TextErased(tuple(positions))), *privacy.erase(state, positions, at, sessions)]


def finish(context: Context) -> str | None:
    """Clears the files, if that is due. Returns what stood in the way, if anything did."""
    ports = context.ports

    def clear_projections() -> None:
        context.port(HookSpool).scrub()
        discard_words(context)
        try:
            context.live.refresh()
            indexes.purge(context)
        except CacheLost:
            context.live.forget()
            discard_indexes(context)

    if not ports.store.scrub_due():
        return None
    try:
        with ports.store.lock():
            if not ports.store.scrub_due():
                return None  # Whoever had the lock has done it.
            left = sync(context, erasing=True).problems
            ports.store.scrub(clear_projections)
    except StorageError as error:
        return error.message
    return " ".join(left) or None
