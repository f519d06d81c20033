"""What was improvised within the limits, for a person to weigh."""

from __future__ import annotations

from dreamledger.domain.table import events as ev
from dreamledger.domain.table.notation import price
from dreamledger.domain.table.state import TableState, creature_key


def improvised(state: TableState, event: ev.TableEvent) -> str | None:
    """In words that hold no DC, which may be hidden."""
    if getattr(event, "ruling", False):
        return None
    if isinstance(event, ev.RollDeclared):
        return _at_stake(state, event) if event.improvised else None
    if isinstance(event, ev.ItemChanged) and event.giver is not None and event.change > 0:
        campaign = state.campaigns.find(event.campaign)
        party = campaign.party if campaign else ()
        is_a_gift = event.target in party and event.giver not in party
        if is_a_gift and (price(event.item, 1) or "+" in event.item or not event.giver):
            return f"{event.target} is handed {event.change:,} {event.item}"
    if not isinstance(event, ev.Delta | ev.ItemChanged):
        return None
    cited = (
        event.wounds[0].roll if isinstance(event, ev.DamageTaken) and event.wounds else event.roll
    )
    roll = state.rolls.find(cited or 0)
    if roll and roll.purpose == "free":
        return (
            f"{event.wire.removeprefix('table.').replace('_', ' ')}: {event.target}, by a free roll"
        )
    return None


def _at_stake(state: TableState, terms: ev.RollDeclared) -> str:
    who = state.creatures.find(creature_key(terms.campaign, terms.who))
    own = who.sheet.attacks.get(terms.attack or "") if who else None
    said = []
    for stakes in (terms.on_success, terms.on_failure):
        said += [f"{it.dice} {it.type}" for it in stakes.damage[len(own.damage) if own else 0 :]]
        said += [f"{stakes.healing} healing"] * bool(stakes.healing)
        said += [it.name for it in stakes.effects]
    return f"{terms.who}'s {terms.kind} stakes {', '.join(dict.fromkeys(said))}"
