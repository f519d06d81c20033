"""Operations at the table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct

from dreamledger.app.context import Context
from dreamledger.app.operation import EVERYONE, OWNER, OWNER_AND_AGENT, Decision, Operation
from dreamledger.domain.ledger.arguments import Arguments, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.table import commands
from dreamledger.domain.table.commands import Add, Close, Damage, Delta, InCampaign, Open
from dreamledger.domain.table.events import CreatureAdded, TableClosed, TableOpened, VitalsChanged
from dreamledger.domain.table.state import creature_key
from dreamledger.projections.table.views import CreatureView, TableView, creature_view, table_view


class ShowTable(Arguments, frozen=True):
    view: Annotated[
        Literal["dm", "player"] | None, about("Whose view. The player has only their own.")
    ] = None
    campaign: InCampaign = None


class TableSession(Struct, frozen=True):
    campaign: str
    session: str


class CreatureChanged(Struct, frozen=True):
    id: str
    hp_before: int
    creature: CreatureView


def _session(context: Context, entries: Sequence[Entry]) -> TableSession:
    event = entries[0].event
    assert isinstance(event, TableOpened | TableClosed)
    return TableSession(event.campaign, entries[0].seal.session or "")


def _creature(context: Context, campaign: str, name: str) -> CreatureView:
    creature = context.state.creatures.find(creature_key(campaign, name))
    assert creature is not None
    return creature_view(creature)


def _added(context: Context, entries: Sequence[Entry]) -> CreatureView:
    event = entries[0].event
    assert isinstance(event, CreatureAdded)
    return _creature(context, event.campaign, event.name)


def _changed(context: Context, entries: Sequence[Entry]) -> CreatureChanged:
    event = entries[0].event
    assert isinstance(event, VitalsChanged)
    creature = _creature(context, event.campaign, event.target)
    return CreatureChanged(entries[0].seal.id, event.hp_before, creature)


def _state(context: Context, wanted: ShowTable) -> TableView:
    if wanted.view == "dm" and context.role == "player":
        raise Refused("forbidden", "The player may not take the dm's view.")
    return table_view(context.state, commands.choose_campaign(context.state, wanted.campaign))


GROUPS = {"table": "Run a game table whose hit points are owned by code."}

OPEN = Operation(
    "table.open", "Start a session of a campaign.", Open, TableSession,
    Decision(lambda context, it, when: commands.open_table(context.state, it, when), _session),
    "write", OWNER_AND_AGENT,
)  # fmt: skip
CLOSE = Operation(
    "table.close", "End the session. The creatures stay as they are.", Close, TableSession,
    Decision(lambda context, it, _: commands.close_table(context.state, it), _session),
    "write", OWNER_AND_AGENT,
)  # fmt: skip
ADD = Operation(
    "table.add", "Bring a creature to the table.", Add, CreatureView,
    Decision(lambda context, it, _: commands.add(context.state, it), _added),
    "write", OWNER_AND_AGENT,
)  # fmt: skip
# A ruling applies at once, and an agent may not accept its own: these three are the owner's.
DAMAGE = Operation(
    "table.damage", "Deal damage. Code works out what it does.", Damage, CreatureChanged,
    Decision(lambda context, it, _: commands.damage(context.state, it), _changed),
    "write", OWNER,
)  # fmt: skip
HEAL = Operation(
    "table.heal", "Restore hit points, up to the maximum.", Delta, CreatureChanged,
    Decision(lambda context, it, _: commands.heal(context.state, it), _changed),
    "write", OWNER,
)  # fmt: skip
TEMP_HP = Operation(
    "table.temp_hp", "Offer temporary HP. The higher figure is kept.", Delta, CreatureChanged,
    Decision(lambda context, it, _: commands.offer_temp_hp(context.state, it), _changed),
    "write", OWNER,
)  # fmt: skip
STATE = Operation(
    "table.state", "Show the creatures at the table.",
    ShowTable, TableView, _state, "read", EVERYONE,
)  # fmt: skip
