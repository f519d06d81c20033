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
from dreamledger.projections.memory.views import TextsAt
from dreamledger.projections.memory.weights import freshness, standing

_FOOTER = "\n\n{:,} more left out. Recall finds them."
_MISFITS = 50
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,3}|\S")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Item(NamedTuple):
    """`words` is called only if the item may fit. `memory` is its position, if it is one."""

    id: str
    words: Callable[[], str | None]
    memory: int | None = None


class Section(NamedTuple):
    """`share` is the most of the budget that it may take."""

    title: str
    items: Sequence[Item]
    share: float = 1.0


class BriefItem(Struct, frozen=True):
    section: str
    id: str
    text: str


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
    recent: Iterable[tuple[int, Memory]],
    pressing: Iterable[Section],
    texts_at: TextsAt,
    policy: Policy,
    now: datetime,
) -> list[Section]:
    """`pressing` comes from other domains, and stands after the rules and what is pinned.

    A tool's output is left to recall, unless pinned: it is not ours to tell a session.
    """

    def item(position: int, memory: Memory) -> Item:
        def words() -> str | None:
            texts = texts_at(position)
            said = f"{texts['speaker']}: " if "speaker" in texts else ""
            return said + texts["text"] if texts else None

        return Item(memory.id, words, position)

    def worth(memory: Memory) -> float:
        said_by_user = 1.5 if memory.source == "user" else 1
        kept = prod(standing(memory, policy, now).values()) * memory.spread * said_by_user
        return kept * (1 + freshness(memory, policy, now))

    titles = ("Rules", "Pinned", "Disputed", "Known", "References")
    chosen: dict[str, list[tuple[tuple[float, ...], Item]]] = {title: [] for title in titles}
    for position, memory in notable:
        order: tuple[float, ...] = (-worth(memory), -position)
        if not memory.current or (memory.source == "tool" and not memory.pinned):
            continue
        if memory.rivals:
            title, order = "Disputed", (-max(position, *memory.rivals), position)
        elif memory.pinned and memory.layer != "directive":
            title = "Pinned"
        elif memory.proposed or not policy.of[memory.layer].in_brief or memory.layer == "episodic":
            continue
        elif memory.layer == "directive":
            title, order = "Rules", (not memory.pinned, not memory.project, position)
        else:
            title = "References" if memory.layer == "reference" else "Known"
        chosen[title].append((order, item(position, memory)))
    shares = {"Disputed": 0.3, "Known": 0.7, "References": 0.2}
    found = [
        Section(title, [it for _, it in sorted(items, key=lambda x: x[0])], shares.get(title, 1))
        for title, items in chosen.items()
    ]
    lately = [item(at, it) for at, it in recent if not it.pinned and it.status == "active"]
    return [*found[:2], *pressing, *found[2:], Section("Lately", lately, 0.25)]


def compose(sections: Sequence[Section], budget: int) -> tuple[Brief, list[int]]:
    """The brief, and the memories in it. Items are whole, and earlier sections choose first."""
    total = sum(len(section.items) for section in sections)
    room = budget - size(_FOOTER.format(total))
    text, items, memories = "", [], []
    for section in sections:
        heading, allowed, misfits = f"\n\n## {section.title}", min(room, section.share * budget), 0
        for item in section.items:
            if misfits > _MISFITS:
                break
            words = item.words()
            if words is None:
                total -= 1
                continue
            # Indented, so that no memory can pass for a heading or for another item.
            line = heading + "\n- " + "\n  ".join(_CONTROLS.sub("", words.strip()).splitlines())
            if len(line) > allowed or (cost := size(line)) > allowed:
                misfits += 1
                continue
            text, heading, room, allowed = text + line, "", room - cost, allowed - cost
            items.append(BriefItem(section.title, item.id, words))
            memories += [item.memory] if item.memory else []
    omitted = total - len(items)
    return Brief((text + _FOOTER.format(omitted) * bool(omitted)).strip(), items, omitted), memories
