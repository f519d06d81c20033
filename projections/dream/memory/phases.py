"""The plan of a memory dream: scan, classify, place, consolidate and prune."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from itertools import groupby

from dreamledger.domain.dream import codes
from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.state import EDITION, MEMORY
from dreamledger.domain.memory import gate
from dreamledger.domain.memory.cues import Found, found_in, way_of_working
from dreamledger.domain.memory.events import MemoriesRecalled, MemoryDerived, MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.dream.memory import placement, second_look
from dreamledger.projections.dream.memory.consolidation import Consolidation
from dreamledger.projections.dream.memory.lessons import Lessons
from dreamledger.projections.dream.memory.reading import Reading
from dreamledger.projections.dream.memory.statements import Statements, is_raw_record
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.ledger import Reached
from dreamledger.projections.memory.turns import makes_a_memory

_NOMINEES, _ARCHIVED_AT_ONCE = 6, 200
_INGEST = "memory.ingest"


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
        self._lessons = Lessons(plan)
        self._captured: set[int] = set()
        """The new turns that were typed to a harness. The others are notes."""

    def run(self) -> None:
        last = self._plan.state.sleepers.find(MEMORY)
        since = last.scanned if last else 0
        if last and last.edition < EDITION:
            second_look.propose(self._plan)
        new, used = self._scan(since)
        statements = Reading(self._plan, self._lessons).run()
        with self._progress("Classifying", len(new)) as reached:
            for done, position in enumerate(new):
                statements += self._classify(position)
                reached(done)
        statements = [at for at in statements if self._memory(at).current]
        statements.sort(key=lambda at: (self._memory(at).happened, at))
        nominees = self._nominate(statements, since)
        consolidation = Consolidation(self._plan, self._readings)
        with self._progress("Consolidating", len(statements)) as reached:
            for done, position in enumerate(statements):
                consolidation.compare(position, nominees[position])
                reached(done)
        survivors = consolidation.merge()
        # Repetition shows only once duplicates are merged.
        for position in dict.fromkeys([*survivors, *used]):
            self._promote(position)
        for position in self._turns_to_think_on(new):
            self._lessons.think_again(position)
        self._prune()

    def _turns_to_think_on(self, new: list[int]) -> list[int]:
        """The new ones, and those that were learned from before an older history was ingested."""
        turns = {at for at in new if self._memory(at).is_the_users_turn}
        for project in {self._memory(at).project for at in turns}:
            oldest = min(self._memory(at).happened for at in turns)
            later = (self._memory(at) for at in self._lessons.standing(project))
            turns.update(it.drawn_from[0] for it in later if it.learned_by and it.happened > oldest)
        return sorted(turns, key=lambda at: (self._memory(at).happened, at))

    def _progress(self, label: str, total: int) -> AbstractContextManager[Reached]:
        return self._plan.view.progress(label, total)

    def _scan(self, since: int) -> tuple[list[int], list[int]]:
        """What is new, in the order that it was said; and what has been recalled."""
        plan, new, used = self._plan, [], list[int]()
        for entry in plan.view.events_after(since):
            event = entry.event
            if isinstance(event, MemoriesRecalled):
                used += event.memories
            elif isinstance(event, MemoryDerived):
                new += [entry.seal.position] * self._is_unfinished(entry.seal.position)
            elif makes_a_memory(event):
                position, key = entry.seal.position, entry.seal.key
                is_captured = not isinstance(event, MemoryObserved) or (
                    plan.view.was_captured(position)
                    if entry.seal.more
                    else key and key.op == _INGEST
                )
                is_a_turn = is_captured and event.layer == "episodic"
                self._captured.update([position] if is_a_turn else [])
                new += [position] if event.source == "user" or not is_a_turn else []
        found = plan.state.memories.find_all(new)
        plan.state.memories.update(found)  # Or each would be fetched again, alone.
        new = [at for at, it in found.items() if it.current and not is_raw_record(it)]
        return sorted(new, key=lambda at: (found[at].happened, at)), used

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
        is_a_note = position not in self._captured
        found = found_in(text, noted=is_a_note)
        is_the_users = memory.source == "user" and (speaker or "user").casefold() == "user"
        if is_a_note and not memory.lessons and self._place(position, found, is_the_users):
            return [position]
        if memory.read_by == "model":  # It knows better, but a small one misses even the plain.
            found = [it for it in found if it.sort == "rule"]
        quoted = (self._lessons.quote(position, it) for it in found if memory.source == "user")
        drawn = list(filter(None, quoted))
        may_be_repeated = is_a_note or (way_of_working(text) and not memory.lessons)
        return drawn or ([position] if may_be_repeated else [])

    def _place(self, position: int, found: list[Found], is_the_users: bool) -> bool:
        """Lifts a note that is one statement out of the raw turns."""
        text, reading = self._readings.texts(position)["text"].strip(), self._readings.of(position)
        home = placement.home_of_a_note(text, reading, found, is_the_users)
        if home is None or (
            home[0] == "directive"
            and gate.holds_everywhere(text)
            and self._memory(position).project
        ):
            return False
        self._plan.propose(Proposal("promote", "it is one statement", (position,), home[0]))
        if home[1] and "speaker" not in self._readings.texts(position):
            reason = "it reads as a rule, but is not the user's"
            self._plan.propose(Proposal("propose", reason, (position,)))
        return True

    def _nominate(self, statements: list[int], since: int) -> dict[int, list[int]]:
        """For each statement, the likeliest matches among those before it."""
        coded = {at: self._readings.code(at, self._memory(at)) for at in statements}
        wanted = {cell for code in coded.values() for cell in code}
        cells = self._members(wanted, since) if wanted and since else {}
        nominees = {}
        for position, code in coded.items():
            nominees[position] = codes.nominate(code, cells, _NOMINEES)
            codes.remember(cells, position, code)
        return nominees

    def _promote(self, position: int) -> None:
        memory = self._memory(position)
        support = placement.support(memory, self._now)
        if support < 1 or memory.source == "tool" or memory.echo or not memory.current:
            return
        if memory.learned_by == "cue":
            self._lessons.settle(position)
            return
        if memory.layer == "episodic" and memory.typed_to is not None:
            order = way_of_working(self._lessons.text(position))
            if order and memory.spread > 1:
                self._lessons.quote(position, Found("rule", order))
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
        if not texts or is_raw_record(memory) or self._plan.view.was_captured(position):
            return False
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
