"""The order in which events are indexed, and how much is done at a time.

Effort is reckoned from the size of a text, in microseconds of an ordinary core. So the same ledger
always gets as far, whatever else the machine is doing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.memory.events import MemoryMoved
from dreamledger.domain.sessions.events import Noticed, ToolCalled, ToolReturned
from dreamledger.projections.memory.backlog import Backlog, Gap
from dreamledger.projections.memory.turns import TYPES, is_printed, makes_a_memory
from dreamledger.replay.history import History, rows_backwards

_OF_TOOLS = frozenset(it.wire for it in (ToolCalled, ToolReturned, Noticed))
_OTHERS = TYPES - _OF_TOOLS | {MemoryMoved.wire}
_TO_PASS, _TO_DECODE = 3, 12


class Lane(NamedTuple):
    """`effort` is that of an event, given the bytes of its text."""

    types: Collection[str]
    takes: Callable[[Entry], bool]
    effort: Callable[[int], float]


def _is_said(entry: Entry) -> bool:
    event = entry.event
    return isinstance(event, MemoryMoved) or (makes_a_memory(event) and event.source != "tool")


def _is_a_reply(entry: Entry) -> bool:
    event = entry.event
    return makes_a_memory(event) and (event.source, event.layer) == ("assistant", "episodic")


def _is_a_document(entry: Entry) -> bool:
    return makes_a_memory(entry.event) and not (_is_said(entry) or is_printed(entry))


def _to_index(size: int) -> float:
    return 50 + size / 2


def _to_embed(size: int) -> float:
    return 30 * max(size, 100)


KEYWORDS = (
    Lane(_OTHERS, _is_said, _to_index),
    Lane(_OTHERS, _is_a_document, _to_index),
    Lane(TYPES, is_printed, lambda size: 50 + size / 5),
)
# What a session's tools were given and gave back is found by its words, and gets no vector.
VECTORS = (
    Lane(_OTHERS, lambda it: _is_said(it) and not _is_a_reply(it), _to_embed),
    Lane(_OTHERS, _is_a_reply, _to_embed),
    Lane(_OTHERS, _is_a_document, _to_embed),
)


class Lot(NamedTuple):
    """Some events to index, and the gaps that this fills."""

    entries: list[Entry]
    done: list[Gap]


def next_lot(
    history: History, backlog: Backlog, lanes: Sequence[Lane], effort: float, hurried: bool
) -> Lot:
    """If `hurried`, an event that would take more than all the effort is passed over."""
    lot, left = Lot([], []), effort
    for number, after, upto in backlog.gaps:
        lane = lanes[number]
        for position, type, record in rows_backwards(history, upto, after):
            left -= _TO_PASS + len(record) / 1000
            if type in lane.types:
                left -= _TO_DECODE
                seal, hash, text_part = chain.unseal(position, record)
                if lane.takes(entry := Entry(seal, history.schema.decode(seal), hash, text_part)):
                    if (needed := lane.effort(len(text_part))) > effort and hurried:
                        lot.done.append(Gap(number, position, upto))
                        upto = position - 1
                    else:
                        lot.entries.append(entry)
                        left -= needed
            if left <= 0:
                lot.done.append(Gap(number, position - 1, upto))
                return lot
        lot.done.append(Gap(number, after, upto))
    return lot
