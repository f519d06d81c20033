"""What sort of thing a value is, and so whether another can take its place."""

from __future__ import annotations

from collections.abc import Sequence
from math import isclose

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.dream.language.clauses import SUBJECT, Clause
from dreamledger.domain.dream.language.words import Word, key_of, keys
from dreamledger.domain.language.vocabulary import listed

Value = Sequence[Word]

_RIVALS = {key_of(word): group for word, group in known.RIVALS.items()}
_QUALITIES = listed("""
    slow fast large small old new good bad great fine down up empty full busy long short ready
    stable flaky tall kind young rich poor wise huge nice secure strict simple hard easy big sick
    clean dirty stale live free cheap remote local final correct wrong weak strong secret healthy
""").union(known.COMPLEMENTS, known.COMPLEMENTS.values())
_COMPLETE = listed("python json english marketing arm morning lawful red north elf wizard")
"""Families so well listed that an unknown name is more likely something else."""
_COUNTRIES = keys("""
    germany france spain portugal italy england scotland ireland uk usa america canada mexico brazil
    japan china india australia sweden norway denmark finland poland netherlands switzerland austria
    europe asia africa eu california texas
""")


def keys_of(value: Value) -> frozenset[str]:
    return frozenset(word.key for word in value)


def is_amount(word: Word) -> bool:
    return word.kind in ("number", "date")


def is_named(value: Value) -> bool:
    last = value[-1]
    if last.kind == "number":
        return len(value) > 1 and is_named(value[:-1])
    return (last.kind in ("name", "code") or last.key in _RIVALS) and last.form[-4:] != "ized"


def is_label(value: Value) -> bool:
    """In "the branch is main" there is a value; "the branch is stable" only describes it."""
    endings = ("ful", "ous", "able", "ible", "ive", "less", "ed")
    return (
        len(value) == 1
        and value[0].kind == "word"
        and value[0].form not in _QUALITIES
        and not value[0].form.endswith(endings)
    )


def is_about_attribute(clause: Clause) -> bool:
    """The subject is something of which there is one: the default branch, the capital."""
    subject = next((phrase for phrase in clause.phrases if phrase.role == SUBJECT), None)
    if subject is None or subject.determiner == "a":
        return False
    head = subject.words[-1]
    if head.form.endswith("s") and not head.form.endswith(("ss", "us")):
        return False
    return head.key in keys(known.ATTRIBUTES) or bool(subject.keys & keys("default favorite"))


def families(value: Value) -> set[str]:
    """The sets of alternatives that the value belongs to, each known by its first member."""
    return {_RIVALS[key] for word in value if (key := key_of(word.form.lower())) in _RIVALS}


def are_rivals(old: Value, new: Value) -> bool:
    bare = all(word.kind != "word" or word.key in _RIVALS for word in (*old, *new))
    return bare and bool(families(old) & families(new))


def may_be_alike(old: Value, new: Value) -> bool:
    """Running on Linux rules out neither AWS nor Mondays, and Germany does not rule out Berlin."""
    for test in (lambda word: word.kind == "date", lambda word: word.key in _COUNTRIES):
        if any(map(test, old)) != any(map(test, new)):
            return False
    if is_amount(old[0]) != is_amount(new[0]):
        return False
    if (families(old) | families(new)) & _COMPLETE:
        return are_rivals(old, new)
    return not (families(old) and families(new)) or are_rivals(old, new)


def dimension(word: Word) -> str:
    if word.kind == "date":
        return "clock" if ":" in word.key else "weekday" if word.key.endswith("day") else "date"
    if word.kind != "number":
        return "time"
    unit = word.key.partition(" ")[2]
    return known.SCALES[unit][0] if unit in known.SCALES else unit


def is_same_amount(a: Word, b: Word) -> bool:
    """Such as 60 s and 1 min, Python 3 and 3.12, or a date with and without its year."""
    short, long = sorted((a.key, b.key), key=len)
    if long == short or long.startswith(short + ".") or long.endswith("-" + short):
        return True
    sizes = {}
    for word in (a, b):
        amount, _, unit = word.key.partition(" ") if word.kind == "number" else ("1", "", word.form)
        unit = known.UNITS.get(unit, unit)
        if unit in known.SCALES:
            sizes[unit] = float(amount) * known.SCALES[unit][1]
    return len(sizes) == 2 and isclose(min(sizes.values()), max(sizes.values()), rel_tol=0.03)
