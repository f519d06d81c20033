"""A dream's fourth phase: duplicates merge, and contradictions are settled or shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import datetime

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.language.comparison import Verdict, compare
from dreamledger.domain.memory.consolidation import DEPTH, is_misdated
from dreamledger.projections.dream.memory import opinions
from dreamledger.projections.dream.memory.statements import Statements
from dreamledger.projections.dream.plan import Plan


class Consolidation:
    def __init__(self, plan: Plan, readings: Statements) -> None:
        self._plan, self._readings, self._asker = plan, readings, plan.asker
        self._memory = plan.memory
        self._duplicates: dict[int, list[tuple[int, Verdict, str | None]]] = {}
        self._survivor: dict[int, int] = {}

    def merge(self) -> list[int]:
        """One change for each set of duplicates that `compare` found. Returns the survivors."""
        return [self._merge(*each) for each in self._duplicates.items()]

    def _standing_for(self, nominees: Iterable[int]) -> Iterator[int]:
        for position in nominees:
            memory = self._plan.state.memories.find(position)
            while memory and memory.status == "merged" and memory.successor:
                position, memory = memory.successor, self._memory(memory.successor)
            if memory and memory.current and self._readings.texts(position):
                yield self._survivor.get(position, position)

    def _said(self, position: int) -> tuple[datetime, int]:
        """When it was last said, its planned duplicates included."""
        latest = [it for it, *_ in self._duplicates.get(position, ())[-1:]]
        return max((self._memory(at).last_said, at) for at in (position, *latest))

    def compare(self, position: int, nominees: list[int]) -> None:
        """To be called in the order in which things were said."""
        memory, verdicts = self._memory(position), []
        for other in dict.fromkeys(self._standing_for(nominees)):
            if other == position or not self._memory(other).current:
                continue
            kin = {position, *memory.drawn_from} & {other, *self._memory(other).drawn_from}
            if kin and (memory.learned_by or other in memory.drawn_from or position in kin):
                continue
            older, newer = sorted((other, position), key=self._said)
            if is_misdated(self._memory(newer), self._plan.view.now):
                older, newer = sorted((other, position))
            verdict, model = self._judge(older, newer)
            if verdict.relation == "same" and other not in self._memory(position).rivals:
                self._duplicates.setdefault(other, []).append((position, verdict, model))
                self._survivor[position] = other
                return
            is_a_turn = any(
                self._memory(at).typed_to is not None and self._memory(at).layer == "episodic"
                for at in (older, newer)
            )
            if verdict.relation != "distinct" and not is_a_turn:
                verdicts.append((verdict, (older, newer), model))
        for verdict, pair, model in verdicts:
            replaces = Proposal("supersede", verdict.reason, pair, model=model)
            if verdict.relation == "update" and self._plan.propose(replaces):
                if (layer := self._memory(pair[0]).layer) != "directive":
                    reason = "it replaces one there"
                    self._plan.propose(Proposal("promote", reason, pair[1:], layer))
            else:
                self._plan.propose(Proposal("dispute", verdict.reason, pair, model=model))

    def _judge(self, older: int, newer: int) -> tuple[Verdict, str | None]:
        first, second = self._readings.of(older), self._readings.of(newer)
        # "Try again" may tell of another occasion each time, but as a lesson it holds for all.
        is_repeated = first.fingerprint == second.fingerprint
        if is_repeated and all(map(self._readings.is_lesson, (older, newer))):
            return Verdict("same", "it is the same lesson"), None
        if any(map(self._stands_alone, (older, newer))):
            return Verdict("distinct", "each is about one occasion"), None
        verdict = compare(first, second)
        is_judged = self._memory(newer).learned_by in ("agent", "model")
        model = (
            self._asker.model("judge") if verdict.relation == "distinct" and not is_judged else None
        )
        if model and opinions.worth_asking(first, second):
            texts = self._readings.texts(older)["text"], self._readings.texts(newer)["text"]
            if opinion := opinions.judge(self._asker, model, texts, first, second):
                return opinion, model.name
        return verdict, None

    def _stands_alone(self, at: int) -> bool:
        """A promise that is a quest, or the lesson of one error. A word may set two apart."""
        return "error" in self._readings.texts(at) or bool(self._plan.state.promised.find(at))

    def _merge(self, first: int, duplicates: list[tuple[int, Verdict, str | None]]) -> int:
        """The survivor is the best placed, then the user's, then the first."""

        def rank(at: int) -> tuple[object, ...]:
            it = self._memory(at)
            by = ("tool", "assistant", "user").index(it.source)
            return bool(it.rivals), DEPTH[it.layer], it.pinned, by, not it.echo, at == first, -at

        group = [first, *(position for position, *_ in duplicates)]
        model = next((model for *_, model in duplicates if model), None)
        reason = duplicates[0][1].reason if len(duplicates) == 1 else "they all say the same"
        marks, current = self._plan.state.marks, [at for at in group if self._memory(at).current]
        if (successor := self._memory(first).successor) is not None:
            # What they repeat was superseded later in this dream.
            for position in current:
                self._plan.propose(
                    Proposal("supersede", "it repeats a superseded memory", (position, successor))
                )
            return successor
        into = max(current, key=rank)
        members = [
            at
            for at in current
            if at != into
            and DEPTH[self._memory(at).layer] <= DEPTH[self._memory(into).layer]
            and not (
                self._memory(at).pinned or self._memory(at).rivals or marks.find(f"merge {at}")
            )
        ]
        if len(members) == 1 and (worded := self._reworded(into, members[0], reason)):
            return worded
        if members:
            self._plan.propose(Proposal("merge", reason, (into, *members), model=model))
        return into

    def _reworded(self, one: int, other: int, reason: str) -> int | None:
        readings, kept = [self._readings.of(at) for at in (one, other)], self._memory(one)
        model = self._asker.model("merge")
        if model is None or readings[0].fingerprint == readings[1].fingerprint or kept.members:
            return None
        first, second = self._readings.texts(one), self._readings.texts(other)
        speaker = first.get("speaker")
        if (
            kept.pinned
            or kept.rivals
            or kept.layer == "directive"
            or speaker != second.get("speaker")
        ):
            return None
        text = opinions.reword(
            self._asker, model, (first["text"], second["text"]), readings, speaker
        )
        if text is None:
            return None
        said = {"text": text} | ({"speaker": speaker} if speaker else {})
        layer = "consolidated" if kept.layer == "episodic" else kept.layer
        made = self._plan.propose(Proposal("merge", reason, (one, other), layer, said, model.name))
        if made:
            self._readings.know(made, said)
        return made
