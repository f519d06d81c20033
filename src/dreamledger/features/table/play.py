"""Running a table command: what it may look up, who may rule, and what it is told back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import (
    CommandContext,
    Draft,
    Entry,
    Event,
    Texts,
    position_in,
    visible,
)
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.combat import proposals
from dreamledger.domain.table.commands import AtTable, in_play
from dreamledger.domain.table.dice import fair
from dreamledger.domain.table.play import KeyLost, PastEvent, Play, Srd, Unseen
from dreamledger.domain.table.powers import triggers
from dreamledger.domain.table.state import Campaign, creature_key
from dreamledger.engine.operations import Write
from dreamledger.features.domains import Context
from dreamledger.features.table.ports import Documents, Keys, Libraries
from dreamledger.projections.table import veil, views
from dreamledger.projections.table.views import CreatureView, FightView, OwedView
from dreamledger.replay import history

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.rulebook import Rulebook
    from dreamledger.domain.table.narration.leaks import Secrets

C = TypeVar("C", bound=AtTable)
R = TypeVar("R")


class Line(Struct, frozen=True):
    id: str
    type: str
    summary: str
    hidden: bool


class Played(Struct, frozen=True, kw_only=True):
    """What happened, and those it happened to. A `proposed` ruling waits for `table.answer`."""

    id: str
    status: Literal["applied", "proposed", "waiting"]
    events: list[Line]
    creatures: dict[str, CreatureView]
    owed: list[OwedView]
    fight: FightView | None
    reactions: dict[str, list[str]] = {}
    """What the creature that was just hit could answer with, by `table.react`."""


class Rolled(Played, frozen=True, kw_only=True):
    """`roll` is the id to cite. It is null while the roll is `waiting` or `proposed`."""

    roll: str | None
    dice: str
    faces: list[int]
    total: int | None
    dc: int | None = None
    success: bool | None = None
    critical: bool = False
    outcome: str | None = None


class LedgerSources:
    """One serves a whole batch, so what it has worked out once it keeps."""

    def __init__(self, context: Context) -> None:
        self._ports, self._timeline = context.ports, context.live.timeline
        self._secrets: dict[tuple[tuple[int, ...], Unseen], Secrets] = {}
        self._keys: dict[str, bytes] = {}
        self._books: dict[str, Rulebook] = {}

    def texts_at(self, position: int) -> Texts:
        return history.texts_at(self._ports.store, position)

    def secrets(self, facts: tuple[int, ...], unseen: Unseen = ()) -> Secrets:
        from dreamledger.domain.table.narration.leaks import Secrets

        if (facts, unseen) not in self._secrets:
            texts = {fact: self.texts_at(fact) for fact in facts}
            for position, names in unseen:
                words = self.texts_at(position)
                plan = (words.get(it, "") for it in ("wants", "doing", "consequence"))
                aliases = "\n".join((*names, words.get("aliases", "")))
                texts[position] = {"aliases": aliases, "text": "\n\n".join(plan)}
            self._secrets = dict(list(self._secrets.items())[-1:]) | {
                (facts, unseen): Secrets(texts)
            }
        return self._secrets[facts, unseen]

    def key(self, commitment: str) -> bytes | None:
        key = self._keys.get(commitment) or self._ports.adapter(Keys).find(commitment)
        if key is None or fair.commitment(key) != commitment:
            return None
        return self._keys.setdefault(commitment, key)

    def rulebook(self, campaign: Campaign) -> Rulebook | None:
        if campaign.library is None:
            return None
        from dreamledger.domain.table.characters.rulebook import Rulebook

        if campaign.library not in self._books:
            files = self._ports.adapter(Libraries).find(campaign.library)
            if files is None:
                raise Refused(
                    "library_missing",
                    f"The campaign is pinned to the library {quoted(campaign.edition or '')}"
                    f" ({campaign.library[:12]}…), which is missing here or has been changed."
                    " Bring it back with library.import.",
                )
            self._books[campaign.library] = Rulebook(files)
        return self._books[campaign.library]

    def srd(self) -> Srd:
        return self._ports.adapter(Documents).srd()

    def command_at(self, id: str) -> Sequence[PastEvent]:
        store = self._ports.store
        within = history.position_named(store, id, store.head().position)
        entries = history.command_starting_at(store, history.command_end(store, within - 1) + 1)
        state, steps = self._timeline.state_at(entries[0].seal.position - 1), []
        for entry in entries:
            event, key = entry.event, ""
            if isinstance(event, ev.Delta | ev.ItemChanged):
                key = creature_key(event.campaign, event.target)
            before = state.creatures.find(key)
            state.evolve(entry.event, entry.seal)
            steps.append(PastEvent(entry.seal.position, event, before, state.creatures.find(key)))
        return steps


def begin(context: Context, name: str | None, call: CommandContext) -> Play:
    campaign = in_play(context.state, name)
    if call.role != "owner":
        # A batch that fails is undone, so a later refusal could show dice that were never kept.
        dice = context.state.dice.find(campaign.name)
        if dice and dice.latest > context.position:
            raise Refused(
                "after_a_roll",
                "Only the owner's batch may go on at a table after a roll. Use call.",
            )
    return Play(context.state, campaign, call, context.memo(LedgerSources))


def _decided(
    context: Context, act: Callable[[Play, C], object], command: C, call: CommandContext
) -> Play:
    try:
        act(play := begin(context, command.campaign, call), command)
        triggers.after_the_command(play)
    except KeyLost:
        play = begin(context, command.campaign, call)
        play.spare_key = key = context.ports.entropy(fair.KEY_BYTES)
        context.port(Keys).keep(fair.commitment(key), key)
        act(play, command)
        triggers.after_the_command(play)
    return play


def playing(
    act: Callable[[Play, C], object], reply: Callable[[Context, Sequence[Entry]], R]
) -> Write[C, R]:
    def decide(context: Context, command: C, call: CommandContext) -> list[Draft]:
        return _decided(context, act, command, call).drafts

    return Write(decide, reply)


class Rulable(Write[C, R]):
    """A command that may turn out to be a ruling. An agent's is then only proposed."""

    def __init__(
        self, act: Callable[[Play, C], None], reply: Callable[[Context, Sequence[Entry]], R]
    ) -> None:
        super().__init__(self._draft, reply)
        self.act: Callable[[Play, C], None] = act

    def _draft(self, context: Context, command: C, call: CommandContext) -> list[Draft]:
        play = _decided(context, self.act, command, call)
        if play.is_ruling and call.role != "owner":
            tried, play = play, begin(context, command.campaign, call)
            proposals.propose(play, tried, call.operation, command)
        return play.drafts


