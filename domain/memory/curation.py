"""Tending memories that exist. Nothing here removes a word."""

from __future__ import annotations

from typing import Annotated, NamedTuple

from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import (
    CommandContext,
    Draft,
    Event,
    Role,
    Texts,
    names,
    position_meant,
)
from dreamledger.domain.memory import events
from dreamledger.domain.memory.commands import FromSession, check_layer
from dreamledger.domain.memory.events import Layer
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory, MemoryState


class OfMemory(Arguments, frozen=True):
    id: Annotated[Handle, about("The memory's id.")]


class CorrectMemory(OfMemory, frozen=True):
    text: Annotated[Text, about("What it should say.")]
    session: FromSession = None


class MoveMemory(OfMemory, frozen=True):
    layer: Annotated[Layer | None, about("The layer to move it to.")] = None
    project: Annotated[Label | None, about("The project to move it to.")] = None
    everywhere: Annotated[bool, about("Make it global.")] = False


class Target(NamedTuple):
    position: int
    memory: Memory

    def draft(self, event: Event, *causes: int) -> Draft:
        return Draft(event, causes=(self.position, *causes), audience=self.memory.audience)


def target(state: MemoryState, policy: Policy, id: str, role: Role) -> Target:
    position = position_meant(id)
    memory = state.memories.find(position)
    if memory is None or not names(id, memory.id) or not policy.may_read(role, memory.layer):
        raise Refused("not_found", f"There is no memory {quoted(id)}. See memory.list.")
    if memory.status == "erased":
        raise Refused("erased", f"Memory {id} has been erased.")
    if not policy.may_write(role, memory.layer) or (memory.pinned and role != "owner"):
        what = "a pinned memory" if memory.pinned else f"the {memory.layer} layer"
        raise Refused("forbidden", f"Only the owner may change {what}.")
    return Target(position, memory)


def _require_unreplaced(state: MemoryState, it: Target) -> None:
    if it.memory.successor and (successor := state.memories.find(it.memory.successor)):
        raise Refused(
            "replaced",
            f"Memory {it.memory.id} is {it.memory.status}. Use {successor.id}, or restore it.",
        )


def correct(
    state: MemoryState,
    policy: Policy,
    it: Target,
    command: CorrectMemory,
    was: Texts,
    call: CommandContext,
) -> list[Draft]:
    """The new words have no cause, so that erasing the old ones leaves them."""
    _require_unreplaced(state, it)
    old, new, text = it.memory, call.position, command.text
    check_layer(policy, call.role, old.layer, text)
    is_owner = call.role == "owner"
    event = events.MemoryObserved(old.layer, "user" if is_owner else "assistant", old.project)
    texts = {"text": text} | ({"speaker": was["speaker"]} if is_owner and "speaker" in was else {})
    drafts = [
        Draft(event, texts, (old.project,) if old.project else (), command.session, old.audience),
        it.draft(events.MemorySuperseded(it.position, new), new),
    ]
    if old.pinned:
        drafts.append(Draft(events.MemoryPinned(new, True), causes=(new,), audience=old.audience))
    return drafts


def pin(state: MemoryState, it: Target, pinned: bool) -> list[Draft]:
    if it.memory.pinned == pinned:
        return []
    if not pinned:
        return [it.draft(events.MemoryPinned(it.position, False))]
    _require_unreplaced(state, it)
    revived = restore(it) if it.memory.status == "archived" else []
    return [*revived, it.draft(events.MemoryPinned(it.position, True))]


def check_move(command: MoveMemory) -> None:
    if command.everywhere and command.project is not None:
        raise InvalidInput("invalid_argument", "Give project or everywhere, not both.")
    if not (command.layer or command.project or command.everywhere):
        raise InvalidInput("missing_argument", "Say where to: layer, project or everywhere.")


def move(
    state: MemoryState,
    policy: Policy,
    it: Target,
    layer: Layer,
    project: int | None,
    text: str,
    role: Role,
) -> list[Draft]:
    """The owner's moving a memory to the directives is the approval that makes it one."""
    _require_unreplaced(state, it)
    memory = it.memory
    check_layer(policy, role, layer, text)
    if layer == "directive" and memory.source == "tool":
        raise Refused(
            "not_the_users_words",
            "A tool's output never becomes a directive. Observe the rule in your own words.",
        )
    drafts = []
    if (layer, project) != (memory.layer, memory.project):
        drafts.append(it.draft(events.MemoryMoved(it.position, layer, project)))
    if memory.proposed and (layer == "directive" or (memory.wider and project is None)):
        drafts.append(it.draft(events.RuleProposed(it.position, False)))
    return drafts


def require_proposed(it: Target) -> None:
    if not (it.memory.proposed and it.memory.current):
        raise Refused("not_proposed", f"Memory {it.memory.id} is not waiting for approval.")


def reject(it: Target) -> list[Draft]:
    """What only asked to hold everywhere goes on holding in its project."""
    require_proposed(it)
    turned_down = it.draft(events.RuleProposed(it.position, False))
    return [turned_down] if it.memory.wider else [turned_down, *archive(it)]


def archive(it: Target) -> list[Draft]:
    if it.memory.pinned:
        raise Refused("pinned", f"Memory {it.memory.id} is pinned. Unpin it first.")
    return [it.draft(events.MemoryArchived(it.position, "asked"))] if it.memory.current else []


def restore(it: Target) -> list[Draft]:
    return [] if it.memory.status == "active" else [it.draft(events.MemoryRestored(it.position))]


def reopen(state: MemoryState, policy: Policy, it: Target, role: Role) -> list[Draft]:
    winner = state.memories.find(it.memory.successor or 0)
    if it.memory.status != "superseded" or not (winner and winner.current):
        raise Refused(
            "not_replaced", f"Memory {it.memory.id} did not give way to one that still holds."
        )
    rival = target(state, policy, winner.id, role).position
    return [*restore(it), it.draft(events.MemoriesDisputed(it.position, rival, True), rival)]


def resolve(state: MemoryState, policy: Policy, it: Target, role: Role) -> list[Draft]:
    """This memory is the true one, and supersedes those it was disputed with."""
    if not it.memory.rivals:
        raise Refused("not_disputed", f"Memory {it.memory.id} is not disputed.")
    rivals = state.memories.find_all(it.memory.rivals).values()
    return [
        loser.draft(events.MemorySuperseded(loser.position, it.position), it.position)
        for loser in (target(state, policy, rival.id, role) for rival in rivals)
    ]
