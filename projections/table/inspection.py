"""How the log, SQL and the debugger show the table."""

from __future__ import annotations

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import Vitals
from dreamledger.domain.table.notation import clock_of, span_of
from dreamledger.domain.table.state import TableState, creature_key

_FACES_SHOWN = 20
_ROLLS = {"concentration": "concentration save", "death": "death save", "effect": "save"}
_ENDINGS = {"lifted": "ends", "expired": "runs out", "concentration": "ends with the concentration"}


def in_figures(vitals: Vitals) -> str:
    temporary = f" + {vitals.temp_hp} temporary" if vitals.temp_hp else ""
    return f"{vitals.hp} HP{temporary}" + ("" if vitals.life == "up" else f", {vitals.life}")


def _damaged(event: ev.DamageTaken) -> str:
    amount = sum(wound.amount for wound in event.wounds)
    declared = "" if event.taken == amount else f" (of {amount})"
    types = " and ".join(wound.type for wound in event.wounds)
    return f"{event.target} takes {event.taken}{declared} {types}: {in_figures(event.vitals)}"


def _declared(event: ev.RollDeclared) -> str:
    parts = (
        event.who,
        event.skill or event.ability,
        event.attack,
        _ROLLS.get(event.kind, event.kind),
    )
    aim = f" on {event.target}" if event.target else ""
    against = "" if event.dc is None else f" against {event.dc}{' (hidden)' * event.hidden_dc}"
    return f"{' '.join(filter(None, parts))}{aim}: {event.dice}{against}"


def _fell(event: ev.DiceRolled | ev.RollAmended, words: tuple[str, str]) -> str:
    faces = " ".join(map(str, event.faces[:_FACES_SHOWN])) + " …" * (
        len(event.faces) > _FACES_SHOWN
    )
    dc = event.dc if isinstance(event, ev.DiceRolled) else None
    verdict = (
        "" if event.success is None else f", {'critical ' * event.critical}{words[event.success]}"
    )
    return f"[{faces}] = {event.total}{'' if dc is None else f' against {dc}'}{verdict}"


def _rolled(event: ev.DiceRolled) -> str:
    what = None if event.purpose == "free" else _ROLLS.get(event.purpose, event.purpose)
    label = " ".join(filter(None, (event.who, what, event.target and f"on {event.target}")))
    words = ("miss", "hit") if event.purpose == "attack" else ("failure", "success")
    attested = ", attested" if event.counter is None else ""
    return f"{label and label + ': '}{event.dice} {_fell(event, words)}{attested}"


def _settled(event: ev.SaveSettled) -> str:
    vitals = event.vitals
    if event.owed.kind == "concentration":
        return f"{event.target} {'keeps' if event.success else 'loses'} concentration"
    if event.owed.kind == "effect":
        return f"{event.target}: {event.owed.effect} {'ends' if event.success else 'goes on'}"
    tally = f"{vitals.successes} made, {vitals.failures} failed"
    return f"{event.target}: {tally if vitals.life == 'dying' else in_figures(vitals)}"


def _moved(event: ev.CreatureMoved) -> str:
    where = event.whereabouts
    party = f"with the party, run by the {where.run_by}" if where.place is None else "stays put"
    return f"{event.target}: {where.zone or party}{', hidden' * where.hidden}"


def _item(event: ev.ItemChanged) -> str:
    return f"{event.target}: {event.change:+} {event.item}, now {event.count}"


def _proposed(event: ev.RulingProposed) -> str:
    given = (f"{name} {value}" for name, value in event.arguments.items() if name != "ruling")
    return f"{event.op} {', '.join(given)}".rstrip()


