"""Prose that has no number, and is at odds with the table all the same. These only warn."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.topics import topics
from dreamledger.domain.language.vocabulary import NUMBERS
from dreamledger.domain.ledger.record import Event
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import PACT_SLOT, left, slot_name
from dreamledger.domain.table.combat.vitals import is_incapacitated
from dreamledger.domain.table.narration.words import bare
from dreamledger.domain.table.notation import worth
from dreamledger.domain.table.state import Creature

_SPEECH = r"[\"“][^\"”]*[\"”]"
_UNREAL = r"""(?x) \b(?:not|no|never|nothing|none|if|would|could|might|will|should|almost|nearly
    |as\ though
    |like|remember\w*|recall\w*|wish\w*|want\w*|imagin\w*|had|ago|earlier|threat\w*|hope\w*|dream\w*
    |think\w*|offer\w*|empty|spent|without)\b | n't\b | \?"""
_ACTS = r"""(?:lunge|leap|spring|attack|swing|slash|claw|rake|bite|snap|snarl|hiss|growl|shriek
    |scream|charge
    |loose|fire|shoot|nock|stab|strike|grab|seize|raise|rise|stand|step|walk|run|dart|scramble|circle|advance
    |crawl|creep|climb|shout|call|say|speak|whisper|mutter|laugh|cackle|grin|nod|cast|chant|pray|heft|draw|throw
    |hurl|turn|stalk|scuttle|lope|drag|haul|push|brace|plant|kneel|hand|press|lift|join|duck|jab|sink)(?:e?s)?"""
_DIES = r"""(?:dies|is\ (?:dead(?=\W*$|[,;]|\ before)|slain|killed)
    |(?:falls|drops|lies|collapses|topples|crumples)\b.{0,40}
    \b(?:dead|lifeless|for\ the\ last\ time|not\ (?:rise|get\ up|move\ again))
    |breathes\ \w+\ last)"""
_KILLS = r"(?:kills?|slays?|beheads?|decapitates?|finish(?:es)?\ off|cuts?\ down|fells)"
_OF_THE_DEAD = (
    r"(?:corpse|lifeless|severed head|head (?:from|off|rolls|tumbles)|(?:dying|last) breath"
    r"|life (?:leaves|fades|goes))"
)
_TAKES_OUT = r"""(?:pull|draw|drink|drain|uncork|quaff|produce|unsling|swallow|down|fish|take|raise
    |heft|light|strike|swing|ready|level)(?:e?s)?"""
_GEAR = r"""(?:potion|scroll|wand|torch|lantern|crowbar|crossbow|longbow|shortbow|dagger|longsword
    |shortsword|rapier
    |greatsword|greataxe|handaxe|warhammer|mace|shield|rope|grappling\ hook|spellbook
    |thieves'\ tools)"""
_USES_GEAR = rf"""(?x) \b{_TAKES_OUT}\ (?:\w+\ ){{0,3}}?(?:an?|your|his|her|their)
    \ (?:\w+\ ){{0,2}}?({_GEAR})\b"""
_PAYS = r"""(?x) \b(?:pay|count|hand|slide|drop|toss|press)\w*\ (?:\w+\ ){0,3}?(\d+|\w+)
    (\ hundred)?\ (?:gold|gp)\b"""
_IN_OTHER_WORDS = 2 / 3


class Stage(NamedTuple):
    """Who is in sight, what has happened since the last narration, and the untold facts by id."""

    creatures: Sequence[Creature]
    turn: Sequence[Event]
    secrets: Mapping[str, str]
    spells: Mapping[str, str]


def slips(text: str, stage: Stage) -> Iterator[str]:
    called, found = _names(stage.creatures), dict[str, None]()
    for sentence in sentences(re.sub(_SPEECH, " ", bare(text))):
        found |= dict.fromkeys(_deaths(sentence, called))
        for clause in re.split(r"[;—]|, (?:but|though|and|while)\b", sentence):
            if not re.search(_UNREAL, clause):
                found |= dict.fromkeys(_deeds(clause, called, stage))
    yield from found
    for id, secret in stage.secrets.items():
        about = topics(secret)
        shared = (len(about & topics(it)) for it in sentences(text))
        if any(count > 2 and count >= _IN_OTHER_WORDS * len(about) for count in shared):
            yield f"This may tell the secret {id} in other words."


def _names(creatures: Sequence[Creature]) -> dict[str, list[Creature]]:
    """A creature answers to its name and to each word of it, and the player's to "you"."""
    called: dict[str, list[Creature]] = {}
    for it in creatures:
        name = bare(it.name)
        you = ["you"] * (it.whereabouts.run_by == "player")
        for word in dict.fromkeys([name, *re.findall(r"[^\W\d_]{3,}", name), *you]):
            called.setdefault(re.escape(word), []).append(it)
    return called


