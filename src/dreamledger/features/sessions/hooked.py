"""What the hooks bring as a session goes on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.record import CommandContext, Draft, position_in
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.events import MemoriesRecalled, MemoriesShown
from dreamledger.domain.sessions.events import Told
from dreamledger.engine.operations import step
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import HookSpool, Said
from dreamledger.features.memory.scope import project_named, warn_the_spool
from dreamledger.features.sessions.capture import Capture
from dreamledger.replay.history import entries, seal_at

_LOOK_BACK = 20


class Heard(NamedTuple):
    own: Sequence[Said]
    """What the hook was told."""
    transcript: Sequence[Said] = ()
    """What the transcript has gained since a hook last read it."""


class Telling(NamedTuple):
    session: str
    folder: str | None
    text: str
    items: Sequence[str]
    """The ids of the memories and the quests in it."""


def capture(context: Context, heard: Heard) -> None:
    with writing(context) as writer:
        taker = Capture(context, late=True)
        taken = zip(heard.transcript, taker.take(writer, heard.transcript), strict=True)
        turns = [it.alias if how.fate == "added" else None for it, how in taken if it.alias]
        own = []
        for said in heard.own:
            is_in_the_transcript = said.alias and turns[-1:] == [said.alias]
            if not is_in_the_transcript and (key := _unused_key(context, said)):
                own.append(replace(said, key=key, alias=None, first_alias=None))
        taker.take(writer, own)


def capture_waiting(context: Context, _: None = None) -> None:
    """Empties the hooks' spool into the ledger. What was said incognito or erased is dropped."""
    if context.ports.store.head().position:
        warn_the_spool(context)
    for turns in context.port(HookSpool).waiting():
        capture(context, Heard(turns))


def _unused_key(context: Context, said: Said) -> str | None:
    """A turn is keyed by its words. None if this very one is stored, as a spooled one may be."""
    if said.alias is None:
        return said.key
    for key in (f"{said.alias}/{number}" for number in count(1)):
        position = context.state.keys.find(chain.key_hash(key))
        if position is None:
            return key
        if seal_at(context.ports.store, position).happened == said.time:
            break
    return None


def tell(context: Context, telling: Telling) -> None:
    """Records an injection word for word. Erasing anything in it erases that."""
    sources = tuple(filter(None, map(position_in, telling.items)))

    def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
        state, last = context.state, call.position - 1
        if privacy.is_incognito(state, telling.session) or state.erased.find_all(sources):
            return []
        lately = list(entries(context.ports.store, max(last - _LOOK_BACK, 0), last))
        giving = (
            it.seal.position
            for it in reversed(lately)
            if isinstance(it.event, MemoriesShown | MemoriesRecalled)
            and it.seal.session == telling.session
            and set(it.event.memories) <= set(sources)
        )
        project = project_named(context, telling.folder) or None
        event = Told(project=project, of=next(giving, None))
        causes = sources + ((project,) if project else ())
        return [Draft(event, {"text": telling.text}, causes, telling.session, "dm")]

    with writing(context) as writer:
        writer.run("memory.brief", step(decide, unguarded=True), NoArguments())
