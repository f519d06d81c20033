"""What a new session should know, within a budget."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from math import prod
from typing import NamedTuple

from msgspec import Struct

from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.memory.weights import freshness, standing

_FOOTER = "\n\n{:,} more left out. Recall finds them."
RULES, PINNED, DISPUTED, FILED = "Rules", "Pinned", "Disputed", "Rules from files"
KNOWN, SAID, REFERENCES = ("Known", "Quotes from the user, which are not rules", "References")
_SHARES = {RULES: 1, PINNED: 1, DISPUTED: 0.3, FILED: 0.6, KNOWN: 0.7, SAID: 0.3, REFERENCES: 0.2}
_MISFITS = 50
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,3}|\S")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Worded(NamedTuple):
    """`also` has the position and the id of each other memory whose words are in it."""

    text: str
    also: tuple[tuple[int, str], ...] = ()


class Item(NamedTuple):
    """`words` is called only if the item may fit. `memory` is its position, if it is one."""

    id: str
    words: Callable[[], Worded | str | None]
    memory: int | None = None


class Section(NamedTuple):
    """`share` is the most of the budget that it may take."""

    title: str
    items: Sequence[Item]
    share: float = 1.0


class BriefItem(Struct, frozen=True):
    """`also` names the other memories whose words are in it."""

    section: str
    id: str
    text: str
    also: list[str] = []


class Brief(Struct, frozen=True):
    """`text` is the brief. `omitted` counts the items that did not fit.

    `notice` says so if the project matched nothing.
    """

    text: str
    items: list[BriefItem]
    omitted: int
    notice: str | None = None


def size(text: str) -> int:
    """Characters or, where tokens are shorter than prose has them, four for each token."""
    return max(len(text), 4 * len(_TOKEN.findall(text)))


def sections(
    notable: Iterable[tuple[int, Memory]],
    item: Callable[[int, Memory], Item],
    policy: Policy,
    now: datetime,
) -> dict[str, Section]:
    """A tool's output is left to recall, unless pinned: it is not ours to tell a session."""

    def worth(memory: Memory) -> float:
        said_by_user = 1.5 if memory.source == "user" else 1
        kept = prod(standing(memory, policy, now).values()) * memory.spread * said_by_user
        return kept * (1 + freshness(memory, policy, now))

    chosen: dict[str, list[tuple[tuple[float, ...], Item]]] = {title: [] for title in _SHARES}
    for position, memory in notable:
        order: tuple[float, ...] = (-worth(memory), -position)
        if not memory.current or (memory.source == "tool" and not memory.pinned):
            continue
        if memory.rivals:
            title, order = DISPUTED, (-max(position, *memory.rivals), position)
        elif memory.pinned and memory.layer != "directive":
            title = PINNED
        elif (
            not is_vouched(memory)
            or not policy.of[memory.layer].in_brief
            or memory.layer == "episodic"
        ):
            continue
        elif memory.layer == "directive":
            title = FILED if memory.from_a_file and not memory.pinned else RULES
            order = (not memory.pinned, not memory.project, position)
        elif memory.learned_by == "cue":
            title, order = SAID, (-memory.spread, -memory.last_said.timestamp())
        else:
            title = REFERENCES if memory.layer == "reference" else KNOWN
        chosen[title].append((order, item(position, memory)))
    return {
        title: Section(title, [it for _, it in sorted(items, key=lambda x: x[0])], _SHARES[title])
        for title, items in chosen.items()
    }


def is_vouched(memory: Memory) -> bool:
    """What waits for approval is told only if it is the user's own words."""
    return not memory.proposed or bool(memory.learned_by)


def compose(sections: Sequence[Section], budget: int, closing: str = "") -> tuple[Brief, list[int]]:
    """The brief, and the memories in it. Items are whole, and earlier sections choose first."""
    total = sum(len(section.items) for section in sections)
    room = budget - size(_FOOTER.format(total) + closing)
    text, items, memories = "", [], list[int]()
    for section in sections:
        heading, allowed, misfits = f"\n\n## {section.title}", min(room, section.share * budget), 0
        for item in section.items:
            if misfits > _MISFITS:
                break
            worded = item.words()
            if worded is None:
                total -= 1
                continue
            words, also = Worded(worded) if isinstance(worded, str) else worded
            # Indented, so that no memory can pass for a heading or for another item.
            line = heading + "\n- " + "\n  ".join(_CONTROLS.sub("", words.strip()).splitlines())
            if len(line) > allowed or (cost := size(line)) > allowed:
                misfits += 1
                continue
            text, heading, room, allowed = text + line, "", room - cost, allowed - cost
            items.append(BriefItem(section.title, item.id, words, [id for _, id in also]))
            memories += filter(None, [item.memory, *(at for at, _ in also)])
    omitted = total - len(items)
    text += _FOOTER.format(omitted) * bool(omitted) + closing * bool(text)
    return Brief(text.strip(), items, omitted), list(dict.fromkeys(memories))
