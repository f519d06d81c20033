"""A language model reads the user's turns, many at a time, and proposes what lasts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from dreamledger.domain.dream import limits
from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.language.own_words import own_words
from dreamledger.domain.language.topics import topics
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.masking import masked
from dreamledger.domain.ledger.record import TABLE_SESSION
from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory import gate, learning
from dreamledger.domain.memory.events import Kind
from dreamledger.domain.memory.gate import Lesson
from dreamledger.projections.dream.memory.lessons import Lessons
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.models import Model

_QUESTION_CHARS, _KNOWN, _KNOWN_CHARS = 12_000, 30, 300
_INSTRUCTIONS = """Below are messages that a user typed to an AI agent in one project, \
oldest first, and some of what is `known` there already. \
List what in them the agent should still know weeks \
from now, in a new session and on another task.

- rule: how the agent must always work here. It is said to stand, or is plainly a convention of \
the project. The user will be shown it and bound by it, so be sure.
- preference: a standing taste of the user's about how work is done. It binds as a rule does.
- decision: a choice about the product, its design, its tools or its process that later work must \
respect. Use this for an order that settles how something is to be, and whenever you doubt that a \
rule stands.
- fact: something lasting about the project, its surroundings or the user, that the code would \
not readily show.
- promise: what the user has undertaken to do later, themselves. An order to the agent is none.

People seldom announce these. Most are tucked into an order for a task: which library, version, \
service or name is used, where something is kept, how a release or another recurring chore is \
done, what all things of a kind must have or match, what comes first, and what the user had to \
correct. Ask of each sentence whether the user would be annoyed at having to say it again on a \
similar task. If so, list it, as a decision or a fact unless it surely binds. List each point of \
a message apart, and list it again whenever it is said again.

Even so, most messages hold nothing. Leave out what is only the task itself, a tweak to one \
place, a bug report, a guess, the state of the work, whatever is said to be "for now", and \
whatever was pasted or quoted from elsewhere. An ellipsis on its own line stands for such text.

For each, give the `turn`, and copy as `quote` the exact words that say it, in whole sentences. \
Give as `statement` one short sentence that stands alone. It must keep to the user's own words \
and language, and add nothing. Set `everywhere` only if it is about the user as a person, or they \
say that it holds in all their projects. If it overrules something known, or an earlier turn here, \
give that id as `replaces`. If it only says such a thing again, give that id as `repeats`."""


class _Proposed(Struct):
    turn: str
    quote: str
    statement: str
    kind: Kind
    everywhere: bool = False
    replaces: str | None = None
    repeats: str | None = None


class _Answer(Struct):
    lessons: list[_Proposed]


