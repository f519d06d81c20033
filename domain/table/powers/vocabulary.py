"""The one vocabulary of spells, features and a monster's actions. docs/rules.md describes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from math import prod
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.table import limits, notation
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    CONDITIONS,
    DAMAGE_TYPES,
    SKILLS,
    STABLE,
    Ability,
    Cost,
    Effect,
    Harm,
)
from dreamledger.domain.table.dice import expressions

NAMES = ("slot", "up", "tier", "mod", "level", "pb", "amount", *ABILITIES)
"""What a formula in braces may use."""

_WORDS_OR_NAMES = r"(?i)\b(casts|costs|gives|improves|prepares|restores|while)( [^;|}]*)|(\w+)"


class Power(Struct, kw_only=True):
    level: int = 0
    cost: Cost = "action"
    casting: int = 0
    concentration: bool = False
    ritual: bool = False
    lasts: int | None = None
    costs: str | None = None
    price: int = 1
    recharge: int = 0
    again: Cost | None = None
    always: bool = False
    casts: list[str] = field(default_factory=list)
    at: int = 0
    attacks: int = 0
    """How many attacks its owner's action has."""
    actions: int = 0
    """How many more actions it gives this turn."""
    targets: int = 1
    """0 for everyone in an area."""
    on_self: bool = False
    only: list[str] = field(default_factory=list)
    spares: list[str] = field(default_factory=list)
    rays: int = 1
    attack: str | None = None
    save: Ability | None = None
    dc: int | None = None
    after_a_hit: bool = False
    damage: tuple[Harm, ...] = ()
    keen: tuple[Harm, ...] = ()
    """More damage, if the attack had advantage."""
    half: bool = False
    healing: str | None = None
    temporary: str | None = None
    revives: bool = False
    conditions: list[str] = field(default_factory=list)
    ends: list[str] = field(default_factory=list)
    effect: Effect = Effect("")
    base_ac: int = 0
    least_ac: int = 0
    span: int | None = None
    """How long its conditions and its effect last, if not as long as itself."""
    through: bool = False
    repeats: bool = False
    guard: int = 0
    halves: bool = False
    soaks: str | None = None
    amends: str | None = None
    """A die that it adds to a roll just made."""
    strikes: int = 0
    """How many more attacks it gives this turn."""
    masters: int = 0
    """How many weapons its owner has mastered."""
    grazes: int = 0
    forgoes: int = 0
    """The dice of Sneak Attack that it costs."""
    during: list[str] = field(default_factory=list)
    """The effects that its owner must be under, or `bloodied`."""
    if_hurt: bool = False
    in_turn: bool = False
    breaks: str | None = None
    prepares: list[str] = field(default_factory=list)
    drains: bool = False
    """The target's hit point maximum falls by the damage that it takes."""
    once_a_turn: bool = False
    when: str | None = None
    unless: list[str] = field(default_factory=list)
    improves: str | None = None
    """The power whose rule gains the clauses that follow this one."""
    restores: dict[str, int] = field(default_factory=dict)
    recovers: int = 0
    """How many levels of spell slots it gives back."""
    shares: int = 0
    """Healing that is shared among the bloodied, up to half their hit points."""
    gives: dict[str, int] = field(default_factory=dict)
    shape: int = 0
    """The most XP that a beast may be worth, for its owner to take that shape."""
    then: Power | None = None

    @property
    def lingers(self) -> bool:
        return self.effect != Effect("") or bool(self.base_ac or self.least_ac)

    @property
    def works(self) -> bool:
        """Whether there is anything for code to do with it."""
        rolls = self.damage or self.healing or self.temporary or self.save or self.attack
        gains = self.restores or self.recovers or self.shares or self.gives or self.shape
        lasting = self.conditions or self.ends or self.lingers
        return bool(rolls or gains or lasting or self.revives or self.then)


