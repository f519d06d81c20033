"""The drain: cluster what waits, scout for homes, plan, build new nodes, and place."""

from __future__ import annotations

from collections.abc import Sequence

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import limits
from dreamledger.projections.dream.trees import clusters, opinions
from dreamledger.projections.dream.trees.names import name_for, suited
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import home_search, words
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.home_search import Home

_SIMILAR = {True: 0.18, False: 0.1}
"""How alike ideas must be to go together, with embeddings and without."""
_SURE = 0.8
"""More than placing asks, or an idea that fell just short would get in on a later day's luck."""


class Drain:
    def __init__(self, plan: TreePlan) -> None:
        self._plan = plan
        outline = plan.outline()
        # What a person has taken back from a dream is theirs to place.
        waiting = [
            at
            for at in outline.waiting()
            if not plan.is_marked(f"place {at} {outline.notes[at].retries}")
        ]
        escalated = [at for at in waiting if outline.notes[at].status == "escalated"]
        pending = [
            at
            for at in waiting
            if not plan.is_marked(f"escalate {at} {outline.notes[at].retries}")
            and outline.notes[at].status == "pending"
        ]
        if len(pending) > limits.DRAINED:
            plan.dream.more = True
            plan.dream.problems.append("Some ideas are left for the next dream.")
        self._pending = dict.fromkeys(pending[: limits.DRAINED])
        self._escalated = dict.fromkeys(escalated[-limits.DRAINED :])
        """These are not tried again, but may join a new idea that is like them."""

    def run(self) -> None:
        for attempt in range(1, limits.PASSES + 1):
            if not self._pending:
                return
            corpus = self._plan.corpus()
            ideas = [*self._pending, *self._escalated]
            similar = corpus.similarities([[corpus.row_of[at]] for at in ideas])
            for numbers in clusters.similar_groups(similar, _SIMILAR[corpus.vectors is not None]):
                cluster, size = [ideas[n] for n in numbers], len(numbers)
                if size > 1 and any(at in self._pending for at in cluster):
                    cohesion = (similar[numbers][:, numbers].sum() - size) / (size * size - size)
                    self._together(corpus, cluster, float(cohesion))
            for at in list(self._pending):
                self._alone(corpus, at, attempt)

    def _together(self, corpus: Corpus, ideas: list[int], cohesion: float) -> None:
        rows = [corpus.row_of[at] for at in ideas]
        homes = _scout(corpus, rows)
        nearness = max((it.nearness for it in homes), default=0)
        home = home_search.clear(corpus, homes, _SURE)
        # Ideas that are as like the tree as each other need no node of their own.
        if nearness >= max(0.9 * cohesion, home_search.related(corpus)) or (
            home and len(ideas) < 3
        ):
            if home:
                self._place(home, ideas, "related ideas, with one clear home")
            return
        plan, outline = self._plan, corpus.outline
        named = name_for(corpus, plan.asker, "drain", ideas)
        if named and not named.model:
            ideas = suited(corpus, named.name, ideas, ())
        if named is None or len(ideas) < 2:
            return
        parent = outline.branch[home.node] if home else outline.root
        confidence = round(min(0.5 + cohesion, 0.99), 2)
        key, outline = words.name_key(named.name), plan.outline()
        for at in (parent, *outline.children[parent]):
            if at != outline.root and words.name_key(plan.name(outline, at)) == key:
                self._place(Home(at, confidence, 0), ideas, "related ideas, on that node's subject")
                return
        proposal = Proposal(
            "build",
            f"{len(ideas)} related ideas that fit no node",
            (parent, *ideas),
            texts={"name": named.name},
            model=named.model,
            sources=named.sources,
            scores=(confidence,),
        )
        self._propose(proposal, ideas)

    def _alone(self, corpus: Corpus, idea: int, attempt: int) -> None:
        homes = _scout(corpus, [row := corpus.row_of[idea]])
        if home := home_search.clear(corpus, homes, _SURE):
            self._place(home, [idea], "it now has a clear home")
        elif attempt == 1 and (
            chosen := opinions.choose(self._plan.asker, "drain", corpus, row, homes)
        ):
            self._place(chosen[0], [idea], "a model chose among its likely homes", chosen[1])
        if idea in self._pending and attempt >= limits.ATTEMPTS:
            proposal = Proposal(
                "escalate",
                f"no home was found in {attempt} attempts",
                (idea, *(it.node for it in homes)),
                scores=tuple(it.confidence for it in homes),
            )
            self._propose(proposal, [idea])

    def _place(self, home: Home, ideas: list[int], reason: str, model: str | None = None) -> None:
        subjects, scores = (home.node, *ideas), (home.confidence,)
        self._propose(Proposal("place", reason, subjects, model=model, scores=scores), ideas)

    def _propose(self, proposal: Proposal, ideas: Sequence[int]) -> None:
        if self._plan.dream.propose(proposal):
            for at in ideas:
                self._pending.pop(at, None)
                self._escalated.pop(at, None)


def _scout(corpus: Corpus, rows: Sequence[int]) -> list[Home]:
    """An idea that was filed at once is no witness: if it went wrong, its kin would follow."""
    guessed = [corpus.row_of[at] for at, it in corpus.outline.notes.items() if it.by == "placement"]
    return home_search.scout(corpus, rows, without=guessed)
