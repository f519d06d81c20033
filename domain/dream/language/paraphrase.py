"""Whether two clauses say the same thing in other words."""

from __future__ import annotations

from collections import Counter
from itertools import combinations

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.clauses import OBJECT, SUBJECT, Clause
from dreamledger.domain.dream.language.words import key_of, keys, stem

_MEANS = keys("run write build go do store host manage handle power base implement make provide")
_PLACES = keys("live store locate base host sit lie hold")
_INTERCHANGEABLE = (
    *(frozenset(("use", verb)) for verb in _MEANS | {"be"}),
    *(frozenset(("be", verb)) for verb in keys("have last take cost go")),
    _PLACES | {"be"},
    keys("be happen run"),
    keys("be set default"),
    keys("have hold contain"),
    keys("run host deploy"),
    keys("write implement"),
    keys("write build"),
    keys("handle manage do"),
    keys("go run do happen"),
    keys("go send"),
    keys("store go write"),
)
_LIGHT = frozenset().union(*_INTERCHANGEABLE) - {"deploy"}
"""Verbs that may add nothing to their phrases, as "go" does in "deploys go through CI"."""
_SYNONYMS_AS_VERBS = keys("store lead show block check choose send run call build end rule guard")
_PORT_VERBS = keys("listen run serve use be bind")
_OPTIONAL = keys("all located version environment")
_LOOSE = frozenset((SUBJECT, OBJECT, "in", "on", "at", "with", "through", "for", "as", "to", "of"))
_PLACE_ROLES = frozenset(("in", "on", "at"))
_ATTRIBUTES = keys(known.ATTRIBUTES)


def content(clause: Clause) -> Counter[str]:
    """The words that must be matched, with the verb unless it is a light one."""
    counted = Counter(word.key for word in clause.words)
    if clause.verb and not _is_light(clause):
        counted[clause.verb] += 1
    if not clause.negated and len(counted) > 2:
        for key in _OPTIONAL & counted.keys():
            del counted[key]
    return counted


def _is_light(clause: Clause) -> bool:
    return clause.verb in _LIGHT or (clause.verb in _PORT_VERBS and "port" in clause.keys)


def is_personal(clause: Clause) -> bool:
    """The subject is one name, or the speaker."""
    subjects = [phrase for phrase in clause.phrases if phrase.role == SUBJECT]
    return len(subjects) == 1 and all(
        word.kind == "name" and not word.form.isupper() and subjects[0].determiner == ""
        for word in subjects[0].words
    )


def verbs_agree(a: Clause, b: Clause) -> bool:
    if a.verb == b.verb or not (a.verb and b.verb):
        return a.verb == b.verb
    if a.verb in b.keys and b.verb in a.keys:
        return False  # The worker logs the queue, or queues the log.
    if a.verb in b.keys or b.verb in a.keys:
        return True
    pair = {a.verb, b.verb}
    if pair == keys("write build") and not (a.keys_in("in") and b.keys_in("in")):
        return False
    if pair <= _PORT_VERBS and "port" in a.keys:
        return True
    if is_personal(a) and is_personal(b):
        return pair <= keys("live base locate")  # Being in Paris is not living there.
    if all(c.keys_in(SUBJECT) and c.keys_in(OBJECT) for c in (a, b)) and (
        a.keys_in(SUBJECT) == b.keys_in(SUBJECT)
    ):
        # Having a cache is not being one, but a measure can be said either way.
        measured = any(word.kind == "number" for word in a.words)
        if not (measured and "use" not in pair) and not pair <= keys("handle manage"):
            return False
    if "be" in pair and pair & keys("use have"):
        owner = b if a.verb == "be" else a
        copula = a if a.verb == "be" else b
        if "have" in pair and owner.keys_in(SUBJECT) & copula.keys_in(OBJECT, *_PLACE_ROLES):
            return False
    return any(pair <= group for group in _INTERCHANGEABLE)


def moods_agree(a: Clause, b: Clause) -> bool:
    modals = {a.modal, b.modal}
    same_force = len(modals) == 1 or modals in ({"!", "must"}, {"!", "should"})
    if modals == {"!", ""}:  # "Use tabs" and "we use tabs" set the same convention.
        same_force = not any(c.keys_in(SUBJECT) or c.inverted for c in (a, b))
    return same_force and (a.holder == b.holder or not (a.holder and b.holder))


def is_paraphrase(a: Clause, b: Clause) -> bool:
    """True also when one denies the other, or is in another tense: the caller checks those."""
    return (
        content(a) == content(b)
        and moods_agree(a, b)
        and _nouns_agree(a, b)
        and verbs_agree(a, b)
        and not roles_differ(a, b)
        and prepositions_agree(a, b)
    )


def _nouns_agree(a: Clause, b: Clause) -> bool:
    """Stems and synonyms hide some differences that matter in a noun."""
    others = {word.key: (word, phrase) for phrase in b.phrases for word in phrase.words}
    for phrase in a.phrases:
        for word in phrase.words:
            twin, other = others.get(word.key, (word, phrase))
            if word.key in _SYNONYMS_AS_VERBS and stem(word.form) != stem(twin.form):
                return False  # A keep is not a store.
            heads = word is phrase.words[-1], twin is other.words[-1]
            plural = word.form + "s" == twin.form or twin.form + "s" == word.form
            if plural and not any(heads):
                return False  # The user table and the users table.
            determiners = {phrase.determiner, other.determiner}
            if len(determiners) == 1 or not all(heads):
                continue
            counted = "a" in determiners and (plural or "the" in determiners)
            if "his" in determiners or (counted and phrase.role == other.role == OBJECT):
                return False
    return True


