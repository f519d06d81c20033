"""From a stat block's words to its traits and actions, in the vocabulary."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from dreamledger.domain.language.vocabulary import NUMBERS
from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import CONDITIONS, DAMAGE_TYPES
from dreamledger.domain.table.powers.vocabulary import checked

_PARTS = {
    "Traits": "free",
    "Actions": "action",
    "Bonus Actions": "bonus",
    "Reactions": "reaction",
    "Legendary Actions": "reaction",
}
_TRAITS = {
    "Blood Frenzy": "always; if hurt; advantage on attack",
    "Bloodied Frenzy": "always; while bloodied; advantage on attack save",
    "Bloodied Fury": "always; while bloodied; advantage on attack",
    "Cunning Action": "self",
    "Magic Resistance": "always",
    "Nimble Escape": "self",
    "Pack Tactics": "always",
    "Undead Fortitude": "self; when dropped; unless radiant critical; save con; dc {5+amount};"
    " revives; ends prone",
}
"""Those that are the same whoever has them. The rolls look for Pack Tactics and its kin by name."""
_ENTRY = r"((?:[A-Z][\w'’/-]*)(?: [\w'’/-]+){0,5})(?: \(([^)]*)\))?\. (.*)"
_HARM = rf"(\d+)(?: \(([^)]*d[^)]*)\))? ({'|'.join(DAMAGE_TYPES)}) damage"
_CONDITION = "|".join(it for it in CONDITIONS if it != "exhaustion")
_CASTS = r"""(?x) [^.]{0,80}?\ casts\ (?:the\ )?([A-Z].*?)
    (?:\ spell|,?\ (?:using|requiring|in\ response|on|twice)\b|\ \(|\.)"""
_NO_NAME = r"(?:The|If|It|A|An|While|On|Each|This|Immediately|Until|Success|Failure|Whenever) "


def powers_in(text: str) -> Iterator[tuple[str, str]]:
    """Every one is named. What code cannot run has no clauses."""
    routine = " ".join(words for name, *_, words in _entries(text) if name == "Multiattack")
    for name, cost, note, words in _entries(text):
        clauses = list(_clauses(name, note, words))
        is_part = cost == "action" and name in routine and "Attack Roll:" not in words
        cost = "attack" if is_part else cost
        rule = ""
        with suppress(DreamledgerError):
            rule = (
                checked(
                    "; ".join([cost] * (cost != "action" and "always" not in clauses) + clauses)
                )
                if clauses
                else ""
            )
        yield notation.handle(name), rule
        dc = "".join(f"; dc {it}" for it in re.findall(r"spell save DC (\d+)", text)[:1])
        for spell, level in re.findall(r"[:,] ([A-Z][^:,(]*) \(level (\d) version", words):
            yield notation.handle(spell), f"casts {spell}; at {level}{dc}"


def _entries(text: str) -> Iterator[tuple[str, str, str, str]]:
    cost, entries = None, list[list[str]]()
    for line in text.splitlines():
        entry = re.fullmatch(_ENTRY, line)
        if line in _PARTS:
            cost = _PARTS[line]
        elif cost and entry and not re.match(_NO_NAME, line):
            entries.append([entry[1], cost, entry[2] or "", entry[3]])
        elif entries and not line.startswith("Legendary Action Uses"):
            entries[-1][3] += f" {line}"
    return ((name, cost, note, words) for name, cost, note, words in entries)


def _clauses(name: str, note: str, words: str) -> Iterator[str]:
    low = words.lower()
    if name == "Multiattack":
        yield from _multiattack(low)
    elif name in _TRAITS:
        yield from _TRAITS[name].split("; ")
    elif regained := re.match(r"the [\w ]+ regains (\d+) hit points at the start of each", low):
        yield from ("self", "when turn begins", f"heal {regained[1]}")
        yield from (
            f"unless {it.replace(' or', '')}"
            for it in re.findall(r"takes ([\w ]+) damage, this", low)
        )
    elif aura := re.match(rf"at the end of each [^.]* emanation [^.]* takes {_HARM}", low):
        yield from ("area", f"{aura[2] or aura[1]} {aura[3]}")
    elif re.match(r"the \w+ explodes when it dies", low):
        yield from ("when dropped", "area", *_saving(low))
    elif guard := re.search(r"hit by a[^.]* attack.* adds (\d) to its ac", low):
        yield f"guard {guard[1]}"
    elif "attack roll:" in low:
        yield from _drains(low)
        yield from _riders(low.partition("hit:")[2])
    elif re.match(r"(?:trigger:.*response: )?\w+ saving throw: dc", low):
        yield from (*_saving(low), *_drains(low))
        yield from ["area"] * bool(re.search(r"dc \d+, each", low))
        yield from (f"recharge {it}" for it in re.findall(r"Recharge (\d)", note))
    elif name != "Spellcasting" and (cast := re.match(_CASTS, words)):
        yield "casts " + ", ".join(filter(None, re.split(r",? or |, ", cast[1])))
        yield from [f"costs {name}"] * ("/Day" in note or "Recharge" in note)
        yield from (f"recharge {it}" for it in re.findall(r"Recharge (\d)", note))
        yield from (f"at {it}" for it in re.findall(r"level (\d) version", low)[:1])


def _drains(low: str) -> list[str]:
    return ["drains"] * ("maximum decreases by an amount equal to the damage taken" in low)


def _multiattack(low: str) -> Iterator[str]:
    """Another action that it uses as part of this counts as one more attack."""
    first = re.split(r",? or it |\. |, using", low)[0]
    counts = [NUMBERS.get(it, 0) for it in re.findall(r"\w+", first.partition("makes ")[2])]
    if total := sum(counts) + bool(re.search(r"\band (?:it )?(?:can )?uses?\b", low)):
        yield from ("always", f"attacks {total}")


def _riders(hit: str) -> Iterator[str]:
    for _, dice, type in re.findall(rf"plus {_HARM} if the attack roll had advantage", hit)[:1]:
        yield f"with advantage {dice} {type}"
    if "saving throw: dc" in hit:
        yield from _saving(hit)
    elif not re.search(
        r"\bmoved\b|\bif (?:the|this) (?:target is already|damage|attack reduces)", hit
    ):
        yield from _conditions(re.split(r"\. (?:until|while)", hit)[0])
        yield from (f"dc {it}" for it in re.findall(r"escape dc (\d+)", hit)[:1])


def _saving(low: str) -> Iterator[str]:
    save = re.search(r"(\w{3})\w* saving throw: dc (\d+)", low)
    failure = re.split(
        r"second failure|failure by|success:|failure or", low.partition("failure:")[2]
    )[0]
    first = re.match(rf" ?{_HARM}(?: plus {_HARM})?", failure)
    groups = first.groups() if first else ()
    harms = [
        f"{groups[n + 1] or groups[n]} {groups[n + 2]}" for n in (0, 3) if groups and groups[n]
    ]
    conditions = list(_conditions(failure))
    if save:
        yield from (f"save {save[1]}", f"dc {save[2]}", *harms, *conditions)
        yield from ["half"] * bool(harms and "success: half" in low)
        yield from (f"spares {it}" for it in re.findall(r"isn't an? (undead)", low)[:1])


def _conditions(words: str) -> Iterator[str]:
    found = re.search(
        rf"(?:has|have) the ((?:{_CONDITION})(?:,? (?:and )?(?:{_CONDITION}))*) conditions?([^.]*)",
        words,
    )
    if not found:
        return
    yield from re.findall(_CONDITION, found[1])
    if span := re.search(r"for (\d+ (?:minute|hour|day)s?)", found[2]):
        yield f"for {span[1]}"
    elif "next turn" in found[2]:
        yield "through next turn" if re.search(r"end of the \w+'s", found[2]) else "for 1 round"
    yield from ["save ends"] * ("repeats the save" in words and "next turn" not in found[2])
