"""A master from an actor of Foundry's dnd5e system. Its advancements say when each thing came."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from dreamledger.adapters.table import sheet_values as read
from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.table.characters.classes import CLASSES, INCREASE, subclass_named
from dreamledger.domain.table.characters.masters import Gain, KnownSpell, Master
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    DAMAGE_TYPES,
    SKILLS,
    Ability,
    ClassName,
    Recharge,
    Skill,
    Use,
)

Node = dict[str, Any]
When = tuple[int | None, ClassName | None]
"""A level, and the class that it is a level of."""

_CODES = "acr ani arc ath dec his ins itm inv med nat prc prf per rel slt ste sur"
_SKILLS: dict[str, Skill] = dict(zip(_CODES.split(), SKILLS, strict=True))
_GEAR = ("weapon", "equipment", "consumable", "tool")


def _at(node: Any, *path: str) -> Any:
    for step in path:
        node = node.get(step) if isinstance(node, dict) else None
    return node


def _map(node: Any, *path: str) -> Node:
    found = _at(node, *path)
    return found if isinstance(found, dict) else {}


def _all(node: Any, *path: str) -> list[Any]:
    """Foundry has kept collections as lists in some versions, and by id in others."""
    found = _at(node, *path)
    found = list(found.values()) if isinstance(found, dict) else found
    read.bounded(found if isinstance(found, list) else (), "entries in one list")
    return found if isinstance(found, list) else []


def _word(node: Any, *path: str) -> str:
    found = _at(node, *path)
    return str(found) if isinstance(found, str | int | float) else ""


def _level(value: Any) -> int:
    return read.number(value or 0, "An advancement's level", 0, 20)


def master(actor: Node) -> Master:
    if _word(actor, "type").casefold() not in ("character", ""):
        raise read.bad(f"It is a Foundry {quoted(_word(actor, 'type'))}, and not a character.")
    items = _Items(actor)
    abilities = {
        each: read.number(_at(actor, "system", "abilities", each, "value"), each, 1, 30)
        for each in ABILITIES
    }
    gains = [gain for item in items.all for gain in items.gains(item)]
    dated = {skill for gain in gains for skill in gain.skills}
    expert = {skill for gain in gains for skill in gain.expertise}
    ranks = {skill: _word(actor, "system", "skills", c, "value") for c, skill in _SKILLS.items()}
    if skills := tuple(s for s, rank in ranks.items() if rank in ("1", "2") and s not in dated):
        gains.append(Gain("Skills", 1, skills=skills))
    if skills := tuple(s for s, rank in ranks.items() if rank == "2" and s not in expert):
        gains.append(read.undated_expertise(skills, items.classes))
    earned = {type for gain in gains for type in gain.resistances}
    resists = _all(actor, "system", "traits", "dr", "value")
    return Master(
        read.name(actor.get("name"), "name"),
        items.classes,
        abilities,
        {
            name: subclass_named(name, _name(item))
            for item in items.of("subclass")
            if (name := items.class_of(item))
        },
        species=next(map(_name, items.of("race")), None),
        gains=tuple(gains),
        spells=tuple(items.spells()),
        hit_point_rolls=items.hit_point_rolls(),
        resistances=tuple(t for t in DAMAGE_TYPES if t in resists and t not in earned),
        gear=tuple(dict.fromkeys(_name(item) for kind in _GEAR for item in items.of(kind))),
    )


def _name(item: Node) -> str:
    return read.name(item.get("name"), "An item's name")


class _Items:
    def __init__(self, actor: Node) -> None:
        self.all: list[Node] = [item for item in _all(actor, "items") if isinstance(item, dict)]
        first = _word(actor, "system", "details", "originalClass")
        self.classes: dict[ClassName, int] = {}
        for item in sorted(self.of("class"), key=lambda each: _word(each, "_id") != first):
            level = read.number(_at(item, "system", "levels"), f"The {_name(item)} level", 1, 20)
            self.classes[self._class_named(item)] = level
        if not self.classes:
            raise read.bad("The actor has no class among its items.")
        read.total_level(self.classes)
        self._granted: dict[str, tuple[Node, int]] = {}
        self._chosen_feats: set[str] = set()
        for item in self.all:
            for step in _all(item, "system", "advancement"):
                self._note_grants(item, step)

    def of(self, kind: str) -> list[Node]:
        return [item for item in self.all if item.get("type") == kind]

    def _class_named(self, item: Node) -> ClassName:
        identifier = _word(item, "system", "identifier")
        return read.one_of(identifier if identifier in CLASSES else _name(item), "class", CLASSES)

    def class_of(self, item: Node) -> ClassName | None:
        if item.get("type") == "class":
            return self._class_named(item)
        if item.get("type") != "subclass":
            return None
        owner = _word(item, "system", "classIdentifier")
        return next((name for name in self.classes if name == owner), next(iter(self.classes)))

    def _note_grants(self, item: Node, step: Any) -> None:
        added, feats = _map(step, "value", "added"), _map(step, "value", "feat")
        if _word(step, "type") == "ItemChoice":
            for level in added:
                self._granted |= dict.fromkeys(_map(added, level), (item, _level(level)))
        elif added or feats:
            self._granted |= dict.fromkeys(added | feats, (item, _level(_at(step, "level"))))
            self._chosen_feats.update(feats)

    def _within(self, item: Node, level: int, depth: int = 0) -> When:
        """When the step of an item's advancement that stands at `level` was taken."""
        if item.get("type") in ("class", "subclass", "race", "background"):
            return max(level, 3 if item["type"] == "subclass" else 1), self.class_of(item)
        taken, of = self.when(item, depth + 1)
        return (level, None) if taken is not None and level > taken else (taken, of)

    def when(self, item: Node, depth: int = 0) -> When:
        if depth < 8 and (source := self._granted.get(_word(item, "_id"))):
            return self._within(*source, depth)
        # A feat's prerequisite is the earliest it could be taken; anything else's is when it came.
        level = _at(item, "system", "prerequisites", "level")
        if level and _word(item, "system", "type", "value") != "feat":
            return _level(level) or None, None
        return None, None

    def gains(self, item: Node) -> Iterator[Gain]:
        is_feature = item.get("type") == "feat"
        if is_feature and not _at(item, "flags", "dnd5e", "cachedFor"):
            chosen = _word(item, "_id") in self._chosen_feats
            yield Gain(_name(item), *self.when(item), feat=chosen, **_uses(item))
        for step in _all(item, "system", "advancement"):
            level, of = self._within(item, _level(_at(step, "level")))
            given = _map(step, "value", "assignments")
            rises: dict[Ability, int] = {
                each: read.number(given[each] or 0, f"The increase to {each}", -10, 10)
                for each in ABILITIES
                if each in given
            }
            if any(rises.values()):
                name = _name(item) if is_feature else INCREASE
                yield Gain(name, level, of, abilities={a: by for a, by in rises.items() if by})
            traits = _all(step, "value", "chosen")
            skills = tuple(skill for code, skill in _SKILLS.items() if f"skills:{code}" in traits)
            resists = tuple(type for type in DAMAGE_TYPES if f"dr:{type}" in traits)
            if skills or resists:
                expert = _word(step, "configuration", "mode") in ("expertise", "forcedExpertise")
                yield Gain(
                    _name(item),
                    level,
                    of,
                    resistances=resists,
                    skills=() if expert else skills,
                    expertise=skills if expert else (),
                )

    def spells(self) -> Iterator[KnownSpell]:
        """Prepared ones first. Those that are cast from an item go with the item."""

        def unprepared(item: Node) -> bool:
            marks = (
                _word(item, "system", "prepared"),
                _word(item, "system", "preparation", "prepared"),
            )
            return not {"1", "2", "true", "True"}.intersection(marks)

        for item in sorted(self.of("spell"), key=unprepared):
            if not _at(item, "flags", "dnd5e", "cachedFor"):
                level = read.number(_at(item, "system", "level"), f"{_name(item)}'s level", 0, 9)
                yield KnownSpell(_name(item), level, *self.when(item))

    def hit_point_rolls(self) -> dict[ClassName, dict[int, int]]:
        found: dict[ClassName, dict[int, int]] = {}
        for item in self.of("class"):
            name = self._class_named(item)
            die = CLASSES[name].hit_die
            for step in _all(item, "system", "advancement"):
                for level, face in _map(step, "value").items():
                    if _word(step, "type") == "HitPoints" and face not in ("avg", None):
                        face = read.number(die if face == "max" else face, "A Hit Die roll", 1, die)
                        found.setdefault(name, {})[_level(level)] = face
        return found


def _uses(item: Node) -> dict[str, Any]:
    """Only a plain number or the proficiency bonus. The class tables give the classes' own."""
    most = _word(item, "system", "uses", "max")
    periods = {_word(each, "period") for each in _all(item, "system", "uses", "recovery")}
    periods.add(_word(item, "system", "uses", "per"))
    is_number = most.isascii() and most.isdigit() and 0 < len(most) < 5 and int(most) > 0
    if not periods & {"sr", "lr", "day"} or not (is_number or most == "@prof"):
        return {}
    recharge: Recharge = "short" if "sr" in periods else "long"
    return {
        "use": Use(int(most) if is_number else 1, recharge),
        "use_per_proficiency": not is_number,
    }
