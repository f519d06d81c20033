"""Reads of the table. Each takes a view, and the player has only their own."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dreamledger.domain.ledger.arguments import Arguments, about
from dreamledger.domain.table.characters.sheets import Sheet
from dreamledger.domain.table.commands import AtTable, choose_campaign
from dreamledger.domain.table.powers.owned import powers_of
from dreamledger.features.domains import Context
from dreamledger.features.table.ports import Documents
from dreamledger.features.table.replies import view_for
from dreamledger.projections.table import scene as scenes
from dreamledger.projections.table.lore import Canon, Lore, Map
from dreamledger.projections.table.views import TableView, View, table_view


class Look(AtTable, frozen=True):
    view: Annotated[View | None, about("Whose view. The player has only their own.")] = None


class SetScene(Look, frozen=True):
    budget: Annotated[int, Meta(ge=1, le=1_000_000), about("The most tokens to give.")] = 2000


class AskGuide(Arguments, frozen=True):
    name: Annotated[
        Literal["contract", "persona"] | None, about("One of the two; by default both.")
    ] = None


class Guide(Struct, frozen=True):
    text: str


def _lore(context: Context, campaign: str | None, view: View | None) -> Lore:
    view = view_for(context, view)
    return Lore(context.state, choose_campaign(context.state, campaign), context.texts_at, view)


def state(context: Context, wanted: Look) -> TableView:
    lore = _lore(context, wanted.campaign, wanted.view)
    return table_view(lore.state, lore.campaign, lore.view, context.texts_at)


def scene(context: Context, wanted: SetScene) -> scenes.Scene:
    def usable(sheet: Sheet) -> list[str]:
        known = powers_of(context.port(Documents).srd(), sheet)
        return [it.name for it in known if "always" not in it.text and it.name not in sheet.powers]

    return scenes.scene(_lore(context, wanted.campaign, wanted.view), wanted.budget, usable)


def canon(context: Context, wanted: Look) -> Canon:
    return _lore(context, wanted.campaign, wanted.view).canon()


def players_map(context: Context, wanted: AtTable) -> Map:
    lore = _lore(context, wanted.campaign, "player")
    return Map([lore.place(position) for position in lore.places()])


def guide(context: Context, wanted: AskGuide) -> Guide:
    context.position = context.ports.store.head().position  # It is the same with no ledger.
    documents = context.port(Documents)
    names = [wanted.name] if wanted.name else ["contract", "persona"]
    return Guide("\n".join(map(documents.guide, names)))
