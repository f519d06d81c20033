"""Sessions and their steps, with their words read from the ledger."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry, Texts
from dreamledger.domain.memory.events import MemoriesRecalled, MemoriesShown, MemoryObserved
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.calls import indented
from dreamledger.domain.sessions.edits import diff_of
from dreamledger.domain.sessions.steps import SessionStep, Usage
from dreamledger.projections.sessions.rows import StepRow


class SessionView(Struct, frozen=True, kw_only=True):
    """`short` is a prefix of `id` that names it. `parent` is what it is a fork or a rerun of.

    `tool_calls` and `errors` are the agent's own; `subagent_calls` are counted apart.
    """

    id: str
    short: str
    project: str | None
    title: str | None
    started: datetime
    ended: datetime
    prompts: int
    tool_calls: int
    errors: int
    subagent_calls: int
    files: int
    tokens: int
    steps: int
    parent: str | None
    how: str | None


class Transcript(Struct, frozen=True, kw_only=True):
    """`next` is the `after` of the next page, and null on the last."""

    session: SessionView
    steps: list[SessionStep]
    next: int | None


class Reader(Struct, frozen=True):
    """How a step's words are read, as of the position `upto`."""

    upto: int
    entry_at: Callable[[int], Entry]
    memory_words: Callable[[Sequence[int]], list[str]]
    """Those of some memories that the caller may read."""
    sees_all: bool

    def step(self, row: StepRow) -> SessionStep:
        entry = self.entry_at(row.position)
        event, texts = entry.event, self._texts(entry)
        end = row.ended if row.ended and row.ended <= self.upto else None
        fields: dict[str, Any] = {"text": texts.get("text", "")}
        if isinstance(event, MemoriesShown | MemoriesRecalled):
            fields = self._told(event, texts, end)
        elif row.kind in ("tool", "model"):
            fields = self._call(row, entry, texts, end)
        if entry.seal.text and not texts and not fields["text"]:
            fields["text"] = None
        return SessionStep(
            id=entry.seal.id,
            position=row.position,
            kind=row.kind,
            name=row.name,
            time=entry.seal.happened,
            ok=row.ok or not end,
            parent=row.parent,
            depth=row.place.count("m") - 1,
            agent=row.agent,
            repeats=getattr(event, "repeats", None),
            **fields,
        )

    def _texts(self, entry: Entry) -> Texts:
        """A text that was too long for one memory goes on in the next events."""
        texts = chain.read_texts(entry.seal, entry.text_part)
        while entry.seal.more and "text" in texts:
            entry = self.entry_at(entry.seal.position + 1)
            if not isinstance(entry.event, MemoryObserved):
                break
            texts["text"] += chain.read_texts(entry.seal, entry.text_part).get("text", "")
        return texts

    def _told(
        self, event: MemoriesShown | MemoriesRecalled, texts: Texts, end: int | None
    ) -> dict[str, Any]:
        exact = self._texts(self.entry_at(end)).get("text") if end and self.sees_all else None
        text = exact or "\n".join(f"- {it}" for it in self.memory_words(event.memories))
        return {"text": text or None, "input": None if end else texts.get("query"), "ended": end}

    def _call(self, row: StepRow, entry: Entry, texts: Texts, end: int | None) -> dict[str, Any]:
        ending = entry if end == row.position else self.entry_at(end) if end else None
        given = texts.get("input" if ending is entry else "text", "")
        if isinstance(entry.event, MemoryObserved):
            given = indented(given)
        output = None
        if ending and (ending.text_part or not ending.seal.text):
            output = (texts if ending is entry else self._texts(ending)).get("text", "")
        usage = Usage(row.tokens_in, row.tokens_out, row.tokens_cached, row.tokens)
        return {
            "text": "\n\n".join(filter(None, (given, output))),
            "input": given if texts else None,
            "output": output,
            "form": getattr(ending and ending.event, "form", "text"),
            "ended": end,
            "seconds": row.milliseconds / 1000 if end and row.milliseconds is not None else None,
            "tokens": usage if isinstance(entry.event, events.ModelCalled) else None,
            "files": row.files,
            "diff": diff_of(row.name, given) if row.name and row.kind == "tool" else None,
        }
