"""What a dream learns from the user's turns, whoever proposes it."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta
from itertools import islice

from msgspec.structs import asdict, replace

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.language.topics import topics
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.memory import faithfulness, gate, learning
from dreamledger.domain.memory.cues import Found
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import Kind
from dreamledger.domain.memory.gate import Admitted, Lesson
from dreamledger.domain.memory.second_thoughts import thoughts_in
from dreamledger.domain.progress.due import due_in
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.progress.promises import Promised, made_before

_STANDING = 2000
_LONG_PAST = timedelta(days=7)
"""A promise that fell due before this, in an old history, would only nag as a quest."""


class Lessons:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._texts: dict[int, str] = {}

    def text(self, at: int) -> str:
        if at not in self._texts:
            self._texts[at] = self._plan.texts_at(at).get("text", "")
        return self._texts[at]

    def target(self, at: int) -> Target:
        return Target(at, self._plan.memory(at))

    def standing(self, project: int | None) -> list[int]:
        """The latest of what a brief there could tell."""
        state = self._plan.state
        here = (at for at, its in state.notable.scan(reverse=True) if its in (0, project))
        found = state.memories.find_all(list(islice(here, _STANDING))).items()
        return sorted(
            at for at, it in found if it.current and it.source != "tool" and it.audience == "all"
        )

    def learn(self, turn: int, lesson: Admitted, reason: str, model: str | None) -> int | None:
        """None if those words have been learned from already."""
        plan, speaker = self._plan, self._plan.texts_at(turn).get("speaker")
        if speaker and speaker.casefold() != "user":  # Another's taste is a fact about them.
            layer = "consolidated" if lesson.layer == "directive" else lesson.layer
            lesson = replace(lesson, layer=layer, kind="fact", reach="here")
        earlier = learning.learned_before(
            plan.state, self.target(turn), lesson.quote, plan.texts_at
        )
        for it in earlier:
            is_another = it.memory.learned_by == "model" and self.text(it.position) != lesson.text
            is_a_guess = it.memory.learned_by == "cue" and it.memory.layer != "directive"
            if not (model and it.memory.current and (is_another or is_a_guess)):
                return None
        texts = {"speaker": speaker} if speaker else None
        subjects = (turn, *(it.position for it in earlier if it.memory.learned_by == "cue"))
        number = len(plan.memory(turn).lessons)
        said, again = plan.memory(turn), []
        if lesson.kind == "promise" and not plan.state.promised.find_all(
            [it.position for it in earlier]
        ):
            due = due_in(lesson.quote, said.happened, plan.view.zone)
            if plan.view.now - (due or said.happened) < _LONG_PAST:
                lesson, reason = Promised(**asdict(lesson), due=due), f"{reason}, and now a quest"
                again = made_before(plan.state, lesson.text, said.project, plan.texts_at)
        made = plan.propose(
            Proposal("learn", reason, subjects, lesson.layer, texts, model, number, detail=lesson)
        )
        for old in again if made else ():
            self.overrule(old, made or 0, "the promise is made again", model)
        return made

    def quote(self, turn: int, found: Found) -> int | None:
        """With no model, only what plainly stands is a rule. The rest is kept as it was said."""
        is_a_rule = found.sort == "rule"
        kind: Kind = "rule" if found.sort in ("rule", "order") else "fact"
        with suppress(Refused):
            lesson = Lesson(statement=found.quote, quote=found.quote, kind=kind)
            admitted = gate.admit(lesson, self.text(turn), lenient=True)
            admitted = replace(
                admitted, text=found.quote, layer="directive", verbatim=not is_a_rule
            )
            if is_a_rule:
                return self.learn(turn, admitted, "the user says that it stands", None)
            made = self.learn(turn, replace(admitted, layer="consolidated"), "it may last", None)
            if made and found.sort == "order" and not self._is_said_again(made):
                self._plan.propose(Proposal("propose", "it may be for one task only", (made,)))
            return made
        return None

    def _is_said_again(self, made: int) -> bool:
        plan, words = self._plan, self.text(made)
        for at in self.standing(plan.memory(made).project) if len(topics(words)) > 1 else ():
            if (
                at != made
                and plan.memory(at).learned_by
                and faithfulness.agree(self.text(at), words)
            ):
                return self.repeat(at, made, None)
        return False

    def repeat(self, first: int, again: int, model: str | None) -> bool:
        plan = self._plan
        if plan.state.promised.find_all([first, again]):
            return False  # Each time that it is promised, it is due anew.
        if model and not faithfulness.may_agree(self.text(first), self.text(again)):
            return False
        for pair in ((first, again), (again, first)):
            if plan.propose(Proposal("merge", "the user says it again", pair, model=model)):
                self.settle(pair[0])
                return True
        return False

    def settle(self, at: int) -> None:
        """An order that waited becomes a rule once another session has heard it too."""
        it = self._plan.memory(at)
        if it.learned_by == "cue" and it.proposed and it.spread > 1 and not it.later:
            reason = "the user said it again in another session"
            self._plan.propose(Proposal("promote", reason, (at,), "directive"))

    def overrule(self, old: int, new: int, reason: str, model: str | None = None) -> None:
        """What may not be superseded is at least told with the later words."""
        plan = self._plan
        is_in_a_file = plan.memory(old).from_a_file
        if is_in_a_file or not plan.propose(Proposal("supersede", reason, (old, new), model=model)):
            plan.propose(Proposal("follow", reason, (old, new), model=model))

    def think_again(self, turn: int) -> None:
        """Finds what the user's words in this turn take back, or may."""
        plan, said = self._plan, self._plan.memory(turn)
        # A model that has read the turn has said what it changes, unless it missed the plain.
        thoughts = [it for it in thoughts_in(self.text(turn)) if it.how or said.read_by != "model"]
        for at in self.standing(said.project) if thoughts else ():
            it = plan.memory(at)
            is_earlier = (it.last_said, min(it.drawn_from or (at,))) < (said.happened, turn)
            if not is_earlier or not it.current or turn in it.members:
                continue
            for thought in thoughts:
                is_settled = thought.settles(self.text(at), it.layer == "directive")
                if is_settled and (new := self._as_said(turn, thought.words)):
                    self.overrule(at, new, "the user's later words take it back")
                elif thought.bears_on(self.text(at)):
                    plan.propose(Proposal("follow", "later words may change it", (at, turn)))

    def _as_said(self, turn: int, words: str) -> int | None:
        plan = self._plan
        earlier = learning.learned_before(plan.state, self.target(turn), words, plan.texts_at)
        standing = (it.position for it in earlier if it.memory.current)
        return next(standing, None) or self.quote(turn, Found("change", words))
