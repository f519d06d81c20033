"""From files to observations. Each has a key, so a second run adds nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, FileName, Label, NoArguments, about
from dreamledger.domain.ledger.record import CommandContext, Draft
from dreamledger.domain.memory.events import MemoryArchived, MemoryRefiled, MemoryRestored
from dreamledger.engine.operations import OWNER, Operations, step, writes
from dreamledger.engine.writer import writing
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Background, Origins, Read, Said, Skipped, Sources
from dreamledger.features.progress.badges import earn
from dreamledger.features.sessions.capture import Capture, Outcome
from dreamledger.projections.memory.views import origin_of

_AT_ONCE, _CHARS_AT_ONCE = 2000, 8 << 20
_EXAMPLES, _LEFT_TO_A_SEARCH = 10, 200


class Ingest(Arguments, frozen=True):
    path: Annotated[FileName, about("A transcript, a Markdown or text file, or a folder of them.")]
    project: Annotated[Label | None, about("Their project. By default, each file's own.")] = None


class Ingested(Struct, kw_only=True):
    """`withheld` was said incognito or erased. `archived` has left its file since the last run.

    `masked` counts the secrets and private spans in what was added, and `sessions` those that grew.
    """

    files: int = 0
    added: int = 0
    known: int = 0
    withheld: int = 0
    archived: int = 0
    masked: int = 0
    sessions: int = 0
    skipped: dict[str, int] = {}
    examples: list[str] = []


def ingest(context: Context, command: Ingest) -> Ingested:
    report = _Run(context, command).run()
    if report.added > _LEFT_TO_A_SEARCH:
        context.port(Background).start()
    return report


def _last_name(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1].lower()


class _Run:
    def __init__(self, context: Context, command: Ingest) -> None:
        self._context, self._command = context, command
        self._report = Ingested()
        self._documents: set[str] = set()
        self._present: dict[int, dict[str, str]] = {}
        """For the command of each piece that was read, the files that hold it, by session."""
        self._sessions: set[str] = set()
        self._origin: str | None = None

    def run(self) -> Ingested:
        capture = Capture(self._context, self._command.project)
        for batch in self._batches():
            with writing(self._context) as writer:
                for said, outcome in zip(batch, capture.take(writer, batch), strict=True):
                    self._count(said, outcome)
        if self._context.ports.store.head().position:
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

    def _count(self, said: Said, outcome: Outcome) -> None:
        report, is_added = self._report, outcome.fate == "added"
        report.masked += outcome.masked
        if said.origin:
            self._present.setdefault(outcome.end, {})[said.session] = said.origin
        if said.step and is_added:
            self._sessions.add(said.session)
            report.sessions = len(self._sessions)
        if said.step is None or (said.step.remembered and said.text):
            report.added += is_added
            report.known += outcome.fate == "known"
            report.withheld += outcome.fate == "withheld"

    def _follow_edits(self) -> None:
        """What left its file, or whose file is gone, is archived. What came back is restored."""

        def decide(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
            memories, files = context.state.memories, context.port(Origins)
            # By command, since a long paragraph may have become several memories.
            found = memories.find_all([*self._present]).items()
            present = {it.id.partition("-")[2]: self._present[at] for at, it in found}
            drafts = []
            for at, memory in memories.find_all(list(dict(context.state.notable.scan()))).items():
                if not memory.from_a_file or memory.drawn_from:
                    continue
                holders = present.get(memory.id.partition("-")[2], {})
                if holders and memory.archived_as == "left_its_file":
                    drafts.append(Draft(MemoryRestored(at), causes=(at,)))
                if memory.session in holders or not (holders or memory.current):
                    continue
                origin = origin_of(at, memory, context.texts_at)
                within = None if holders else str(self._command.path)
                if not origin or not (
                    memory.session in self._documents or files.is_gone(origin, within)
                ):
                    continue
                if holders:
                    session, file = next(iter(holders.items()))
                    drafts.append(Draft(MemoryRefiled(at), {"origin": file}, (at,), session))
                elif not memory.pinned:
                    drafts.append(Draft(MemoryArchived(at, "left_its_file"), None, (at,)))
                    self._report.archived += 1
            return drafts

        with writing(self._context) as writer:
            writer.run("memory.ingest", step(decide), NoArguments())


class IngestOperations(Operations, group="memory"):
    ingest = writes(Ingest, ingest, "Remember transcripts, memory files and notes.", OWNER)
