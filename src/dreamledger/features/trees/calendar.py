"""A tree's dream time and its safeguards, by the clocks of its time zone."""

from __future__ import annotations

from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.trees import schedule
from dreamledger.domain.trees.commands import node_at, tree_at
from dreamledger.domain.trees.state import Tree
from dreamledger.features.domains import Context


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = did_you_mean(name, available_timezones()) or " Use a name such as Europe/Paris."
        raise InvalidInput(
            "invalid_argument", f"timezone {quoted(name)} is not known.{hint}"
        ) from None


def _on_the_wall(context: Context, tree: Tree, moment: datetime) -> datetime:
    zone = zone_named(tree.timezone) if tree.timezone else context.ports.zone
    try:
        return moment.astimezone(zone).replace(tzinfo=None)
    except (OverflowError, ValueError, OSError):
        raise InvalidInput("invalid_argument", f"time: {moment} is out of range.") from None


def _last(context: Context, tree: Tree) -> datetime | None:
    last = context.state.sleepers.find(tree.id)
    return _on_the_wall(context, tree, last.time) if last else None


def _is_large_enough(context: Context, root: int) -> bool:
    return node_at(context.state, root).children >= 2


def is_due(context: Context, id: str) -> bool:
    tree = tree_at(context.state, root := position_in(id) or 0)
    if not (tree.dream_time and tree.scheduled and _is_large_enough(context, root)):
        return False
    scheduled, now = (_on_the_wall(context, tree, it) for it in (tree.scheduled, context.now))
    return schedule.is_due(tree.dream_time, scheduled, _last(context, tree), now)


def require_size(context: Context, root: int) -> None:
    if not _is_large_enough(context, root):
        raise Refused(
            "too_small", "A tree needs 2 top-level nodes to dream. Add them with tree.add."
        )


def require_new_day(context: Context, root: int) -> None:
    tree = tree_at(context.state, root)
    if schedule.dreamt_today(_last(context, tree), _on_the_wall(context, tree, context.now)):
        raise Refused("too_soon", "This tree has dreamt today. Wait for tomorrow, or set force.")
