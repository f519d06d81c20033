"""Prose that has no number, and is at odds with the table all the same. These only warn.

There is no end to the things that a creature can do, so the lists here are of the few things that a
body can do, and of the words that make a sentence unreal.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.vocabulary import NUMBERS
from dreamledger.domain.ledger.record import Event, Texts
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.sheets import PACT_SLOT, left, slot_name
from dreamledger.domain.table.combat.vitals import is_incapacitated
from dreamledger.domain.table.narration.words import bare
from dreamledger.domain.table.notation import worth
from dreamledger.domain.table.state import Creature

_SPEECH = r"[\"“][^\"”]*[\"”]"
_UNREAL = r"""(?x) \b(?:not|no|never|none|if|would|could|might|will|should|almost|nearly
    |as\ though|seem\w*|remember\w*|recall\w*|wish\w*|want\w*|imagin\w*|had|ago|earlier|threat\w*
    |hope\w*|dream\w*|think\w*|offer\w*|empty|spent|without|only|gone|plays|pretend\w*|long\ way)\b
    | \bought\b | n't\b | \?"""
_COMPARISON = r"\b(?:like (?:an?|the|dead)|as an?(?! \w* ?action))\b[^,.;]*"
_OF_A_BODY = r"""(?x) \b(?:lies?|lay|lying|sprawl\w*|slump\w*|rests?|remains|still|motionless|limp
    |unconscious|senseless|bod(?:y|ies)|corpses?|carcass|stares?|sightless\w*|stays?|smou?lder\w*
    |smokes?|bleeds?|breath\w*|groans?|moans?|stirs?|dying|slipping|fading|stinks?
    |(?:is|are)\ (?:dead|down|out))\b"""
_AS_OBJECT = r"""(?x) \b(?:(?<!pair\ )of|over|past|beside|at|to|on|from|by|near|for|with|\w+s|\w+ing
    |you\ \w+)\ (?:the\ )?(?:\w+\ )?$"""
_DEATH = r"""(?x) \b(?:dies|died|slain|slays?|killed|kills|killing|lifeless|corpse|behead\w*|expires
    |(?<!stops\ )(?<!over\ the\ )(?<!among\ the\ )(?<!his\ )(?<!her\ )(?<!its\ )(?<!their\ )
        dead(?!\ (?:set|ahead|end|cent|weight|certain|sure|tired|serious|calm|silen|last|drunk))
    |decapitat\w*|sever\w*\ (?:\w+\ )?head|head\ (?:from|off|tumbles)|perish\w*|snuff\w*
    |(?:dying|last|final),?\ (?:\w+\ )?breath|breathes\ \w+\ last|for\ the\ last\ time
    |(?:life|light)\ (?:leaves|fades|goes\ out|out\ of|drains)|no\ pulse|s\ body\ lies
    |(?:breaks|snaps)\ \w+\ neck|neck\ (?:breaks|snaps)|finish\w*\ (?:\w+\ )?off
    |(?:will\ )?(?:not|never)\ (?:rises?|gets?\ up|moves?)\ again)\b"""
_GEAR = r"""potion|scroll|wand|staff|rod|ring|amulet|cloak\ of|torch|lantern|crowbar|caltrops|rope
    |grappling\ hook|thieves'\ tools|lockpicks|alchemist's\ fire|holy\ water|ball\ bearings|net
    |manacles|spyglass|healer's\ kit|antitoxin|shield|crossbow|ruby|diamond|emerald|sapphire|bomb"""
_THEIR_OWN = (
    r"(?x) (?:^|\b(?:your|his|her|their)\ (?:\w+\ )?)\ ?(THING)\b",
    r"""(?x) \b(?:pull|draw|drink|uncork|quaff|produce|unroll|unsling|read|light|heft)\w*
        \ (?:out\ )?an?\ (?:\w+\ )?(THING)\b""",
    r"""(?x) \b(?:an?|the)\ (?:\w+\ )?(THING)\b[^,.]*?\ (?:from|out\ of|at|on|in)\ (?:your|his|her)
        \ (?:pack|bag|belt|boot|back|hip|purse|pouch|sleeve|satchel|pocket)""",
)
_PAYS = r"""(?x) \b(?:pay|count|hand|slide|drop|toss|press)\w*\ (?:\w+\ ){0,3}?(\d+|\w+)
    (\ hundred)?\ (?:gold|gp)\b"""
