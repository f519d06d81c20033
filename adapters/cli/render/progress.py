"""Quests and progress, for people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dreamledger.adapters.cli.terminal import Terminal, bar, bold, dim, note
from dreamledger.app.operations.progress import Kept, Quests, Recorded
from dreamledger.projections.progress.views import Profile


def standing(out: Terminal, profile: Profile) -> None:
    into, span = profile.xp - profile.level_floor, profile.level_ceil - profile.level_floor
    onwards = f", {profile.xp_to_next:,} to level {profile.level + 1}" if profile.xp_to_next else ""
    out.say(
        bold(f"Level {profile.level} {profile.rank}  "),
        bar(into, span, "cyan"),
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
    "quest.open": lambda out, created: out.say(created.id),
    "quest.complete": _kept,
    "quest.list": _quests,
    "progress.record": _recorded,
    "progress.profile": _profile,
}
