"""Summaries from the leaves up: a model's, or else a plain account of what each node holds."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.ledger.record import first_of
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.dream.trees.perspective import Bearing
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import spread

_PARTS, _SHOWN, _LISTED, _QUOTED, _TOPICS = 200, 24, 8, 3, 4
_SENTENCE_CHARS, _QUOTE_CHARS = 160, 70


class Part(NamedTuple):
    """A text, and where it came from. Erasing that erases whatever quotes it."""

    at: int
    text: str


class Material(NamedTuple):
    """`names` and `summaries` are those of its children."""

    node: int
    name: Part
    notes: list[Part]
    names: list[Part]
    summaries: list[Part]


class Understanding:
    def __init__(self, plan: TreePlan, perspective: int | None) -> None:
        self._plan, self._perspective = plan, perspective
        self._about = self._part(perspective).text if perspective else None
        self._outline = plan.outline()
        known = self._outline.summaries(perspective)
        self._stale = self._outline.stale(known)
        self._summaries = {at: it.at for at, it in known.items()}

    def run(self, budget: int | None) -> None:
        dream, due = self._plan.dream, self._stale[:budget]
        if left := len(self._stale) - len(due):
            dream.problems.append(f"The energy ran out with {left:,} nodes still to understand.")
        with dream.view.progress("Understanding", len(due)) as reached:
            for done, node in enumerate(due):
                # When a model cannot be asked about every node, it is kept for those at the top.
                may_ask = len(due) - done <= self._plan.asker.left
                parts, model = self._summarize(self._material(node), may_ask)
                sources = {it.at for it in parts} | {self._perspective or 0}
                proposal = Proposal(
                    "understand",
                    "",
                    (node,),
                    number=self._outline.nodes[node].revision,
                    texts={"summary": "".join(it.text for it in parts).strip()},
                    sources=tuple(sorted(sources - {0})),
                    model=model,
                    energy=1,
                )
                if at := dream.propose(proposal):
                    self._summaries[node] = at
                reached(done)

    def _part(self, at: int | None) -> Part:
        text = first_of(self._plan.dream.texts_at(at)) if at else ""
        return Part(at if at and text else 0, text)

    def _read(self, at: int) -> Part:
        at, text = self._part(at)
        return Part(at, words.body(text))

    def _name(self, node: int) -> Part:
        return self._read(self._outline.nodes[node].named)

    def _material(self, node: int) -> Material:
        outline = self._outline
        children = spread(outline.children[node], _PARTS)
        notes = map(self._read, spread(outline.filed[node], _PARTS))
        return Material(
            node,
            self._name(node),
            [it for it in notes if it.text],
            [self._name(at) for at in children],
            [self._part(self._summaries.get(at)) for at in children],
        )

    def _summarize(self, it: Material, may_ask: bool) -> tuple[list[Part], str | None]:
        is_page = self._outline.nodes[it.node].heading is not None
        # Many a file has all its text under one heading, which repeats its name.
        if is_page and not it.notes and [name.text for name in it.names] == [it.name.text]:
            return it.summaries, None
        if may_ask and (asked := self._asked(it, is_page)):
            return asked
        if self._about is not None:
            return self._from_perspective(it.node), None
        parts = _of_a_page(it) if is_page and not self._pages[it.node] else self._of_a_branch(it)
        return parts or [Part(0, "Empty.")], None

    def _asked(self, it: Material, is_page: bool) -> tuple[list[Part], str] | None:
        asker, outline = self._plan.asker, self._outline
        # What is as short as a summary needs no model, and a program is too slow for every page.
        is_long = it.names or sum(len(note.text) for note in it.notes) > _SENTENCE_CHARS
        model = asker.model("understanding") if is_long else None
        is_minor = is_page and not self._pages[it.node] and outline.depth[it.node] > 1
        if model is None or (model.is_a_program and is_minor):
            return None
        notes, below = it.notes[:_SHOWN], [*zip(it.names, it.summaries, strict=True)]
        below = [pair for pair in below if pair[1].text or self._about is None][:_SHOWN]
        shown = [*(note.text for note in notes), *(f"{a.text}: {b.text}" for a, b in below)]
        parent = outline.nodes[it.node].parent
        within = self._name(parent) if parent else Part(0, "")
        if not shown:
            return None
        said = opinions.summary(asker, model, it.name.text, within.text, shown, self._about)
        read = [
            Part(each.at, "") for each in (within, *notes, *(p for pair in below for p in pair))
        ]
        return None if said is None else ([Part(it.name.at, said), *read], model.name)

    @cached_property
    def _pages(self) -> Counter[int | None]:
        """How many files are below each node."""
        counts = Counter[int | None]()
        for at in reversed(self._outline.order):
            node = self._outline.nodes[at]
            counts[node.parent] += counts[at] + (node.heading == 0)
        return counts

    @cached_property
    def _notes(self) -> Counter[int | None]:
        """How many notes are in and below each node, other than those inside files."""
        counts = Counter[int | None]()
        for at in reversed(self._outline.order):
            node = self._outline.nodes[at]
            counts[at] += len(self._outline.filed[at]) * (node.heading is None)
            counts[node.parent] += counts[at]
        return counts

    def _of_a_branch(self, it: Material) -> list[Part]:
        """What lies under it and how much. One of its notes would not speak for the rest."""
        children = self._outline.children[it.node]
        sizes = {"page": self._pages[it.node], "note": self._notes[it.node]}
        size = " and ".join(f"{n:,} {what}{'s' * (n > 1)}" for what, n in sizes.items() if n)
        if not children:
            quoted = [Part(at, f"“{_opening(text, _QUOTE_CHARS)}”") for at, text in it.notes]
            lead = f"Holds {size}{':' if len(quoted) <= _QUOTED else ', such as'}"
            return _listed(lead, [*spread(quoted, _QUOTED)], "") + _recurring(it.notes)
        # The largest folders, then pages from all through the alphabet.
        step = -(-len(children) // _LISTED)
        rank = {at: (-self._pages[at], number % step) for number, at in enumerate(children)}
        names = [self._name(at) for at in sorted(children, key=rank.__getitem__)]
        if len(days := sorted((n for n in names if words.is_dated(n.text)), key=_text)) > 2:
            first, last = (Part(n.at, n.text.split()[0]) for n in (days[0], days[-1]))
            others = [n for n in names if not words.is_dated(n.text)]
            parts = [
                Part(first.at, f"Dated entries, from {first.text}"),
                Part(last.at, f" to {last.text}. "),
            ]
            parts += _covered("Also", others, len(children) - len(days))
        else:
            parts = _covered("Covers", names, len(children))
        return [*parts, Part(0, f"Holds {size}. " * bool(size))]

    @cached_property
    def _bearing(self) -> Bearing:
        return Bearing(self._plan.corpus(), self._about or "")

    def _from_perspective(self, node: int) -> list[Part]:
        """A sentence of each note that bears most on it, after the name of its page."""
        parts, outline = [], self._outline
        for _, note in self._bearing.findings[node]:
            at, body = self._read(note)
            path = outline.lineage(outline.notes[note].parent)
            page = next(it for it in path if not outline.nodes[it].heading)
            if said := _opening(self._bearing.sentence(note, body), _SENTENCE_CHARS):
                if outline.depth[page] > outline.depth[node]:
                    name = self._name(page)
                    parts.append(Part(name.at, f"{words.clipped(name.text, 40)}: "))
                parts.append(Part(at, f"{_closed(said)} "))
        return parts


def _text(part: Part) -> str:
    return part.text


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith(tuple(".!?…。！？")) else f"{sentence}."


def _opening(text: str, chars: int) -> str:
    """The first few words, to the end of a sentence."""
    said = ""
    for each in sentences(text[:2000]) or [text]:
        said = f"{_closed(said)} {each}" if said else each
        if len(said.split()) >= 5:
            break
    return words.clipped(said, chars).rstrip(".:;,")


def _of_a_page(it: Material) -> list[Part]:
    """How its author begins it, and its sections."""
    opening = [
        Part(at, f"{_closed(_opening(text, _SENTENCE_CHARS))} ") for at, text in it.notes[:1]
    ]
    return opening + _covered("Covers", it.names, len(it.names))


def _covered(lead: str, names: list[Part], count: int) -> list[Part]:
    listed = list({name.text: name for name in names if name.text}.values())[:_LISTED]
    more = f" and {count - len(listed):,} more" * (count > len(listed))
    return _listed(lead, [Part(at, words.clipped(name, 40)) for at, name in listed], more)


def _recurring(notes: list[Part]) -> list[Part]:
    """The phrases that a third of many notes share."""
    counts, written = Counter[str](), dict[str, Part]()
    for at, text in notes:
        found = dict(words.phrases(text[:4000]))
        counts.update(found.keys())
        written = {key: Part(at, phrase) for key, phrase in found.items()} | written
    said, topics = set[str](), []
    for key in sorted(counts, key=lambda key: (-counts[key], " " not in key)):
        if counts[key] >= max(3, len(notes) / 3) and said.isdisjoint(key.split()):
            said.update(key.split())
            topics.append(written[key])
    return _listed("They often mention", topics[:_TOPICS], "")


def _listed(lead: str, items: list[Part], more: str) -> list[Part]:
    parts = [Part(at, f"{',' if n else lead} {text}") for n, (at, text) in enumerate(items)]
    return parts and [*parts, Part(0, f"{more}. ")]
