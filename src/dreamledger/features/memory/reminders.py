"""The memories that bear on a prompt. For most prompts there are none."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from dreamledger.domain.language.inflections import MARK, is_small, languages_of, marked_stems
from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.topics import topic_of, topics, words_in
from dreamledger.domain.memory.cues import found_in, is_passing, speaks_for_itself
from dreamledger.domain.memory.events import Mode
from dreamledger.domain.memory.faithfulness import is_like
from dreamledger.domain.memory.state import Memory
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Scope
from dreamledger.features.memory.scope import was_captured
from dreamledger.features.memory.search import Found, search
from dreamledger.features.memory.telling import Held, Teller, is_worth_telling
from dreamledger.projections.memory import exchanges
from dreamledger.projections.memory.brief import Item, Section, is_vouched
from dreamledger.projections.memory.matches import Match
from dreamledger.projections.memory.passages import PART_BITS, spoken

_CONSIDERED, _GIVEN, _PROMPT_CHARS, _NOTE_CHARS = 40, 3, 2000, 900
_ALIKE, _USUAL = 0.45, 0.12
# What prompts say whatever they are about.
_EVERYDAY = topics(
    """check continue create explain file find fix give help know look right run show tell time try
    update work write change error fail issue problem bug broken test build whats wheres
    implement commit push pr main"""
)


def _stands_alone(quote: str) -> bool:
    return speaks_for_itself(quote) or exchanges.states_something(quote)


def _inflected(text: str, languages: list[str]) -> frozenset[str]:
    """Its topics, in a language other than English. Of the possible stems, the shortest."""
    telling = (it for it in words_in(text) if topic_of(it) and not is_small(it.lower(), languages))
    stems = (
        [it.partition(MARK)[2] for it in marked_stems(word, languages)] or topics(word)
        for word in telling
    )
    return frozenset(min(each, key=len) for each in stems if each)


class Reminders:
    def __init__(self, context: Context, teller: Teller, prompt: str, session: str | None) -> None:
        self._context, self._teller, self._session = context, teller, session
        self._prompt = prompt[:_PROMPT_CHARS]
        self._own = own_words(self._prompt)
        self._subject = topics(self._own) - _EVERYDAY
        self._whole = topics(self._prompt) - _EVERYDAY
        self._given = set(context.state.given.find(session or "") or ())

    def find(self, scope: Scope) -> tuple[Section, dict[int, float], Mode]:
        """With the score of each memory."""
        if exchanges.asks_where_we_were(self._own):
            story = self._teller.where_we_were()
            untold = [it for it in story.items if it.memory not in self._given]
            return Section(story.title, untold), {}, "keyword"
        found, mode, _ = (
            search(self._context, self._prompt, scope, _CONSIDERED)
            if self._whole
            else Found([], "keyword")
        )
        turns = [(it.position, it.memory) for it in found if it.memory.is_the_users_turn]
        items: dict[str, Item] = {}
        scores = {}
        for match in found:
            if len(items) < _GIVEN and self._may_tell(match.position, match.memory):
                for held, words in filter(None, [self._fix(match) or self._statement(match)]):
                    if (
                        any(
                            2 * len(topics(words) & topics(it)) > len(topics(words)) for it in items
                        )
                        and not held[1].rivals
                    ):
                        continue
                    items[words] = self._item(held, words, turns)
                    scores[held[0]] = match.score
        return Section("Remembered from earlier sessions", list(items.values())), scores, mode

    def _may_tell(self, at: int, memory: Memory) -> bool:
        """The session knows its own turns, and a tool's output is not ours to put in a prompt."""
        sources = self._context.state.memories.find_all(memory.drawn_from).values()
        is_known = not self._given.isdisjoint((at, *memory.drawn_from, *memory.lessons)) or (
            self._session is not None
            and any(it.session == self._session for it in (memory, *sources))
        )
        if (
            memory.verbatim
            and memory.layer == "semantic"
            and not _stands_alone(self._teller.text(at))
        ):
            return False
        is_sound = memory.current or (memory.status, memory.archived_as) == ("archived", "stale")
        return (
            is_sound
            and not is_known
            and is_vouched(memory)
            and (memory.source != "tool" or memory.pinned)
            and self._teller.place(at, memory) is not None
        )

    def _item(self, held: Held, words: str, turns: list[Held]) -> Item:
        at, memory = held
        marks = [self._teller.day(memory), memory.source, *["disputed"] * bool(memory.rivals)]
        line = f"({', '.join(marks)}) {self._teller.place(at, memory)}{words}"
        return Item(
            memory.id, lambda: self._teller.with_later_words(at, memory, line, words, turns), at
        )

    def _fix(self, match: Match) -> tuple[Held, str] | None:
        """How the same trouble was ended before."""
        memory, text = match.memory, self._teller.text
        at = memory.answer or (memory.of_a_run and memory.source == "assistant" and match.position)
        if not at or not exchanges.is_trouble(self._prompt):
            return None
        answer, fix = self._context.state.memories.find(at), exchanges.fix_in(text(at))
        if not (answer and fix and self._teller.allowed(answer) and self._may_tell(at, answer)):
            return None
        then = topics(f"{text(match.position)[:_PROMPT_CHARS] if memory.answer else ''} {fix}")
        shared = len(self._whole & then)
        return ((at, answer), fix) if shared > 1 and 3 * shared >= 2 * len(self._whole) else None

    def _statement(self, match: Match) -> tuple[Held, str] | None:
        at, memory = held = match.position, match.memory
        texts = self._context.texts_at(at)
        if not texts or "error" in texts:  # Such a lesson is told when its error comes.
            return None
        is_raw = memory.layer == "episodic" and not memory.pinned
        if is_raw and (memory.of_a_run or memory.echo):
            return None
        if is_raw and (memory.typed_to is not None or was_captured(self._context.ports.store, at)):
            return self._in_a_turn(match, texts["text"]) if memory.source == "user" else None
        span = (match.passage.start, match.passage.end) if match.is_own else (0, _NOTE_CHARS)
        words = spoken(texts, *span).strip()
        matched = words if match.is_own else self._teller.text(match.passage.id >> PART_BITS)
        is_a_question = exchanges.is_a_question(words) and (is_raw or words.endswith("?"))
        has_expired = (
            is_a_question or (is_raw and is_passing(words)) or not is_worth_telling(memory, words)
        )
        return (
            (held, words) if not has_expired and self._bears_on(matched, match.similarity) else None
        )

    def _in_a_turn(self, match: Match, text: str) -> tuple[Held, str] | None:
        """A turn is told only for what may last in it, or as the answer to a question."""
        memory = match.memory
        if memory.lessons:
            lessons = self._context.state.memories.find_all(memory.lessons).items()
            said = ((it, self._teller.text(it[0])) for it in lessons if self._may_tell(*it))
            return next(
                (it for it in said if is_worth_telling(it[0][1], it[1]) and self._bears_on(it[1])),
                None,
            )
        quotes = (
            []
            if memory.read_by == "model"
            else [it.quote for it in found_in(text) if speaks_for_itself(it.quote)]
        )
        if exchanges.is_a_question(self._own) and exchanges.states_something(text):
            quotes.append(text)
        return next((((match.position, memory), it) for it in quotes if self._bears_on(it)), None)

    def _bears_on(self, words: str, similarity: float = 0) -> bool:
        """By an absolute measure. A score only says which is the best of those there are."""
        own, subject = topics(words) - _EVERYDAY, self._subject
        if (languages := languages_of(words)) or not words.isascii():
            own, subject = (_inflected(it, languages) - _EVERYDAY for it in (words, self._own))
        shared, is_asked = own & subject, exchanges.is_a_question(self._own)
        adds_little = 4 * len(topics(words) - topics(self._own)) <= len(own)
        if not is_asked and (
            adds_little or 3 * sum(is_like(it, own) for it in subject) >= 2 * len(subject) >= 6
        ):
            return False  # The prompt says so itself.
        if (
            len(self._prompt) > _PROMPT_CHARS // 2
            and own_words(self._prompt) != self._prompt.strip()
        ):
            shared &= topics(self._own.partition(GAP)[0])  # A long paste is not all told apart.
        if similarity >= _ALIKE:
            return True
        is_its_subject = len(subject) <= 2 * len(shared) and (len(shared) > 1 or len(own) <= 4)
        is_within_it = len(shared) > 1 and 5 * len(shared) >= 3 * len(own)
        return (
            bool(shared)
            and (is_its_subject or is_within_it)
            and 2 * len(shared - self._usual) >= len(shared)
        )

    @cached_property
    def _usual(self) -> set[str]:
        """The topics that come up all the time in this project, and so single out nothing."""
        turns = [self._teller.text(at)[:_PROMPT_CHARS] for at, _ in self._teller.recent]
        counts = Counter(it for turn in turns for it in topics(turn))
        return {it for it, count in counts.items() if count > max(len(turns) * _USUAL, 4)}