def view_for(context: Context, asked: views.View | None = None) -> views.View:
    if context.role == "player" and asked == "dm":
        raise Refused("forbidden", "The player may not take the dm's view.")
    return asked or ("player" if context.role == "player" else "dm")


def campaign_of(context: Context, entries: Sequence[Entry]) -> Campaign:
    event = entries[0].event
    assert isinstance(event, ev.TableEvent)
    return context.state.campaigns.find(event.campaign) or Campaign(event.campaign)


def _is_hidden(entry: Entry) -> bool:
    """Terms are always the DM's to read, but the roll that follows them need not be."""
    event = entry.event
    return event.hidden if isinstance(event, ev.RollDeclared) else entry.seal.audience == "dm"


def _fields(context: Context, entries: Sequence[Entry]) -> dict[str, Any]:
    state, campaign, view = context.state, campaign_of(context, entries), view_for(context)
    shown = [entry for entry in entries if visible(entry.seal.audience, context.role)]
    names = dict.fromkeys(
        entry.event.name if isinstance(entry.event, ev.CreatureAdded) else entry.event.target
        for entry in shown
        if isinstance(entry.event, ev.Delta | ev.ItemChanged | ev.CreatureAdded | ev.CreatureMoved)
    )
    names |= {name: None for it in shown for name in getattr(it.event, "earners", ())}
    found = (state.creatures.find(creature_key(campaign.name, name)) for name in names)
    creatures = views.in_view(filter(None, found), campaign, view)

    def said(event: Event) -> str:
        summary = context.schema.summary(event)
        return veil.veiled_summary(state, event, summary) if view == "player" else summary

    status = "applied"
    if isinstance(entries[0].event, ev.RulingProposed):
        status = "proposed"
    elif any(it.seal.position in campaign.waiting for it in entries):
        status = "waiting"
    return {
        "id": entries[0].seal.id,
        "status": status,
        "events": [
            Line(it.seal.id, it.seal.type, said(it.event), _is_hidden(it))
            for it in shown
            if not isinstance(it.event, ev.ActionTaken) or it.event.over
        ],
        "creatures": {each.name: views.creature_view(each, campaign, view) for each in creatures},
        "owed": views.owed_by(state, campaign, creatures, view),
        "fight": views.fight_view(state, campaign, view),
        "reactions": _reactions(context, campaign, entries) if view == "dm" else {},
    }


