"""The open quests that an observation speaks of."""

from __future__ import annotations

import re

from dreamledger.domain.ledger.record import CommandContext, Draft, position_in
from dreamledger.domain.progress import limits
from dreamledger.domain.progress.state import agenda
from dreamledger.features.domains import Context
from dreamledger.projections.memory.turns import makes_a_memory

_ID = r"\b[0-9]{1,18}-[0-9a-f]{10}\b"


def with_mentions(context: Context, drafts: list[Draft], call: CommandContext) -> list[Draft]:
    """The drafts, which end with an observation, and the healing of each quest that it mentions.

    A tool's output names quests without anyone having attended to them.
    """
    state = context.state
    quests = agenda(state)
    if not quests or quests[-1][0] <= call.now:
        return drafts
    said, texts = drafts[-1].event, drafts[-1].texts
    if not makes_a_memory(said) or not texts or said.source == "tool":
        return drafts
    if (watch := context.live.kept.get("titles")) is None:
        # Only once there is a quest to mention, for it brings in the stemmer.
        from dreamledger.features.progress.titles import Watch

        watch = context.live.kept["titles"] = Watch()
    if watch.agenda is not quests:
        watch.follow(context, quests)
    text = texts["text"][: limits.MENTION_CHARS]
    likely, ids = watch.titles.likely(text), re.findall(_ID, text) if "-" in text else ()
    if not likely and not ids:
        return drafts
    from dreamledger.domain.progress import commands

    running = {at for due, at in quests if due > call.now}
    named = {
        at
        for id in ids
        if (at := position_in(id) or 0) in running and (it := state.quests.find(at)) and it.id == id
    }
    found = watch.titles.mentioned(text, likely & running, named)
    kept = [at for at in found if not state.erased.find(at)]
    return drafts + commands.mention(state, kept, call.now, call.position + len(drafts) - 1)
