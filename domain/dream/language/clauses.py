"""One sentence as a verb and its phrases, so that voice and word order stop mattering.

A misread sentence keeps its words in order within one phrase, and so matches less, not more.
"""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.words import Word, keys

SUBJECT, OBJECT = "subject", "object"


class Phrase(Struct, frozen=True, gc=False):
    role: str
    """Subject, object, the preposition before it, or "not" for a rejected alternative."""
    words: tuple[Word, ...]
    determiner: str = ""

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for word in self.words)


class Clause(Struct, frozen=True, gc=False):
    verb: str
    phrases: tuple[Phrase, ...]
    negated: bool
    past: bool
    modal: str
    """A modal verb, or "!" for a command."""
    inverted: bool
    """What was written first is now the object, as in the passive."""
    changed: bool
    """It says that things used to be otherwise."""
    instead: bool
    """It says that this takes the place of something."""
    holder: str
    """"project" or "team", where the sentence names them and could as well have said "we"."""

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(word.key for phrase in self.phrases for word in phrase.words)

    def without(self, *roles: str) -> Clause:
        return replace(self, phrases=tuple(p for p in self.phrases if p.role not in roles))

    def keys_in(self, *roles: str) -> frozenset[str]:
        return frozenset(w.key for p in self.phrases if p.role in roles for w in p.words)


TRANSITIONS = keys("""
    move switch migrate change rename upgrade downgrade increase decrease raise lower reduce bump
    extend shorten postpone reschedule relocate update transfer promote port rewrite convert cut
    replace succeed overtake drop remove abandon retire leave quit sell delay hand rise grow scale
""")
_VERBS = keys(known.VERBS)
_MAYBE_VERBS = keys(known.NOUNS_OR_VERBS) | TRANSITIONS
_FILLERS = known.FILLERS | known.CHANGE_MARKS | {"never", "recently", "finally"}
_PERIODS = keys("second minute hour day night morning evening week month quarter year other")
_EVERYDAY = _VERBS | _MAYBE_VERBS | keys(known.ATTRIBUTES.union(known.COMMON_NOUNS, known.SYNONYMS))
_NOUN_ENDINGS = ("ing", "tion", "ment", "age", "ity", "ance", "ence")


def parse(words: list[Word], person: Word) -> Clause:
    """`person` stands in for "I"."""
    forms = {word.form for word in words}
    changed = not forms.isdisjoint(known.CHANGE_MARKS)
    instead = "instead" in forms and "not" not in forms
    negated, modal, past = "never" in forms, "", False
    words = [word for word in words if word.form not in _FILLERS or word.kind == "name"]
    while words and words[0].form in (",", ":"):
        del words[0]
    words = _fronted_phrase_last(words)
    start = _verb_position(words)
    words, adverbs, start = _without_adverbs(words, start)
    at = start
    verb, after_be, passive = "", False, False

    while 0 <= at < len(words):
        word, following = words[at], words[at + 1 : at + 2]
        ahead = words[at + 2 : at + 3] if following and following[0].key == "not" else following
        if word.key == "not":
            negated = not negated
        elif word.kind == "grammar" and word.key in known.MODALS:
            modal = word.key
        elif word.key == "do" and ahead != following:
            past |= word.form == "did"
        elif word.key == "have" and ahead and _is_participle(ahead[0]) and len(words) > at + 2:
            past = True
        elif word.key in ("be", "get") and ahead and _continues_be(ahead[0], words[at + 2 :]):
            past |= word.form in ("was", "were", "got")
            after_be = True
        elif word.form in ("stopped", "quit", "started") and ahead and ahead[0].form[-3:] == "ing":
            negated, changed, past, after_be = word.form != "started", True, False, True
        else:
            verb, at = word.key, at + 1
            passive = after_be and not word.form.endswith("ing")
            past |= not after_be and _is_past(word)
            if verb in ("be", "have") and following and following[0].key == "not":
                negated, at = not negated, at + 1
            break
        at += 1

    if start > 0 and _opens_with_name(words, start):
        words[0] = Word(words[0].key, "name", words[0].form, True)
    before = _phrases(words[: max(start, 0)], OBJECT if passive else SUBJECT, person)
    after = _phrases(words[max(at, 0) :], OBJECT, person)
    if passive:
        after = [_as_agent(phrase, verb) for phrase in after]
    if verb == "prefer":
        after = [_as_rejected(phrase) for phrase in after]
    after += adverbs
    if not modal and not past and (start == 0 or words[:1] == [_YOU]):
        modal = "!"
    return Clause(verb, (*before, *after), negated, past, modal, passive, changed, instead, "")