class Reading:
    def __init__(self, plan: Plan, lessons: Lessons) -> None:
        self._plan, self._lessons, self._asker = plan, lessons, plan.asker

    def run(self) -> list[int]:
        """Returns what was learned. A turn that a cap leaves unread waits for a later dream."""
        made: list[int] = []
        for model, turns in self._unread():
            for batch in self._batches(turns):
                try:
                    learned = self._read(model, batch)
                except Refused:
                    if not self._asker.answered:
                        raise
                    learned = None  # What has been paid for is kept.
                if learned is None:
                    return made
                made += learned
        return made

    def _unread(self) -> Iterator[tuple[Model, list[int]]]:
        """By project, oldest first, so that later words can overrule earlier ones."""
        readers = {it: self._asker.reader(it) for it in (None, "claude-code", "codex")}
        groups: dict[tuple[int | None, Model], list[tuple[object, int]]] = {}
        for at, it in self._plan.state.memories.scan() if any(readers.values()) else ():
            is_raw = it.layer == "episodic" and it.status != "erased" and not it.of_a_run
            is_unread = it.read_by != "model" and not (it.read_by and it.lessons)
            is_open = it.audience == "all" and not (it.session or "").startswith(TABLE_SESSION)
            model = readers.get(it.typed_to or None)
            if model and it.is_the_users_turn and is_raw and is_unread and is_open:
                groups.setdefault((it.project, model), []).append((it.happened, at))
        for (_, model), turns in reversed(groups.items()):
            yield model, [at for _, at in sorted(turns)]

    def _batches(self, turns: list[int]) -> Iterator[dict[int, str]]:
        batch: dict[int, str] = {}
        for at in turns:
            words = own_words(self._plan.texts_at(at).get("text", ""))[: limits.MODEL_CHARS]
            sent = list(filter(None, batch.values()))
            size = sum(map(len, sent)) + len(words)
            if len(sent) == limits.TURNS_A_QUESTION or size > _QUESTION_CHARS:
                yield batch
                batch = {}
            batch[at] = words if topics(words) else ""
        yield batch

    def _read(self, model: Model, batch: dict[int, str]) -> list[int] | None:
        """None if there is nothing left to spend."""
        plan = self._plan
        turns = {f"t{n}": at for n, at in enumerate(filter(batch.get, batch), 1)}
        if not turns:
            return []
        known = {f"m{n}": at for n, at in enumerate(self._nearest(batch), 1)}
        question = {
            "known": [
                self._told(id, at, self._lessons.text(at)[:_KNOWN_CHARS])
                for id, at in known.items()
            ],
            "turns": [self._told(id, at, batch[at]) for id, at in turns.items()],
        }
        if not self._asker.can_afford(_INSTRUCTIONS, question):
            return None
        answer = self._asker.ask(model, _INSTRUCTIONS, question, _Answer)
        if answer is None:
            return []
        made = []
        proposed = (it for it in answer.lessons if it.turn in turns)
        for it in sorted(proposed, key=lambda it: int(it.turn[1:])):
            with suppress(Refused):
                made += self._learn(it, turns[it.turn], known | turns, model)
        plan.propose(Proposal("review", "a model has read them", tuple(batch), free=True))
        return made

    def _told(self, id: str, at: int, words: str) -> dict[str, str]:
        day = local(self._plan.memory(at).happened, self._plan.view.zone).date()
        speaker = self._plan.texts_at(at).get("speaker")
        return {"id": id, "day": str(day), "text": words} | (
            {"speaker": speaker} if speaker else {}
        )

    def _nearest(self, batch: dict[int, str]) -> list[int]:
        words = topics("\n".join(batch.values()))

        def nearness(at: int) -> tuple[bool, float]:
            own = topics(self._lessons.text(at))
            return self._plan.memory(at).layer == "directive", len(own & words) / (len(own) + 1)

        standing = self._lessons.standing(self._plan.memory(next(iter(batch))).project)
        own = [at for at in standing if not self._plan.memory(at).from_a_file]
        return sorted(sorted(own, key=nearness, reverse=True)[:_KNOWN])

    def _learn(self, it: _Proposed, at: int, named: dict[str, int], model: Model) -> list[int]:
        lessons, turn = self._lessons, self._lessons.target(at)
        olds = self._meant(named.get(it.replaces or ""), it.quote)
        earlier = lessons.text(olds[0]) if olds else None
        lesson = Lesson(
            statement=masked(it.statement), quote=it.quote, kind=it.kind, everywhere=it.everywhere
        )
        admitted = gate.admit(lesson, lessons.text(at), earlier, lenient=True)
        made = lessons.learn(at, admitted, f"a {it.kind}, in a model's reading", model.name)
        if made is None:
            return []
        for old in olds:
            with suppress(Refused):
                learning.check_replaced(
                    lessons.target(old), lessons.text(old), turn, admitted.quote, False
                )
                lessons.overrule(old, made, "a model finds that it overrules the other", model.name)
        for same in self._meant(named.get(it.repeats or ""), it.quote):
            lessons.repeat(same, made, model.name)
        return [made]

    def _meant(self, at: int | None, quote: str) -> list[int]:
        """A memory itself or, for a turn, what was learned from it that is most like the quote."""
        if at is None or self._plan.memory(at).layer != "episodic":
            return [at] if at else []
        learned = self._plan.memory(at).lessons
        return sorted(learned, key=lambda it: len(topics(self._lessons.text(it)) & topics(quote)))[
            -1:
        ]
