"""Quests and progress, for people."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from dreamledger.adapters.cli.terminal import (
    Part,
    Styled,
    Terminal,
    bar,
    bold,
    dim,
    escaped,
    note,
    width_of,
)
from dreamledger.domain.progress.levels import MAX_LEVEL, floor_of
from dreamledger.features.progress.operations import Alerts, Kept, ProfileMerged, Quests, Recorded
from dreamledger.projections.progress.views import Profile, QuestView, SavedProfile

_CARD_WIDTH = 40
_CARD_COLOURS = {"QUEST COMPLETE": "green", "LEVEL UP": "yellow", "RANK UP": "magenta"}
_STATE_COLOURS = {
    "blooming": "bright_green",
    "healthy": "green",
    "drifting": "yellow",
    "cracking": "bright_red",
    "shattered": "red",
}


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
    onwards = f" · next rank {profile.next_rank}" if profile.next_rank else ""
    out.say(dim(f"Streak {profile.streak}, best {profile.best_streak}{onwards}"))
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
    card, colour = kept.card, _CARD_COLOURS[kept.card.title]
    floor, ceil = floor_of(card.level), floor_of(min(card.level + 1, MAX_LEVEL))
    room = max(min(out.width - 6, _CARD_WIDTH), 24)
    badges = f", badges {card.xp - kept.xp}" * (card.xp > kept.xp)
    rows: list[list[Styled]] = [
        [bold(card.title, colour)],
        *([Styled(line)] for line in _wrapped(card.quest or "", room)),
        [],
        [bold(f"+{card.xp} XP", "green"), dim(f"  quest {kept.xp}{badges}" * bool(badges))],
        [Styled(f"Streak {kept.streak}{' · rescued' * kept.rescued}{' · late' * kept.late}")],
        [Styled(f"Level {card.level} {card.rank}")],
        [bar(card.total - floor, ceil - floor, "cyan"), dim(f"  {card.total:,} XP")],
        *([Styled("★ ", "yellow"), bold(name)] for name in card.unlocked),
    ]
    widths = [sum(width_of(part.text) for part in row) for row in rows]
    inner, side = max(room, *widths), Styled("│", colour)
    out.say(Styled(f"╭{'─' * (inner + 4)}╮", colour))
    for row, width in zip(rows, widths, strict=True):
        out.say(side, "  ", *row, " " * (inner - width + 2), side)
    out.say(Styled(f"╰{'─' * (inner + 4)}╯", colour))


def _wrapped(title: str, room: int) -> list[str]:
    text = escaped(" ".join(title.split()))
    narrow = width_of(text) <= len(text)
    return textwrap.wrap(text, room if narrow else room // 2, max_lines=3, placeholder="…")


def _recorded(out: Terminal, recorded: Recorded) -> None:
    _unlocked(out, recorded.unlocked)
    standing(out, recorded.saga)


def _imported(out: Terminal, imported: ProfileMerged) -> None:
    _recorded(out, imported)
    for each in imported.ignored:
        note(f"Ignored: {each}.")


def _exported(out: Terminal, saved: SavedProfile) -> None:
    for line in msgspec.json.format(msgspec.json.encode(saved)).decode().splitlines():
        out.say(line)


def _due(out: Terminal, quest: QuestView) -> str | None:
    return out.time(quest.due) if quest.due else quest.game_due and f"{quest.game_due} in the game"


def _rows(out: Terminal, quests: Sequence[QuestView]) -> None:
    def row(quest: QuestView) -> list[Part]:
        colour = _STATE_COLOURS.get(quest.state)
        title = quest.title and quest.title + (f" ({quest.campaign})" if quest.campaign else "")
        return [
            dim(quest.id),
            Styled(quest.state, colour, dim=not colour),
            Styled(f"{quest.decay:.2f}" if colour else "", colour),
            f"due {due}" if (due := _due(out, quest)) else "",
            title or dim("(erased)"),
        ]

    out.table(map(row, quests))


def _opened(out: Terminal, quest: QuestView) -> None:
    out.say(quest.id)
    if (due := _due(out, quest)) and quest.state == "shattered":
        note(f"It was due {due}, so it has shattered already.")
    elif due and out.interactive:
        note(f"Due {due}.")


def _quests(out: Terminal, found: Quests) -> None:
    _rows(out, found.quests)
    if not found.quests:
        note("No quests.")


def _carried(out: Terminal, found: Quests) -> None:
    _rows(out, found.quests)
    if not found.quests:
        note("It left nothing open that is not a quest already. `quest open` takes any title.")


def _alerts(out: Terminal, found: Alerts) -> None:
    _rows(out, found.alerts)
    if not found.alerts and out.interactive:
        note("No new alerts.")


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "quest.open": _opened,
    "quest.tend": lambda out, quest: _rows(out, [quest]),
    "quest.complete": _kept,
    "quest.abandon": lambda out, quest: _rows(out, [quest]),
    "quest.carry": _carried,
    "quest.list": _quests,
    "quest.alerts": _alerts,
    "progress.record": _recorded,
    "progress.profile": _profile,
    "progress.export": _exported,
    "progress.import": _imported,
}
