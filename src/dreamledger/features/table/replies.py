"""What a table command is told back: what happened, as its caller may see it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Entry, Event, position_in, visible
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.state import Campaign, creature_key
from dreamledger.features.domains import Context
from dreamledger.features.table.ports import Documents
from dreamledger.projections.table import veil, views
from dreamledger.projections.table.views import CreatureView, FightView, OwedView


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
