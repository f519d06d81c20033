"""Whether two clauses cannot both be true."""

from __future__ import annotations

from dreamledger.domain.dream.language import values
from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.clauses import OBJECT, SUBJECT, Clause, Phrase
from dreamledger.domain.dream.language.moves import OFFICES, without_occasion
from dreamledger.domain.dream.language.paraphrase import (
    content,
    is_paraphrase,
    is_personal,
    moods_agree,
    prepositions_agree,
    roles_differ,
    verbs_agree,
)
from dreamledger.domain.dream.language.values import Value
from dreamledger.domain.dream.language.words import key_of, keys
from dreamledger.domain.language.vocabulary import listed

_MANY = keys("""
    like dislike support know speak visit play read contain accept allow call review own maintain
    want teach study eat drink attend return expose sell buy fix add test watch
""")
"""Verbs that take any number of objects at once."""
_ONE = {
    (key_of(verb), role)
    for verbs, roles in (
        ("live base locate host store run born deploy happen work hide headquarter", "in on at"),
        ("write implement track manage define configure sort", "in"),
        ("hash sign encrypt build format lint manage generate compress bundle indent", "with"),
        ("report marry default point deploy set pin send go log", "to"),
        ("license", "under"),
        ("format", "as"),
        ("set name drive worship prefer", f"as {OBJECT}"),
    )
    for verb in verbs.split()
    for role in roles.split()
}
"""A verb and a role that hold one value at a time."""
_MIXED_FREELY = listed("python json linux aws slack chrome black eslint datadog rest jenkins")
"""Families of which a project may well use several."""
_ONCE = keys("born founded die establish")
_TIMED = keys("be happen run start end expire open close ship release launch meet set")
_PERIODS = keys("hour day night week month quarter year")
_ONE_OF_SEVERAL = keys("friend colleague cousin neighbor neighbour customer client")
_NOT_FIRM = keys(known.HEDGES) | keys("also another additional extra almost nearly")


def is_firm(clause: Clause) -> bool:
    """Not a guess, a plan, a condition, or one more of several."""
    return _NOT_FIRM.isdisjoint(clause.keys | {clause.modal, clause.verb})


def incompatibility(older: Clause, newer: Clause) -> str | None:
    """Why both cannot be true, if they cannot."""
    if (older.past or newer.past) and not {older.verb, newer.verb} <= _ONCE:
        return None  # Each may tell of another occasion.
    if _is_momentary(older) or _is_momentary(newer):
        return None
    if newer.changed:
        newer = without_occasion(newer, older)
    if not moods_agree(older, newer) or _is_indefinite(older):
        return None
    if older.negated != newer.negated:
        denied = is_paraphrase(older, newer) or _withdraws(newer, older)
        return "one denies the other" if denied else None
    if older.negated or not verbs_agree(older, newer):
        return None
    if _rejects(newer, older) or _rejects(older, newer):
        return "one chooses what the other rejects"
    older, newer = older.without("not"), newer.without("not")
    if _in_other_order(older, newer):
        return "the order differs"
    return _other_value(older, newer)


def _is_momentary(clause: Clause) -> bool:
    """A reading, such as "exit code: 1", or a passing order, such as "set the width to 100"."""
    if clause.modal != "!":
        return not clause.verb
    first = clause.phrases[0] if clause.phrases else None
    if first is None or first.words[0].form.endswith("ed"):  # "Build completed" is no order.
        return True
    if len(clause.words) == 1 and first.role == OBJECT and values.is_amount(first.words[0]):
        return True
    return first.determiner == "the" and not clause.without(OBJECT, "to").phrases


def _is_indefinite(clause: Clause) -> bool:
    return any(
        phrase.role == SUBJECT
        and (phrase.determiner == "a" or phrase.words[-1].key in _ONE_OF_SEVERAL)
        for phrase in clause.phrases
    )


def _withdraws(denial: Clause, claim: Clause) -> bool:
    """To say "we no longer use Poetry" also ends "we use Poetry for packaging"."""
    return (
        denial.negated
        and denial.changed
        and denial.verb == claim.verb
        and bool(denial.keys_in(OBJECT))
        and is_paraphrase(denial, claim.without("for", "as"))
    )


def _rejects(chooser: Clause, other: Clause) -> bool:
    chosen, held = (set(content(clause.without("not"))) for clause in (chooser, other))
    lost, gained = held - chosen, chosen - held
    if not (lost and gained) or lost & other.keys_in(SUBJECT):
        return False
    return lost <= chooser.keys_in("not") and _phrase_holding(chooser, gained) is not None


def _in_other_order(a: Clause, b: Clause) -> bool:
    return (
        bool(a.keys_in("before", "after"))
        and a.keys_in("before") == b.keys_in("after")
        and a.keys_in("after") == b.keys_in("before")
        and is_paraphrase(a.without("before", "after"), b.without("before", "after"))
        and not is_personal(a)
    )


def _phrase_holding(clause: Clause, wanted: set[str]) -> Phrase | None:
    return next((phrase for phrase in clause.phrases if wanted and wanted <= phrase.keys), None)