def _reactions(
    context: Context, campaign: Campaign, entries: Sequence[Entry]
) -> dict[str, list[str]]:
    last = next((it.event for it in entries if it.seal.position == campaign.blow), None)
    if not (isinstance(last, ev.DiceRolled) and last.success and last.target):
        return {}
    from dreamledger.domain.table.powers.using import reactions_of

    who = context.state.creatures.find(creature_key(campaign.name, last.target))
    is_able = who and "reaction" not in who.acted and who.vitals.life != "dead"
    names = (
        [it.name for it in reactions_of(context.port(Documents).srd(), who)]
        if who and is_able
        else []
    )
    return {last.target: names} if names else {}


def reacted(context: Context, entries: Sequence[Entry]) -> Rolled:
    """The attack as it now stands."""
    event = next(it.event for it in entries if isinstance(it.event, ev.Reacted))
    roll = context.state.rolls.find(event.roll)
    assert roll is not None
    undone = any(isinstance(it.event, ev.Corrected) for it in entries)
    hits = not undone or any(isinstance(it.event, ev.DamageTaken) for it in entries)
    fell: dict[str, Any] = {"dice": roll.dice, "faces": list(roll.faces), "total": roll.total}
    return Rolled(
        **_fields(context, entries), **fell, roll=roll.id, success=hits, critical=roll.critical
    )


def played(context: Context, entries: Sequence[Entry]) -> Played:
    return Played(**_fields(context, entries))


def added(context: Context, entries: Sequence[Entry]) -> CreatureView:
    return next(iter(played(context, entries).creatures.values()))


def rolled(context: Context, entries: Sequence[Entry]) -> Rolled:
    """The command's first roll or, after an amendment, the roll as it now stands."""
    fields = _fields(context, entries)
    rolls = [entry for entry in entries if isinstance(entry.event, ev.DiceRolled)]
    amendments = [entry for entry in entries if isinstance(entry.event, ev.RollAmended)]
    if fields["status"] == "proposed":
        return Rolled(**fields, roll=None, dice="", faces=[], total=None)
    if not rolls:
        terms = next(it.event for it in entries if isinstance(it.event, ev.RollDeclared))
        return Rolled(**fields, roll=None, dice=terms.dice, faces=[], total=None, dc=terms.dc)
    entry = (amendments or rolls)[0]
    event = entry.event
    assert isinstance(event, ev.DiceRolled | ev.RollAmended)
    position = event.roll if isinstance(event, ev.RollAmended) else position_in(entry.seal.id)
    roll = context.state.rolls.find(position or 0)
    assert roll is not None
    dc, outcome = None, chain.read_texts(entry.seal, entry.text_part).get("outcome")
    if roll.declared and (declaration := context.state.declarations.find(roll.declared)):
        dc = declaration.terms.dc
        if context.role == "player":
            dc = None if declaration.terms.hidden_dc else dc
        else:
            said = context.texts_at(roll.declared)
            outcome = said.get("on_success" if event.success else "on_failure")
    return Rolled(
        **fields,
        roll=roll.id,
        dice=roll.dice,
        faces=list(event.faces),
        total=event.total,
        dc=dc,
        success=event.success,
        critical=event.critical,
        outcome=outcome,
    )
