"""A rules library in Markdown: its sections, and the stat blocks and spells among them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

from dreamledger.domain.ledger.errors import DreamledgerError, Refused, quoted
from dreamledger.domain.table import limits, notation
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    CONDITIONS,
    DAMAGE_TYPES,
    SKILLS,
    Ability,
    Attack,
    DamageType,
    Harm,
    Sheet,
    Use,
    modifier,
)
from dreamledger.domain.table.powers.stat_blocks import powers_in

_TYPES = "|".join(DAMAGE_TYPES)
_DICE = r"\d{1,3}d\d{1,3}(?: ?[+-] ?\d{1,3})?"
_SCORES = "strength|dexterity|constitution|intelligence|wisdom|charisma"
_STAT_PARTS = ("traits", "actions", "bonus actions", "reactions", "legendary actions")
_CREATURES = "aberration|beast|celestial|construct|dragon|elemental|fey|fiend|giant|humanoid"
_CREATURES += "|monstrosity|ooze|plant|undead"
_FIGURES = r"(?im)^\W*(?:AC|Armou?r Class)\W+\d.*\n(?:.*\n)?\W*(?:HP|Hit Points)\W+\d"


class Section(NamedTuple):
    """A stat block is one section, its traits and actions included."""

    file: str
    title: str
    markdown: str


def plain(markdown: str) -> str:
    """The words, a paragraph or a table row to a line."""
    text = re.sub(r"</t[dh]>\s*", " | ", markdown)
    text = re.sub(r"(?<!\s)\s*+<t[dh]\b[^<>]*>|</?(?:strong|em|b|i)>", "", text)
    text = re.sub(r"</?[a-z][^<>]*>", "\n", text).replace("−", "-").replace("–", "-")
    text = html.unescape(text)
    lines = (" ".join(re.sub(r"[*_]|^#+ ", "", line).split()) for line in text.splitlines())
    return "\n".join(line.removesuffix(" |") for line in lines if line.strip("| "))


class Rulebook:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files

    @cached_property
    def sections(self) -> list[Section]:
        found: list[Section] = []
        for file, text in self._files.items():
            preamble, *pieces = re.split(r"\n(?:> ?)?#{1,6} +(.*)", "\n" + text)
            found += [Section(file, file, preamble)] if preamble.strip() else []
            for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
                title = heading.strip(" #*_")
                if found and title.casefold() in _STAT_PARTS and _is_stat_block(found[-1]):
                    joined = f"{found[-1].markdown}\n{title}{body}"
                    found[-1] = found[-1]._replace(markdown=joined)
                elif body.strip():
                    found.append(Section(file, title, body))
        return found

    def _named(self, name: str) -> Iterator[Section]:
        wanted = notation.folded(name)
        return (each for each in self.sections if notation.folded(each.title) == wanted)

    def spell_names(self) -> list[str]:
        return [each.title for each in self.sections if _is_spell(each)]

    def monster_names(self) -> list[str]:
        return [each.title for each in self.sections if _is_stat_block(each)]

    def spell(self, name: str) -> tuple[str, str] | None:
        """Its name, and what it does in the vocabulary."""
        return next((_spell(each) for each in self._named(name) if _is_spell(each)), None)

    def monster(self, name: str) -> tuple[str, Sheet] | None:
        """One in another layout is refused, lest a built-in one of its name be taken for it."""
        if block := next(filter(_is_stat_block, self._named(name)), None):
            return block.title, _monster(block)
        for each in self._named(name):
            if re.search(_FIGURES, plain(each.markdown[:400])):
                raise _unreadable(each)
        return None


def _unreadable(section: Section) -> Refused:
    return Refused(
        "bad_stat_block",
        f"Cannot read the stat block of {quoted(section.title)} in {quoted(section.file)}. It needs"
        " the layout of SRD 5.2, with plain numbers for **AC** and **HP**, and each ability as"
        " `| STR | 14 | +2 | +2 |`. Or give its figures to table.add.",
    )


def _is_spell(section: Section) -> bool:
    start = section.markdown[:300]
    return "Casting Time" in start and _spell_level(start) is not None


def _spell_level(start: str) -> int | None:
    found = re.match(r"[\s*_]*(?:level (\d)|(\d)\w\w-level|\w+ cantrip)", start, re.I)
    return int(found[1] or found[2] or 0) if found else None


def _is_stat_block(section: Section) -> bool:
    start = section.markdown[:400]
    return ("HP" in start or "Hit Points" in start) and bool(
        re.search(
            r"\*(?:AC|Armor Class)[:*]+ \d[^\n]*\s+[- ]*\*+(?:Init.*\s+\W+)?H[\w ]+[:*]+ \d", start
        )
    )


def _spell(section: Section) -> tuple[str, str]:
    text = plain(section.markdown[: limits.ENTRY_CHARS]).lower()
    working = _working(text) if _line(text, "duration") == "instantaneous" else None
    return section.title, "; ".join([heading_of(section), *(working or ())])


def heading_of(section: Section) -> str:
    """A spell's level, its cost and how long it lasts."""
    text = plain(section.markdown[: limits.ENTRY_CHARS]).lower()
    casting, duration = (_line(text, label) for label in ("casting time", "duration"))
    said = [f"level {_spell_level(section.markdown[:300]) or 0}"]
    said += [it for it in ("bonus", "reaction") if casting.startswith(it)]
    said += ["concentration"] * ("concentration" in duration) + ["ritual"] * ("ritual" in casting)
    said += ["spares me"] * (_line(text, "range") == "self" and "saving throw" in text)
    for word, span in (
        ("takes", casting.partition(" or")[0]),
        ("lasts", re.sub(r"concentration,? |up to ", "", duration)),
    ):
        with suppress(DreamledgerError):
            said.append(f"{word} {notation.span_of(notation.seconds(span))}")
    return "; ".join(said)