def _other_value(older: Clause, newer: Clause) -> str | None:
    """The clauses match but for one value, of something that has only one."""
    lost, gained = set(content(older) - content(newer)), set(content(newer) - content(older))
    was, now = _phrase_holding(older, lost), _phrase_holding(newer, gained)
    if not (was and now) or roles_differ(older, newer) or not prepositions_agree(older, newer):
        return None
    if "and" in was.keys | now.keys:
        return None
    if was.role == "every" and was is older.phrases[0]:
        return None  # The daily report and the weekly report are two reports.
    if SUBJECT in (was.role, now.role):
        return "the holders differ" if _other_holder(older, was, newer, now) else None
    if older.inverted and was.role == OBJECT:
        return None
    places = {was.role, now.role} <= {"in", "on", "at"} and older.verb != "work"
    if was.role != now.role and older.verb == newer.verb and not places:
        return None
    old = [word for word in was.words if word.key in lost]
    new = [word for word in now.words if word.key in gained]
    if all(values.is_amount(word) or word.key in _PERIODS for word in old + new):
        return _other_amount(older, was, old, new, newer.changed)
    if not _is_the_value(older, was, newer, now) or not values.may_be_alike(old, new):
        return None
    exclusive = newer.instead or _holds_one(older, was, old, newer, now, new)
    return "the values differ" if exclusive else None


def _is_the_value(older: Clause, was: Phrase, newer: Clause, now: Phrase) -> bool:
    """In "uses Redis in staging" the last phrase says where the claim holds, not what it is."""
    if "use" in (older.verb, newer.verb):
        return OBJECT in (was.role, now.role)
    if was.role in ("for", "from", "about", "without") or older.verb in keys("enable need"):
        return False
    filled = any(phrase.role == OBJECT and phrase is not was for phrase in older.phrases)
    return not (filled and not older.inverted and (older.verb == "be" or is_personal(older)))


def _holds_one(
    older: Clause, was: Phrase, old: Value, newer: Clause, now: Phrase, new: Value
) -> bool:
    rivals = values.are_rivals(old, new)
    named = values.is_named(old) and values.is_named(new)
    labels = values.is_label(old) and values.is_label(new)
    if "use" in (older.verb, newer.verb):
        if rivals:
            purpose = older.keys_in("for", "as") or older.verb != newer.verb
            return bool(purpose) or values.families(old).isdisjoint(_MIXED_FREELY)
        return named and bool(older.keys_in("as") or (newer.changed and older.keys_in("for")))
    if older.verb == "be" and was.role == OBJECT:
        alike = named or (labels and values.is_named(old) == values.is_named(new))
        identified = named and _is_identified(older) and "a" not in (was.determiner, now.determiner)
        return rivals or identified or (alike and values.is_about_attribute(older))
    if older.verb == "be":
        return named and was.role in ("in", "at") and (newer.changed or not is_personal(older))
    if (older.verb, was.role) not in _ONE or (older.verb, was.role) == ("work", "on"):
        return False
    if older.verb == "prefer" or (older.verb in keys("send log go") and not newer.changed):
        return rivals
    if older.verb == "run" and (values.families(old) | values.families(new)) & {"linux", "iphone"}:
        return rivals and bool(older.keys & keys("server host machine laptop production"))
    placed = was.determiner == now.determiner == "the" and older.verb in keys("live hide store")
    tools = was.role == "with" and len(was.words) == len(now.words) == 1 and not was.determiner
    return named or placed or (tools and (labels or values.is_named([*old, *new])))


def _is_identified(clause: Clause) -> bool:
    """In "the abbot is Cedric" a name says which one it is."""
    subject = clause.phrases[0]
    return subject.role == SUBJECT and subject.determiner == "the"


def _other_holder(older: Clause, was: Phrase, newer: Clause, now: Phrase) -> bool:
    heads = (was.words[-1], now.words[-1])
    if was.role != now.role or not all(w.kind == "name" or w.key == "team" for w in heads):
        return False
    things = [p for clause in (older, newer) for p in clause.phrases if p.role == OBJECT]
    if len(things) != 2 or any(p.determiner == "a" or p.words[0].kind == "number" for p in things):
        return False
    definite = all(thing.determiner == "the" for thing in things)
    if older.verb == "be":
        return definite and things[0].words[-1].key in keys(known.ATTRIBUTES)
    if older.verb not in OFFICES or (older.verb == "run" and not definite):
        return False
    if not definite and things[0].words[-1].form.endswith("s") and older.verb == "own":
        return False  # Anyone can own horses.
    sole = older.verb == key_of("rule") or (definite and older.verb in keys("own lead"))
    return newer.changed or sole or (older.inverted and newer.inverted)


def _other_amount(older: Clause, was: Phrase, old: Value, new: Value, changed: bool) -> str | None:
    if list(map(values.dimension, old)) != list(map(values.dimension, new)):
        return None
    at = was.words.index(old[0])
    before = was.words[at - 1].key if at else ""
    if values.is_same_amount(old[0], new[0]) or before in keys(known.LABELS):
        return None
    objects = [phrase for phrase in older.phrases if phrase.role == OBJECT and phrase is not was]
    if old[0].kind == "date":
        # "Has a meeting on" and "is closed on" each allow a second day.
        if any(older.verb == "be" or phrase.determiner == "a" for phrase in objects):
            return None
        timed = older.verb in _TIMED and not is_personal(older)
        moved = changed and older.verb not in _MANY
        return "the dates differ" if timed or moved or older.verb in _ONCE else None
    measured = " " in old[0].key or at + 1 < len(was.words) or old[0].kind == "word"
    counted = before in ("", key_of("maximum"), key_of("minimum"))
    if older.verb in _MANY and not (counted and measured):
        return None
    if not counted and any(word.kind == "number" for p in objects for word in p.words):
        return None  # In "takes 5 s on node 2" the second number says where.
    return "the numbers differ"
