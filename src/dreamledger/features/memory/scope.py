"""Whose memories a caller means, and which of them it may see."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from itertools import groupby, islice

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import (
    TABLE_SESSION,
    CommandContext,
    Draft,
    position_in,
    visible,
)
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.projects import Place, Projects
from dreamledger.domain.memory.state import Memory, of_project
from dreamledger.domain.trees.commands import lineage, node_at
from dreamledger.engine.ports import Store
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import HookSpool, Locator
from dreamledger.projections.memory.views import MemoryView, memory_view
from dreamledger.replay.history import seal_at

_TITLE_STEPS = 4


def _projects(context: Context) -> Projects:
    """Names and places are text, so the state cannot hold them."""
    named, projects = context.state.projects.scan(), Projects()
    for at, project in sorted((at, first) for first, it in named for at in (first, *it.seen)):
        projects.add(project, context.texts_at(at))
    return projects


def _places(context: Context) -> dict[tuple[str, bool], Place]:
    return {}


def _locate(context: Context, name: str, mark: bool = False) -> Place:
    known = context.memo(_places)
    if (name, mark) not in known:
        known[name, False] = known[name, mark] = context.port(Locator)(name, mark)
    return known[name, mark]


def project_named(context: Context, name: str | None) -> int | None:
    """Its position; 0 if nothing has been written to it; None for every project."""
    if (name := _meant(context, name)) is None:
        return 0 if context.confined else None
    return find_project(context, name) or 0


def find_project(context: Context, name: str) -> int | None:
    """By a name, a path, or the id of the event that named it."""
    position = position_in(name)
    if position and (it := context.state.projects.find(position)) and it.id == name:
        return position if context.texts_at(position) else None
    return context.memo(_projects).find(_locate(context, name))


def _meant(context: Context, name: str | None) -> str | None:
    if context.confined is None:
        return name
    own = context.confined.project
    if name is None or (own and _locate(context, name).name == _locate(context, own).name):
        return own
    raise Refused(
        "forbidden",
        f"This server keeps to {'its own project' if own else 'what is global'}. Leave out project."
        " The owner can open it to all with --all-projects.",
    )


def project_for_writing(
    context: Context, name: str | None, call: CommandContext
) -> tuple[int | None, list[Draft]]:
    """Its position, and the event that must come first if it is new or has moved."""
    if (name := _meant(context, name)) is None:
        return None, []
    if project := find_project(context, name):
        return project, context.memo(_projects).follow(project, _locate(context, name, mark=True))
    return call.position, [
        context.memo(_projects).name(_locate(context, name, mark=True), call.position)
    ]


def following(context: Context, name: str | None) -> list[Draft]:
    """For a reader, who may be the first to see that a project has moved."""
    if (name := _meant(context, name)) and (project := find_project(context, name)):
        return context.memo(_projects).follow(project, _locate(context, name, mark=True))
    return []


def notice_of(context: Context, name: str | None) -> str | None:
    """What to tell a reader whose project matches nothing."""
    if name is None or project_named(context, name):
        return None
    place, known = _locate(context, name), context.memo(_projects).names
    notice = f"No project is {quoted(place.name, 200)}, so this has only what is global."
    if context.role != "owner":
        return notice
    if place.name in known and (other := context.state.projects.find(known[place.name][-1])):
        return f"{notice} Another repository was there before, whose project is {other.id}."
    folders = [it for it in known if it.replace("\\", "/").endswith(f"/{name.strip('/')}")]
    return notice + (
        f" Did you mean {quoted(folders[-1], 200)}?" if folders else did_you_mean(name, known)
    )


def may_see(context: Context, project: int | None) -> bool:
    return not context.confined or project in (None, project_named(context, None))


def check_reach(context: Context, memory: Memory) -> None:
    """Before a memory is changed."""
    if not may_see(context, memory.project):
        raise Refused("not_found", f"There is no memory {quoted(memory.id)}. See memory.list.")
    if context.confined and context.confined.project and memory.project is None:
        raise Refused(
            "forbidden",
            f"Memory {memory.id} is global, and this server may change only its own project's."
            " Observe what holds here, or ask the user to change it.",
        )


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
    role, policy = context.role, context.port(Policy)
    layers = {each for each in policy.of if layer in (None, each) and policy.may_read(role, each)}
    return lambda memory: (
        memory.layer in layers
        and (project is None or memory.project in (None, project))
        and visible(memory.audience, role)
    )


def latest_first(context: Context, project: int | None, upto: int) -> Iterator[tuple[int, Memory]]:
    """At least a project's memories and the global ones, without reading every other project's."""
    state = context.state
    if project is None:
        yield from state.memories.scan(upto, reverse=True)
        return
    merged = heapq.merge(*(of_project(state, it, upto) for it in {0, project}), reverse=True)
    positions = (at for at, _ in groupby(merged))
    while some := list(islice(positions, 128)):
        yield from sorted(state.memories.find_all(some).items(), reverse=True)


def view(context: Context, position: int, memory: Memory) -> MemoryView:
    state, texts_at = context.state, context.texts_at
    found = memory_view(state, position, memory, texts_at)
    if not (note := state.notes.find(position)):
        return found
    nodes = [node_at(state, at) for at in islice(lineage(state, note.parent), _TITLE_STEPS)]
    names = (texts_at(it.named).get("name") for it in reversed(nodes) if it.parent)
    return replace(found, title=" / ".join(dict.fromkeys(filter(None, names))) or None)


def warn_the_spool(context: Context) -> None:
    context.port(HookSpool).refuse(privacy.incognito_sessions(context.state))


def was_captured(store: Store, position: int) -> bool:
    """Whether an observation came from a hook or a transcript, and was not made on purpose."""
    while (seal := seal_at(store, position)).more:
        position += 1
    return bool(seal.key and seal.key.op == "memory.ingest")
