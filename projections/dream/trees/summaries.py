"""Summaries from the leaves up. Each reads only its node's name, notes and children's summaries."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.language.sentences import sentences
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.dream.trees.opinions import SUMMARY_CHARS
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import spread

_PARTS, _SHOWN, _LISTED, _TOPICS, _SENTENCES, _CANDIDATES = 200, 24, 8, 6, 3, 12
_SENTENCE_CHARS = 160


class Part(NamedTuple):
    """A text, and where it came from. Erasing that erases whatever quotes it."""

    at: int
    text: str


class Material(NamedTuple):
    name: Part
    notes: list[Part]
    names: list[Part]
    summaries: list[Part]
    children: int
    is_file: bool

    @property
    def is_only_a_title(self) -> bool:
        """Many a file has all its text under one heading, which repeats its name."""
        titles = [name.text for name in self.names]
        return self.is_file and not self.notes and titles == [self.name.text]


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

    def _part(self, at: int) -> Part:
        text = next(iter(self._plan.dream.texts_at(at).values()), "")
        return Part(at if text else 0, text)

    def _read(self, at: int) -> Part:
        at, text = self._part(at)
        return Part(at, words.body(text))

    def _material(self, node: int) -> Material:
        outline = self._outline
        children = spread(outline.children[node], _PARTS)
        notes = map(self._read, spread(outline.filed[node], _PARTS))
        return Material(
            self._read(outline.nodes[node].named),
            [it for it in notes if it.text],
            [self._read(outline.nodes[at].named) for at in children],
            [self._part(self._summaries[at]) for at in children if at in self._summaries],
            len(outline.children[node]),
            outline.nodes[node].heading == 0,
        )

    def _summarize(self, it: Material, may_ask: bool) -> tuple[list[Part], str | None]:
        if it.is_only_a_title and it.summaries:
            return it.summaries, None
        asker = self._plan.asker
        # What is as short as a summary needs no model.
        is_long = it.children or sum(len(note.text) for note in it.notes) > _SENTENCE_CHARS
        if may_ask and is_long and (model := asker.model("understanding")):
            notes, names, below = it.notes[:_SHOWN], it.names[:_SHOWN], it.summaries[:_SHOWN]
            shown = [note.text for note in notes]
            shown += [f"{a.text}: {b.text}" for a, b in zip(names, below, strict=False)]
            if shown and (said := opinions.summary(asker, model, it.name.text, shown, self._about)):
                read = [Part(each.at, "") for each in (*notes, *names, *below)]
                return [Part(it.name.at, said), *read], model.name
        parts = _for_navigation(it) if self._about is None else self._from_perspective(it)
        return parts or [Part(it.name.at, it.name.text or "Empty.")], None

    def _from_perspective(self, it: Material) -> list[Part]:
        """The sentences that bear most on it, among the node's own and those its children chose."""
        library, about = self._plan.library, self._about or ""
        found = {
            _closed(sentence): part.at
            for part in (*it.notes, *it.summaries)
            for sentence in sentences(part.text)
        }
        wanted = set(words.terms(about))
        score = {each: float(len(wanted.intersection(words.terms(each)))) for each in found}
        best = sorted(found, key=lambda each: -score[each])[: _CANDIDATES * (1 + it.children)]
        if len(best) > 1:
            vectors = library.vectors([library.read(each) for each in (about, *best)])
            if vectors is not None:
                nearness = np.asarray(vectors[1:] @ vectors[0]).tolist()
                score = {s: 0.1 * score[s] + n for s, n in zip(best, nearness, strict=True)}
                best.sort(key=lambda each: -score[each])
        kept = [each for each in best[:_SENTENCES] if score[each] >= score[best[0]] / 2]
        return [Part(found[each], f"{each} ") for each in kept or best[:1]]


def _closed(sentence: str) -> str:
    sentence = words.clipped(sentence, _SENTENCE_CHARS).rstrip(":;,")
    return sentence if sentence.endswith(tuple(".!?。！？")) else f"{sentence}."


def _for_navigation(it: Material) -> list[Part]:
    """What the node is about, what lies under it, and the words that recur there."""
    parts = []
    if it.notes:
        openings = [Part(note.at, _opening(note.text)) for note in it.notes]
        terms = [set(words.terms(each.text)) for each in openings] if it.notes[1:] else [set()]
        spread = Counter(term for each in terms for term in each)
        typical = max(
            range(len(terms)),
            key=lambda n: sum(spread[t] - 1 for t in terms[n]) / (len(terms[n]) + 3),
        )
        parts.append(Part(openings[typical].at, f"{_closed(openings[typical].text)} "))
    names = list({name.text: name for name in it.names if name.text}.values())[:_LISTED]
    more = f" and {it.children - len(names):,} more" * (it.children > len(names))
    parts += _listed("Covers", [Part(at, words.clipped(name, 40)) for at, name in names], more)
    said = {key for part in (it.name, *parts) for key, _ in words.phrases(part.text)}
    room = SUMMARY_CHARS - sum(len(part.text) for part in parts)
    return parts + _listed("Topics:", _topics(it, said)[: max(room // 15, 3)], "")


def _opening(text: str) -> str:
    """The first real sentence, past any title or label."""
    first = sentences(text[:2000]) or [text]
    return next((each for each in first[:6] if len(each.split()) >= 5), first[0])


def _topics(it: Material, said: set[str]) -> list[Part]:
    weights, written = Counter[str](), dict[str, Part]()
    for part in (*it.notes, *it.summaries):
        found = list(words.phrases(part.text[:4000]))
        for key, count in Counter(key for key, _ in found).items():
            weights[key] += min(count, 3) + 1
        for key, phrase in found:
            written.setdefault(key, Part(part.at, phrase))
    # Between words that are as frequent, the longer tends to say more. A pair must recur.
    ranked = sorted(
        (key for key in weights if weights[key] > 2 or " " not in key),
        key=lambda key: (-weights[key] - (" " in key), -min(len(key), 8)),
    )
    topics = []
    for key in ranked:
        if said.isdisjoint(key.split()):
            said = said | {*key.split()}
            topics.append(written[key])
            if len(topics) == _TOPICS:
                break
    return topics


def _listed(lead: str, items: list[Part], more: str) -> list[Part]:
    parts = [Part(at, f"{',' if n else lead} {text}") for n, (at, text) in enumerate(items)]
    return parts and [*parts, Part(0, f"{more}. ")]
