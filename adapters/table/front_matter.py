"""A master from the front matter of a Markdown sheet. docs/rules.md gives the fields."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from dreamledger.adapters.table import sheet_values as read
from dreamledger.adapters.table.sheet_values import bad
from dreamledger.domain.ledger.errors import did_you_mean, quoted
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.classes import CLASSES, INCREASE, subclass_named
from dreamledger.domain.table.characters.masters import Gain, KnownSpell, Master
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    DAMAGE_TYPES,
    SKILLS,
    Ability,
    ClassName,
)

_FIELDS = {
    "name": (),
    "level": (),
    "order": (),
    "feats": (),
    "skills": (),
    "expertise": (),
    "spells": (),
    "cantrips": (),
    "resistances": (),
    "hit_point_rolls": (),
    "class": ("classes",),
    "subclass": ("subclasses",),
    "species": ("race",),
    "abilities": ("ability_scores", "scores", "stats"),
    "increases": ("asi", "asis", "ability_increases", "ability_score_improvements"),
    "features": (),
    "boons": ("homebrew",),
    "gear": ("equipment", "inventory", "items"),
}
_SPELLINGS = {each: field for field, others in _FIELDS.items() for each in (field, *others)}


def master(data: dict[str, Any]) -> Master:
    given = _fields(data)
    classes = _classes(given)
    scores = given.get("abilities") or {word: data[word] for word in data if read.ability(word)}
    abilities = _abilities(scores, "abilities", 1, 30)
    if missing := [ability for ability in ABILITIES if ability not in abilities]:
        raise bad(f"abilities lacks {', '.join(missing)}. Give all six, as they stand now.")
    order = tuple(read.one_of(each, "order", CLASSES) for each in _listed(given.get("order")))
    if order and Counter(order) != Counter(classes):
        raise bad("order must give the class of each level, as many of each as the character has.")
    gains = [
        *_increases(given.get("increases")),
        *_gains(given.get("feats"), feat=True),
        *_gains(given.get("features"), feat=False),
        *_gains(given.get("boons"), feat=False),
    ]
    for gain in gains:
        if (gain.level or 0) > (classes.get(gain.of, 0) if gain.of else sum(classes.values())):
            raise bad(f"{quoted(gain.name)} is at level {gain.level}, past the character's own.")
    skills, expertise = (
        tuple(read.one_of(each, field, SKILLS) for each in _listed(given.get(field)))
        for field in ("skills", "expertise")
    )
    gains += [Gain("Skills", 1, skills=skills)] if skills else []
    gains += [read.undated_expertise(expertise, classes)] if expertise else []
    cantrips = [KnownSpell(read.name(it, "A cantrip"), 0) for it in _listed(given.get("cantrips"))]
    resistances = _listed(given.get("resistances"))
    return Master(
        read.name(given.get("name"), "name"),
        {name: classes[name] for name in dict.fromkeys(order or classes)},
        abilities,
        _subclasses(given.get("subclass"), classes),
        order,
        read.name(given["species"], "species") if "species" in given else None,
        tuple(gains),
        (*cantrips, *_spells(given.get("spells"))),
        _rolls(given.get("hit_point_rolls"), classes),
        tuple(read.one_of(each, "resistances", DAMAGE_TYPES) for each in resistances),
        tuple(_entry(each, "An item")[0] for each in _listed(given.get("gear"))),
    )


def _fields(data: dict[str, Any]) -> dict[str, Any]:
    """Fields of the user's own are left alone, unless they look like a slip for one of ours."""
    given: dict[str, Any] = {}
    for word, value in data.items():
        field = _SPELLINGS.get(read.key(word))
        if field in given:
            raise bad(f"{quoted(word)} repeats the field {field}.")
        if field is None and get_close_matches(read.key(word)[:50], _SPELLINGS, 1, 0.86):
            raise bad(f"There is no field {quoted(word)}.{did_you_mean(word, _SPELLINGS)}")
        if field and value is not None:
            given[field] = value
    return given


def _listed(value: Any) -> list[Any]:
    """A list, a mapping as its pairs, or words with commas between them."""
    if isinstance(value, dict):
        value = [{key: each} for key, each in value.items()]
    elif not isinstance(value, list):
        value = [] if value is None else re.split(r",(?![^()]*\))", str(value))
    read.bounded(value, "entries in one field")
    return [each for each in value if each is not None and each != ""]


def _classes(given: dict[str, Any]) -> dict[ClassName, int]:
    value, found = given.get("class"), dict[ClassName, int]()
    if value is None:
        raise bad("It needs a class, such as 'class: druid' with 'level: 17'.")
    entries = _listed(value.replace("/", ",") if isinstance(value, str) else value)
    for entry in entries:
        if isinstance(entry, str) and (both := re.fullmatch(r"\s*(\D+?)\s*(\d+)\s*", entry)):
            entry = {both[1]: both[2]}
        name, fields = _entry(entry, "A class")
        level = fields.get("level", given.get("level") if len(entries) == 1 else None)
        found[read.one_of(name, "class", CLASSES)] = read.number(level, f"The {name} level", 1, 20)
    level = read.total_level(found)
    if "level" in given and read.number(given["level"], "level", 1, 20) != level:
        raise bad(f"level is {given['level']}, but the classes add up to {level}.")
    return found


