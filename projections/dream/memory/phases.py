"""The plan of a memory dream: scan, classify, place, consolidate and prune."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from itertools import groupby

from dreamledger.domain.dream import codes, limits
from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.language.statements import Statement, extract
from dreamledger.domain.dream.state import MEMORY
from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory.events import MemoriesRecalled, MemoryDerived, MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.dream.memory import opinions, placement
from dreamledger.projections.dream.memory.consolidation import Consolidation
from dreamledger.projections.dream.memory.statements import Statements, is_raw_record
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.ledger import Reached
from dreamledger.projections.memory.turns import makes_a_memory

_NOMINEES, _ARCHIVED_AT_ONCE = 6, 200
_NEARLY_ALL = 0.75


def _is_all_of(found: list[Statement], text: str) -> bool:
    nearly_all = len(found) == 1 and len(found[0].quote) >= _NEARLY_ALL * len(text.strip())
    return nearly_all and not placement.leans_on_its_day(found[0])


def _is_a_captured_reply(entry: Entry) -> bool:
    """As 0.1.0 stored it, or the rest of one that was too long for a single event."""
    event, key = entry.event, entry.seal.key
    if not isinstance(event, MemoryObserved) or (event.layer, event.source) != (
        "episodic",
        "assistant",
    ):
        return False
    return event.echo or bool(key and key.op == "memory.ingest")


Members = Callable[[Collection[int], int], dict[int, tuple[int, ...]]]
"""Who has these cells, among the memories up to a position."""


def propose(plan: Plan, readings: Statements, members: Members, policy: Policy) -> None:
    _Phases(plan, readings, members, policy).run()


class _Phases:
    def __init__(self, plan: Plan, readings: Statements, members: Members, policy: Policy) -> None:
        self._members, self._policy = members, policy
        self._plan, self._readings, self._asker = plan, readings, plan.asker
        self._memory = plan.memory
        self._now = plan.view.now
        self._whole: dict[int, Statement] = {}
        """The turns that are one statement and little else."""

    def run(self) -> None:
        last = self._plan.state.sleepers.find(MEMORY)
        since = last.scanned if last else 0
        new, used = self._scan(since)
        with self._progress("Classifying", len(new)) as reached:
            statements = []
            for done, position in enumerate(new):
                statements += self._classify(position)
                reached(done)
        statements.sort(key=lambda at: (self._memory(at).happened, at))
        nominees = self._place(statements, since)
        consolidation = Consolidation(self._plan, self._readings)
        with self._progress("Consolidating", len(statements)) as reached:
            for done, position in enumerate(statements):
                consolidation.compare(position, nominees[position])
                reached(done)
        survivors = consolidation.merge()
        # Repetition shows only once duplicates are merged.
        for position in dict.fromkeys([*survivors, *used]):
            self._promote(position)
        self._prune()

    def _progress(self, label: str, total: int) -> AbstractContextManager[Reached]:
        return self._plan.view.progress(label, total)

    def _scan(self, since: int) -> tuple[list[int], list[int]]:
        """What is new, the user's latest words first; and what has been recalled."""
        plan, new, used = self._plan, [], list[int]()
        for entry in plan.view.events_after(since):
            event = entry.event
            if isinstance(event, MemoriesRecalled):
                used += event.memories
            elif isinstance(event, MemoryDerived):
                new += [entry.seal.position] * self._is_unfinished(entry.seal.position)
            elif makes_a_memory(event) and not _is_a_captured_reply(entry):
                new.append(entry.seal.position)
        found = plan.state.memories.find_all(new)
        plan.state.memories.update(found)  # Or each would be fetched again, alone.
        new = [at for at, it in found.items() if it.current and not is_raw_record(it)]
        new.sort(key=lambda at: (found[at].source == "user", found[at].happened, at), reverse=True)
        return new, used

    def _is_unfinished(self, derived: int) -> bool:
        """A finished dream has consolidated its own output. One that was killed may not have."""
        state = self._plan.state
        change = state.changes.find(derived - 1)
        dream = change and state.dreams.find(change.made.dream)
        return not (dream and dream.finished)

    def _classify(self, position: int) -> list[int]:
        """The statements in a memory: itself, or those drawn from it."""
        memory, texts = self._memory(position), self._plan.texts_at(position)
        if not texts:
            return []
        text, speaker = texts["text"], texts.get("speaker")
        self._readings.know(position, texts)
        if memory.layer != "episodic" or memory.echo:
            return [position]
        found, model = extract(text, memory.source, speaker), None
        if (
            not found
            and len(text) <= limits.MODEL_CHARS
            and (model := self._asker.model("extract"))
        ):
            found = opinions.extract(self._asker, model, text, speaker)
        if _is_all_of(found, text):
            self._whole[position] = found[0]
            return [position]
        drawn = []
        for number, statement in enumerate(found):
            layer, proposed = placement.home(statement, memory, speaker)
            said = {"text": statement.text.removeprefix(f"{speaker}: "), "quote": statement.quote}
            if placement.leans_on_its_day(statement):
                day = local(memory.happened, self._plan.view.zone).date()
                said["text"] += f" (said on {day})"
            said |= {"speaker": speaker} if speaker else {}
            reason, by = f"a {statement.kind} in a raw turn", model.name if model else None
            proposal = Proposal("extract", reason, (position,), layer, said, by, number)
            if made := self._plan.propose(proposal):
                self._readings.know(made, said)
                drawn.append(made)
                if proposed:
                    self._propose(made)
        return drawn or [position]

    def _propose(self, position: int) -> None:
        reason = "it reads as a rule, but is not surely the user's"
        self._plan.propose(Proposal("propose", reason, (position,)))

    def _place(self, statements: list[int], since: int) -> dict[int, list[int]]:
        """Lifts whole statements out of the raw turns. Returns the nominees for each statement."""
        coded = {at: self._readings.code(at, self._memory(at)) for at in statements}
        wanted = {cell for code in coded.values() for cell in code}
        cells = self._members(wanted, since) if wanted and since else {}
        nominees = {}
        for position, code in coded.items():
            nominees[position], novelty = (
                codes.nominate(code, cells, _NOMINEES) if code else ([], 1)
            )
            codes.remember(cells, position, code)
            if statement := self._whole.get(position):
                speaker = self._readings.texts(position).get("speaker")
                layer, proposed = placement.home(statement, self._memory(position), speaker)
                salience = placement.salience(statement.confidence, novelty)
                if layer != "consolidated" or proposed or salience >= placement.CONSOLIDATED:
                    reason = f"a {statement.kind}, with novelty {novelty:.2f}"
                    self._plan.propose(Proposal("promote", reason, (position,), layer))
                if proposed:
                    self._propose(position)
        return nominees

    def _promote(self, position: int) -> None:
        memory = self._memory(position)
        support = placement.support(memory, self._now)
        if support < 1 or memory.source == "tool" or memory.echo or not memory.current:
            return
        if memory.layer == "episodic" and not self._is_statement(position, memory):
            return
        if memory.layer in ("episodic", "consolidated"):
            reviews = memory.strength.reviews if memory.strength else 0
            reason = f"said in {memory.spread} of the sessions, with {reviews} spaced recalls"
            layer = (
                "semantic"
                if support >= placement.SEMANTIC and not memory.rivals
                else "consolidated"
            )
            self._plan.propose(Proposal("promote", reason, (position,), layer))

    def _is_statement(self, position: int, memory: Memory) -> bool:
        """An order or a report is no more lasting for being repeated."""
        texts = self._readings.texts(position)
        if not texts or is_raw_record(memory):
            return False
        if _is_all_of(extract(texts["text"], memory.source, texts.get("speaker")), texts["text"]):
            return True
        clause = self._readings.of(position).clause
        return bool(
            memory.spread > 2 and clause and clause.verb and not (clause.modal or clause.past)
        )

    def _prune(self) -> None:
        policy = self._policy
        stale = sorted(
            (memory.session or "", memory.layer, memory.audience, position)
            for position, memory in self._plan.state.memories.scan()
            if placement.is_stale(memory, policy, self._now)
        )
        spared = self._plan.state.marks.find_all([f"archive {each[-1]}" for each in stale])
        for (_, layer, _), alike in groupby(stale, lambda each: each[:3]):
            positions = [at for *_, at in alike if f"archive {at}" not in spared]
            reason = (
                f"neither said nor recalled for over {policy.of[layer].archive_after_days:g} days"
            )
            for start in range(0, len(positions), _ARCHIVED_AT_ONCE):
                some = tuple(positions[start : start + _ARCHIVED_AT_ONCE])
                self._plan.propose(Proposal("archive", reason, some))
