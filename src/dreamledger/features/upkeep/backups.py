"""The badges of backups and forks, earned so that a whole copy still matches its original."""

from __future__ import annotations

from contextlib import closing

from dreamledger.domain.ledger.chain import Anchor
from dreamledger.engine import kept_anchors
from dreamledger.features.domains import Context
from dreamledger.features.progress.badges import earn, is_owed
from dreamledger.features.upkeep import copies
from dreamledger.features.upkeep.doctor import verified
from dreamledger.features.upkeep.ports import Files
from dreamledger.replay.history import rows
from dreamledger.replay.verify import Verification


def back_up(context: Context, folder: str) -> Verification:
    """Only a sound backup earns the badge, whose events are then added to it."""
    context.require_ledger()
    context.port(Files).back_up(folder)
    with closing(context.ports.elsewhere(folder)) as copy:
        result = verified(copy).result()
        earned = earn(context, "backup") if result.ok else ()
        if earned and earned[0].seal.prev == result.head:
            with copy.store.lock(), copy.store.transaction():
                for row in rows(context.ports.store, result.length, earned[-1].seal.position):
                    copy.store.append(row)
            result = verified(copy).result()
        kept_anchors.restart(copy, result.anchor)
        return result


def fork(context: Context, folder: str) -> tuple[Anchor, Anchor]:
    """A fork of the past cannot hold the badge. One of the present does, so it is earned first."""
    if not context.in_the_past and is_owed(context, "rewind") and _will_fork(context, folder):
        earn(context, "rewind")
    anchors = copies.fork(context, folder)
    if context.in_the_past and is_owed(context, "rewind") and _is_sound(context):
        earn(context, "rewind")
    return anchors


def _is_sound(context: Context) -> bool:
    return verified(context.ports).result().ok


def _will_fork(context: Context, folder: str) -> bool:
    with closing(context.ports.elsewhere(folder)) as ports:
        if ports.store.head().position or not _is_sound(context):
            return False
        with ports.store.lock():  # Raises, as the fork would, if the folder cannot be written.
            return True