def _subclasses(value: Any, classes: dict[ClassName, int]) -> dict[ClassName, str]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        grown = [name for name, level in classes.items() if level >= 3] or list(classes)
        if len(grown) > 1:
            raise bad("Say whose each subclass is, as in 'subclass: {paladin: Oath of Devotion}'.")
        value = {grown[0]: value}
    named = {read.one_of(name, "subclass", classes): each for name, each in value.items()}
    return {name: subclass_named(name, read.name(it, "subclass")) for name, it in named.items()}


def _abilities(value: Any, what: str, low: int, high: int) -> dict[Ability, int]:
    if isinstance(value, str):
        forms = (r"([a-z]+)[ :]*([+-]?\d+)", r"([+-]?\d+) *(?:to )?([a-z]+)")
        backwards = bool(re.match(r"\s*[+\d-]", value))
        pairs = re.findall(forms[backwards], value, re.I)
        value = dict(pair[::-1] if backwards else pair for pair in pairs)
    if not isinstance(value, dict):
        raise bad(f"{what} must give scores by name, such as {{wis: 2}}.")
    found = {}
    for word, score in value.items():
        if (ability := read.ability(word)) is None:
            raise bad(
                f"{what} has {quoted(word)}, which is no ability. Use {', '.join(ABILITIES)}."
            )
        found[ability] = read.number(score, f"{ability} in {what}", low, high)
    return found


def _entry(entry: Any, what: str) -> tuple[str, dict[str, Any]]:
    """`Name`, `Name (level 7)`, `{Name: 7}`, `{Name: {level: 7}}` or `{name: Name, level: 7}`."""
    if not isinstance(entry, dict):
        name = read.name(entry, what)
        dated = re.fullmatch(r"(.+?) ?\((?:at )?(?:level|lvl|l)\.? ?(\d+)\)", name, re.I)
        return (dated[1], {"level": dated[2]}) if dated else (name, {})
    fields = {read.key(word): value for word, value in entry.items()}
    if "name" in fields or len(entry) != 1:
        return read.name(fields.get("name"), what), fields
    [(name, rest)] = entry.items()
    rest = rest if isinstance(rest, dict) else {"level": rest}
    return read.name(name, what), {read.key(word): value for word, value in rest.items()}


def _gain(name: str, fields: dict[str, Any], feat: bool) -> Gain:
    level, of, uses = map(fields.get, ("level", "class", "uses"))
    rises = fields.get("increase") or {w: it for w, it in fields.items() if read.ability(w)}
    return Gain(
        name,
        None if level is None else read.number(level, f"The level of {quoted(name)}", 1, 20),
        None if of is None else read.one_of(of, f"The class of {quoted(name)}", CLASSES),
        feat,
        _abilities(rises, quoted(name), 1, 10),
        use=None if uses is None else notation.use(name, read.name(uses, "uses")),
    )


def _gains(value: Any, feat: bool) -> Iterator[Gain]:
    for entry in _listed(value):
        yield _gain(*_entry(entry, "A feat" if feat else "A feature"), feat)


def _increases(value: Any) -> Iterator[Gain]:
    """`{level: 4, wis: 2}`, `{4: {wis: 2}}`, `{4: wis +2}` or `{level: 8, feat: Grappler}`."""
    for entry in _listed(value):
        fields = {"increase": entry}
        if isinstance(entry, dict):
            fields = {read.key(word): each for word, each in entry.items()}
            if len(fields) == 1 and (level := next(iter(fields))).isdigit():
                fields = {"level": level, "increase": fields[level]}
        feat = fields.get("feat")
        gain = _gain(read.name(feat, "feat") if feat else INCREASE, fields, bool(feat))
        if not gain.abilities and not feat:
            raise bad("Each of increases needs scores or a feat, as in {level: 4, wis: 2}.")
        yield gain


def _spells(value: Any) -> Iterator[KnownSpell]:
    """Lists under their spell level, or entries that each give one."""
    for entry in _listed(value):
        name, fields = _entry(entry, "A spell")
        heading = re.fullmatch(r"(?:level ?)?(\d)(?:st|nd|rd|th)?|cantrips?", name, re.I)
        if heading and isinstance(entry, dict):
            for each in _listed(next(iter(entry.values()))):
                yield KnownSpell(read.name(each, "A spell"), int(heading[1] or 0))
            continue
        level, granted = fields.get("level"), fields.get("granted")
        yield KnownSpell(
            name,
            None if level is None else read.number(level, f"The level of {quoted(name)}", 0, 9),
            None if granted is None else read.number(granted, f"granted of {quoted(name)}", 1, 20),
        )


def _rolls(value: Any, classes: dict[ClassName, int]) -> dict[ClassName, dict[int, int]]:
    """The Hit Die's face at each level of a class, from its first."""
    if not isinstance(value, dict):
        value = {next(iter(classes)): value} if value else {}
    named = {read.one_of(name, "hit_point_rolls", classes): each for name, each in value.items()}
    return {
        name: {
            level: read.number(face, f"The {name}'s Hit Die roll", 1, CLASSES[name].hit_die)
            for level, face in enumerate(_listed(faces), 1)
        }
        for name, faces in named.items()
    }
