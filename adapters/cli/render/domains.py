"""Memories, the table and progress, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bold, dim, note
from dreamledger.app.operations.memory import Memories, Recalled
from dreamledger.app.operations.progress import Kept, Quests, Recorded
from dreamledger.app.operations.table import CreatureChanged
from dreamledger.projections.memory import MemoryView
from dreamledger.projections.progress import Profile
from dreamledger.projections.table import CreatureView, TableView


def _bar(done: int, total: int, colour: str, width: int = 12) -> Styled:
    filled = -(-width * min(done, total) // total) if total else width
    return Styled("█" * filled + "░" * (width - filled), colour)


def _words(memory: MemoryView) -> Part:
    if memory.text is None:
        return dim("(erased)")
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def memory_table(out: Terminal, memories: Sequence[MemoryView], indent: str = "") -> None:
    rows = [(dim(m.id), out.time(m.time), m.layer, _words(m)) for m in memories]
    out.table(rows, indent=indent)


def _memories(out: Terminal, found: Memories) -> None:
    memory_table(out, found.memories)
    if not found.memories:
        note("No memories.")


def _recalled(out: Terminal, recalled: Recalled) -> None:
    for hit in recalled.hits:
        facts = [hit.id, out.time(hit.time), hit.layer, hit.project, f"score {hit.score:.3g}"]
        out.say(_words(hit))
        out.say(dim("  " + " · ".join(fact for fact in facts if fact)))
    if not recalled.hits:
        note("Nothing matches.")


def _creature_row(creature: CreatureView) -> list[Part]:
    hp, saves = creature.hp, creature.death_saves
    status: list[str] = [] if creature.life == "up" else [creature.life]
    status += creature.conditions
    if creature.life == "dying":
        status.append(f"death saves {saves.successes} made, {saves.failures} failed")
    return [
        bold(creature.name),
        _bar(hp, creature.max_hp, "green" if 2 * hp > creature.max_hp else "red"),
        f"{hp}/{creature.max_hp} HP" + (f" +{creature.temp_hp}" if creature.temp_hp else ""),
        f"AC {creature.ac}",
        dim(creature.kind),
        Styled(", ".join(status), "red"),
    ]


def table(out: Terminal, view: TableView) -> None:
    out.say(bold(view.campaign), dim(f"  {view.session or 'closed'}"))
    out.table(map(_creature_row, view.creatures.values()), indent="  ")
    if not view.creatures:
        out.say(dim("  Nobody is here yet."))


def _changed(out: Terminal, change: CreatureChanged) -> None:
    row = _creature_row(change.creature)
    out.table([[*row[:3], dim(f"was {change.hp_before}"), row[-1]]])


def standing(out: Terminal, profile: Profile) -> None:
    into, span = profile.xp - profile.level_floor, profile.level_ceil - profile.level_floor
    onwards = f", {profile.xp_to_next:,} to level {profile.level + 1}" if profile.xp_to_next else ""
    out.say(
        bold(f"Level {profile.level} {profile.rank}  "),
        _bar(into, span, "cyan"),
        f"  {profile.xp:,} XP{onwards}",
        dim(f"  {profile.unlocked_count}/{profile.total_count} achievements"),
    )


def _profile(out: Terminal, profile: Profile) -> None:
    standing(out, profile)
    out.table(
        (
            (bold("✓", "green"), bold(each.name), "", each.what)
            if each.unlocked
            else (dim("·"), each.name, dim(f"{each.progress}/{each.target}"), dim(each.how))
            for each in sorted(profile.achievements, key=lambda each: not each.unlocked)
        ),
        indent="  ",
    )


def _unlocked(out: Terminal, names: Sequence[str]) -> None:
    if names:
        out.say("Unlocked: ", bold(", ".join(names), "green"))


def _kept(out: Terminal, kept: Kept) -> None:
    card = kept.card
    out.say(
        bold(card.title, "yellow"),
        f"  +{card.xp} XP · streak {kept.streak}{' · rescued' * kept.rescued}",
        f" · level {card.level} {card.rank}",
    )
    _unlocked(out, card.unlocked)


def _recorded(out: Terminal, recorded: Recorded) -> None:
    _unlocked(out, recorded.unlocked)
    standing(out, recorded.saga)


def _quests(out: Terminal, found: Quests) -> None:
    out.table(
        (dim(q.id), q.state, f"due {out.time(q.due)}" if q.due else "", q.title or dim("(erased)"))
        for q in found.quests
    )
    if not found.quests:
        note("No quests.")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "memory.observe": lambda out, created: out.say(created.id),
    "memory.recall": _recalled,
    "memory.list": _memories,
    "table.open": lambda out, it: out.say(f"Opened {it.campaign}, as session {it.session}"),
    "table.close": lambda out, it: out.say(f"Closed {it.campaign}, ending session {it.session}"),
    "table.add": lambda out, creature: out.table([_creature_row(creature)]),
    "table.damage": _changed,
    "table.heal": _changed,
    "table.temp_hp": _changed,
    "table.state": table,
    "quest.open": lambda out, created: out.say(created.id),
    "quest.complete": _kept,
    "quest.list": _quests,
    "progress.record": _recorded,
    "progress.profile": _profile,
}
