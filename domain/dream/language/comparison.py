"""How two memories relate: the same, distinct, in conflict, or one an update of the other.

Every doubt ends in "distinct", which changes nothing. Reasons are fixed phrases, because they are
sealed and could not be erased with the texts.
"""

from __future__ import annotations

import re
from hashlib import blake2b
from typing import Literal
from unicodedata import normalize

from msgspec import Struct

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.canonical import canonical
from dreamledger.domain.dream.language.clauses import SUBJECT, Clause, parse
from dreamledger.domain.dream.language.disagreement import incompatibility, is_firm
from dreamledger.domain.dream.language.moves import reports_move
from dreamledger.domain.dream.language.paraphrase import content, is_paraphrase, roles_differ
from dreamledger.domain.dream.language.values import families
from dreamledger.domain.dream.language.words import Word, is_case_sensitive, key_of, keys, split
from dreamledger.domain.language.vocabulary import listed

Relation = Literal["same", "distinct", "conflict", "update"]

READ_CHARS = 2000
"""Characters of a text that are read for terms. A longer text only ever matches its own copy."""
CLAUSE_WORDS = 32
"""Words in a sentence that is still taken apart."""


class Verdict(Struct, frozen=True):
    relation: Relation
    reason: str


_NO_EVIDENCE = Verdict("distinct", "nothing shows that they say the same")


class Reading(Struct, frozen=True, gc=False):
    terms: frozenset[str]
    """Normalised content words, for nominating candidates."""
    fingerprint: str
    """Ignores case, spacing and final punctuation. Includes the speaker of "I", "we" or "you"."""
    voice: str | None
    """Who is speaking, where the meaning depends on it."""
    passing: bool
    """A question, small talk, or something that leans on its context or its day."""
    whole: bool
    """It was short enough to be read to the end."""
    negations: int
    marks: tuple[Word, ...]
    """Numbers, dates, identifiers and capitalised words, in order."""
    clause: Clause | None
    """Present if the text is one short sentence."""
    parts: tuple[Clause, ...]
    """The halves of a short text that reports a change in two clauses."""


_ATTRIBUTION = re.compile(r"([^\s:][^:\n]{0,60}): (?=.*\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b)")
_THE_USER = re.compile(
    r"(?i)^(?:the )?user(?= (?:prefers|likes|dislikes|lives|works|wants|uses)\b)"
)
_PREAMBLE = re.compile(r"(?i)(?:note|update|fyi|btw|reminder|remember)(?: that|[:,]) +")
_PRONOUNS = listed("i me my we us our you your")
_DENIALS = listed("not no never without nor neither none nobody nothing except")
_NEGATIVES = keys(" ".join(known.COMPLEMENTS)) | {"off", "avoid"}
_OPPOSITES = {key_of(word): first for word, first in known.OPPOSITES.items()}
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2,}")
_SAME_FORCE = ({"!", ""}, {"!", "must"}, {"!", "should"})
_ENDS = frozenset(".!?;")
_NO_TERMS = keys(known.FILLERS | known.CHANGE_MARKS | known.POINTERS)


def read(text: str, speaker: str | None) -> Reading:
    text = normalize("NFC", text).strip()
    named = _ATTRIBUTION.match(text[:READ_CHARS])
    if named and named[1].casefold() == (speaker or "user").casefold():
        text = text[named.end() :]
    speaker = (speaker or "user").casefold()
    start = text[:READ_CHARS]
    if preamble := _PREAMBLE.match(start):
        start = start[preamble.end() :]
    words = split(_THE_USER.sub("I", start) if speaker == "user" else start)
    while words and words[-1].form in (".", "!", "。", "！", ";", ","):
        words.pop()

    forms = {word.form for word in words}
    voice = None if forms.isdisjoint(_PRONOUNS) else speaker
    terms = {w.key for w in words if w.kind != "grammar" and (len(w.key) > 1 or w.key.isalnum())}
    terms -= _NO_TERMS
    for run in _UNSPACED.findall(start):
        terms.update(run[at : at + 2] for at in range(len(run) - 1))
    passing = len(terms) < 1 or _is_passing(words, forms)
    clause = None
    parts: tuple[Clause, ...] = ()
    if not passing and len(words) <= CLAUSE_WORDS and "\n" not in text and len(text) <= READ_CHARS:
        person = Word("the user" if speaker == "user" else key_of(speaker), "name", speaker)
        if forms.isdisjoint(_ENDS):
            clause = canonical(parse(words, person))
            terms.update(word.key for word in clause.words if word.kind != "grammar")
            # "We use npm" and "we switched to pnpm" have no word in common.
            terms.update(f"~{family}" for family in families(clause.words))
        if "now" in forms:
            parts = _halves(words, person)
        if text.endswith("!") and not (clause and _is_substantial(clause)):
            passing, clause = True, None
    return Reading(
        terms=frozenset(terms),
        fingerprint=_fingerprint(text, voice),
        voice=voice,
        passing=passing,
        whole=len(text) <= READ_CHARS,
        negations=sum(word.form in _DENIALS or word.key in _NEGATIVES for word in words),
        marks=tuple(
            word
            for word in (clause.words if clause else words)
            if word.kind != "grammar" and (word.kind != "word" or word.capital)
        ),
        clause=clause,
        parts=parts,
    )