_IN_THE_PAST = r"\b(?:where|from|after|since|of|left by|last|earlier) (?:[\w']+ ){0,2}$"


class Stage(NamedTuple):
    """Who is in sight, what has happened since the last narration, and the untold facts by id."""

    creatures: Sequence[Creature]
    turn: Sequence[Event]
    secrets: Mapping[str, Texts]
    spells: Mapping[str, str]


class _Mention(NamedTuple):
    """`alike` are all whom the word may mean."""

    before: str
    after: str
    alike: list[Creature]
    is_all: bool


def slips(text: str, stage: Stage) -> Iterator[str]:
    called, found = _names(stage.creatures), dict[str, None]()
    last: list[_Mention] = []
    for sentence in sentences(re.sub(_SPEECH, " ", text)):
        sentence = sentence[: limits.SENTENCE_CHARS]
        plain = re.sub(_COMPARISON, " ", bare(sentence))
        named = _mentions(plain, called)
        last = named or last[-1:]
        if not re.search(_UNREAL, re.sub(_DEATH, " ", plain)):
            found |= dict.fromkeys(_deaths(plain, last))
            found |= dict.fromkeys(_deeds(named, stage))
            found |= dict.fromkeys(_spells(sentence, stage))
            for it in named:
                if len(it.alike) == 1 and it.alike[0].sheet.kind == "pc":
                    found |= dict.fromkeys(_spends(it, named, stage))
    yield from found


def _names(creatures: Sequence[Creature]) -> dict[str, list[Creature]]:
    """A creature answers to its name, each word of it and its class, and the player's to "you"."""
    called: dict[str, list[Creature]] = {}
    for it in creatures:
        name = bare(it.name)
        you = ["you", "your"] * (it.whereabouts.run_by == "player")
        words = [name, *re.findall(r"[^\W\d_]{3,}", name), *it.sheet.classes, *you]
        for word in dict.fromkeys(words):
            called.setdefault(word, []).append(it)
    return {word: it for word, it in called.items() if word not in ("", "the")}


def _mentions(sentence: str, called: dict[str, list[Creature]]) -> list[_Mention]:
    words = "|".join(map(re.escape, sorted(called, key=len, reverse=True))) or "$^"
    found = []
    for it in re.finditer(rf"\b({words})(s)?\b", sentence):
        before, alike = sentence[: it.start()], called[it[1]]
        is_all = it[2] or re.search(r"\b(?:last|other|second|remaining|surviving|every) $", before)
        if re.search(r"\b(?:dead|slain|fallen|charred|scorched|burn\w+) $", before):
            alike = [each for each in alike if each.vitals.life == "dead"] or alike
        found.append(_Mention(before, sentence[it.end() :], alike, bool(is_all)))
    return found


def _deaths(sentence: str, named: list[_Mention]) -> Iterator[str]:
    """A word of death is in order if anyone whom it may be about is dead."""
    others = [it for it in named if not it.before.endswith(("you", "your")) and _is_told_of(it)]
    if not others or not re.search(_DEATH, sentence):
        return
    lives = [[each.vitals.life != "dead" for each in it.alike] for it in others]
    if all(any(each) if it.is_all else all(each) for it, each in zip(others, lives, strict=True)):
        foes = [it for it in others if it.alike[0].sheet.kind != "pc"]
        name = (foes or others)[-1].alike[-1].name
        yield f"This reads as the death of {name}, who is alive in the ledger."


def _is_told_of(mention: _Mention) -> bool:
    return any(it.whereabouts.run_by != "player" for it in mention.alike)


