"""Powers that nobody uses: they work when a turn begins, or when a creature drops."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from dreamledger.domain.table import events as ev
from dreamledger.domain.table.combat.vitals import is_incapacitated
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import owned, working
from dreamledger.domain.table.powers.vocabulary import read
from dreamledger.domain.table.state import Creature


def _set_off(
    play: Play, who: Creature, when: str, circumstances: Collection[str] = (), amount: int = 1
) -> Iterator[working.Use]:
    for known in owned.powers_of(play.sources.srd(), who.sheet):
        if f"when {when}" in known.text.lower():
            power = read(rule := known.rule(who.sheet, amount=amount))
            if power.on_self and set(power.unless).isdisjoint(circumstances):
                event = ev.PowerUsed(play.name, who.name, known.name, rule)
                yield working.Use(
                    who.name, known.name, power, play.record(event, hidden=play.unseen(who))
                )


def as_its_turn_begins(play: Play, who: Creature) -> None:
    """`who` is as it was before the turn, and so knows what has hurt it since its last."""
    for use in _set_off(play, who, "turn begins", who.hurt_by):
        working.work(play, use, [who.name])


def after_the_command(play: Play) -> None:
    events = [it.event for it in play.drafts]
    for blow in (it for it in events if isinstance(it, ev.DamageTaken)):
        if blow.hp_before and not blow.vitals.hp:
            _dropped(play, blow)
            fallen, actor = (
                play.creature(blow.target),
                next(filter(None, map(_actor, events)), None),
            )
            if actor and not fallen.vitals.hp and fallen.whereabouts.place is not None:
                for use in _set_off(play, play.creature(actor), "it kills"):
                    working.work(play, use, [actor])
    if any(isinstance(it, ev.Delta) and is_incapacitated(it.vitals) for it in events):
        _let_go(play)


def _let_go(play: Play) -> None:
    everyone = play.roster()
    fallen = {it.name for it in everyone if is_incapacitated(it.vitals)}
    for who in everyone:
        for it in (it for it in who.vitals.effects if it.held_by in fallen):
            play.change(
                play.creature(who.name), ev.EffectEnded, name=it.name, why="expired", effect=it
            )


def _dropped(play: Play, blow: ev.DamageTaken) -> None:
    """Its save, if it has one, is what lets it work."""
    who = play.creature(blow.target)
    circumstances = [*(it.type for it in blow.wounds), *["critical"] * blow.critical]
    for use in _set_off(play, who, "dropped", circumstances, min(blow.taken, 100)):
        if use.power.save:
            declared = rolls.declare(
                play, who, {}, kind="save", ability=use.power.save, dc=use.power.dc or 0
            )
            if rolls.resolve(play, declared).total < (use.power.dc or 0):
                continue
        use.power.save = None
        working.work(play, use, [who.name])


def _actor(event: object) -> str | None:
    if isinstance(event, ev.SpellCast):
        return event.target
    is_an_attack = isinstance(event, ev.DiceRolled) and event.purpose == "attack"
    return getattr(event, "who", None) if is_an_attack or isinstance(event, ev.PowerUsed) else None