def filled(text: str, values: Mapping[str, int], choice: str | None = None) -> str:
    """Works out each formula, such as {8+up} or {slot: 1=1, 3=8}, and each choice, as {a|b}."""

    def value(word: str) -> int:
        if word not in values and not re.fullmatch(r"\d{1,4}", word):
            raise _unknown(word, f"A formula may use {', '.join(NAMES)} and numbers.")
        return values[word] if word in values else int(word)

    def total(formula: str) -> int:
        if "," in formula:
            return max(map(total, formula.split(",")))
        terms = (it.partition("/") for it in formula.replace(" ", "").split("+"))
        return sum(
            prod(map(value, it.split("*"))) // max(value(by or "1"), 1) for it, _, by in terms
        )

    def result(found: re.Match[str]) -> str:
        if "|" in found[1]:
            parts = (it.strip().partition(">") for it in found[1].split("|"))
            options = {label: clauses or label for label, _, clauses in parts}
            meant = notation.among(choice, options) if choice else next(iter(options))
            if meant is None:
                raise InvalidInput("invalid_argument", f"choice must be {' or '.join(options)}.")
            return options[meant]
        formula, _, steps = found[1].partition(":")
        reached = [
            it
            for start, it in re.findall(r"(\d{1,4})=(\w+)", steps)
            if int(start) <= total(formula)
        ]
        return (reached[-1] if reached else "0") if steps else str(total(formula))

    # A modifier may be negative, as in `ac +{str}`.
    return re.sub(r"\{([^{}]*)\}", result, text).replace("+-", "-").replace("--", "+")


def read(text: str) -> Power:
    """From clauses with semicolons between them, whose formulas have been filled in."""
    text, _, rest = text.partition("; then ")
    if "; then " in rest:
        raise _unknown(rest, "A power has at most two parts.")
    power = Power(then=read(rest) if rest else None)
    for clause in filter(
        None, (" ".join(it.split()).rstrip(".") for it in text.replace("−", "-").split(";"))
    ):
        for pattern, meaning in _CLAUSES.items():
            if found := re.fullmatch(pattern, clause, re.IGNORECASE):
                for name, value in meaning(power, *found.groups()).items():
                    setattr(power, name, value)
                break
        else:
            raise _unknown(clause, "Write clauses such as 'save dex; 2d6 fire; half; area'.")
    if max(power.rays, power.targets, power.attacks) > limits.AIMED or power.rays < 1:
        raise _unknown(text, f"It may have from 1 to {limits.AIMED} rays, targets or attacks.")
    notation.check_size(power.damage + power.keen) if power.damage else None
    return power


def checked(text: str) -> str:
    """As it is kept: evenly spaced, and in lower case but for names, since rules look for words."""
    text = re.sub(r" ?; ?", "; ", " ".join(text.split())).strip("; ")
    text = re.sub(_WORDS_OR_NAMES, lambda it: (it[1] or it[3]).lower() + (it[2] or ""), text)
    power = read(filled(text, dict.fromkeys(NAMES, 1) | {"slot": 9, "level": 20}))
    it = power.effect
    is_a_figure = it.ac or it.max_hp or it.resistances or it.bonus or it.raises_dc
    if power.always and not power.improves and (is_a_figure or power.base_ac or power.least_ac):
        raise _unknown(
            text,
            "`always` does not change the sheet's figures. Count it in ac, max_hp or resistances,"
            " or give it with table.effect.",
        )
    return text


def _unknown(words: str, advice: str) -> InvalidInput:
    return InvalidInput("invalid_argument", f"Code cannot read {quoted(words)}. {advice}")


def _words(text: str, known: Any) -> list[str]:
    found = text.lower().replace(",", " ").split()
    if wrong := next((it for it in found if it not in known), None):
        raise _unknown(wrong, f"It takes {', '.join(list(known)[:16])}.")
    return found


def _dice(text: str) -> str:
    return expressions.written(expressions.summed(expressions.parse(text)))


def _grants(power: Power, **fields: Any) -> dict[str, Any]:
    return {"effect": replace(power.effect, **fields)}


def _bonus(power: Power, dice: str, to: str) -> dict[str, Any]:
    named = _words(to, (*_TESTS, *SKILLS))
    skill = next((it for it in named if it in SKILLS), None)
    return _grants(
        power, bonus=_dice(dice), bonus_to=("check",) if skill else (*named,), skill=skill
    )


def _edges(power: Power, which: str, on: str) -> dict[str, Any]:
    sign = "+" if which.lower() == "advantage" else "-"
    return _grants(power, edges=(*power.effect.edges, *(sign + it for it in _words(on, _ROLLS))))


def _resists(power: Power, types: str) -> dict[str, Any]:
    return _grants(
        power, resistances=DAMAGE_TYPES if types == "all" else (*_words(types, DAMAGE_TYPES),)
    )


def _names(text: str) -> list[str]:
    return [it.strip() for it in text.split(",")]


