"""Filing an idea, and searching. The thinking is done before the write lock is taken."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.privacy import is_incognito
from dreamledger.domain.trees.commands import Place, living, tree_at
from dreamledger.domain.trees.events import IdeaHeld, IdeaSource, NotePlaced
from dreamledger.engine.operations import Write
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.features.dream.runner import asker_for, earn_badges
from dreamledger.features.trees import notes
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.models import SearchModels, TreeVectors
from dreamledger.projections.trees import home_search
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.library import Library
from dreamledger.projections.trees.outline import Outline
from dreamledger.projections.trees.views import Idea, idea_view


def _library(context: Context) -> Library:
    """One that lasts from call to call, until something is erased."""
    edition, kept = identity(context.live.state), context.live.kept
    if kept.get("edition") != edition:
        models, cache = context.port(SearchModels), context.port(TreeVectors)
        kept["library"] = Library(models, cache, context.texts_at, context.ports.progress)
        kept["edition"] = edition
    library: Library = kept["library"]
    return library


def _with(context: Context, root: int, text: str) -> tuple[Corpus, int]:
    outline, library = Outline(context.state, root), _library(context)
    corpus = Corpus(library, outline, extra=library.read(text))
    return corpus, len(corpus.rows) - 1


def place(context: Context, root: int, command: Place) -> Idea:
    corpus, row = _with(context, root, command.text)
    homes = home_search.scout(corpus, [row])
    home, reason = home_search.clear(corpus, homes), "the texts most like it are there"
    asker = asker_for(context, tree_at(context.state, root).models)
    may_ask = home is None and not is_incognito(context.state, None)
    if may_ask and (chosen := opinions.choose(asker, "placement", corpus, row, homes)):
        home, reason = chosen[0], f"the model {chosen[1]} chose among its likely homes"
    source: IdeaSource = command.source or ("raw_idea" if context.role == "owner" else "chat")

    def decide(context: Context, _: Place, call: CommandContext) -> list[Draft]:
        if not living(context.state, root):
            raise Refused("not_found", "The tree has just been deleted.")
        words, at = notes.remember(context, command.text), call.position
        if home and (node := living(context.state, home.node)):
            return [words, Draft(NotePlaced(at, None, node, "placement", reason, home.confidence))]
        return [words, Draft(IdeaHeld(at, root, source, home_search.candidates(homes)))]

    idea = commit(context, "tree.place", Write(decide, _placed), command)
    earn_badges(context, asker)
    return idea


def _placed(context: Context, entries: Sequence[Entry]) -> Idea:
    note = context.state.notes.find(at := entries[0].seal.position)
    assert note is not None
    return idea_view(context.state, at, note, context.texts_at)


def search(context: Context, root: int, query: str, limit: int) -> list[tuple[int, float]]:
    """The nodes and notes that are most like the query, with their scores."""
    corpus, row = _with(context, root, query)
    by_terms, scores = (it[:row] for it in corpus.query([row]))
    # Common words and numbers are no terms, and so are matched as they stand.
    wanted = " ".join(query.casefold().split())
    exact = np.array([_holds(it.reading.prose.casefold(), wanted) for it in corpus.rows[:row]])
    scores = np.where(exact, (1 + np.maximum(scores, 0)) / 2, scores)
    found = np.flatnonzero(exact | (by_terms > 0) | (scores >= home_search.related(corpus)))
    best = found[np.argsort(-scores[found], kind="stable")[:limit]]
    return [(corpus.rows[n].item, round(float(scores[n]), 3)) for n in best]


def _holds(text: str, phrase: str) -> bool:
    start = text.find(phrase)
    while start >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(phrase) :][:1]
        if not any(char.isascii() and char.isalnum() for char in around):
            return True
        start = text.find(phrase, start + 1)
    return False
