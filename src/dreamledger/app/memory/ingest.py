"""From files to observations. Each has a key, so a second run adds nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct

from dreamledger.app.context import Context
from dreamledger.app.memory.capture import record
from dreamledger.app.memory.ports import Read, Said, Skipped
from dreamledger.app.operation import Decision
from dreamledger.app.progress.explore import earn
from dreamledger.app.writer import Writer, writing
from dreamledger.domain.ledger.arguments import Arguments, FileName, Label, NoArguments, about
from dreamledger.domain.ledger.record import Draft, Occasion
from dreamledger.domain.memory.events import MemoryArchived, MemoryRestored

_AT_ONCE, _CHARS_AT_ONCE = 2000, 8 << 20
_EXAMPLES = 10


class Ingest(Arguments, frozen=True):
    path: Annotated[FileName, about("A transcript, a Markdown or text file, or a folder of them.")]
    project: Annotated[Label | None, about("Their project. By default, each file's own.")] = None


class Ingested(Struct, kw_only=True):
    """`withheld` was said incognito or erased. `archived` has left its file since the last run."""

    files: int = 0
    added: int = 0
    known: int = 0
    withheld: int = 0
    archived: int = 0
    skipped: dict[str, int] = {}
    examples: list[str] = []


def ingest(context: Context, command: Ingest) -> Ingested:
    return _Run(context, command).run()


def _last_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1].lower()


class _Run:
    def __init__(self, context: Context, command: Ingest) -> None:
        self._context, self._command = context, command
        self._report = Ingested()
        self._documents: set[str] = set()
        self._present: set[int] = set()
        self._said = Counter[str]()
        self._origin: str | None = None

    def run(self) -> Ingested:
        for batch in self._batches():
            aliases = [self._hooks_key(said) for said in batch]
            with writing(self._context) as writer:
                writer.expect([*(said.key for said in batch), *filter(None, aliases)])
                for said, alias in zip(batch, aliases, strict=True):
                    self._record(writer, said, alias)
        if self._documents and self._context.ports.store.head().position:
            self._follow_edits()
        if self._report.added + self._report.known and self._read_a_folder():
            earn(self._context, "folder")
        self._context.position = self._context.ports.store.head().position
        return self._report

    def _read_a_folder(self) -> bool:
        """If only one file was read, whether it is other than the one that was named."""
        named = _last_name(str(self._command.path))
        if self._origin is not None:
            return self._report.files > 1 or named != _last_name(self._origin)
        return self._report.files > 1 or not named.endswith((".jsonl", ".zst"))

    def _batches(self) -> Iterator[list[Said]]:
        """Files are read with the lock let go."""
        report, skipped = self._report, Counter[str]()
        batch: list[Said] = []
        size = 0
        for item in self._context.ports.memory().read(str(self._command.path)):
            if isinstance(item, Skipped):
                skipped[item.reason] += 1
                if skipped[item.reason] <= 3 and len(report.examples) < _EXAMPLES:
                    report.examples.append(f"{item.place}: {item.reason}")
            elif isinstance(item, Read):
                report.files += 1
                self._documents.update([item.session] if item.session else [])
            else:
                batch.append(item)
                self._origin = item.origin
                size += len(item.text)
                if len(batch) == _AT_ONCE or size > _CHARS_AT_ONCE:
                    yield batch
                    batch, size = [], 0
        report.skipped = dict(skipped)
        if batch:
            yield batch

    def _record(self, writer: Writer, said: Said, hooks_key: str | None) -> None:
        known = writer.used_at(said.key) or (hooks_key and writer.used_at(hooks_key))
        position = known or record(self._context, writer, said, self._command.project)
        self._report.known += bool(known)
        self._report.added += bool(position and not known)
        self._report.withheld += not position
        self._present.add(position or 0)

    def _hooks_key(self, said: Said) -> str | None:
        """The key that a hook gave this turn, if one captured it."""
        if said.alias is None:
            return None
        self._said[said.alias] += 1
        return f"{said.alias}/{self._said[said.alias]}"

    def _follow_edits(self) -> None:
        """A paragraph that left its file is archived, and one that came back is restored."""

        def decide(context: Context, _: NoArguments, occasion: Occasion) -> list[Draft]:
            memories, drafts = context.state.memories, []
            present = {
                it.id.partition("-")[2] for it in memories.find_all([*self._present]).values()
            }
            for position, memory in memories.find_all(
                list(dict(context.state.notable.scan()))
            ).items():
                if memory.session not in self._documents or memory.drawn_from:
                    continue
                # By command, since a long paragraph may have become several memories.
                if memory.id.partition("-")[2] in present:
                    if memory.archived_as == "left_its_file":
                        drafts.append(Draft(MemoryRestored(position), causes=(position,)))
                elif memory.current and not memory.pinned:
                    drafts.append(
                        Draft(MemoryArchived(position, "left_its_file"), None, (position,))
                    )
                    self._report.archived += 1
            return drafts

        with writing(self._context) as writer:
            writer.run("memory.ingest", Decision.unanswered(decide), NoArguments())
