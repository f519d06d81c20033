"""Rewrites that bring different ways of saying one thing to the same clause."""

from __future__ import annotations

from msgspec.structs import replace

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.clauses import OBJECT, SUBJECT, Clause, Phrase
from dreamledger.domain.dream.language.words import Word, key_of, keys

_COMPLEMENTS = {key_of(word): key_of(denied) for word, denied in known.COMPLEMENTS.items()}
_AGENTS = {key_of(noun): key_of(verb) for noun, verb in known.AGENT_NOUNS.items()}
_HOLDERS = {"project": "project", "repo": "project", key_of("codebase"): "project", "team": "team"}


def canonical(clause: Clause) -> Clause:
    for rewrite in (
        _with_place_as_owner,
        _with_purpose_as_verb,
        _with_default_as_noun,
        _without_holder,
        _with_plain_polarity,
        _with_agent_as_verb,
    ):
        clause = rewrite(clause)
    return clause


def _without_holder(clause: Clause) -> Clause:
    holder, phrases = "", []
    for phrase in clause.phrases:
        first = phrase.words[0]
        if first.form == "this" and phrase.words[1:] and phrase.words[1].key in _HOLDERS:
            phrase = replace(phrase, words=phrase.words[1:])
            first = phrase.words[0]
        alone = len(phrase.words) == 1
        theme = OBJECT if clause.inverted and not clause.keys_in(SUBJECT) else SUBJECT
        places = (SUBJECT, theme, "for", "in") if alone else (SUBJECT, OBJECT)
        numbered = not alone and (phrase.words[1].kind != "word" or phrase.words[1].key in _AGENTS)
        if (
            first.key in _HOLDERS
            and first.form[-1] != "s"
            and phrase.role in places
            and not numbered
        ):
            holder = _HOLDERS[first.key]
            phrase = replace(phrase, words=phrase.words[1:])
        if phrase.words:
            phrases.append(phrase)
    return replace(clause, phrases=tuple(phrases), holder=holder)


def _with_place_as_owner(clause: Clause) -> Clause:
    """Reads "there are three replicas in production" as "production has three replicas"."""
    roles = [phrase.role for phrase in clause.phrases]
    if clause.verb != "be" or roles not in ([SUBJECT, OBJECT, "in"], [SUBJECT, OBJECT, "on"]):
        return clause
    there, thing, place = clause.phrases
    if there.keys != {key_of("there")}:
        return clause
    return replace(clause, verb="have", phrases=(replace(place, role=SUBJECT), thing))


def _with_purpose_as_verb(clause: Clause) -> Clause:
    """Reads "we use bcrypt to hash passwords" as "we hash passwords with bcrypt"."""
    if clause.verb != "use" or [p.role for p in clause.phrases[-2:]] != [OBJECT, "to"]:
        return clause
    *rest, tool, purpose = clause.phrases
    if len(purpose.words) < 2 or purpose.words[0].kind != "word" or purpose.determiner == "a":
        return clause
    phrases = (*rest, Phrase(OBJECT, purpose.words[1:]), replace(tool, role="with"))
    return replace(clause, verb=purpose.words[0].key, phrases=phrases, inverted=True)


def _with_default_as_noun(clause: Clause) -> Clause:
    """Reads "the size defaults to 50" as "the default size is 50"."""
    if clause.verb != "default" or [phrase.role for phrase in clause.phrases] != [SUBJECT, "to"]:
        return clause
    setting, value = clause.phrases
    setting = replace(setting, words=(Word("default", "word", "default"), *setting.words))
    return replace(clause, verb="be", phrases=(setting, replace(value, role=OBJECT)))


def _with_plain_polarity(clause: Clause) -> Clause:
    """Reads "has no", "is disabled" and "is off" as negations."""
    verb, negated, phrases = clause.verb, clause.negated, []
    for phrase in clause.phrases:
        first = phrase.words[0]
        if first.key == "no" and phrase.role in (SUBJECT, OBJECT) and len(phrase.words) > 1:
            negated, phrase = not negated, replace(phrase, words=phrase.words[1:])
        elif verb == "be" and phrase.role == OBJECT and len(phrase.words) == 1:
            if first.form in ("on", "off", "optional", "mandatory"):
                verb = key_of("enable" if first.form in ("on", "off") else "require")
                negated ^= first.form in ("off", "optional")
                rest = [p for p in clause.phrases if p is not phrase]
                rest = [replace(p, role=OBJECT) if p.role == SUBJECT else p for p in rest]
                return replace(clause, verb=verb, negated=negated, phrases=tuple(rest))
            if first.key in _COMPLEMENTS:
                plain = _COMPLEMENTS[first.key]
                negated, phrase = not negated, replace(phrase, words=(Word(plain, "word", plain),))
        phrases.append(phrase)
    if verb in _COMPLEMENTS:
        verb, negated = _COMPLEMENTS[verb], not negated
    if verb == "avoid" and clause.modal:
        verb, negated = "use", not negated
    return replace(clause, verb=verb, negated=negated, phrases=tuple(phrases))


def _with_agent_as_verb(clause: Clause) -> Clause:
    """Reads "the owner of billing is Ana" as "Ana owns billing"."""
    if clause.verb != "be" or [phrase.role for phrase in clause.phrases] != [SUBJECT, OBJECT]:
        return clause
    for office, holder in (clause.phrases, clause.phrases[::-1]):
        verb = _AGENTS.get(office.words[-1].key)
        tool = not office.keys.isdisjoint(keys("package password window secret"))
        if verb and len(office.words) > 1 and office.determiner != "a" and not tool:
            phrases = (replace(holder, role=SUBJECT), Phrase(OBJECT, office.words[:-1], "the"))
            return replace(clause, verb=verb, phrases=phrases, inverted=True)
    return clause
