"""The memories that bear on a prompt. For most prompts there are none."""

from __future__ import annotations

from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory.events import Mode
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Scope
from dreamledger.features.memory.search import search
from dreamledger.projections.memory.brief import Item, Section
from dreamledger.projections.memory.matches import Match
from dreamledger.projections.memory.passages import spoken
from dreamledger.projections.memory.terms import index_terms, query_terms

_CONSIDERED, _GIVEN, _PROMPT_CHARS = 30, 5, 2000
_ALIKE = 0.45
# What prompts say whatever they are about.
_EVERYDAY = frozenset(
    index_terms(
        """add again can't check code continue create don't explain file find fix get give go good
        help here keep know let like look make more need new no not now ok okay one only other out
        please right run see should show still sure take tell thanks thing think time try up update
        use want way well work write yes"""
    )
)


def reminders(
    context: Context, prompt: str, scope: Scope, session: str | None
) -> tuple[Section, dict[int, float], Mode]:
    prompt = prompt[:_PROMPT_CHARS]
    telling = set(query_terms(prompt)) - _EVERYDAY
    found, mode = search(context, prompt, scope, _CONSIDERED) if telling else ([], "keyword")
    items: dict[str, Item] = {}
    scores = {}
    for match in found:
        memory, texts = match.memory, context.texts_at(match.position)
        # The session knows its own turns, and a tool's output is not ours to put in a prompt.
        known = session is not None and memory.session == session
        unvouched = memory.proposed or (memory.source == "tool" and not memory.pinned)
        if not texts or known or unvouched or not _bears_on(match, telling):
            continue
        span = (match.passage.start, match.passage.end) if match.is_own else (0, 900)
        words = spoken(texts, *span).strip()
        if words not in items and not words.endswith("?") and len(items) < _GIVEN:
            marks = [
                str(local(memory.last_said, context.ports.zone).date()),
                memory.source,
                *["disputed"] * bool(memory.rivals),
            ]
            line = f"({', '.join(marks)}) {words}"
            items[words] = Item(memory.id, line.__str__, match.position)
            scores[match.position] = match.score
    return Section("Remembered from earlier sessions", list(items.values())), scores, mode


def _bears_on(match: Match, telling: set[str]) -> bool:
    """By an absolute measure. A score only says which is the best of those there are."""
    own = set(match.passage.terms.split()) - _EVERYDAY
    shared = len(own & telling)
    enough = 2 * shared >= len(telling) or (
        shared > 1 and 4 * shared >= min(len(telling), len(own))
    )
    return enough or match.similarity >= _ALIKE
