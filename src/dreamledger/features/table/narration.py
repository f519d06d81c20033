"""Narration: checked against the turn that it tells of, and then remembered."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Annotated, NamedTuple

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.arguments import about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.memory.commands import remember
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits
from dreamledger.domain.table.commands import AtTable, Prose
from dreamledger.domain.table.narration.claims import claims
from dreamledger.domain.table.narration.drift import contradictions
from dreamledger.domain.table.narration.figures import Figures
from dreamledger.domain.table.narration.reversals import Failure, reversals
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Campaign, creature_key, fight_in, is_seen, roster
from dreamledger.domain.table.world.state import world_of
from dreamledger.features.domains import Context
from dreamledger.features.table.play import LedgerSources, begin
from dreamledger.projections.models import ModelFailed, Models, ModelUnavailable, SearchModels
from dreamledger.projections.table.veil import has_hidden_figures
from dreamledger.replay import history

_TOLD_BEFORE = 2
"""So many stretches of play that have been narrated already may be mentioned again."""
_NAMED = 5
_MECHANICAL = (ev.DiceRolled, ev.Delta)


class Narrate(AtTable, frozen=True):
    text: Annotated[Prose, about("What the player is about to be told.")]
    hidden: Annotated[bool, about("It happens off stage: the DM alone remembers it.")] = False


class Narration(Struct, frozen=True):
    """`id` is the memory's."""

    id: str
    warnings: list[str]


def narrate(context: Context, command: Narrate, call: CommandContext) -> list[Draft]:
    play = begin(context, command.campaign, call)
    if leaks := "" if command.hidden else _leaks(play, command.text):
        raise Refused("leak", leaks)
    recent = _recent(context, play)
    if found := _contradictions(context, play, recent, command.text, command.hidden):
        raise Refused("contradiction", found)
    event = ev.Narrated(play.name, _doubted(play, recent, command.text))
    position = play.record(event, hidden=command.hidden)
    audience = play.drafts[-1].audience
    return [*play.drafts, remember(command.text, play.campaign.session, audience, (position,))]


def _leaks(play: Play, text: str) -> str:
    """The refusal may be on the player's screen, so it points at the word and never says it."""
    said = []
    for leak in play.leaks(text)[:_NAMED]:
        fact = play.state.canon.find(leak.fact)
        what = f"the secret {fact.id}" if fact else f"the creature or clock hidden at #{leak.fact}"
        said.append(f"Sentence {leak.sentence}, word {leak.word}, gives away {what}.")
    mend = "Tell only what the character perceives, or use canon.reveal or table.reveal first."
    return " ".join([*said, mend]) if said else ""


def _contradictions(
    context: Context,
    play: Play,
    recent: Sequence[Entry],
    text: str,
    off_stage: bool = False,
    veiled: Collection[str] = (),
) -> str:
    """The ledger's own figures are left out for the creatures that are `veiled`."""
    asserted = [it for it in claims(text) if not (off_stage and it.topic == "dc")]
    if not asserted:
        return ""
    figures = _figures(context, play, recent, off_stage)
    for name in figures.creatures.keys() & veiled:
        figures.creatures[name].is_veiled = True
    found = (
        f"The text says {each.words}, but {each.expected}. {each.mend}"
        for each in islice(contradictions(asserted, figures), _NAMED)
    )
    return " ".join(dict.fromkeys(found))


def _recent(context: Context, play: Play) -> list[Entry]:
    """The session's last events, oldest first."""
    session, found = play.campaign.session, list[Entry]()
    sitting = context.state.sittings.find(session or "")
    last = play.call.position - 1
    first = max(sitting.opened if sitting else 0, last - 10 * limits.TURN_EVENTS)
    stretches, acted = 0, False
    while last > first and len(found) < limits.TURN_EVENTS:
        start = max(first, last - 32)
        for position, type, record in reversed(
            list(history.rows(context.ports.store, start, last))
        ):
            if not type.startswith("table."):
                continue
            seal, hash, text_part = chain.unseal(position, record)
            if seal.session != session:
                continue
            event = context.schema.decode(seal)
            if isinstance(event, ev.Narrated) and acted:
                stretches, acted = stretches + 1, False
            found.append(Entry(seal, event, hash, text_part))
            if stretches >= _TOLD_BEFORE:
                return found[::-1]
            acted |= isinstance(event, _MECHANICAL)
        last = start
    return found[::-1]


def _last(recent: Sequence[Entry], kind: type[ev.TableEvent]) -> int:
    """Narration that the player did not hear does not end a turn."""
    told = (e for e in recent if isinstance(e.event, kind) and e.seal.audience == "all")
    return max((entry.seal.position for entry in told), default=0)


def _figures(context: Context, play: Play, recent: Sequence[Entry], off_stage: bool) -> Figures:
    turn = _last(recent, ev.Narrated)
    if fight_in(context.state, play.name):
        turn = min(turn, _last(recent, ev.TurnBegan))
    figures, now = Figures(), {each.name: each for each in play.roster()}
    unseen = {
        name for name, each in now.items() if not off_stage and not is_seen(each, play.campaign)
    }
    if any(isinstance(entry.event, _MECHANICAL) for entry in recent):
        state = context.live.timeline.state_at(recent[0].seal.position - 1)
        then = state.campaigns.find(play.name) or play.campaign
        figures.see(each for each in roster(state, then) if each.name not in unseen)
    else:
        state = None
    for entry in recent:
        event = entry.event
        if state and isinstance(event, ev.Delta | ev.CreatureAdded):
            state.evolve(entry.event, entry.seal)
            name = event.target if isinstance(event, ev.Delta) else event.name
            if name not in unseen and (it := state.creatures.find(creature_key(play.name, name))):
                figures.see([it], current=entry.seal.position > turn)
        # A refusal lists the rolls that may be told, and may be on the player's screen.
        is_roll = isinstance(event, ev.DiceRolled | ev.RollAmended)
        if off_stage or not is_roll or entry.seal.audience == "all":
            figures.note(entry.seal.position, event)
    figures.see(each for each in now.values() if each.name not in unseen)
    return figures


