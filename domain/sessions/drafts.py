"""The events of a step, whether a program or a harness brings it."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from dreamledger.domain.ledger.record import Draft, Texts
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.state import SessionsState

TOKEN_NAMES = {
    "input": ("input", "in", "prompt"),
    "output": ("output", "out", "completion"),
    "cached": ("cached", "cached_input", "cache_read", "cache_read_input"),
    "apart": ("cache_read_input", "cache_creation_input"),
    "total": ("total",),
}


class Tokens(NamedTuple):
    """`input` includes what was `cached`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    total: int = 0


def tokens_in(usage: object) -> Tokens:
    """From a total, or from a provider's `usage`. Anthropic's counts the cache apart."""
    if not isinstance(usage, dict):
        return Tokens(total=usage if isinstance(usage, int) else 0)
    counts = {
        str(name).removesuffix("_tokens"): count
        for part in (*(it for name, it in usage.items() if str(name).endswith("_details")), usage)
        if isinstance(part, dict)
        for name, count in part.items()
        if type(count) is int and 0 <= count < 2**40
    }
    found = {
        what: [counts[it] for it in names if it in counts] for what, names in TOKEN_NAMES.items()
    }
    given, output, cached, total = (
        max(found[it], default=0) for it in ("input", "output", "cached", "total")
    )
    given += sum(found["apart"])
    return Tokens(given, output, cached, max(total, given + output))


def model_called(tokens: Tokens, **fields: Any) -> events.ModelCalled:
    return events.ModelCalled(
        tokens_in=tokens.input,
        tokens_out=tokens.output,
        tokens_cached=tokens.cached,
        tokens=tokens.total,
        **fields,
    )


def branch(
    state: SessionsState, session: str, parent: str, how: Literal["fork", "rerun"], upto: int | None
) -> list[Draft]:
    if parent == session or state.parent_sessions.find(session):
        return []
    return [Draft(events.Branched(parent, how, upto), session=session)]


def draft(event: events.Taken, session: str, **given: str | None) -> Draft:
    """Erasing its project, or the step that it repeats, reaches it through its causes."""
    texts: Texts = {name: text for name, text in given.items() if text}
    causes = tuple(filter(None, (event.project, event.repeats)))
    return Draft(event, texts or None, causes, session)
