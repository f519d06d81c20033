"""The ends of a session: the dice key, the audit, and the world folder."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from dreamledger.domain.ledger.errors import Refused, StorageError, quoted
from dreamledger.domain.ledger.record import TABLE_SESSION, CommandContext, Draft, Entry, Event
from dreamledger.domain.table import commands
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.commands import AtTable, Close, Open, choose_campaign
from dreamledger.domain.table.dice import fair
from dreamledger.domain.table.state import Campaign, Sitting
from dreamledger.features.domains import Context
from dreamledger.features.table.play import begin
from dreamledger.features.table.ports import Documents, Keys, Statistics, Worlds
from dreamledger.features.table.replies import campaign_of
from dreamledger.projections.table import pages
from dreamledger.projections.table.lore import Lore
from dreamledger.projections.table.reports import Audit
from dreamledger.projections.table.veil import veiled_summary
from dreamledger.projections.table.views import View
from dreamledger.replay.audit.auditor import Auditor, Watcher
from dreamledger.replay.audit.transcript import Witness
from dreamledger.replay.history import entries as entries_of
from dreamledger.replay.history import seal_at

_VIEWS: tuple[View, View] = ("player", "dm")


class Opened(Struct, frozen=True):
    """`commitment` is the hash of the session's dice key. The player may note it down."""

    campaign: str
    session: str
    commitment: str
    summary: str | None = None
    """That of the last session, with the threads and the quests that are open."""
    loops: list[str] = []
    quests: list[str] = []


class Closed(Struct, frozen=True):
    """`world` is the folder that was written. If it could not be, `unwritten` says why."""

    campaign: str
    session: str
    dice_key: str | None
    audit: Audit
    world: str | None
    unwritten: str | None


class Written(Struct, frozen=True):
    world: str


def open_table(context: Context, command: Open, call: CommandContext) -> list[Draft]:
    key = context.ports.entropy(fair.KEY_BYTES)
    drafts = commands.open_table(context.state, command, call, fair.commitment(key))
    context.port(Keys).keep(fair.commitment(key), key)
    return drafts


def opened(context: Context, entries: Sequence[Entry]) -> Opened:
    event = entries[0].event
    assert isinstance(event, ev.TableOpened)
    state, texts_at = context.state, context.texts_at
    ends = [it.closed or 0 for _, it in state.sittings.scan() if it.campaign == event.campaign]
    last, campaign = max(ends, default=0), campaign_of(context, entries)
    summary = None
    if last:  # A summary that names a secret was set aside, in the next event of its command.
        summary = texts_at(last + seal_at(context.ports.store, last).more).get("summary")
    quests = (
        texts_at(at).get("title")
        for at, it in state.quests.scan()
        if it.campaign == event.campaign and it.is_open
    )
    loops = Lore(state, campaign, texts_at, "dm").loops()
    session = entries[0].seal.session or ""
    return Opened(
        event.campaign, session, event.commitment, summary, loops, [*filter(None, quests)]
    )


def close_table(context: Context, command: Close, call: CommandContext) -> list[Draft]:
    play = begin(context, command.campaign, call)
    dice = context.state.dice.find(play.name)
    key = play.sources.key(dice.commitment) if dice else None
    sitting = _sitting(context, play.campaign.session or "")
    auditor = _audited(context, sitting, call.position - 1, None)
    auditor.reveal(play.name, key, call.position)
    commands.close_table(play, command, key, auditor.finish())
    return play.drafts


def closed(context: Context, entries: Sequence[Entry]) -> Closed:
    event = next(each.event for each in entries if isinstance(each.event, ev.TableClosed))
    session, campaign = entries[0].seal.session or "", campaign_of(context, entries)
    sitting = _sitting(context, session)
    auditor = _audited(context, sitting, context.position, None)
    report = auditor.result(context.port(Statistics))
    world = unwritten = None
    try:
        world = _write(context, campaign, session)
    except StorageError as error:
        unwritten = error.message
    return Closed(campaign.name, session, event.dice_key, report, world, unwritten)


def write_world(context: Context, command: AtTable) -> Written:
    context.require_ledger()
    with context.ports.store.lock():  # Or an erasure could pass between reading and writing.
        campaign = commands.choose_campaign(context.state, command.campaign)
        return Written(_write(context, campaign, None))


def _write(context: Context, campaign: Campaign, only: str | None) -> str:
    """With `only`, the logs of other sessions are written just if they are missing."""
    worlds, name = context.port(Worlds), pages.file_name(campaign.name)
    if context.position != context.live.position:
        return worlds.write(name, {})  # A retry answers from the past, and must not write it.
    state = context.state

    def summary(event: Event) -> str:
        return veiled_summary(state, event, context.schema.summary(event))

    found = pages.standing_pages(*(Lore(state, campaign, context.texts_at, v) for v in _VIEWS))
    for session, sitting in state.sittings.scan():
        page = pages.session_path(sitting)
        wanted = only in (None, session) or not worlds.holds(name, page)
        if sitting.campaign == campaign.name and wanted:
            end = sitting.closed or context.position
            told = entries_of(context.ports.store, sitting.opened, end)
            found[page] = pages.session_page(sitting, session, told, summary)
    return worlds.write(name, found)


def table_session(context: Context, name: str) -> bool:
    return name.startswith(TABLE_SESSION) or bool(context.state.sittings.find(TABLE_SESSION + name))


def _sitting(context: Context, session: str) -> Sitting:
    for id in (session, TABLE_SESSION + session):
        if sitting := context.state.sittings.find(id):
            return sitting
    latest = sorted(context.state.sittings.scan(), key=lambda each: each[1].opened)[-5:]
    hint = f" The latest: {', '.join(id for id, _ in latest)}." if latest else ""
    raise Refused("not_found", f"There is no table session {quoted(session)}.{hint}")


def _audited(
    context: Context,
    sitting: Sitting | None,
    upto: int,
    watcher: Watcher | None,
    only: str | None = None,
) -> Auditor:
    """The whole ledger is audited from its events alone; one session, from the state before it."""
    timeline, start = context.live.timeline, sitting.opened - 1 if sitting else 0
    state = timeline.state_at(start) if sitting else context.schema.state()
    auditor = Auditor(timeline, state, context.role == "player")
    with context.ports.progress("Auditing", upto - start) as reached:
        read = entries_of(context.ports.store, start, upto, reached=lambda at: reached(at - start))
        auditor.read(read, sitting.campaign if sitting else only, watcher)
    return auditor


def audit_table(
    context: Context, session: str | None, transcript: str | None, campaign: str | None = None
) -> Audit:
    if transcript is not None and context.role != "owner":
        raise Refused("forbidden", "Only the owner may name a file. Leave transcript out.")
    upto = context.position
    context.live.refresh()
    passages = witness = read = None
    if transcript is not None:
        passages, witness = context.port(Documents).transcript(transcript), Witness()
    sitting = None if session is None else _sitting(context, session)
    only = campaign and choose_campaign(context.state, campaign).name
    auditor = _audited(context, sitting, (sitting and sitting.closed) or upto, witness, only)
    if witness and passages:
        read, findings = witness.examine(passages, context.texts_at)
        for finding in findings:
            auditor.report("problems", finding)
    return auditor.result(context.port(Statistics), read)