def _doubted(play: Play, recent: Sequence[Entry], text: str) -> tuple[int, ...]:
    told, failures, succeeded = _last(recent, ev.Narrated), [], set()
    for entry in recent:
        roll = play.state.rolls.find(entry.seal.position) if entry.seal.position > told else None
        if roll is None or not roll.declared or roll.success is None:
            continue
        words = play.texts_at(roll.declared)
        if roll.success:
            succeeded.add(roll.purpose)
        elif roll.purpose in ("check", "save", "attack"):
            said = words.get("task", ""), words.get("on_success", "")
            failures.append(Failure(entry.seal.position, roll.who or "", roll.purpose, *said))
    return tuple(reversals(text, failures, succeeded))


def narration(context: Context, entries: Sequence[Entry]) -> Narration:
    event = entries[0].event
    assert isinstance(event, ev.Narrated)
    warnings = [
        f"{roll.who} failed the {roll.purpose} {roll.id}, but this reads as a success."
        " A failure may cost or reveal anything; it may not become a success."
        for roll in context.state.rolls.find_all(event.doubted).values()
    ]
    return Narration(entries[-1].seal.id, warnings)


def proofread(context: Context, entries: Sequence[Entry], told: Narration) -> Narration:
    """It may load the embedding model and ask a language model, so it must not hold the lock."""
    seal, event = entries[0].seal, entries[0].event
    assert isinstance(event, ev.Narrated)
    text = chain.read_texts(entries[-1].seal, entries[-1].text_part).get("text", "")
    slips = _slips(context, event.campaign, text, seal.position) if seal.audience == "all" else []
    return Narration(told.id, told.warnings + slips)


def _slips(context: Context, name: str, text: str, position: int) -> list[str]:
    from dreamledger.domain.table.narration.slips import Stage, slips
    from dreamledger.projections.table.proofreading import read_by, secrets_retold

    call = CommandContext(context.role, context.now, "", position)
    campaign = context.state.campaigns.find(name) or Campaign(name)
    play = Play(context.state, campaign, call, context.memo(LedgerSources))
    recent = _recent(context, play)
    told = _last(recent, ev.Narrated)
    facts = context.state.canon.find_all(world_of(context.state, name).secrets)
    stage = Stage(
        [it for it in play.roster() if is_seen(it, campaign)],
        [it.event for it in recent if it.seal.position > told],
        {it.id: context.texts_at(at) for at, it in facts.items()},
        play.sources.srd().spells,
    )
    text, search = text[: limits.CHECKED_CHARS], context.port(SearchModels)
    found = [*slips(text, stage)]
    try:
        # The likeness that counts as close was measured on one model alone.
        embedder = search.embedder() if stage.secrets else None
        is_measured = embedder and "minilm-l6" in embedder.name.lower()
        found += secrets_retold(text, stage, embedder if is_measured else None)
    except ModelUnavailable as error:
        search.give_up(error)
        found += secrets_retold(text, stage, None)
    try:
        if model := context.port(Models).for_stage("narrate"):
            turn = [context.schema.summary(it) for it in stage.turn]
            found += read_by(model, text, stage, campaign, turn)
    except ModelFailed as failure:
        found.append(f"The model could not proofread this. {failure.message}")
    return list(dict.fromkeys(found))[:_NAMED]


def is_a_spoiler(context: Context, text: str) -> bool:
    """For words that are kept outside any table, where its player could read them."""
    call = CommandContext(context.role, context.now, "", context.live.position + 1)
    campaigns = (it for _, it in list(context.state.campaigns.scan()))
    text, sources = text[: limits.CHECKED_CHARS], context.memo(LedgerSources)
    return any(Play(context.state, it, call, sources).leaks(text) for it in campaigns)


class ReplyFaults(NamedTuple):
    """The player may be shown the `contradictions`. The `leaks` would tell them what they heard."""

    contradictions: list[str]
    leaks: list[str]


def faults_in(context: Context, reply: str) -> ReplyFaults:
    """What narrating it would be refused for, at each open table. Nothing is recorded."""
    call = CommandContext(context.role, context.now, "", context.position + 1)
    text, faults = reply[: limits.CHECKED_CHARS], ReplyFaults([], [])
    for name in [name for name, it in context.state.campaigns.scan() if it.session]:
        play = begin(context, name, call)
        # One who has left the table may still be told of.
        everyone = (it for _, it in context.state.creatures.scan() if it.campaign == name)
        veiled = {it.name for it in everyone if has_hidden_figures(it)}
        if leaks := _leaks(play, text):
            faults.leaks.append(leaks)
        elif found := _contradictions(context, play, _recent(context, play), text, veiled=veiled):
            faults.contradictions.append(found)
    return faults