def _without_adverbs(words: list[Word], start: int) -> tuple[list[Word], list[Phrase], int]:
    """Sets aside an adverb that is before the verb, inside its group, or last."""
    for at in (start - 1, start + 1, start + 2, len(words) - 1) if start >= 0 else ():
        if 0 <= at < len(words) and at != start and _is_adverb(words[at]):
            inside = at > start and all(word.kind == "grammar" for word in words[start:at])
            ends = at == len(words) - 1 or words[at + 1].key in known.PREPOSITIONS
            last = ends and words[at - 1].key not in ("be", "not")
            if at < start or (inside and at < len(words) - 1) or last:
                aside = [Phrase("how", (words[at],))]
                return words[:at] + words[at + 1 :], aside, start - (at < start)
    return words, [], start


def _is_adverb(word: Word) -> bool:
    formed = word.form.endswith(("ally", "ely", "tly", "sly", "lly", "dly", "rly", "kly"))
    return word.kind == "word" and (
        word.form in ("only", "also") or (formed and len(word.form) > 5 and word.form != "friendly")
    )


def _as_rejected(phrase: Phrase) -> Phrase:
    named = phrase.role == "over" or (phrase.role == "to" and phrase.words[0].key not in _VERBS)
    return replace(phrase, role="not") if named else phrase


_YOU = Word("you", "grammar", "you", True)


def _is_participle(word: Word) -> bool:
    if word.kind not in ("word", "grammar"):
        return False
    if word.form in known.IRREGULAR:
        plain = known.IRREGULAR[word.form] == word.form or word.form.endswith(("s", "ing"))
        return word.form == "run" or not (plain or word.form in ("am", "are"))
    regular = word.form.endswith("ed") and not word.form.endswith("eed") and len(word.form) > 3
    return regular or word.form in ("set", "cut", "put", "born", "read", "quit")


def _is_past(word: Word) -> bool:
    return _is_participle(word) and word.form not in ("run", "set", "put", "read")


def _continues_be(word: Word, rest: list[Word]) -> bool:
    """A final "-ing" is as often a value, as in "the default is warning"."""
    progressive = word.kind != "name" and word.form.endswith("ing") and bool(rest)
    return _is_participle(word) or (progressive and word.form not in known.NOUNS_IN_ING)


def _fronted_phrase_last(words: list[Word]) -> list[Word]:
    if len(words) > 2 and words[0].key == "every" and words[1].kind == "date":
        return words[2:] + words[:2]
    if words and words[0].key in known.PREPOSITIONS and words[0].key != "every":
        for at, word in enumerate(words):
            if word.form in (",", "we", "i"):
                return words[at + (word.form == ",") :] + words[:at]
    return words


def _verb_position(words: list[Word]) -> int:
    """Where the verb and its auxiliaries begin; -1 if nothing looks like a verb."""
    best, best_score = -1, 0.0
    for at, word in enumerate(words):
        last = next((each for each in reversed(words[:at]) if not _is_adverb(each)), None)
        if at and word.kind == "grammar" and word.key in known.CONJUNCTIONS:
            break
        if word.kind == "grammar":
            if word.key in ("be", "have", "do") or word.key in known.MODALS:
                if not (last and last.key == "to"):
                    return at
            elif word.key == "not" and best < 0:
                return at
        elif _is_adverb(word):
            continue
        elif _is_surely_verb(words, at):
            return at
        elif word.kind == "word":
            score = _verb_score(word, last, words[at + 1] if at + 1 < len(words) else None)
            if score > best_score:
                best, best_score = at, score
    return best


def _is_surely_verb(words: list[Word], at: int) -> bool:
    if words[at].form in ("get", "gets") and any(map(_is_participle, words[at + 1 : at + 2])):
        return True
    return words[0].form in ("i", "we", "you") and all(map(_is_adverb, words[1:at]))


