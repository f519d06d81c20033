"""Recording what was said in a harness, whether a hook brings it or a transcript does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from dreamledger.domain.ledger import chain, limits
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory import commands, privacy
from dreamledger.domain.memory.commands import Observe
from dreamledger.domain.memory.policy import Policy
from dreamledger.engine.operations import step
from dreamledger.engine.writer import Writer, writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import HookSpool, Said
from dreamledger.features.memory.scope import project_for_writing, warn_the_spool
from dreamledger.features.progress.mentions import with_mentions
from dreamledger.replay.history import seal_at


def record(
    context: Context, writer: Writer, said: Said, project: str | None, late: bool = False
) -> int | None:
    """Returns where its command ends, or None if it was said incognito or has been erased.

    Its text must have been masked. A `late` turn is stored even if incognito has begun since.
    """
    now = context.ports.clock()
    if said.origin is None and privacy.withheld(context.state, said.session, said.time, now):
        return None
    policy = context.port(Policy)

    def decide(context: Context, command: Observe, call: CommandContext) -> list[Draft]:
        project, drafts = project_for_writing(context, command.project, call)
        most = policy.of[said.layer].max_chars or limits.TEXT_CHARS
        # A game master's tools read the secrets of the campaign.
        hidden = said.source == "tool" and said.origin is None and is_at_a_table(context)
        for start in range(0, len(command.text), most):
            text = command.text[start : start + most]
            part = Observe(text, said.session, command.speaker, None, said.layer, said.source)
            draft = commands.observe(policy, part, context.role, project, said.origin, said.echo)
            drafts.append(replace(draft, audience="dm") if hidden else draft)
        # A document, or a turn with no time, could be of any age.
        is_dated_turn = said.time and said.origin is None
        return with_mentions(context, drafts, call) if is_dated_turn else drafts

    command = Observe(
        said.text,
        speaker=said.speaker and masked(said.speaker),
        project=project or said.folder,
        key=said.key,
        time=said.time.isoformat() if said.time else None,
    )
    entries, _ = writer.run("memory.ingest", step(decide, unguarded=late), command)
    return entries[-1].seal.position


def is_at_a_table(context: Context) -> bool:
    return any(campaign.session for _, campaign in context.state.campaigns.scan())


def capture(context: Context, turns: Sequence[Said]) -> None:
    """A turn with an `alias` takes the key that its place in the transcript will give it."""
    with writing(context) as writer:
        for said in turns:
            if key := _unused_key(context, said):
                keyed = replace(said, key=key, text=masked(said.text))
                record(context, writer, keyed, None, late=said.time is not None)


def capture_waiting(context: Context, _: None = None) -> None:
    """Empties the hooks' spool into the ledger. What was said incognito or erased is dropped."""
    if context.ports.store.head().position:
        warn_the_spool(context)
    for turns in context.port(HookSpool).waiting():
        capture(context, turns)


def _unused_key(context: Context, said: Said) -> str | None:
    """None if this very turn is stored already, as it may be when it comes from the spool."""
    keys = (f"{said.alias}/{n}" for n in count(1)) if said.alias else iter([said.key])
    for key in keys:
        position = context.state.keys.find(chain.key_hash(key))
        if position is None:
            return key
        if seal_at(context.ports.store, position).happened == said.time:
            break
    return None