_TESTS = ("attack", "save", "check")
_ROLLS = (
    *_TESTS,
    "against",
    "death",
    "concentration",
    "initiative",
    *(f"{a}:{b}" for a in _TESTS for b in ABILITIES),
)
_COST = "(action|attack|bonus|reaction|free)"
_N, _SIGNED = r"(\d{1,4})", r"([+-]\d{1,4})"
_CLAUSES: dict[str, Callable[..., dict[str, Any]]] = {
    "level ([0-9])": lambda _, n: {"level": int(n)},
    _COST: lambda _, it: {"cost": it.lower()},
    "takes (.+)": lambda _, it: {"casting": notation.seconds(it)},
    "(concentration|ritual|always|half|halves|revives|drains)": lambda _, it: {it.lower(): True},
    "lasts (.+)": lambda _, it: {"lasts": notation.seconds(it)},
    f"costs (?:{_N} )?(.+)": lambda _, n, it: {"costs": it, "price": max(int(n or 1), 1)},
    f"(restores|gives) {_N} (.+)": lambda _, it, n, what: {it.lower(): {what: int(n)}},
    "(soaks|amends) (.+)": lambda _, it, dice: {it.lower(): _dice(dice)},
    "while (.+)": lambda p, it: {"during": [*p.during, it]},
    "if hurt": lambda _: {"if_hurt": True},
    "on its turn": lambda _: {"in_turn": True},
    "until (damage|attack)": lambda _, it: {"breaks": it.lower()},
    "prepares (.+)": lambda _, it: {"prepares": _names(it)},
    "once a turn": lambda _: {"once_a_turn": True},
    "when (turn begins|dropped|it kills)": lambda _, it: {"when": it.lower()},
    "unless (.+)": lambda _, it: {"unless": _words(it, (*DAMAGE_TYPES, "critical"))},
    "improves (.+)": lambda _, it: {"improves": it},
    "from (.+)": lambda p, it: _grants(p, versus=(*it.lower().split(),)),
    "wards": lambda p: _grants(p, wards=True),
    f"dc {_SIGNED}": lambda p, n: _grants(p, raises_dc=int(n)),
    "recharge ([2-6])(?: ?[-–] ?6)?": lambda _, n: {"recharge": int(n)},
    f"again {_COST}": lambda _, it: {"again": it.lower()},
    "casts (.+)": lambda _, it: {"casts": _names(it)},
    f"(at|attacks|actions|targets|rays|dc|guard|strikes) {_N}": lambda _, it, n: {
        it.lower(): int(n)
    },
    f"(masters|grazes|forgoes|recovers|shares|shape) {_N}": lambda _, it, n: {it.lower(): int(n)},
    "area": lambda _: {"targets": 0},
    "self": lambda _: {"on_self": True},
    "(only|spares) (.+)": lambda _, it, types: {it.lower(): _names(types.lower())},
    "(melee|ranged|weapon) attack": lambda _, it: {"attack": it.lower()},
    f"save ({'|'.join(ABILITIES)})[a-z]*": lambda _, it: {"save": it.lower()},
    "after a hit": lambda _: {"after_a_hit": True},
    "heal more (.+)": lambda p, it: {"healing": _dice(f"{p.healing or 0}+{it}")},
    "heal (.+)": lambda _, it: {"healing": _dice(it)},
    "temporary (.+)": lambda _, it: {"temporary": _dice(it)},
    f"({'|'.join((*CONDITIONS, STABLE))})": lambda p, it: {
        "conditions": [*p.conditions, it.lower()]
    },
    "ends (.+)": lambda _, it: {"ends": _words(it, CONDITIONS)},
    "for (.+)": lambda _, it: {"span": notation.seconds(it)},
    "through next turn": lambda _: {"span": notation.ROUND, "through": True},
    "save ends": lambda _: {"repeats": True},
    "once": lambda p: _grants(p, once=True),
    f"ac {_SIGNED}": lambda p, n: _grants(p, ac=int(n)),
    f"ac (base|least) {_N}": lambda _, it, n: {f"{it.lower()}_ac": int(n)},
    f"max hp {_SIGNED}": lambda p, n: _grants(p, max_hp=int(n)),
    r"([+-]\S+) to (.+)": _bonus,
    "(advantage|disadvantage) on (.+)": _edges,
    "resists (.+)": _resists,
    r"(hits|weapon hits|strength hits) add (\S+)(?: (\w+))?": lambda p, on, dice, type: _grants(
        p,
        adds=_dice(dice),
        adds_type=type and _words(type, DAMAGE_TYPES)[0],
        adds_to=on.lower().split()[0],
    ),
    "(marks|burns) (.+)": lambda p, it, harm: _grants(p, **{it.lower(): notation.harms(harm)}),
    "with advantage (.+)": lambda _, it: {"keen": notation.harms(it)},
    r"(d?\d.*)": lambda p, it: {"damage": p.damage + _without_nothing(it)},
}


def _without_nothing(damage: str) -> tuple[Harm, ...]:
    return () if damage.startswith("0d") else notation.harms(damage)