def _verb_score(word: Word, last: Word | None, following: Word | None) -> float:
    score = 3.0 if word.key in _VERBS else 1.5 if word.key in _MAYBE_VERBS else 0.0
    inflected = _is_past(word) or (word.form.endswith("s") and not word.form.endswith("ss"))
    opens = following is not None and (
        following.kind != "word" and following.key not in ("of", "’")
    )
    if word.form.endswith(("ing", "tion", "ment", "er")) and word.form != "prefer":
        return 0
    if last is None:
        if word.form.endswith("s") or not score or (following and following.form == ":"):
            return 0
        return score + (2 if following and following.key in known.DETERMINERS else 0.25 * opens)
    if last.kind == "grammar" or not (
        inflected or last.form.endswith("s") or last.form == "people"
    ):
        return 0
    return score + opens + 0.5 * inflected if following or score or last.capital else 0


def _phrases(words: list[Word], role: str, person: Word) -> list[Phrase]:
    phrases: list[Phrase] = []
    current: list[Word] = []
    opening, determiner, insert_at = role, "", None

    def close() -> None:
        if current:
            dated = role == OBJECT and all(word.kind == "date" for word in current)
            phrases.append(Phrase("on" if dated else role, _listed(current), determiner))
        elif role in known.PREPOSITIONS:  # A particle, as in "logging is on".
            phrases.append(Phrase(OBJECT, (Word(role, "word", role),)))

    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else None
        key = "with" if word.form == "using" else word.key
        if key == "every" and not (following and _is_period(following)):
            word = Word("all", "word", "all")
        elif key == "of" and current and following:
            # "The capital of Peru" reads as "Peru's capital", but "5 GB of disk" keeps its order.
            insert_at = None if current[-1].kind == "number" else 0
            continue
        elif word.form == "called":
            word = Word("name", "word", "named")
        elif (key in known.PREPOSITIONS or key == "not") and word.kind != "name":
            close()
            role, current, determiner, insert_at = key, [], "", None
            if key == "every" and following and following.kind == "date":
                role = "on"
            continue
        elif word.kind == "grammar" and key in ("i", "me", "my"):
            word, determiner = person, "the" if key == "my" else determiner
        elif word.kind == "grammar" and (key in known.DETERMINERS or key in ("our", "’", "your")):
            determiner = determiner or {"a": "a", "an": "a", "his": "his"}.get(key, "the")
            continue
        elif word.kind == "grammar" and key in ("we", "us", "you"):
            continue

        if insert_at is None or word.kind == "number":
            current.append(word)
        else:
            current.insert(insert_at, word)
            insert_at += 1
        noun_follows = following and following.kind == "word" and not _is_period(following)
        if role == "every" and len(current) == 1 and _is_period(word) and noun_follows:
            close()  # "The daily standup" is a standup, held every day.
            role, current = opening, []
    close()
    return [phrase for phrase in phrases if phrase.words]


def _is_period(word: Word) -> bool:
    return word.kind in ("number", "date") or word.key in _PERIODS


def _opens_with_name(words: list[Word], verb_at: int) -> bool:
    """A sentence's first word has a capital anyway, so a name there is a guess."""
    word, following = words[:2]
    alone = verb_at == 1 or following.key == "’" or following.kind == "name"
    plural = word.form.endswith("s") and not following.form.endswith("s")
    everyday = plural or word.key in _EVERYDAY or word.form.endswith(_NOUN_ENDINGS)
    return word.kind == "word" and word.capital and alone and not everyday


def _listed(words: list[Word]) -> tuple[Word, ...]:
    """Drops commas, and sorts "b and a", whose order means nothing."""
    words = [word for word in words if word.key != ","]
    if len(words) == 3 and words[1].key == "and" and words[2].key < words[0].key:
        words.reverse()
    return tuple(words)


def _as_agent(phrase: Phrase, verb: str) -> Phrase:
    if phrase.role == "for" and verb == "need":
        return replace(phrase, role=SUBJECT)
    if phrase.role == "by" and phrase.words[0].kind not in ("number", "date"):
        return replace(phrase, role=SUBJECT)
    return replace(phrase, role="as") if phrase.role == OBJECT else phrase