def _line(text: str, label: str) -> str:
    found = re.search(rf"^(?:- )?{label}:? (.*)", text, re.M)
    return found[1].strip() if found else ""


def _working(text: str) -> list[str] | None:
    """Only a spell with one roll, and no more to it than code can see, is worked by code."""
    body, *higher = re.split(r"using a higher-level spell slot|cantrip upgrade", text, maxsplit=1)
    upgrade = "".join(higher)
    rolls = re.findall(_DICE, body)
    growth = re.search(r"increases by (\d{1,2})d(\d+) (?:for each|when you reach)", upgrade)
    riders = rf"\b({'|'.join(CONDITIONS)}) condition|\beach (ray|dart|beam)|temporary hit points"
    if len(rolls) != 1 or re.search(riders, body) or (upgrade and not growth):
        return None
    count, _, rest = rolls[0].replace(" ", "").partition("d")
    steps = "up" if "higher-level" in text else "tier"
    more = f"+{growth[1]}*{steps}" if growth else ""
    count = str(int(count) - int(growth[1])) if growth and steps == "tier" else count
    dice = f"{{{count}{more}}}d{rest}" + "+{mod}" * ("plus your spellcasting" in body)
    area = ["area"] * bool(re.search(r"each (creature|target)|creatures", body))
    roll = re.escape(rolls[0])
    if re.search(rf"regains? (a number of )?hit points equal to {roll}", body):
        return [f"heal {dice}", *area]
    harm = re.search(rf"(?:takes?|taking) {roll} ({_TYPES}) damage", body)
    saves = set(re.findall(rf"({_SCORES}) saving throw", body))
    attack = re.search(r"(melee|ranged) spell attack", body)
    if not harm or len(saves) + bool(attack) != 1:
        return None
    if attack:
        return None if "on a miss" in body else [f"{attack[1]} attack", f"{dice} {harm[1]}"]
    half = ["half"] * bool(re.search(r"half (as much|the) damage", body))
    return [f"save {saves.pop()[:3]}", f"{dice} {harm[1]}", *half, *area]