def _is_substantial(clause: Clause) -> bool:
    """Tells "never push to main!" from "keep going!" and "way to go, Jon!"."""
    exact = any(word.kind in ("number", "date", "code") for word in clause.words)
    return (
        exact
        or (bool(clause.verb) and len(clause.keys) + (clause.negated or not clause.modal) >= 2)
        or any(_UNSPACED.match(key) for key in clause.keys)
    )


def _halves(words: list[Word], person: Word) -> tuple[Clause, ...]:
    """As in "Tom left Siemens and now works at Bosch"."""
    breaks = [
        at
        for at, word in enumerate(words[:-1])
        if word.form in (";", ".", "—") or (word.form == "and" and words[at + 1].form == "now")
    ]
    if len(breaks) != 1 or breaks[0] == 0:
        return ()
    first, rest = parse(words[: breaks[0]], person), words[breaks[0] + 1 :]
    if words[breaks[0]].form == "and":
        subject = [word for p in first.phrases if p.role == SUBJECT for word in p.words]
        rest = (subject or split("we")) + rest
    return canonical(first), canonical(parse(rest, person))


def _is_passing(words: list[Word], forms: set[str]) -> bool:
    if "?" in forms or "？" in forms or words[0].form in known.CHATTER or "thanks" in forms:
        return True
    if words[0].form in ("what", "how", "why", "who", "is", "are", "does", "did", "that"):
        return True
    if words[0].form == "this" and words[1:2] and words[1].form in ("project", "repo", "codebase"):
        return False
    if words[0].form == "there":
        return False
    if words[0].form in known.POINTERS or words[0].form in ("his", "her", "their", "its"):
        return True
    addressed = "you" in forms or "your" in forms
    return addressed and forms.isdisjoint(("must", "should", "never", "always"))


def _fingerprint(text: str, voice: str | None) -> str:
    def folded(token: str) -> str:
        lower = token.lower()
        return token if lower != token and is_case_sensitive(token.strip(".,;:!?()\"'")) else lower

    # Indentation can change what code means.
    tokens = re.split(r"(\n[ \t]+)|\s+", text) if "\n " in text or "\n\t" in text else text.split()
    plain = " ".join(folded(token) for token in tokens if token).replace("’", "'")
    trimmed = plain.rstrip(".!。！;,… ")
    if plain.endswith((" .", " ..", "/.", "/..")):  # A path, as in "cd ..".
        trimmed = plain
    content = f"{voice or ''}\0{trimmed}".encode(errors="surrogatepass")
    return blake2b(content, digest_size=16).hexdigest()


def veto(a: Reading, b: Reading) -> str | None:
    """A difference that forbids a merge, whoever proposes it."""
    if a.fingerprint == b.fingerprint:
        return None
    if not (a.whole and b.whole):
        return "the texts are too long to compare"
    if _voices_differ(a, b):
        return "the speakers differ"
    for kind, reason in (
        ("date", "the dates differ"),
        ("number", "the numbers differ"),
        ("code", "the identifiers differ"),
    ):
        here, there = ([word.key for word in each.marks if word.kind == kind] for each in (a, b))
        if sorted(here) != sorted(there):
            amounts = [sorted(key.partition(" ")[0] for key in each) for each in (here, there)]
            return "the units differ" if kind == "number" and amounts[0] == amounts[1] else reason
    if _names_another(a, b) or _names_another(b, a):
        return "the names differ"
    if a.clause and b.clause:
        return _clause_veto(a.clause, b.clause)
    if a.negations != b.negations:
        return "one is negated"
    shared = {word.key for word in a.marks} & {word.key for word in b.marks}
    orders = [
        [w.key for w in each.marks if w.key in shared and w.kind != "word"] for each in (a, b)
    ]
    if list(dict.fromkeys(orders[0])) != list(dict.fromkeys(orders[1])):
        return "the roles differ"
    return "the subjects differ" if len(a.terms - b.terms) == len(b.terms - a.terms) == 1 else None


def _voices_differ(a: Reading, b: Reading) -> bool:
    return a.voice is not None and b.voice is not None and a.voice != b.voice


