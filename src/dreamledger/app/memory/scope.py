"""Whose memories a caller means, and which of them it may see."""

from __future__ import annotations

from collections.abc import Callable

from dreamledger.app.context import Context
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import TABLE_SESSION, Draft, Occasion, visible
from dreamledger.domain.memory import commands, privacy
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.memory.views import MemoryView, memory_view


def project_named(context: Context, name: str | None) -> int | None:
    """Its position; 0 if nothing has been written to it; None if there is no name."""
    return None if name is None else context.projects.get(context.ports.project_of(name), 0)


def project_for_writing(
    context: Context, name: str | None, occasion: Occasion
) -> tuple[int | None, list[Draft]]:
    """Its position, and the event that must come first if it is new."""
    project = project_named(context, name)
    if name is None or project:
        return project, []
    name = context.ports.project_of(name)
    context.projects[name] = occasion.position
    return occasion.position, [commands.name_project(name)]


def check_session(context: Context, session: str | None, writing: bool = True) -> None:
    if session is None:
        return
    if session.startswith(TABLE_SESSION):
        raise Refused(
            "reserved_session", f"Sessions that begin with {TABLE_SESSION!r} are the table's own."
        )
    if writing:
        privacy.require_recording(context.state, session)


def in_scope(
    context: Context, project: int | None, layer: Layer | None = None
) -> Callable[[Memory], bool]:
    role, policy = context.role, context.ports.policy
    layers = {each for each in policy.of if layer in (None, each) and policy.may_read(role, each)}
    return lambda memory: (
        memory.layer in layers
        and (project is None or memory.project in (None, project))
        and visible(memory.audience, role)
    )


def view(context: Context, position: int, memory: Memory) -> MemoryView:
    return memory_view(context.state, position, memory, context.texts_at)
