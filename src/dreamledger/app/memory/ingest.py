"""From files to observations. Each has a key, so a second run adds nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct

from dreamledger.app.context import Context
from dreamledger.app.memory.ports import Read, Said, Skipped
from dreamledger.app.memory.scope import project_for_writing
from dreamledger.app.operation import Decision
from dreamledger.app.progress.explore import earn
from dreamledger.app.progress.mentions import with_mentions
from dreamledger.app.writer import Writer, writing
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import Arguments, FileName, Label, NoArguments, about
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import Draft, Occasion
from dreamledger.domain.memory import commands, privacy
from dreamledger.domain.memory.commands import Observe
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
        self._origin: str | None = None

    def run(self) -> Ingested:
        for batch in self._batches():
            with writing(self._context) as writer:
                writer.expect(said.key for said in batch)
                for said in batch:
                    self._record(writer, said)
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

    def _record(self, writer: Writer, said: Said) -> None:
        context, report = self._context, self._report
        policy = context.ports.policy
        if position := writer.used_at(said.key):
            report.known += 1
            self._present.add(position)
            return
        if said.origin is None and privacy.withheld(context.state, said.session, said.time):
            report.withheld += 1
            return

        def decide(context: Context, command: Observe, occasion: Occasion) -> list[Draft]:
            project, drafts = project_for_writing(context, command.project, occasion)
            most = policy.of[said.layer].max_chars or limits.TEXT_CHARS
            for start in range(0, len(command.text), most):
                part = Observe(
                    command.text[start : start + most],
                    said.session, command.speaker, None, said.layer, said.source,
                )  # fmt: skip
                drafts.append(
                    commands.observe(policy, part, context.role, project, said.origin, said.echo)
                )
            # A document, or a turn with no time, could be of any age.
            is_dated_turn = said.time and said.origin is None
            return with_mentions(context, drafts, occasion) if is_dated_turn else drafts

        command = Observe(
            masked(said.text),
            speaker=said.speaker and masked(said.speaker),
            project=self._command.project or said.folder,
            key=said.key,
            time=said.time and said.time.isoformat(),
        )
        entries, _ = writer.run("memory.ingest", Decision.unanswered(decide), command)
        self._present.add(entries[-1].seal.position)
        report.added += 1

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