def _monster(section: Section) -> Sheet:
    text = plain(section.markdown[: limits.ENTRY_CHARS])
    text = re.sub(r"(?:Weapon|Spell) Attack:", "Attack Roll:", text)  # As earlier rules have it.
    low = text.lower()

    def number(pattern: str) -> int | None:
        found = re.search(pattern, low, re.M)
        return int(found[1]) if found else None

    def listed(label: str) -> list[str]:
        return [word.strip() for word in re.split("[,;]", _line(low, f"(?:damage )?{label}"))]

    def types(label: str) -> tuple[DamageType, ...]:
        return tuple(type for type in DAMAGE_TYPES if type in listed(label))

    row = r"\b(str|dex|con|int|wis|cha)[ |]+(\d{1,2})[ |]+[+-]?\d+[ |]+([+-]?\d{1,2})"
    scores = {name: (int(score), int(save)) for name, score, save in re.findall(row, low)}
    # A summoned creature has a formula or a choice for these, whose first number is not the answer.
    ac = number(r"^(?:- )?(?:ac|armor class):? (\d{1,2})\b(?! ?\+)")
    hp = number(r"^(?:- )?(?:hp|hit points):? (\d{1,6})\b(?! ?\+|.*, \d)")
    if len(scores) < len(ABILITIES) or ac is None or not hp:
        raise _unreadable(section)
    trained = dict(re.findall(r"([a-z][a-z ]*) ([+-]\d{1,2})", _line(low, "skills")))
    skills = {skill: trained.get(skill.replace("_", " ")) for skill in SKILLS}
    caster = re.search(rf"using ({_SCORES}) as the spellcasting ability", low)
    daily = re.findall(r"^([^.(\n]{1,60}) \((\d{1,2})/Day", text, re.M)
    innate = [
        (count, notation.handle(name))
        for count, names in re.findall(r"(?:At Will|([1-9])/Day(?: Each)?): (.*)", text)
        for name in re.sub(r"\([^()]*\)", "", names).split(",")
        if name.strip()
    ]
    daily += [(name, count) for count, name in innate if count]
    powers = dict(powers_in(text))
    recharging = {name: Use(1, "short") for name, it in powers.items() if "recharge" in it}
    recharging |= {
        notation.handle(it): Use(1, "short")
        for it in re.findall(r"(?m)^([^.(\n]{1,60}) \(Recharges? after", text)
    }
    type = re.search(rf"\b({_CREATURES})", low[:120])
    return Sheet(
        "monster",
        hp,
        ac,
        {ability: scores[ability][0] for ability in ABILITIES},
        proficiency=number(r"\bpb \+(\d)") or 2,
        initiative=number(r"\binitiative:? ([+-]\d{1,2})"),
        saves={a: scores[a][1] for a in ABILITIES if scores[a][1] != modifier(scores[a][0])},
        skills={skill: int(bonus) for skill, bonus in skills.items() if bonus},
        resistances=types("resistances"),
        vulnerabilities=types("vulnerabilities"),
        immunities=types("immunities"),
        condition_immunities=tuple(each for each in CONDITIONS if each in listed("immunities")),
        attacks=dict(_attacks(text)),
        casts_with=cast(Ability, caster[1][:3]) if caster else None,
        at_will=tuple(name for count, name in innate if not count),
        uses={notation.handle(name): Use(int(count), "long") for name, count in daily} | recharging,
        type=type[1] if type else None,
        powers=powers,
        xp=int(worth[1].replace(",", ""))
        if (worth := re.search(r"\(xp (\d[\d,]{0,7})", low))
        else 0,
    )


def _attacks(text: str) -> Iterator[tuple[str, Attack]]:
    """Damage that hangs on a condition, such as having advantage, is left for `extra`."""
    line = (
        r"^([^.(\n]{1,60})(?: \([^)\n]*\))?\. (melee or ranged|melee|ranged) attack roll: "
        r"([+-]\d{1,2}).*?hit: (.*)"
    )
    harm = rf"(\d{{1,4}})(?: \(({_DICE})\))? ({_TYPES}) damage"
    for name, reach, bonus, hit in re.findall(line, text, re.M | re.I):
        if first := re.match(rf"{harm}(?: plus {harm}(?! if))?", hit.lower()):
            parts = (first.groups()[:3], first.groups()[3:])
            damage: list[Harm] = []
            for fixed, rolled, type in parts:
                damage += notation.harms(f"{rolled or fixed} {type}") if fixed else ()
            ranged = reach.lower() == "ranged"
            yield notation.handle(name), Attack(int(bonus), tuple(damage), ranged)
