"""Operations by which a program records its own run."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, position_in
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import FILE_SESSION
from dreamledger.domain.sessions import commands, events
from dreamledger.domain.sessions.commands import Finish, Place, Record, SetValues, ToSession
from dreamledger.domain.sessions.drafts import branch
from dreamledger.engine.operations import Operations, Write, created, writes
from dreamledger.engine.results import Created
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.sessions.turns import as_memories
from dreamledger.replay.history import entries


class Branch(Arguments, frozen=True):
    session: ToSession
    parent: Annotated[Handle, about("The session that it goes on from.")]
    how: Annotated[Literal["fork", "rerun"], about("A rerun takes its parent's steps again.")] = (
        "fork"
    )
    upto: Annotated[Count | None, about("The position up to which they share their steps.")] = None


def _step(context: Context, id: str, call: CommandContext) -> Entry | None:
    position = position_in(id) or 0
    if not 0 < position < call.position:
        return None
    [entry] = entries(context.ports.store, position - 1, position)
    is_step = entry.seal.id == id and isinstance(entry.event, events.Taken)
    return (
        entry if is_step and scope.may_see(context, getattr(entry.event, "project", None)) else None
    )


def _no_step(id: str) -> Refused:
    return Refused(
        "not_found", f"No step of that session has the id {quoted(id)}. See session.show."
    )


def _admit(context: Context, session: str) -> None:
    scope.check_session(context, session)
    if session.startswith(FILE_SESSION):
        raise Refused("reserved_session", "Sessions that begin with 'file:' are ingested files.")
    if session == "last":
        raise Refused("reserved_session", "`last` names the latest session. Give this one an id.")
    if not context.port(Policy).may_write(context.role, "episodic"):
        raise Refused("forbidden", f"The {context.role} may not write to the episodic layer.")


def _place(
    context: Context, command: Record | SetValues, call: CommandContext
) -> tuple[Place, list[Draft]]:
    """And the events that must come first."""
    _admit(context, command.session)
    project, drafts = scope.project_for_writing(context, command.project, call)
    place = Place(project=project, parent=None, repeats=None)
    if command.repeats:
        if not (original := _step(context, command.repeats, call)):
            raise _no_step(command.repeats)
        place["repeats"] = original.seal.position
    if command.parent and not re.fullmatch(r"\d+-[0-9a-f]{10}", command.parent):
        drafts += branch(context.state, command.session, command.parent, "fork", None)
    elif command.parent:
        if not (parent := _step(context, command.parent, call)) or not parent.seal.session:
            raise _no_step(command.parent)
        place["parent"] = parent.seal.position
        drafts += branch(
            context.state, command.session, parent.seal.session, "fork", parent.seal.position
        )
    return place, drafts


def _record(context: Context, command: Record, call: CommandContext) -> list[Draft]:
    place, drafts = _place(context, command, call)
    made = commands.record(command, place, call, call.position + len(drafts))
    commands.check_size(made)
    return as_memories(context, drafts, made, call)


def _finish(context: Context, command: Finish, call: CommandContext) -> list[Draft]:
    began = _step(context, command.id, call)
    if began is None or not began.seal.session:
        raise _no_step(command.id)
    _admit(context, began.seal.session)
    if not (texts := chain.read_texts(began.seal, began.text_part)):
        raise Refused("erased", f"Step {command.id} has been erased.")
    called = Draft(began.event, texts, session=began.seal.session)
    made = commands.finish(context.state, command, called, began.seal.position)
    commands.check_size(made)
    return as_memories(context, [], made, call)


def _set(context: Context, command: SetValues, call: CommandContext) -> list[Draft]:
    place, drafts = _place(context, command, call)
    made = commands.set_values(command, place)
    commands.check_size(made)
    return drafts + made


def _branch(context: Context, command: Branch, call: CommandContext) -> list[Draft]:
    _admit(context, command.session)
    if command.parent == command.session:
        raise InvalidInput("invalid_argument", "A session cannot go on from itself.")
    if parent := context.state.parent_sessions.find(command.session):
        raise Refused(
            "exists",
            f"The id {quoted(command.session)} is taken, by a session that goes on from"
            f" {quoted(parent)}. Choose another.",
        )
    return branch(context.state, command.session, command.parent, command.how, command.upto)


def _taken(context: Context, entries: Sequence[Entry]) -> Created:
    return Created(next(it.seal.id for it in entries if isinstance(it.event, events.Taken)))


class RecordOperations(Operations, group="session"):
    """Record, read and compare the runs of any agent."""

    record = writes(Record, Write(_record, _taken), "Record a prompt, a reply or a call.")
    finish = writes(Finish, Write(_finish, _taken), "Say how a pending tool call ended.")
    set = writes(
        SetValues, Write(_set, _taken), "Record a program's own state, for bisect and why."
    )
    branch = writes(Branch, Write(_branch, created), "Say which session this one goes on from.")
