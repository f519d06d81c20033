"""The short forms in which durations, damage, attacks, uses and items are written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import cast

from dreamledger.domain.ledger import limits as ledger_limits
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import limits
from dreamledger.domain.table.characters.sheets import (
    DAMAGE_TYPES,
    Attack,
    DamageType,
    Harm,
    Recharge,
    Use,
)
from dreamledger.domain.table.dice import expressions

ROUND, MINUTE, HOUR, DAY = 6, 60, 3600, 86_400
_PRICES = {
    "potion of healing": 50, "potion of greater healing": 200, "potion of superior healing": 2_000,
    "potion of supreme healing": 20_000, "potion of heroism": 2_000, "goodberry": 5,
    "potion of invisibility": 2_000, "acid": 25, "alchemist's fire": 50, "holy water": 25,
}  # fmt: skip
_COINS = {"c": 0.01, "s": 0.1, "e": 0.5, "g": 1, "p": 10}
_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("r", "round"), ROUND),
    **dict.fromkeys(("m", "min", "minute"), MINUTE),
    **dict.fromkeys(("h", "hr", "hour"), HOUR),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "week"), 7 * DAY),
}


def seconds(text: str) -> int:
    """Such as `3 rounds`, `10m` or `1 day 6 hours`."""
    span = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]+)[ ,]*(?:and )?"
    plain = " ".join(text.lower().split())
    parts = re.findall(span, plain)
    units = [_UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"), 0) for _, unit in parts]
    total = round(sum(float(n) * unit for (n, _), unit in zip(parts, units, strict=True)))
    if not total or not all(units) or re.sub(span, "", plain):
        raise InvalidInput(
            "invalid_argument",
            f"{quoted(text)} is not a duration. Write it as 3 rounds, 10m, 8h or 2 days.",
        )
    if total > limits.GAME_DAYS * DAY:
        raise Refused("too_large", f"The limit on a duration is {limits.GAME_DAYS:,} days.")
    return total


def span_of(total: int) -> str:
    parts = []
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        count, total = divmod(total, size)
        parts += [f"{count}{unit}"] if count else []
    return " ".join(parts) or "0s"


def clock_of(time: int) -> str:
    """Game time counts from the campaign's start."""
    return f"day {time // DAY + 1}, {time % DAY // HOUR:02}:{time % HOUR // MINUTE:02}"


def harms(text: str, default: DamageType | None = None) -> tuple[Harm, ...]:
    """Such as `1d8+3 slashing + 2d6 fire`."""
    plain = re.sub(r"\bplus\b|\band\b|,", "+", text.lower().replace("damage", ""))
    pieces = re.split(rf"\b({'|'.join(DAMAGE_TYPES)})\b", plain)
    if pieces[-1].strip(" .") or len(pieces) == 1:
        if default is None:
            hint = did_you_mean((plain.split() or [""])[-1], DAMAGE_TYPES)
            raise InvalidInput(
                "invalid_argument", f"{quoted(text)} needs a damage type, as in '2d6+3 fire'.{hint}"
            )
        pieces.append(default)
    found = tuple(
        Harm(expressions.written(expressions.parse(written.strip(" +"))), cast(DamageType, type))
        for written, type in zip(pieces[::2], pieces[1::2], strict=False)
    )
    check_size(found)
    return found


def check_size(damage: Iterable[Harm]) -> None:
    """Even a critical hit must be within the limits, for nothing is refused once dice fall."""
    expressions.parse(
        expressions.written(
            expressions.summed(*(expressions.parse(h.dice) for h in damage), doubled=True)
        )
    )


def attack(name: str, text: str) -> Attack:
    """Such as `+4 1d6+2 piercing ranged`."""
    plain, ranged = re.subn(r"\branged\b", "", text.lower().replace("−", "-"))
    plain = plain.replace("melee", "").strip(" ,")
    parts = re.fullmatch(r"([+-] ?[0-9]{1,2})(?: to hit)?[ ,;:]+(.+)", plain)
    if not parts:
        raise InvalidInput(
            "invalid_argument",
            f"Write the attack {quoted(name)} as its bonus and then its damage, such as"
            " '+4 1d6+2 piercing'. Add 'ranged' if it is.",
        )
    return Attack(int(parts[1].replace(" ", "")), harms(parts[2]), bool(ranged))


def use(name: str, text: str) -> Use:
    """Such as `3/long`."""
    form = r"([1-9][0-9]{0,3}) ?(?:/|per| ) ?(short_one|short|long|day)(?: rest)?"
    parts = re.fullmatch(form, text.lower().strip())
    if not parts:
        raise InvalidInput(
            "invalid_argument",
            f"Write the uses of {quoted(name)} as 3/long, 1/short, or 2/short_one if a short rest"
            " gives back only one.",
        )
    return Use(int(parts[1]), cast(Recharge, parts[2].replace("day", "long")))


def items(lines: Iterable[str]) -> dict[str, int]:
    """Such as `Longsword`, `20 Arrows` or `Dagger x2`."""
    found: dict[str, int] = {}
    for line in lines:
        name, count = " ".join(line.split()), "1"
        if before := re.fullmatch(r"([0-9]{1,7})(?: ?[x×])? (?!f(?:ee|oo)?t\b)(.+)", name):
            count, name = before.groups()
        elif after := re.fullmatch(r"(.+) [x×] ?([0-9]{1,7})", name):
            name, count = after.groups()
        name = among(name, found) or handle(name)
        found[name] = found.get(name, 0) + int(count)
    return {name: count for name, count in found.items() if count}


def worth(item: str, count: int) -> float:
    """In gold pieces, if it is money."""
    metal = "[csegp]p|copper|silver|electrum|gold|platinum"
    is_money = re.fullmatch(rf"(?:{metal})(?: (?:piece|coin)s?)?", name := folded(item))
    return count * _COINS[name[0]] if is_money else 0


def price(item: str, count: int) -> float:
    """In gold pieces, if it is money, or a thing that code lets its owner use up."""
    return worth(item, count) or count * _PRICES.get(folded(item), 0)


def handle(text: str) -> str:
    """A name from a file or a list, fit to be sealed."""
    name = " ".join(text.split())
    if not name or not name.isprintable() or len(name) > ledger_limits.HANDLE_CHARS:
        raise InvalidInput(
            "invalid_argument",
            f"{quoted(text)} cannot be a name: it must be 1 to {ledger_limits.HANDLE_CHARS}"
            " printable characters.",
        )
    return name


def without_a_note(name: str) -> str:
    """Such as Eldritch Blast, for Eldritch Blast (Repelling)."""
    return re.sub(r"(?<=\S) *\([^()]*\)\Z", "", name)


def folded(name: str) -> str:
    return " ".join(name.casefold().replace("’", "'").replace("_", " ").split())


def among(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that is meant, in whatever case it was typed."""
    wanted = folded(name)
    return next((each for each in names if folded(each) == wanted), None)
