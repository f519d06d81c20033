"""The table as it stands, and the changes to a creature: what most turns need, and no more."""

from __future__ import annotations

from dreamledger.domain.table.combat import deltas
from dreamledger.engine.operations import EVERYONE, Operation
from dreamledger.engine.operations import OWNER_AND_AGENT as DM
from dreamledger.features.table import reads
from dreamledger.features.table.play import Played, rulable
from dreamledger.projections.table.views import TableView

GROUPS = {"table": "Run a game table whose dice and numbers are owned by code."}

STATE = Operation(
    "table.state", "Show the creatures, the fight, and what is owed.",
    reads.Look, TableView, reads.state, "read", EVERYONE,
)  # fmt: skip
DAMAGE = Operation(
    "table.damage", "Deal damage. Code works out what it does.",
    deltas.Damage, Played, rulable("table.damage", deltas.Damage, deltas.damage), "write", DM,
)  # fmt: skip
HEAL = Operation(
    "table.heal", "Restore hit points, up to the maximum.",
    deltas.Heal, Played, rulable("table.heal", deltas.Heal, deltas.heal), "write", DM,
)  # fmt: skip
TEMP_HP = Operation(
    "table.temp_hp", "Offer temporary HP. The higher figure is kept.",
    deltas.OfferTempHp, Played,
    rulable("table.temp_hp", deltas.OfferTempHp, deltas.offer_temp_hp), "write", DM,
)  # fmt: skip
CONDITION = Operation(
    "table.condition", "Impose or end a condition.",
    deltas.SetCondition, Played,
    rulable("table.condition", deltas.SetCondition, deltas.set_condition), "write", DM,
)  # fmt: skip
EFFECT = Operation(
    "table.effect", "Begin or end any other effect that lasts.",
    deltas.SetEffect, Played,
    rulable("table.effect", deltas.SetEffect, deltas.set_effect), "write", DM,
)  # fmt: skip
INSPIRE = Operation(
    "table.inspire", "Grant Heroic Inspiration.",
    deltas.Inspire, Played, rulable("table.inspire", deltas.Inspire, deltas.inspire), "write", DM,
)  # fmt: skip
ITEM = Operation(
    "table.item", "Gain, use up or hand over items.",
    deltas.ChangeItem, Played,
    rulable("table.item", deltas.ChangeItem, deltas.change_item), "write", DM,
)  # fmt: skip