_SUMMARIES: Summaries = {
    ev.TableOpened: lambda e: f"{e.campaign}, dice key {e.commitment[:12]}…",
    ev.KeyReplaced: lambda e: f"a new dice key, {e.commitment[:12]}…",
    ev.PhraseAdded: lambda e: f"the dice now depend on: {e.phrase}",
    ev.TableClosed: lambda e: e.campaign + (", dice key revealed" if e.dice_key else ""),
    ev.LoopsNoted: lambda e: "open loops",
    ev.Narrated: lambda e: "may reverse a failed roll" if e.doubted else "",
    ev.TextWithheld: lambda e: "kept from the player",
    ev.LibraryPinned: lambda e: f"{e.edition}, {e.hash[:12]}…",
    ev.MasterImported: lambda e: f"{e.master.name}, level {sum(e.master.classes.values())}",
    ev.TemplateMade: lambda e: f"template {e.name}",
    ev.CreatureAdded: lambda e: f"{e.name}, {e.sheet.kind}: {in_figures(e.vitals)}",
    ev.CreatureMoved: _moved,
    ev.CreatureRemoved: lambda e: f"{e.target} leaves the table",
    ev.RollDeclared: _declared,
    ev.DiceRolled: _rolled,
    ev.RollAmended: lambda e: f"#{e.roll} becomes {_fell(e, ('failure', 'success'))}",
    ev.DamageTaken: _damaged,
    ev.HitPointsRegained: lambda e: f"{e.target} is healed for {e.amount}: {in_figures(e.vitals)}",
    ev.TemporaryHitPointsOffered: lambda e: f"{e.target} gets {e.amount}: {in_figures(e.vitals)}",
    ev.EffectBegan: lambda e: f"{e.target}: {e.effect.name}" * (e.vitals.life != "dead"),
    ev.EffectEnded: lambda e: f"{e.target}: {e.name} {_ENDINGS[e.why]}",
    ev.SaveSettled: _settled,
    ev.SpellCast: lambda e: (
        f"{e.target} casts {e.spell}"
        + (f", with a {e.resource}" if e.resource not in (None, e.spell) else "")
    ),
    ev.PowerUsed: lambda e: f"{e.who} uses {e.name}",
    ev.Reacted: lambda e: f"{e.who} answers the attack #{e.roll}",
    ev.ActionTaken: lambda e: f"{e.who} takes one more {e.cost} than the turn has" * e.over,
    ev.ResourceSpent: lambda e: f"{e.target} spends {e.amount} × {e.resource}",
    ev.ResourceRestored: lambda e: f"{e.target} regains {e.amount} × {e.resource}",
    ev.Rested: lambda e: (
        f"{e.target} has a {e.kind} rest: {in_figures(e.vitals)}"
        + f", and prepares {', '.join(e.spells)}" * bool(e.spells)
    ),
    ev.TurnBegan: lambda e: f"round {e.round}: {e.target}'s turn",
    ev.LevelGained: lambda e: f"{e.target} reaches level {sum(e.sheet.classes.values())}",
    ev.Corrected: lambda e: f"#{e.undoes} is taken back from {e.target}: {in_figures(e.vitals)}",
    ev.ItemChanged: _item,
    ev.GearChanged: lambda e: f"{e.target}: AC {e.ac}; {', '.join(e.attacks) or 'no attack'}",
    ev.OrderSet: lambda e: "order: " + ", ".join(f"{name} {n}" for name, n in e.order.items()),
    ev.FightEnded: lambda e: (
        "the fight is over" + f": {e.xp:,} XP each for {', '.join(e.earners)}" * bool(e.xp)
    ),
    ev.TimePassed: lambda e: f"{span_of(e.seconds)} pass: {clock_of(e.now)}",
    ev.RulingProposed: _proposed,
    ev.RulingAnswered: lambda e: f"#{e.proposal} is {'accepted' if e.accepted else 'rejected'}",
    ev.Ruled: lambda e: f"#{e.retry} may be tried again" if e.retry else "a ruling",
    ev.FactEstablished: lambda e: e.visibility + (f", about {e.creature}" if e.creature else ""),
    ev.FactTold: lambda e: f"the player holds it as {e.stance}",
    ev.PlaceDescribed: lambda e: "more of a place" if e.place else "a new place",
    ev.PlaceShown: lambda e: "on the player's map",
    ev.PartyTravelled: lambda e: "the party arrives",
    ev.FrontMade: lambda e: f"a front: {e.segments} segments of {span_of(e.every)}",
    ev.ClockMoved: lambda e: f"a clock moves {e.by:+}, to {e.filled}",
}


_TABLES = {
    "creatures": """position BIGINT, key TEXT, campaign TEXT, name TEXT, kind TEXT, hp INTEGER,
        max_hp INTEGER, max_bonus INTEGER, temp_hp INTEGER, ac INTEGER, life TEXT,
        conditions TEXT[], exhaustion INTEGER, concentration TEXT, zone TEXT, run_by TEXT""",
    "canon": "position BIGINT, key TEXT, id TEXT, campaign TEXT, visibility TEXT, stance TEXT",
}

_CREATURE = "EXCLUDE ({}max_bonus) REPLACE (max_hp + max_bonus AS max_hp)"

_SQL = {
    "creatures": f"SELECT * {_CREATURE.format('position, key, ')}"
    " FROM {latest[creatures]} ORDER BY key",
    "creature_history": f"SELECT * {_CREATURE.format('key, ')} FROM {{history[creatures]}}",
    "rolls": """
        SELECT r.position, r.id, r.session, r.audience, r.data ->> 'campaign' AS campaign,
            r.data ->> 'who' AS who, r.data ->> 'purpose' AS purpose, r.data ->> 'dice' AS dice,
            (r.data -> 'faces')::BIGINT[] AS faces, (r.data ->> 'total')::BIGINT AS total,
            (d.data ->> 'dc')::BIGINT AS dc,
            coalesce((d.data ->> 'hidden_dc')::BOOLEAN, false) AS hidden_dc,
            (r.data ->> 'success')::BOOLEAN AS success,
            (r.data ->> 'counter') IS NULL AS attested, texts_of(r.words) ->> 'reason' AS reason
        FROM (FROM {history[events]} WHERE type = 'table.rolled') r
        LEFT JOIN (FROM {history[events]} WHERE type = 'table.declared') d
            ON d.position = (r.data ->> 'declared')::BIGINT
        ORDER BY r.position""",
    "canon": """
        SELECT c.id, c.campaign, text_of(e.words) AS text, c.visibility, c.stance
        FROM {latest[canon]} c JOIN stored.events e ON e.position = c.key::BIGINT
        ORDER BY e.position""",
}


def _find(state: TableState, name: str) -> tuple[str, str] | None:
    """A creature, as `name` or `campaign/name`, or a campaign."""
    keys = [name, *(creature_key(campaign, name) for campaign, _ in state.campaigns.scan())]
    keys = [key for key in keys if state.creatures.find(key)]
    if len(keys) > 1:
        choices = ", ".join(quoted(key) for key in keys[:10])
        raise Refused("ambiguous", f"Several campaigns have {quoted(name)}. Say which: {choices}.")
    if keys:
        return "creatures", keys[0]
    return ("campaigns", name) if state.campaigns.find(name) else None


VIEWS = Views(
    summaries=_SUMMARIES,
    tables=_TABLES,
    sql=_SQL,
    find=_find,
    names=lambda state: (it.name for _, it in state.creatures.scan()),
)
