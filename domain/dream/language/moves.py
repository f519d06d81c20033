"""Sentences that report a move, a switch or a replacement, and what they bring to an end."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.dream.language import values
from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.clauses import OBJECT, SUBJECT, TRANSITIONS, Clause, Phrase
from dreamledger.domain.dream.language.paraphrase import is_personal
from dreamledger.domain.dream.language.values import Value, keys_of
from dreamledger.domain.dream.language.words import Word, key_of, keys

OFFICES = keys("own lead rule manage maintain command run handle")
"""What one holder hands on to the next."""

_STANDING = keys("""
    be use run live work store host base locate listen write build deploy go happen set start have
    default hold manage handle pin cost expire end report need timeout prefer drive send last take
    hide track format generate hash serve open target allow meet
""")
"""Verbs that say how something is at present."""
_ENDINGS = keys("drop remove abandon retire leave quit sell")
_WHEN = keys("last yesterday today this week weekend month year sprint morning earlier")


class _Move(Struct, frozen=True):
    topic: frozenset[str]
    old: Value
    new: Value


def without_occasion(clause: Clause, other: Clause) -> Clause:
    """Leaves out when and why a change was made, which `other` cannot be expected to mention."""
    phrases = []
    for phrase in clause.phrases:
        words = list(phrase.words)
        cause = next((at for at, word in enumerate(words) if word.form == "because"), None)
        words = words[:cause]
        if words and words[-1].form in ("again", "back", "up", "down"):
            words.pop()
        if words and words[-1].form == "ago":
            del words[-2:]
        if clause.past and len(words) > 2 and words[-2].form == "last":
            del words[-2:]
        while clause.past and words and words[-1].key in _WHEN and phrase.role != "every":
            words.pop()
        dated = clause.past and phrase.role in ("in", "on") and all(map(_is_date, words))
        aside = phrase.role == "since" or (phrase.role == "after" and clause.past)
        former = phrase.role == "from" and not clause.past and phrase.keys <= other.keys
        if words and not dated and not ((aside or former) and not other.keys_in(phrase.role)):
            phrases.append(replace(phrase, words=tuple(words)))
        if cause is not None:
            break
    return replace(clause, phrases=tuple(phrases))


def _is_date(word: Word) -> bool:
    """A bare year is left in: it usually marks history, which says nothing about the present."""
    return word.kind == "date" or bool(re.fullmatch("q[1-4]", word.key))


def reports_move(newer: Clause, older: Clause) -> bool:
    if newer.verb not in TRANSITIONS or not newer.past or newer.negated or newer.modal:
        return False
    if older.negated or "and" in older.keys or len({older.holder, newer.holder} - {""}) > 1:
        return False
    move = _move(without_occasion(newer, older))
    if older.past:
        return older.verb in TRANSITIONS and _continues(move, older, newer.verb)
    if older.modal not in ("", "!", "must") or (move.new and keys_of(move.new) <= older.keys):
        return False
    if _hands_over(move, older, newer.verb):
        return True
    if not move.topic <= older.keys | {older.verb}:
        return False
    given_up = bool(move.old) and older.verb in keys("own drink support")
    if not (older.verb in _STANDING or older.verb in move.topic or given_up):
        return False
    topic = move.topic | {key_of("name")} if newer.verb == key_of("rename") else move.topic
    rest = [phrase for phrase in older.phrases if not phrase.keys <= topic]
    if any(phrase.role in ("from", "not", "about") for phrase in rest):
        return False
    if move.old:
        return _leaves(move, older, rest, topic, newer.verb)
    if len(rest) != 1 or not move.new or _is_theme(rest[0], older):
        return False
    return _displaces(move, older, rest[0], newer.verb)


def _is_theme(phrase: Phrase, clause: Clause) -> bool:
    return phrase.role == (OBJECT if clause.inverted else SUBJECT)


def _move(clause: Clause) -> _Move:
    roles = {phrase.role for phrase in clause.phrases}
    old, new = "from", "to"
    if clause.verb in keys("replace succeed"):
        old, new = OBJECT, "with" if "with" in roles else SUBJECT
    elif clause.verb == key_of("overtake"):
        new = SUBJECT
    elif clause.verb in _ENDINGS and OBJECT in roles and "from" not in roles:
        old = OBJECT
    elif clause.verb == key_of("rewrite"):
        new = "in"
    before, after = (
        [w for p in clause.phrases if p.role == r for w in p.words] for r in (old, new)
    )
    return _Move(clause.without(old, new).keys - keys("project repo"), before, after)


def _continues(move: _Move, older: Clause, verb: str) -> bool:
    """The older sentence reported a move too, and this one goes on from there."""
    earlier = _move(without_occasion(older, older))
    if not (earlier.new and move.new) or move.topic != earlier.topic:
        return False
    if keys_of(earlier.new) == keys_of(move.new):
        return False
    if move.old:
        return keys_of(move.old) == keys_of(earlier.new)
    if not move.topic and not values.are_rivals(earlier.new, move.new):
        return False
    return older.verb == verb and _can_succeed(earlier.new, move.new, move.topic)


def _hands_over(move: _Move, older: Clause, verb: str) -> bool:
    """As in "Tom took over billing from Ana" and "Tom replaced Ana as CTO"."""
    if verb not in keys("overtake succeed replace transfer hand") or not move.new:
        return False
    if older.verb not in OFFICES and older.verb != "be":
        return False
    topic = move.topic
    if older.verb in OFFICES:
        topic -= keys(" ".join(known.AGENT_NOUNS)) | keys("ownership")
    if not topic or topic != older.without(SUBJECT).keys:
        return False
    if move.old:
        return keys_of(move.old) == older.keys_in(SUBJECT)
    return older.verb in OFFICES and verb in keys("overtake transfer hand")


def _leaves(
    move: _Move, older: Clause, rest: list[Phrase], topic: frozenset[str], verb: str
) -> bool:
    """The move names what was left behind, and that is all that `older` asserts."""
    old = keys_of(move.old)
    if not move.new and any(phrase.determiner == "a" for phrase in rest) and older.verb == "have":
        return False  # Selling a car leaves open whether there is another.
    old |= {key for key in older.keys if key.partition(" ")[0] in old}  # "from 30 to 60 seconds"
    if not all(_has(older, word) for word in move.old):
        return False
    if older.keys_in(SUBJECT) & old and older.verb not in keys("handle manage run"):
        return False
    if not move.new and (older.verb != "work" if verb == key_of("leave") else older.verb == "be"):
        return False
    for phrase in rest:
        if not phrase.keys & old:
            # "We switched from Jest" reaches whatever Jest was for, unless it names a topic.
            purpose = phrase.role in ("for", "as")
            if not purpose and (topic or not older.inverted or phrase.role != OBJECT):
                return False
            continue
        extra = [word for word in phrase.words if word.key not in old | topic]
        measured = any(word.kind == "number" for word in move.old)
        if any(
            w.kind in ("name", "code") or (w is phrase.words[-1] and not measured) for w in extra
        ):
            return False  # Leaving "Stripe" need not end "Stripe webhooks".
    return True


def _has(clause: Clause, word: Word) -> bool:
    return any(word.key in (key, key.partition(" ")[0]) for key in clause.keys)


def _displaces(move: _Move, older: Clause, phrase: Phrase, verb: str) -> bool:
    """The move names only the new value, so it must be of the sort that `phrase` holds."""
    value = [word for word in phrase.words if word.key not in move.topic]
    if not value or phrase.role == "for":
        return False
    if values.are_rivals(value, move.new):
        return True
    if verb == key_of("promote"):
        return older.verb == "be" and value[-1].key == move.new[-1].key
    if verb == key_of("rename"):
        return key_of("name") in older.keys
    if not values.may_be_alike(value, move.new):
        return False
    travels = verb in keys("move relocate")
    if is_personal(older) or not move.topic:
        homes = move.new[0].kind == value[0].kind == "name" and not values.families(move.new)
        return travels and homes and older.verb in keys("live base locate")
    if travels and phrase.determiner == "the" and older.verb in keys("live hide store locate"):
        return not any(map(values.is_amount, move.new))
    if _can_succeed(value, move.new, move.topic):
        placed = phrase.role in ("in", "on", "at", "to", "as")
        return placed or values.is_about_attribute(older) or any(map(values.is_amount, value))
    setting = older.verb == "be" and phrase.role == OBJECT and values.is_about_attribute(older)
    return setting and not travels and values.is_label(value) and values.is_label(move.new)


def _can_succeed(old: Value, new: Value, topic: frozenset[str]) -> bool:
    before, after = (list(filter(values.is_amount, value)) for value in (old, new))
    if before or after:
        return (
            list(map(values.dimension, before)) == list(map(values.dimension, after))
            and not values.is_same_amount(before[0], after[0])
            and keys_of(new) - keys_of(after) - topic <= keys_of(old)
        )
    if values.are_rivals(old, new):
        return True
    # An unknown name after a system or a database may well be the place that it now runs in.
    open_ended = values.families(old).isdisjoint(("linux", "postgres"))
    named = values.is_named(old) and values.is_named(new)
    return named and open_ended and not values.families(new)
