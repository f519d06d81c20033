"""The table, for people."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bar, bold, dim, note, plural
from dreamledger.domain.table.notation import clock_of
from dreamledger.features.table.replies import Played, Rolled
from dreamledger.projections.table import views
from dreamledger.projections.table.lore import ERASED, Canon, Map
from dreamledger.projections.table.views import CreatureView, OwedView, TableView

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.masters import Build
    from dreamledger.features.table.library import Found
    from dreamledger.features.table.narration import Narration
    from dreamledger.features.table.sessions import Closed, Opened
    from dreamledger.projections.table.reports import Audit, Fairness
    from dreamledger.projections.table.scene import Scene

_FINDINGS_SHOWN = 20
_UNLIKELY = 0.001
_LISTS = {
    "problems": "Discrepancies",
    "unapplied": "Rolled, and never applied",
    "owed": "Still owed",
    "retries": "Tried again",
    "rulings": "Rulings",
}
_VERDICTS = {
    "clean": bold("Clean.", "green"),
    "not yet verifiable": bold("Not yet verifiable.", "yellow"),
    "discrepancies": bold("The record does not add up.", "red"),
}


def _creature_row(creature: CreatureView) -> list[Part]:
    hp, most = creature.hp or 0, creature.max_hp
    where = creature.zone if creature.present else "elsewhere"
    return [
        bold(creature.name),
        bar(hp, most, "green" if 2 * hp > most else "red") if most is not None else "",
        views.hit_points(creature).removesuffix(" temporary"),
        f"AC {creature.ac}",
        dim(", ".join(filter(None, (creature.kind, where)))),
        Styled(", ".join(views.status(creature)), "red"),
    ]


def _owed(out: Terminal, owed: Iterable[OwedView]) -> None:
    for each in owed:
        dc = "" if each.dc is None else f", DC {each.dc}"
        what = f"{each.dice} in physical dice ({each.kind}{dc}): table attest"
        what = what if each.dice else f"a save ({each.kind}{dc}): table save"
        out.say(bold(f"{each.who} owes ", "yellow"), what)


def table(out: Terminal, view: TableView) -> None:
    out.say(bold(view.campaign), dim(f"  {view.session or 'closed'}  {clock_of(view.time)}"))
    out.table(map(_creature_row, view.creatures.values()), indent="  ")
    if not view.creatures:
        out.say(dim("  Nobody is here yet."))
    for each in view.creatures.values():
        if has := views.supplies(each) + views.carried(each):
            out.say(dim(f"  {each.name}: {', '.join(has)}"))
    if fight := view.fight:
        order = (f"{'▸' * (name == fight.turn)}{name} {n}" for name, n in fight.order.items())
        out.say(bold(f"Round {fight.round}: "), ", ".join(order))
    _owed(out, view.owed)
    for ruling in view.rulings:
        given = ", ".join(
            f"{name} {it}" for name, it in ruling.arguments.items() if name != "ruling"
        )
        why = f" · {ruling.reason}" if ruling.reason else ""
        out.say(
            bold(f"Ruling {ruling.id} awaits table answer: ", "yellow"), f"{ruling.op} {given}{why}"
        )


def _played(out: Terminal, played: Played) -> None:
    shown = [
        line
        for line in played.events
        if line.summary and (line.type != "table.declared" or played.status == "waiting")
    ]
    out.table((dim(it.id), it.summary + " (hidden)" * it.hidden) for it in shown)
    if isinstance(played, Rolled) and played.outcome:
        out.say(bold(played.outcome))
    out.table(map(_creature_row, played.creatures.values()), indent="  ")
    _owed(out, played.owed)
    for who, names in played.reactions.items():
        out.say(f"{who} may react with {', '.join(names)}.")
    if played.status == "proposed":
        who = "The owner, since it is hidden," if played.events[0].hidden else "The player"
        out.say(bold("Proposed. ", "yellow"), f"{who} decides: table answer {played.id}")


def _opened(out: Terminal, it: Opened) -> None:
    out.say(f"Opened {it.campaign}, as session {it.session}")
    out.say(dim(f"The dice are committed to {it.commitment}"))
    for label, lines in (("Last time", [it.summary]), ("Open", it.loops), ("Quest", it.quests)):
        for line in filter(None, lines):
            out.say(bold(f"{label}: "), line)


def _closed(out: Terminal, it: Closed) -> None:
    out.say(f"Closed {it.campaign}, ending session {it.session}")
    out.say(dim(f"The dice key was {it.dice_key}" if it.dice_key else "The dice key is not here."))
    audit_report(out, it.audit)
    if it.world:
        out.say(f"The world is written in {it.world}")
    else:
        note(f"The world folder was not written. {it.unwritten} Then run `world write`.")


def audit_report(out: Terminal, audit: Audit) -> None:
    for name, title in _LISTS.items():
        findings, count = getattr(audit, name), audit.counts[name]
        if findings:
            out.say(bold(f"{title} ({count:,})", "red" if name == "problems" else None))
        shown = findings if name == "problems" else findings[:_FINDINGS_SHOWN]
        for each in shown:
            place = f"line {each.line}" if each.position is None else f"#{each.position}"
            out.say(f"  {place} {each.message}", dim(f"  {each.kind}" * (name == "rulings")))
        if count > len(shown):
            out.say(dim(f"  and {count - len(shown):,} more"))
    _fairness(out, audit.fairness)
    verified, unverified, attested = (
        sum(getattr(each, name) for each in audit.sessions)
        for name in ("verified", "unverified", "attested")
    )
    said = [
        f"{plural(audit.deltas, 'change')} derived again",
        f"{plural(verified, 'roll')} recomputed",
    ]
    said += [f"{attested:,} attested by the player"] if attested else []
    said += [f"{unverified:,} not yet verifiable, for want of a revealed key"] if unverified else []
    said += [f"{plural(audit.passages, 'passage')} read"] if audit.passages else []
    out.say(_VERDICTS[audit.verdict], f" {', '.join(said)}.")


def _fairness(out: Terminal, fairness: Fairness) -> None:
    def evenness(p: float | None) -> Part:
        if p is None:
            return dim("too few to judge")
        return bold(f"p = {p:.4f}, uneven", "red") if p < _UNLIKELY else f"p = {p:.2f}"

    dice = [
        [
            f"d{it.sides}{' (physical)' * it.attested}",
            f"{it.count:,}",
            f"{it.mean:.2f}",
            f"{it.expected_mean:.1f}",
            evenness(it.p),
        ]
        for it in fairness.dice
    ]
    dcs = [
        [it.side, it.purpose, f"{it.count:,}", str(it.mean_dc), str(it.successes), str(it.expected)]
        for it in fairness.dcs
    ]
    if dice:
        out.say(bold("Fairness"))
        out.table(dice, ("die", "faces", "mean", "fair", "evenness"), "  ")
    if dcs:
        out.table(dcs, ("rolled by", "roll", "count", "mean DC", "successes", "expected"), "  ")


def _lines(out: Terminal, text: str, indent: str = "") -> None:
    for line in text.rstrip().split("\n"):
        out.say(indent, bold(line) if line.startswith("#") and not indent else line)


def _scene(out: Terminal, scene: Scene) -> None:
    _lines(out, scene.text)
    if scene.omitted:
        note(f"{plural(scene.omitted, 'line')} did not fit. Raise --budget for more.")


def _narrated(out: Terminal, narration: Narration) -> None:
    out.say(f"Told, and remembered as {narration.id}")
    for warning in narration.warnings:
        note(f"Warning: {warning}")


def _canon(out: Terminal, canon: Canon) -> None:
    out.table(
        [
            dim(it.id),
            bold(it.visibility),
            (f"({it.about}) " if it.about else "") + (it.text or ERASED),
        ]
        for it in canon.facts
    )
    if not canon.facts:
        out.say(dim("Nothing is canon yet."))


def _map(out: Terminal, map: Map) -> None:
    for place in map.places:
        ways = place.exits + ["?"] * place.unexplored
        out.say(bold(place.name), " (here)" * place.here, dim(f" → {', '.join(ways)}" * bool(ways)))
        for text in filter(None, (place.description, place.map)):
            _lines(out, text, "    ")
    if not map.places:
        out.say(dim("The player's map is blank."))


def _build(out: Terminal, build: Build) -> None:
    classes = (
        f"{name} {level}" + (f" ({build.subclasses[name]})" if name in build.subclasses else "")
        for name, level in build.classes.items()
    )
    out.say(bold(build.name), f", {' / '.join(classes)}: {build.max_hp} HP, AC {build.ac}")
    slots = [f"level {level} × {count}" for level, count in build.slots.items()]
    slots += [f"pact level {level} × {count}" for level, count in build.pact_slots.items()]
    allowed = f"{build.cantrips} cantrips, {build.prepared} prepared"
    rows = {
        "abilities": [f"{ability} {score}" for ability, score in build.abilities.items()],
        "features": [each.name for each in build.features],
        "increases": [f"{each.name} (level {each.level})" for each in build.increases],
        "slots": slots and [*slots, allowed],
        "spells": build.spells,
        "loadout": [name if n == 1 else f"{n} {name}" for name, n in build.loadout.items()],
    }
    for label, words in rows.items():
        if words:
            out.say(dim(f"  {label:<10} "), ", ".join(words))
    for each in build.notes:
        note(f"Note: {each}")


def _found(out: Terminal, found: Found) -> None:
    for hit in found.hits:
        out.say(bold(hit.title), dim(f"  {found.version}, {hit.file}"))
        _lines(out, hit.text, "  ")
    if not found.hits:
        out.say(dim(f"Nothing in {found.version} matches."))


RENDERERS: dict[str | type, Callable[[Terminal, Any], None]] = {
    Played: _played,
    Rolled: _played,
    "table.open": _opened,
    "table.close": _closed,
    "table.state": table,
    "table.scene": _scene,
    "table.narrate": _narrated,
    "table.guide": lambda out, it: _lines(out, it.text),
    "table.add": lambda out, creature: out.table([_creature_row(creature)]),
    "table.template": lambda out, it: out.say(f"Kept the template, as {it.id}"),
    "table.import_master": lambda out, it: out.say(
        f"Kept {it.name}, level {sum(it.classes.values())}, as a master"
    ),
    "table.devolve": _build,
    "canon.establish": lambda out, it: out.say(f"Established {it.id}"),
    "canon.list": _canon,
    "world.map": _map,
    "world.write": lambda out, it: out.say(f"The world is written in {it.world}"),
    "library.import": lambda out, it: out.say(
        f"Pinned {it.version} ({it.hash[:12]}…): {plural(it.sections, 'section')},"
        f" {plural(it.monsters, 'stat block')}, {plural(it.spells, 'spell')}"
    ),
    "library.search": _found,
}
