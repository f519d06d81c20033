"""From files to observations. Each has a key, so a second run adds nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Arguments, FileName, Label, NoArguments, about
from dreamledger.domain.ledger.masking import mask
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.events import MemoryArchived, MemoryRestored
from dreamledger.engine.operations import OWNER, Operations, step, writes
from dreamledger.engine.writer import Writer, writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.capture import record
from dreamledger.features.memory.ports import Read, Said, Skipped, Sources
from dreamledger.features.progress.badges import earn

_AT_ONCE, _CHARS_AT_ONCE = 2000, 8 << 20
_EXAMPLES = 10


class Ingest(Arguments, frozen=True):
    path: Annotated[FileName, about("A transcript, a Markdown or text file, or a folder of them.")]
    project: Annotated[Label | None, about("Their project. By default, each file's own.")] = None


class Ingested(Struct, kw_only=True):
    """`withheld` was said incognito or erased. `archived` has left its file since the last run.

    `masked` counts the secrets and private spans in what was added.
    """

    files: int = 0
    added: int = 0
    known: int = 0
    withheld: int = 0
    archived: int = 0
    masked: int = 0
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
            keys = [self._keys_of(said) for said in batch]
            with writing(self._context) as writer:
                writer.expect(key for each in keys for key in each)
                for said, each in zip(batch, keys, strict=True):
                    self._record(writer, said, each)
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
        for item in self._context.port(Sources)(str(self._command.path)):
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

    def _record(self, writer: Writer, said: Said, keys: list[str]) -> None:
        known = position = next(filter(None, map(writer.used_at, keys)), None)
        if known and said.origin and not writer.used_at(said.key) and self._context.texts_at(known):
            known = None  # 0.1.0 masked this paragraph wrongly, so it is read as an edit.
        if not known:
            text, places = mask(said.text)
            project = self._command.project
            position = record(self._context, writer, replace(said, text=text), project)
            self._report.masked += said.masked + places if position else 0
        self._report.known += bool(known)
        self._report.added += bool(position and not known)
        self._report.withheld += not position
        self._present.add(position or 0)

    def _keys_of(self, said: Said) -> list[str]:
        """Every key that it may be stored under, such as that of a hook which captured it."""
        aliases = list(filter(None, (said.alias, said.first_alias)))
        self._said.update(aliases)
        keys = [said.key, said.first_key, *(f"{it}/{self._said[it]}" for it in aliases)]
        return list(dict.fromkeys(filter(None, keys)))

    def _follow_edits(self) -> None:
        """A paragraph that left its file is archived, and one that came back is restored."""

        def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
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
            writer.run("memory.ingest", step(decide), NoArguments())


class IngestOperations(Operations, group="memory"):
    ingest = writes(Ingest, ingest, "Remember transcripts, memory files and notes.", OWNER)
