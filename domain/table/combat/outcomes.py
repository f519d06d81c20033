"""From what an event declares to the vitals that it must record.

Decisions and the audit both come here, so neither can have a rule that the other lacks.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import Sheet, Vitals
from dreamledger.domain.table.combat import vitals as rules


def _damaged(sheet: Sheet, vitals: Vitals, event: ev.DamageTaken) -> Vitals:
    taken = rules.damage_taken(sheet, vitals, event.wounds, event.halved, event.soaked)
    return rules.after_damage(sheet, vitals, taken, event.critical, event.spares)


OUTCOMES: dict[type[ev.Delta], Callable[[Sheet, Vitals, Any], Vitals]] = {
    ev.DamageTaken: _damaged,
    ev.HitPointsRegained: lambda s, v, e: rules.after_healing(s, v, e.amount, e.revives),
    ev.TemporaryHitPointsOffered: lambda s, v, e: rules.after_temporary(v, e.amount, e.replaces),
    ev.EffectBegan: lambda s, v, e: rules.with_effect(s, v, e.effect),
    ev.EffectEnded: lambda s, v, e: rules.without_effect(s, v, e.name, e.effect),
    ev.SaveSettled: lambda s, v, e: rules.after_save(s, v, e.owed, e.success, e.natural),
    ev.SpellCast: lambda s, v, e: rules.after_cast(s, v, e.resource, e.effect),
    ev.ResourceSpent: lambda s, v, e: rules.after_spending(v, e.resource, e.amount),
    ev.ResourceRestored: lambda s, v, e: rules.after_spending(v, e.resource, -e.amount),
    ev.Rested: lambda s, v, e: rules.after_rest(s, v, e.kind),
    ev.TurnBegan: lambda s, v, e: rules.at_turn(v),
    ev.LevelGained: lambda s, v, e: rules.after_level(s, e.sheet, v),
}
"""Every delta but a correction, which rests on history and not on the creature alone."""