def _deaths(sentence: str, called: dict[str, list[Creature]]) -> Iterator[str]:
    if re.search(_UNREAL, re.sub(r"not (?:rise|get up|move again)", "", sentence)):
        return
    for name, alike in called.items():
        if name == "you" or name not in re.escape(sentence):
            continue
        dead = sum(it.vitals.life == "dead" for it in alike)
        told = rf"(?x) \b{name}\ (?:\w+,?\ ){{0,8}}?{_DIES}|\b{_KILLS}\ (?:the\ )?{name}\b"
        owns = rf"\b{name}'s (?:\w+ )?{_OF_THE_DEAD}|{_OF_THE_DEAD} (?:of )?(?:the )?{name}\b"
        owns += rf"|\b(?:dead|slain) {name}\b"
        is_the_last = re.search(rf"\b(?:last|other|second|remaining|both) {name}", sentence)
        if (not dead or (is_the_last and dead < len(alike))) and (
            re.search(told, sentence) or re.search(owns, sentence)
        ):
            yield f"This reads as the death of {alike[-1].name}, who is alive in the ledger."


def _deeds(clause: str, called: dict[str, list[Creature]], stage: Stage) -> Iterator[str]:
    # One who has fallen in this turn may have acted in it first.
    fresh = {it.target for it in stage.turn if isinstance(it, ev.DamageTaken)}
    for name, alike in called.items():
        if not (
            mention := re.search(
                rf"\b((?:both|all)(?: \w+){{0,2}} |the two )?{name}(s)?\b(?!')", clause
            )
        ):
            continue
        unable = [it for it in alike if is_incapacitated(it.vitals) and it.name not in fresh]
        is_all = len(unable) == len(alike) or (unable and mention[1] and mention[2])
        rest = clause[mention.end() :]
        is_a_body = re.search(
            r"\b(?:dead|fallen|of|over|past|beside|at|to|on) (?:the )?$", clause[: mention.start()]
        )
        if is_all and not is_a_body and re.match(rf"(?x),?(?:\ \w+ly)?\ {_ACTS}\b", rest):
            life = unable[0].vitals.life
            yield f"{unable[0].name} acts here, but is {'incapacitated' if life == 'up' else life}."
        if len(alike) == 1 and alike[0].sheet.kind == "pc":
            yield from _spends(alike[0], rest, stage)


def _spends(who: Creature, rest: str, stage: Stage) -> Iterator[str]:
    own = [it for it in stage.turn if getattr(it, "target", None) == who.name]
    cast = {it.spell for it in own if isinstance(it, ev.SpellCast)}
    for spell, rule in stage.spells.items() if any(who.sheet.slots) or who.sheet.pact_slots else ():
        level = int(rule[6])
        is_named = " " in spell or len(spell) > 7 or "cast" in rest
        if (
            level
            and is_named
            and spell not in cast
            and re.search(rf"\b{re.escape(bare(spell))}\b", rest)
        ):
            slots = [slot_name(it) for it in range(level, 10)] + [PACT_SLOT] * (
                who.sheet.pact_level >= level
            )
            if not any(left(who.sheet, who.vitals, it) for it in slots):
                yield f"{who.name} has no slot left for {spell}, and has not just cast it."
    running = {it.name for it in who.vitals.effects} | {getattr(it, "resource", "") for it in own}
    for use in (
        it for it in who.sheet.uses if it not in running and not left(who.sheet, who.vitals, it)
    ):
        if re.search(rf"\b{re.escape(bare(use))}\b", rest):
            yield f"{who.name} has no {use} left."
    had = bare(
        " ".join(
            [
                *who.items,
                *who.sheet.attacks,
                *(it.item for it in own if isinstance(it, ev.ItemChanged)),
            ]
        )
    )
    gear = re.search(_USES_GEAR, rest)
    if gear and who.items and gear[1] not in had:
        yield f"{who.name} carries no {gear[1]}."
    paid = re.search(_PAYS, rest)
    if paid and not any(isinstance(it, ev.ItemChanged) for it in own):
        count = (int(paid[1][:9]) if paid[1].isdigit() else NUMBERS.get(paid[1], 1)) * (
            100 if paid[2] or paid[1] == "hundred" else 1
        )
        if count > (has := sum(worth(*it) for it in who.items.items())):
            yield f"{who.name} has only {has:g} gp."
