"""How a memory is put to an agent: with its day, its folder, and any later words on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from dreamledger.domain.dream.state import MEMORY
from dreamledger.domain.language.own_words import own_words
from dreamledger.domain.ledger.times import local
from dreamledger.domain.memory.cues import found_in, is_passing, may_last, speaks_for_itself
from dreamledger.domain.memory.second_thoughts import Thought, thoughts_in
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.sessions.events import Harness
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.features.memory.ports import Origins
from dreamledger.projections.memory import exchanges
from dreamledger.projections.memory.brief import Item, Section, Worded
from dreamledger.projections.memory.views import origin_of

_LOOK_BACK, _RECENT_TURNS, _LATER = 3000, 100, 2
_HANDED_OVER, _HANDED_CHARS = 3, 400
WHERE = "Where we were"
UNREVIEWED = "Old messages to review for memory_learn, and not to act on"
Held = tuple[int, Memory]


def is_worth_telling(memory: Memory, text: str) -> bool:
    is_a_guess = memory.learned_by == "cue" and memory.layer == "consolidated"
    is_borne_out = memory.spread > 1 or memory.pinned or memory.replaced or memory.rivals
    return not is_a_guess or bool(is_borne_out) or speaks_for_itself(text)


class Teller:
    def __init__(
        self, context: Context, folder: str | None, session: str | None, harness: Harness | None
    ) -> None:
        self._context, self._folder, self._session, self._harness = (
            context,
            folder,
            session,
            harness,
        )
        self._project = scope.project_named(context, folder)
        self.allowed = scope.in_scope(context, self._project)
        self._thoughts: dict[int, list[Thought]] = {}
        self._places: dict[str | None, str | None] = {}

    def text(self, at: int) -> str:
        return self._context.texts_at(at).get("text", "")

    def day(self, memory: Memory) -> str:
        return str(local(memory.last_said, self._context.ports.zone).date())

    @cached_property
    def recent(self) -> list[Held]:
        """The user's last turns here, latest first."""
        latest = islice(self._context.state.memories.scan(reverse=True), _LOOK_BACK)
        own = (it for it in latest if it[1].is_the_users_turn and not it[1].of_a_run)
        found = islice((it for it in own if it[1].current and self.allowed(it[1])), _RECENT_TURNS)
        return sorted(found, key=lambda it: (it[1].happened, it[0]), reverse=True)

    @cached_property
    def undreamed(self) -> list[Held]:
        last = self._context.state.sleepers.find(MEMORY)
        return [it for it in self.recent if not last or it[0] > last.scanned]

    def place(self, at: int, memory: Memory) -> str | None:
        """Where a file's rule holds, as a lead-in. None if it is not to be told here."""
        if not memory.from_a_file:
            return ""
        if memory.session not in self._places:
            origin = origin_of(at, memory, self._context.texts_at)
            if not origin:
                return None
            within = self._context.port(Origins).seen_from(origin, self._folder, self._harness)
            self._places[memory.session] = within and f"In {within}/: "
        return self._places[memory.session]

    def item(self, at: int, memory: Memory) -> Item:
        def words() -> Worded | None:
            texts = self._context.texts_at(at)
            if not texts or not is_worth_telling(memory, texts["text"]):
                return None
            text = self.quoted(memory, texts["text"]) if memory.verbatim else texts["text"]
            speaker = f"{texts['speaker']}: " if "speaker" in texts else ""
            return self.with_later_words(
                at, memory, f"{self.place(at, memory)}{speaker}{text}", texts["text"]
            )

        return Item(memory.id, words, at)

    def quoted(self, memory: Memory, words: str) -> str:
        return f"({self.day(memory)}) “{words}”"

    def with_later_words(
        self, at: int, memory: Memory, line: str, text: str, others: Iterable[Held] = ()
    ) -> Worded:
        """`others` are more turns to look in, beside those that no dream has seen."""
        linked = self._context.state.memories.find_all(memory.later)
        later: dict[int, tuple[Memory, str]] = {}
        for position, turn in (*linked.items(), *self.undreamed, *others):
            is_later = (turn.happened, position) > (
                memory.last_said,
                min(memory.drawn_from or (at,)),
            )
            if not is_later or position == at or turn.status == "erased" or not self.allowed(turn):
                continue
            if turn.learned_by and position in linked and turn.current:
                later[position] = turn, self.text(position)
            elif turn.is_the_users_turn and position not in memory.members:
                said = [it.words for it in self._thoughts_at(position) if it.bears_on(text)]
                later.update({position: (turn, " ".join(said))} if said else {})
        last = sorted(later.items(), key=lambda it: (it[1][0].happened, it[0]))[-_LATER:]
        line += "".join(f" — But the user said later: {self.quoted(*it)}" for _, it in last)
        return Worded(line, tuple((position, turn.id) for position, (turn, _) in last))

    def _thoughts_at(self, position: int) -> list[Thought]:
        if position not in self._thoughts:
            self._thoughts[position] = thoughts_in(self.text(position))
        return self._thoughts[position]

    def _turn(self, at: int, memory: Memory, words: str) -> Item:
        line = self.quoted(memory, words)
        return Item(
            memory.id, lambda: self.with_later_words(at, memory, line, words, self.recent), at
        )

    def fresh_quotes(self) -> list[Item]:
        """What may last in the turns that no dream has seen yet."""
        return [
            self._turn(at, it, found.quote)
            for at, it in self.undreamed
            if it.typed_to is not None and not it.lessons and not it.pinned
            for found in found_in(self.text(at))
            if speaks_for_itself(found.quote)
        ]

    def unreviewed(self) -> Section:
        turns = (
            self._turn(at, it, text)
            for at, it in self.recent
            if it.typed_to is not None
            and not it.read_by
            and not (it.lessons and thoughts_in(self.text(at)))
            and it.session != self._session
            if 0 < len(text := self.text(at)) <= _HANDED_CHARS and own_words(text) == text
            if may_last(text)
            and not any(speaks_for_itself(it.quote) for it in found_in(text))
            and not is_passing(text)
        )
        return Section(UNREVIEWED, list(islice(turns, _HANDED_OVER)), 0.15)

    def where_we_were(self) -> Section:
        """The last session here in which some work was asked for."""
        state = self._context.state
        talks = [
            it for at, its in state.last_talks.scan() if self._project in (None, at) for it in its
        ]
        for _, session in sorted(talks, reverse=True):
            turns = sorted(state.memories.find_all(state.talks.find(session) or ()).items())
            turns = [it for it in turns if self.allowed(it[1]) and it[1].archived_as != "asked"]
            if session != self._session and (items := list(self._story(turns))):
                return Section(WHERE, items, 0.25)
        return Section(WHERE, [])

    def _story(self, turns: list[Held]) -> Iterator[Item]:
        aims = [
            (at, it, aim) for at, it in turns if (aim := exchanges.aim_in(self._unlearned(at, it)))
        ]
        if not aims:
            return
        for number, (at, turn, aim) in enumerate(dict.fromkeys([aims[0], aims[-1]])):
            lead = "Later the user asked" if number else f"On {self.day(turn)} the user asked"
            yield Item(turn.id, self._worded(at, turn, f"{lead}: “{aim}”", aim), at)
        answers = [
            (turn.answer, answer, exchanges.is_a_chore(self.text(at)), outcome)
            for at, turn in turns
            if at >= aims[-1][0] and turn.answer
            if (answer := self._context.state.memories.find(turn.answer)) and self.allowed(answer)
            if (outcome := exchanges.outcome_in(self.text(turn.answer)))
        ]
        of_the_work = [it for it in answers if not it[2]][-1:]
        for at, answer, _, (done, undone) in of_the_work:
            line = f"The agent reported: “{done}”" + f"\nLeft open: “{undone}”" * bool(undone)
            yield Item(answer.id, line.__str__, at)
        for at, answer, _, (done, _) in answers[-1:] if answers[-1:] != of_the_work else ():
            yield Item(answer.id, f"It ended: “{exchanges.opening_of(done)}”".__str__, at)

    def _unlearned(self, at: int, turn: Memory) -> str:
        """A turn without what has been learned from it, which is told in its own place."""
        text = self.text(at)
        for lesson in turn.lessons:
            text = text.replace(self._context.texts_at(lesson).get("quote", "\0"), "")
        return text

    def _worded(self, at: int, turn: Memory, line: str, text: str) -> Callable[[], Worded]:
        return lambda: self.with_later_words(at, turn, line, text, self.recent)