def _deeds(named: list[_Mention], stage: Stage) -> Iterator[str]:
    # One who has fallen in this turn may have acted in it first.
    fresh = {it.target for it in stage.turn if isinstance(it, ev.DamageTaken)}
    for it in named:
        unable = [
            each for each in it.alike if is_incapacitated(each.vitals) and each.name not in fresh
        ]
        is_several = it.is_all and not re.search(r"\b(?:last|other|second|\w+ing) $", it.before)
        if not unable or (len(unable) < len(it.alike) and not is_several):
            continue
        verb = r"\w+" if is_several else r"(?:\w+s|is \w+ing)\b"
        is_a_subject = re.match(rf"(?:, [^,]+,|,? \w+ly)? {verb}", it.after)
        is_an_object = re.search(
            _AS_OBJECT, re.sub(r".*(?:\b(?:as|while|and|but|when)|[,;:]) ", "", it.before)
        )
        if (
            is_a_subject
            and not is_an_object
            and not re.search(
                _OF_A_BODY, is_a_subject[0].rpartition(",")[2] + it.after[is_a_subject.end() :][:12]
            )
        ):
            life = unable[0].vitals.life
            yield f"{unable[0].name} acts here, but is {'incapacitated' if life == 'up' else life}."


def _spells(sentence: str, stage: Stage) -> Iterator[str]:
    """A spell by its name, which nobody in sight can pay for, has just cast, or is under."""
    cast = {it.spell for it in stage.turn if isinstance(it, ev.SpellCast)}
    cast |= {effect.name for it in stage.creatures for effect in it.vitals.effects}
    casters = [it for it in stage.creatures if any(it.sheet.slots) or it.sheet.pact_slots]
    casters = [it for it in casters if bare(it.name) in bare(sentence)] or casters
    for spell, rule in stage.spells.items() if casters else ():
        is_plain = " " not in spell and len(spell) < 8
        found = re.search(rf"(?<=\w ){re.escape(spell)}\b", sentence, 0 if is_plain else re.I)
        if not found or spell in cast or not (level := int(rule[6])):
            continue
        is_past = re.search(_IN_THE_PAST, bare(sentence[: found.start()]))
        if not is_past and not any(_can_pay(it, level) for it in casters):
            yield f"{casters[-1].name} has no slot left for {spell}, and has not just cast it."


def _can_pay(who: Creature, level: int) -> bool:
    slots = [*map(slot_name, range(level, 10)), *[PACT_SLOT] * (who.sheet.pact_level >= level)]
    return not is_incapacitated(who.vitals) and any(left(who.sheet, who.vitals, it) for it in slots)


def _spends(mention: _Mention, named: list[_Mention], stage: Stage) -> Iterator[str]:
    """What follows a character's name, up to the next one's, is theirs."""
    [who] = mention.alike
    later = (it for it in named if len(it.before) > len(mention.before) and it.alike != [who])
    rest = mention.after[: next((len(mention.after) - len(it.after) for it in later), None)]
    own = [it for it in stage.turn if getattr(it, "target", None) == who.name]
    running = {it.name for it in who.vitals.effects} | {getattr(it, "resource", "") for it in own}
    for use in (
        it for it in who.sheet.uses if it not in running and not left(who.sheet, who.vitals, it)
    ):
        if re.search(rf"\b{re.escape(bare(use))}\b", rest):
            yield f"{who.name} has no {use} left."
    changed = [it.item for it in own if isinstance(it, ev.ItemChanged)]
    had = bare(" ".join([*who.items, *who.sheet.attacks, *changed])).replace(
        "thieves' tools", "lockpicks thieves' tools"
    )
    things = "|".join((_GEAR, *map(re.escape, equipment.WEAPON_NAMES)))
    shown = (each for it in _THEIR_OWN for each in re.findall(it.replace("THING", things), rest))
    for gear in shown:
        if gear not in had and (who.items or gear in ("wand", "scroll", "potion")):
            yield f"{who.name} carries no {gear}."
    if (paid := re.search(_PAYS, rest)) and not changed:
        count = int(paid[1][:9]) if paid[1].isdigit() else NUMBERS.get(paid[1], 1)
        count *= 100 if paid[2] or paid[1] == "hundred" else 1
        if count > (has := sum(worth(*it) for it in who.items.items())):
            yield f"{who.name} has only {has:g} gp."
