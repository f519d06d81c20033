"""The last phase of a dream: the upper layers are mirrored to the files that config.toml names."""

from __future__ import annotations

from typing import NamedTuple

from msgspec.structs import replace

from dreamledger.domain.dream.settings import DreamSettings
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory.consolidation import DEPTH
from dreamledger.domain.memory.state import Memory, Status
from dreamledger.features.domains import Context
from dreamledger.features.dream.ports import Mirrors
from dreamledger.features.memory.scope import project_named, view


class Mirrored(NamedTuple):
    written: int
    problems: list[str]


def _is_mirrored(memory: Memory) -> bool:
    lasting = memory.pinned or (memory.layer != "episodic" and memory.source != "tool")
    is_a_quote = memory.verbatim and memory.layer != "directive" and not memory.pinned
    return (
        lasting
        and not is_a_quote
        and memory.current
        and memory.audience == "all"
        and not memory.proposed
    )


def sync(context: Context, erasing: bool = False) -> Mirrored:
    """A mirror that cannot be written is reported, and stops nothing."""
    mirrors, written, problems = context.port(DreamSettings).mirrors, 0, []
    if not mirrors:
        return Mirrored(0, [])
    # The state is read inside the lock, or a slow sync could put back what was just erased.
    with context.ports.store.exclusive("mirrors", wait=True):
        context.live.refresh()
        now = context.at_the_head("owner")
        state = now.state

        def status_of(id: str) -> Status | None:
            memory = state.memories.find(position_in(id) or 0)
            return memory.status if memory and memory.id == id else None

        found = state.memories.find_all([position for position, _ in state.notable.scan()])
        kept = [pair for pair in found.items() if _is_mirrored(pair[1])]
        kept.sort(key=lambda it: (-DEPTH[it[1].layer], not it[1].pinned, -it[1].spread, -it[0]))
        for mirror in mirrors:
            project = project_named(now, mirror.project)
            everything = project is None and mirror.kind == "obsidian"
            memories = [
                view(now, *it) for it in kept if everything or it[1].project in (None, project)
            ]
            memories = [replace(it, time=local(it.time, now.ports.zone)) for it in memories]
            try:
                synced = context.port(Mirrors).sync(mirror, memories, status_of)
            except StorageError as error:
                problems.append(f"A mirror was not updated. {error.message}")
                continue
            written += synced.written
            for file, id in synced.edited:
                if status_of(id) == "erased":
                    problems.append(f"{file} was edited, so it may still hold erased text of {id}.")
                elif not erasing:
                    problems.append(f"{file} was edited, so it is left as it is.")
    return Mirrored(written, problems)
