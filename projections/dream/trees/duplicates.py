"""Cleanup: notes and files that say the very same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.ledger.masking import MASK, PRIVATE
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import words
from dreamledger.projections.trees.outline import Outline

_WORDS, _COPIES = 4, 3
"""Fewer words than this, or more copies, are a stub or a template and no accident."""


def duplicates(plan: TreePlan) -> Iterator[Proposal]:
    outline = plan.outline()
    texts = {
        at: plan.dream.texts_at(at).get("text", "").strip()
        for at, it in outline.notes.items()
        if it.status != "dismissed"
    }
    # Texts that are alike once masked may differ in just what was masked.
    texts |= {at: f"{it} {at}" for at, it in texts.items() if MASK in it or PRIVATE in it}
    yield from _notes(outline, texts)
    yield from _files(plan, outline, texts)


def _notes(outline: Outline, texts: dict[int, str]) -> Iterator[Proposal]:
    """A person may mean to have a note in two places, so a copy goes from another only if filed."""
    alike, written = defaultdict[str, list[int]](list), {at for at, _ in outline.seats}
    for at, text in texts.items():
        alike[text].append(at)

    def is_theirs(at: int) -> bool:
        parent = outline.notes[at].parent
        is_in_a_file = bool(parent and outline.nodes[parent].heading is not None)
        return at in written or (is_in_a_file and not outline.files and not is_filed(at))

    def is_filed(at: int) -> bool:
        note = outline.notes[at]
        return note.by == "placement" or bool(note.source and not note.handled)

    def rank(at: int) -> tuple[bool, ...]:
        note = outline.notes[at]
        return not is_theirs(at), not note.pinned, not note.parent, is_filed(at)

    for copies in (it for it in alike.values() if len(it) > 1):
        kept: dict[int | None, int] = {}
        for at in sorted(copies, key=rank):
            parent = outline.notes[at].parent
            keeper = kept.get(parent) or (next(iter(kept.values()), 0) if is_filed(at) else 0)
            if keeper and not is_theirs(at):
                yield Proposal("duplicate", "two notes say the same", (keeper, at))
            else:
                kept.setdefault(parent, at)


def _files(plan: TreePlan, outline: Outline, texts: dict[int, str]) -> Iterator[Proposal]:
    alike = defaultdict[tuple[object, ...], list[int]](list)
    for at, node in outline.nodes.items():
        if node.heading == 0 and not words.is_dated(plan.name(outline, at)):
            inside = outline.under(at)
            notes = [tuple(texts[it] for it in outline.filed[each]) for each in inside]
            if all(outline.nodes[it].heading for it in inside[1:]):
                alike[*notes, *(plan.name(outline, it) for it in inside[1:])].append(at)
    for copies in (it for it in alike.values() if 1 < len(it) <= _COPIES):
        names = {at: plan.name(outline, at).casefold() for at in copies}
        for keeper, at in combinations(sorted(copies, key=lambda at: (len(names[at]), at)), 2):
            kept = _notes_in(outline, keeper)
            is_beside = outline.nodes[at].parent == outline.nodes[keeper].parent
            is_a_stub = sum(len(words.body(texts[it]).split()) for it in kept) < _WORDS
            if not is_a_stub and (is_beside or names[at].startswith(names[keeper])):
                pairs = zip(kept, _notes_in(outline, at), strict=True)
                subjects = (keeper, at, *outline.under(at)[1:], *chain.from_iterable(pairs))
                yield Proposal("duplicate", "two files say the same", subjects)


def _notes_in(outline: Outline, file: int) -> list[int]:
    return [it for node in outline.under(file) for it in outline.filed[node]]
