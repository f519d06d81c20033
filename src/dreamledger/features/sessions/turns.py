"""What memory, the quests and the table make of a session's turns."""

from __future__ import annotations

from msgspec.structs import replace

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions.events import Prompted, Replied, Turn
from dreamledger.features.domains import Context
from dreamledger.features.progress.mentions import with_mentions


def is_at_a_table(context: Context) -> bool:
    return any(campaign.session for _, campaign in context.state.campaigns.scan())


def as_memories(
    context: Context,
    first: list[Draft],
    steps: list[Draft],
    call: CommandContext,
    mentions: bool = True,
) -> list[Draft]:
    """`first`, and then the steps. What is too long for one memory goes on in more."""
    most = context.port(Policy).of["episodic"].max_chars or limits.TEXT_CHARS
    drafts = list(first)
    for draft in steps:
        event, texts = draft.event, draft.texts or {}
        # A game master's tools, models and subagents read the secrets of the campaign.
        is_with_the_player = isinstance(event, Prompted | Replied) and not event.agent
        if not is_with_the_player and is_at_a_table(context):
            draft = replace(draft, audience="dm")
        if not (isinstance(event, Turn) and event.remembered):
            drafts.append(draft)
            continue
        text, speaker = texts["text"], {name: texts[name] for name in texts.keys() & {"speaker"}}
        drafts.append(replace(draft, texts=texts | {"text": text[:most]}))
        rest = MemoryObserved("episodic", event.source, event.project, echo=not event.typed)
        for start in range(most, len(text), most):
            drafts.append(
                replace(draft, event=rest, texts={"text": text[start : start + most]} | speaker)
            )
    return with_mentions(context, drafts, call) if mentions else drafts
