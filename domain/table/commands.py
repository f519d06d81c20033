"""Opening and closing a table, and the kinds of argument that its commands share."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from dreamledger.domain.ledger import limits as ledger_limits
from dreamledger.domain.ledger.arguments import PLAIN_NO_SLASH, Arguments, Handle, Label, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import TABLE_SESSION, CommandContext, Draft, event_id
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits
from dreamledger.domain.table.combat.vitals import RULES
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Campaign, TableState

CampaignName = Annotated[str, Meta(pattern=PLAIN_NO_SLASH, max_length=ledger_limits.HANDLE_CHARS)]
Who = Annotated[Handle, about("The creature's name.")]
Prose = Annotated[str, Meta(min_length=1, max_length=limits.NARRATION_CHARS)]
Points = Annotated[int, Meta(ge=0, le=ledger_limits.HIT_POINTS)]
Names = Annotated[list[Handle], Meta(max_length=limits.LISTED)]
Lines = Annotated[list[Label], Meta(max_length=limits.LISTED)]
Duration = Annotated[Handle | None, about("How long it lasts, such as 3 rounds, 10m or 8h.")]


class AtTable(Arguments, frozen=True, kw_only=True):
    campaign: Annotated[CampaignName | None, about("Needed only when several are open.")] = None


class Open(Arguments, frozen=True):
    campaign: Annotated[CampaignName, about("A new campaign, or one to resume.")]


class Close(AtTable, frozen=True):
    summary: Annotated[Prose | None, about("What happened, for the session's log.")] = None
    loops: Annotated[
        Lines | None, about("The threads left open. They replace those noted before.")
    ] = None


class AddPhrase(AtTable, frozen=True):
    phrase: Annotated[Handle, about("Any words. They are public, and cannot be erased.")]


def open_table(
    state: TableState, command: Open, call: CommandContext, commitment: str
) -> list[Draft]:
    campaign = state.campaigns.find(command.campaign)
    if campaign and campaign.session:
        raise Refused(
            "already_open", f"{quoted(campaign.name)} is already open, as {campaign.session}."
        )
    session = TABLE_SESSION + event_id(call.position, call.command)
    event = ev.TableOpened(command.campaign, RULES, commitment)
    return [Draft(event, session=session)]


def close_table(play: Play, command: Close, key: bytes | None, problems: int) -> None:
    if command.loops is not None:
        loops = "\n".join(" ".join(loop.split()) for loop in command.loops)
        play.record(ev.LoopsNoted(play.name), {"loops": loops} if loops else None)
    texts = {"summary": command.summary} if command.summary else None
    play.record(ev.TableClosed(play.name, key.hex() if key else None, problems), texts)


def add_phrase(play: Play, command: AddPhrase) -> None:
    play.record(ev.PhraseAdded(play.name, command.phrase))


def choose_campaign(state: TableState, name: str | None) -> Campaign:
    """The campaign of that name; without one, the only open campaign or the only one there is."""
    if name is not None and (named := state.campaigns.find(name)):
        return named
    known = [campaign for _, campaign in state.campaigns.scan()]
    if name is not None:
        hint = did_you_mean(name, (campaign.name for campaign in known))
        raise Refused("not_found", f"There is no campaign {quoted(name)}.{hint}")
    candidates = [campaign for campaign in known if campaign.session] or known
    if not candidates:
        raise Refused("no_open_table", "No table is open. Open one with table.open.")
    if len(candidates) > 1:
        names = ", ".join(quoted(campaign.name) for campaign in candidates[:10])
        raise Refused("ambiguous", f"Say which campaign: {names}.")
    return candidates[0]


def in_play(state: TableState, name: str | None) -> Campaign:
    campaign = choose_campaign(state, name)
    if not campaign.session:
        raise Refused(
            "no_open_table", f"{quoted(campaign.name)} is closed. Resume it with table.open."
        )
    return campaign
