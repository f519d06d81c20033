"""What a dream may do to memories, whoever proposed it, and how each is undone.

A refusal is an empty list: the dream goes on without that change.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from dreamledger.domain.ledger.record import Draft, Event, Texts
from dreamledger.domain.memory import events
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.state import Memory, MemoryState

DEPTH: dict[Layer, int] = {
    "episodic": 0,
    "consolidated": 1,
    "reference": 2,
    "semantic": 3,
    "directive": 4,
}


def is_protected(memory: Memory) -> bool:
    return memory.pinned or memory.layer == "directive"


def _may_hold(layer: Layer, memory: Memory) -> bool:
    return layer != "directive" or (memory.source == "user" and not memory.echo)


def _comparable(targets: Sequence[Target]) -> bool:
    memories = [each.memory for each in targets]
    distinct = len({each.position for each in targets}) == len(targets)
    scopes = {(memory.project, memory.audience) for memory in memories}
    return distinct and len(scopes) == 1 and all(memory.current for memory in memories)


def derive(sources: Sequence[Target], layer: Layer, texts: Texts) -> list[Draft]:
    memories = [each.memory for each in sources]
    if not _comparable(sources) or not all(_may_hold(layer, memory) for memory in memories):
        return []
    first, positions = memories[0], tuple(each.position for each in sources)
    source = first.source if len({it.source for it in memories}) == 1 else "assistant"
    said = max(memory.last_said for memory in memories)
    event = events.MemoryDerived(layer, source, first.project, positions, said)
    return [Draft(event, texts, positions, audience=first.audience)]


def promote(it: Target, layer: Layer) -> list[Draft]:
    memory = it.memory
    if not memory.current or DEPTH[layer] <= DEPTH[memory.layer] or not _may_hold(layer, memory):
        return []
    moved = it.draft(events.MemoryMoved(it.position, layer, memory.project))
    is_settled = memory.proposed and not memory.wider and layer == "directive"
    return [moved, it.draft(events.RuleProposed(it.position, False))] if is_settled else [moved]


def doubt(rule: Target) -> list[Draft]:
    """A rule that no one asked for becomes a proposal."""
    memory = rule.memory
    if not memory.current or memory.pinned or memory.layer != "directive":
        return []
    return [
        rule.draft(events.MemoryMoved(rule.position, "consolidated", memory.project)),
        rule.draft(events.RuleProposed(rule.position, True)),
    ]


def follow(old: Target, turn: Target) -> list[Draft]:
    if not old.memory.current or turn.position in old.memory.later:
        return []
    return [old.draft(events.MemoryFollowed(old.position, turn.position, True), turn.position)]


def propose(it: Target) -> list[Draft]:
    memory = it.memory
    if not memory.current or memory.proposed or memory.layer == "directive":
        return []
    return [] if memory.source == "tool" else [it.draft(events.RuleProposed(it.position, True))]


def merge(into: Target, members: Sequence[Target]) -> list[Draft]:
    """Rules that say the same may merge, but a rule never vanishes into a lesser memory."""
    if not _comparable([into, *members]) or any(
        each.memory.pinned
        or each.memory.rivals
        or DEPTH[each.memory.layer] > DEPTH[into.memory.layer]
        or (each.memory.source != "tool" and into.memory.source == "tool")
        for each in members
    ):
        return []
    positions = tuple(each.position for each in members)
    return [into.draft(events.MemoriesMerged(positions, into.position), *positions)]


def is_misdated(memory: Memory, now: datetime) -> bool:
    """By a clock that was fast. Only its place in the ledger then says when it was said."""
    return memory.last_said - now > timedelta(days=1)


def supersede(old: Target, new: Target, now: datetime) -> list[Draft]:
    # What the user says of all their projects overrules what they said of one.
    everywhere = new.memory.learned_by and new.memory.project is None
    alike = Target(old.position, replace(old.memory, project=None)) if everywhere else old
    if not _comparable([alike, new]) or old.memory.pinned or new.memory.source == "tool":
        return []
    if old.memory.layer == "directive" != new.memory.layer and not new.memory.learned_by:
        return []
    if old.memory.last_said > new.memory.last_said and not is_misdated(old.memory, now):
        return []
    return [old.draft(events.MemorySuperseded(old.position, new.position), new.position)]


def dispute(one: Target, other: Target) -> list[Draft]:
    """Only the user can cast doubt on a rule. Otherwise an agent could talk its way out of one."""
    if not _comparable([one, other]) or other.position in one.memory.rivals:
        return []
    for doubted, doubter in ((one.memory, other.memory), (other.memory, one.memory)):
        if doubter.source == "tool":
            return []
        if is_protected(doubted) and not is_protected(doubter) and doubter.source != "user":
            return []
    return [one.draft(events.MemoriesDisputed(one.position, other.position, True), other.position)]


def archive(stale: Sequence[Target]) -> list[Draft]:
    if any(it.memory.status != "active" or is_protected(it.memory) for it in stale):
        return []
    return [it.draft(events.MemoryArchived(it.position, "stale")) for it in stale]


def reverse(state: MemoryState, effect: Event, position: int, was: Layer) -> list[Draft]:
    """Undoes an event at `position`, except where a later write has had its own say."""

    def restored(positions: Sequence[int], status: str, successor: int | None) -> list[Draft]:
        return [
            Target(at, memory).draft(events.MemoryRestored(at))
            for at in positions
            if (memory := state.memories.find(at))
            and (memory.status, memory.successor) == (status, successor)
            and memory.archived_as in (None, "stale")
        ]

    if isinstance(effect, events.MemoriesMerged):
        return restored(effect.memories, "merged", effect.into)
    at = getattr(effect, "memory", position)
    if (memory := state.memories.find(at)) is None:  # As after a salvage that could not save it.
        return []
    it = Target(at, memory)
    match effect:
        case events.MemorySuperseded(_, by):
            return restored([at], "superseded", by)
        case events.MemoryArchived():
            return restored([at], "archived", None)
        case events.MemoriesDisputed(_, rival) if rival in memory.rivals:
            return [it.draft(events.MemoriesDisputed(at, rival, False))]
        case events.RuleProposed(_, proposed) if memory.proposed == proposed:
            return [it.draft(events.RuleProposed(at, not proposed))]
        case events.MemoryFollowed(_, by):
            return [it.draft(events.MemoryFollowed(at, by, False))]
        case events.MemoryMoved(_, layer) if memory.layer == layer:
            return [it.draft(events.MemoryMoved(at, was, memory.project))]
        case events.MemoryDerived(layer) if memory.status != "erased":
            approved = it.memory.layer == "directive" != layer
            if it.memory.pinned or approved or it.memory.status == "superseded":
                return []
            # What came to lean on it must stand alone again.
            leaning = restored(it.memory.members, "merged", position)
            leaning += restored(it.memory.replaced, "superseded", position)
            return [*leaning, it.draft(events.MemoryArchived(position, "undone"))]
    return []