def _names_another(a: Reading, b: Reading) -> bool:
    """Stemming would make Jan and Jane, or William and Williams, one person."""
    for name in a.marks:
        if name.kind == "name":
            if name.key not in b.terms and name.form != b.voice:
                return True
            forms = {word.form for word in b.marks if word.key == name.key}
            if forms and name.form not in forms and not _is_variant(name.form, forms):
                return True
    return False


def _is_variant(form: str, others: set[str]) -> bool:
    """Such as Postgres and PostgreSQL, or PR and PRs."""
    abbreviation = len(form.removesuffix("s")) <= 3 and not re.search("[aeiouy].", form)
    return abbreviation or (form in known.SYNONYMS and not others.isdisjoint(known.SYNONYMS))


def _clause_veto(here: Clause, there: Clause) -> str | None:
    extra = [sum(w.form in _DENIALS for w in c.words) for c in (here, there)]
    if here.negated != there.negated or extra[0] != extra[1]:
        return "one is negated"
    is_crossed = here.verb != there.verb and here.verb in there.keys and there.verb in here.keys
    if is_crossed or roles_differ(here, there):
        return "the roles differ"
    for role in ("not", "without", "except", "before", "after", "from"):
        opposite = {"before": "after", "after": "before", "from": "to"}.get(role)
        for one, other in ((here, there), (there, here)):
            rivals = other.keys_in(opposite) if opposite else other.keys - other.keys_in(role)
            if one.keys_in(role) & rivals - other.keys_in(role):
                return "the roles differ"
    if here.verb != there.verb and _OPPOSITES.get(here.verb, "") == _OPPOSITES.get(there.verb):
        return "the actions differ"
    if here.past != there.past:
        return "the times differ"
    if {here.modal, there.modal} not in _SAME_FORCE and here.modal != there.modal:
        return "one is more certain or more binding"
    if (
        here.verb == there.verb
        and content(here) == content(there)
        and not is_paraphrase(here, there)
    ):
        return "the roles differ"
    lost = content(here).keys() - content(there).keys() - {here.verb}
    gained = content(there).keys() - content(here).keys() - {there.verb}
    if lost and gained and (len(lost) == len(gained) == 1 or here.verb == there.verb):
        return "the subjects differ"
    return None


def compare(older: Reading, newer: Reading) -> Verdict:
    """`older` and `newer` go by when things happened."""
    if older.passing or newer.passing:
        return Verdict("distinct", "one is conversation, not a statement")
    if _voices_differ(older, newer):
        return Verdict("distinct", "the speakers differ")
    first, second = older.clause, newer.clause
    if older.fingerprint == newer.fingerprint:
        if first and _is_relative(first):
            return Verdict("distinct", "each may tell of another occasion")
        return Verdict("same", "the wording is the same")
    if first is None:
        return _NO_EVIDENCE
    comparable = is_firm(first) and not _is_relative(first) and not _confuses(older, newer)
    if comparable and newer.parts and _ends_with_change(first, *newer.parts):
        return Verdict("update", "the newer one reports a change")
    if second is None:
        return _NO_EVIDENCE

    difference = veto(older, newer)
    if difference is None and is_paraphrase(first, second):
        if _is_relative(first):
            return Verdict("distinct", "each may tell of another occasion")
        return Verdict("same", "they say the same in other words")
    if comparable and is_firm(second):
        if reports_move(second, first):
            return Verdict("update", "the newer one reports a change")
        if reason := incompatibility(first, second):
            if second.changed:
                return Verdict("update", f"{reason}, and the newer one reports a change")
            return Verdict("conflict", reason)
        if not second.past and not second.changed and reports_move(first, second):
            return Verdict("conflict", "the older one reports a change that the newer one ignores")
    return Verdict("distinct", difference) if difference else _NO_EVIDENCE


def _ends_with_change(older: Clause, *parts: Clause) -> bool:
    if not all(map(is_firm, parts)) or any(_is_relative(part) for part in parts):
        return False
    # The last word counts: a first half that reports a move may be taken back by the second.
    last = parts[-1]
    return last.changed and incompatibility(older, last) is not None


def _is_relative(clause: Clause) -> bool:
    """It points at something outside itself: "it", "today", "last week"."""
    forms = {word.form for word in clause.words}
    return not forms.isdisjoint(known.POINTERS - {"there"} | {"last", "next", "again"})


def _confuses(a: Reading, b: Reading) -> bool:
    """Two different names share a stem."""
    return any(
        x.key == y.key and x.form != y.form and not _is_variant(x.form, {y.form})
        for x in a.marks
        for y in b.marks
        if "name" in (x.kind, y.kind)
    )