def roles_differ(a: Clause, b: Clause) -> bool:
    """Whether the words that both have were given other parts to play."""
    shared = a.keys & b.keys
    sequences = [[w.key for w in c.words if w.key in shared] for c in (a, b)]
    tangled = any(len(set(each)) < len(each) for each in sequences) or any(
        word.kind == "grammar" and word.key != "and" for word in a.words + b.words
    )
    if tangled:  # A repeated word or a second clause: only the same arrangement is safe.
        arranged = [
            [(p.role, [w.key for w in p.words if w.key in shared]) for p in c.phrases]
            for c in (a, b)
        ]
        if Counter(sequences[0]) == Counter(sequences[1]):
            return sorted(arranged[0]) != sorted(arranged[1])

    here, there = _positions(a), _positions(b)
    flipped = a.verb == b.verb == "be" and _is_equation(a) and _is_equation(b)
    mutual = a.verb == b.verb == key_of("marry")
    single_number = sum(word.kind == "number" for word in a.words) == 1
    loose = {w.key for w in a.words if w.kind == "number" and single_number}
    parted: set[str] = set()
    joined: set[str] = set()
    for x, y in combinations(sorted(shared), 2):
        (xa, xa_at, xa_role), (ya, ya_at, ya_role) = here[x], here[y]
        (xb, xb_at, xb_role), (yb, yb_at, yb_role) = there[x], there[y]
        if _swapped(xa_role, ya_role, xb_role, yb_role):
            if not (mutual or (flipped and {xa_role, ya_role} == {SUBJECT, OBJECT})):
                return True
        elif x in loose or y in loose:
            continue
        elif xa == ya and xb == yb:
            if (xa_at < ya_at) != (xb_at < yb_at):
                return True
        elif xa == ya:
            parted |= {x, y}
        elif xb == yb:
            joined |= {x, y}
        elif xa_role == ya_role == xb_role == yb_role and (xa < ya) != (xb < yb):
            return True
    if parted & joined:  # A word has moved from one phrase to another.
        return True
    return _acts_in_one_only(a, b) or _acts_in_one_only(b, a)


def _swapped(*roles: str) -> bool:
    """Given the roles of two words in one clause and then in the other."""
    merged = tuple("in" if role in _PLACE_ROLES else role for role in roles)
    return any(
        x != y and (x, y) == (other_y, other_x) for x, y, other_x, other_y in (roles, merged)
    )


def _acts_in_one_only(a: Clause, b: Clause) -> bool:
    """As in "Ana reviews" and "Ana is reviewed", or "A uses B" and "B runs on A"."""
    if a.verb == "be" or b.verb == "be":
        return False
    actor = a.keys_in(SUBJECT)
    if a.verb == b.verb:
        return bool(actor & b.keys_in(OBJECT)) and (is_personal(a) or not _is_light(a))
    means = b.keys_in("on", "in", "with", "through", "at", "to")
    return (
        bool(actor & means and a.keys_in(OBJECT) & b.keys_in(SUBJECT, OBJECT)) and a.verb == "use"
    )


def _positions(clause: Clause) -> dict[str, tuple[int, int, str]]:
    return {
        word.key: (index, at, phrase.role)
        for index, phrase in enumerate(clause.phrases)
        for at, word in enumerate(phrase.words)
    }


def _is_equation(clause: Clause) -> bool:
    """ "The capital is Lima" can be turned round; "squares are rectangles" cannot."""
    sides = [phrase for phrase in clause.phrases if phrase.role in (SUBJECT, OBJECT)]
    return any(side.determiner == "the" or side.keys & _ATTRIBUTES for side in sides)


def prepositions_agree(a: Clause, b: Clause) -> bool:
    here, there = _positions(a), _positions(b)
    verbs = {a.verb, b.verb}
    stored = bool(verbs & keys("deploy store publish write log backup"))
    tools = bool(verbs & keys("use build write implement do manage deploy test run"))
    for key in here.keys() & there.keys():
        roles = {"in" if at[2] in _PLACE_ROLES else at[2] for at in (here[key], there[key])}
        if len(roles) == 1 or verbs == {key_of("marry")}:
            continue
        if not roles <= _LOOSE:
            if roles in ({"after", OBJECT}, {"after", "as"}) and key_of("timeout") in verbs:
                continue
            return False
        if roles & {SUBJECT, OBJECT}:
            # "Writes to Ana" and "writes Ana" may differ; with another verb, roles shift anyway.
            shifted = a.verb == b.verb != "be" and not roles <= {SUBJECT, OBJECT, "as"}
            if shifted and (is_personal(a) or not (tools or stored)):
                return False
        elif not (
            roles == {"with", "through"}
            or (roles == {"in", "to"} and stored)
            or (roles <= {"in", "with", "through"} and tools and not is_personal(a))
            or (roles <= {"in", "for", "as"} and "use" in verbs)
        ):
            return False
    return True
