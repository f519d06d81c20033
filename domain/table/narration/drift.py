"""Holding prose against the figures. Where a passage could mean something true, it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dreamledger.domain.ledger.errors import quoted
from dreamledger.domain.table.narration.claims import Claim, normal
from dreamledger.domain.table.narration.figures import Figure, Figures, Standing
from dreamledger.domain.table.narration.words import FILLER

_YOU = r"you(?:'re|'ve|r|rself)?"
_SOMEONE = r"he|she|it|they|his|her|its|their|him|them|who|which|i|my|we"
_SUFFERS = re.compile(
    r"\b(?:takes?|took|taken|taking|suffer\w*|los[et]s?|losing|are down|is down)\b[\w ]{0,20}$"
)
_SPENDING = re.compile(
    r"\b(?:spend\w*|spent|us(?:e[sd]?|ing)|burn\w*|expend\w*|regain\w*|recover\w*|restor\w*"
    r"|costs?)\b[\w ]{0,12}$"
)


class Contradiction(NamedTuple):
    """`expected` is the ledger's figure and `recorded` the prose's."""

    topic: str
    words: str
    expected: str
    recorded: str
    mend: str


def contradictions(claims: Iterable[Claim], figures: Figures) -> Iterator[Contradiction]:
    cast = _Cast(figures.creatures)
    for claim in claims:
        if found := _against(claim, cast, figures):
            has, mend = found
            said = f"{claim.value}/{claim.out_of}" if claim.out_of else str(claim.value)
            yield Contradiction(claim.topic, quoted(claim.words), has, said, mend)


class _Cast:
    """Who a sentence is about. A creature answers to its name, and to each word of it."""

    def __init__(self, creatures: Mapping[str, Figure]) -> None:
        self.everyone = list(creatures.values())
        self._called: dict[str, list[Figure]] = {}
        for figure in self.everyone:
            name = normal(figure.name)
            parts = [p for p in re.findall(r"[^\W\d_]{3,}", name) if p not in FILLER]
            for each in dict.fromkeys((name, re.sub(r"[-_]", " ", name), *parts)):
                self._called.setdefault(each, []).append(figure)
        names = "".join(f"{re.escape(n)}|" for n in sorted(self._called, key=len, reverse=True))
        self._mention = re.compile(rf"(?<!\w)({names}{_YOU}|{_SOMEONE})(?:'s|(?<=\w\w\w)s)?(?!\w)")

    def _meant(self, word: str) -> list[Figure] | None:
        if word in self._called:
            return self._called[word]
        you = [figure for figure in self.everyone if figure.is_you]
        return you or None if re.fullmatch(_YOU, word) else None

    def subjects(self, claim: Claim) -> list[Figure] | None:
        """Those the claim may be about; None if that could be anyone."""
        owner = re.match(r" (?:for|on|to|left (?:for|on|in|to)) (?:the )?", claim.after)
        if owner and (named := self._mention.match(claim.after, owner.end())):
            return self._meant(named[1])
        if (inner := self._mention.search(claim.words)) and (meant := self._meant(inner[1])):
            return meant
        mentions = list(self._mention.finditer(claim.before))
        # "Seren grits her teeth, at 9 HP": a possessive stays with whoever came before.
        while len(mentions) > 1 and mentions[-1][1] in ("his", "her", "its", "their"):
            mentions.pop()
        if not mentions or not (last := self._meant(mentions[-1][1])):
            return None
        between = claim.before[mentions[-1].end() :]
        if re.search(
            r"\b(?:the|an?|another|each) (?!\w+$)(?!total|full|mere|further)\w+ (?:\w+ )?"
            r"(?:is|has|drops|falls|takes|rolls|to|with|at|down)\b",
            between,
        ):
            return None  # Someone whom the ledger knows by another name, or not at all.
        if mentions[-1][1] == "your" or re.search(r"[,;—]| and | but ", between):
            others = (self._meant(each[1]) for each in mentions[:-1])
            return [*last, *(figure for each in others for figure in each or ())]
        return last

    def nearest(self, claim: Claim) -> list[Figure] | None:
        """The one named just before the claim's words, as in "the eel is dead"."""
        ending = re.sub(r"(?:'re| (?:is|are|lies?|falls?|drops?))? ?$", "", claim.before)
        last = [each for each in self._mention.finditer(ending) if each.end() == len(ending)]
        return self._meant(last[0][1]) if last else None


def _standings(claim: Claim, figure: Figure) -> Iterable[Standing]:
    return figure.lately if claim.past else figure.now


def _each(figures: list[Figure], say: str) -> str:
    return " and ".join(_told(f, say.format(name=f.name, now=f.present)) for f in figures[:3])


def _told(figure: Figure, words: str) -> str:
    return f"that is not so for {figure.name}" if figure.is_veiled else words


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, list(numbers)[-8:]))


def _against(claim: Claim, cast: _Cast, figures: Figures) -> tuple[str, str] | None:
    """What the ledger has instead, and how to mend the text."""
    if claim.topic == "dc":
        if claim.value in figures.hidden_dcs - figures.open_dcs:
            return "that DC is hidden from the player", "Leave it out."
        return None
    named = cast.subjects(claim)
    who = list(dict.fromkeys(named or cast.everyone))
    if claim.topic in ("roll", "natural"):
        return _roll(claim, named, figures)
    if claim.topic in ("damage", "healing"):
        return _amount(claim, who, cast, figures)
    if not who:
        return None
    if claim.topic in ("slots", "no_slots", "slots_gone", "slot_spent"):
        return _slots(claim, who)
    if claim.topic in ("dead", "down"):
        who = cast.nearest(claim) or []
        states = (each for figure in who for each in figure.now)
        true = any(s.life == "dead" or (claim.topic == "down" and s.unconscious) for s in states)
        if true or not who or re.search(r"[\"“]", claim.before):
            return None
        return _each(who, "{name} is {now.life}, at {now.hp}/{now.max_hp} HP"), "Record it first."
    if claim.topic == "death_save":
        if any(f.death_saves or any(not s.hp for s in f.now) for f in who):
            return None
        return _each(who, "{name} has {now.hp}/{now.max_hp} HP"), "Only the dying make death saves."
    placed = re.search(r"(?:\b(?:at|to) |\(|: )$", claim.before) or cast.nearest(claim)
    if claim.loose and not (named and placed):
        return None
    return _hit_points(claim, who)


def _hit_points(claim: Claim, who: list[Figure]) -> tuple[str, str] | None:
    standings = [each for figure in who for each in _standings(claim, figure)]
    value, most = claim.value, claim.out_of
    if claim.topic == "temp_hp":
        # They may be told as gained, as held, or as lost to a blow.
        temporary = {each.temp_hp for figure in who for each in figure.lately}
        if value in temporary or any(value in f.offered | f.damage for f in who):
            return None
        has = _each(who, "{name} has {now.temp_hp} temporary HP")
        return has, "Use that figure, or grant them with table.temp_hp."
    if claim.loose and all(each.max_hp != most for each in standings):
        return None
    if claim.topic == "max_hp":
        true = any(each.max_hp == value for each in standings)
    else:
        totals = ((s, hp) for s in standings for hp in (s.hp, s.hp + s.temp_hp))
        true = any(hp == value and most in (None, s.max_hp) for s, hp in totals)
        whole = re.search(r"\b(?:of (?:your|his|her|its|their)|full|max\w*|usual) $", claim.before)
        true |= bool(whole) and any(each.max_hp == value for each in standings)
        # With no word to say that it is a total, it may be an amount gained or lost.
        total = re.search(
            r"\b(?:at|to|with|ha(?:ve|s|d)|only|just|on)\b[\w ]{0,12}$|[(:] ?$", claim.before
        )
        if most is None and not total and not re.match(r" (?:left|remain)", claim.after):
            true |= any(value in f.damage | f.healing for f in who)
    if true:
        return None
    has = _each(who, "{name} has {now.hp}/{now.max_hp} HP")
    return has, "Use the ledger's figure, or record the change first."


def _amount(
    claim: Claim, who: list[Figure], cast: _Cast, figures: Figures
) -> tuple[str, str] | None:
    # In "you deal 7 damage" the subject is not the one who takes it.
    suffers = _SUFFERS.search(claim.before) or re.match(r" to \w", claim.after)
    if claim.topic == "healing":
        suffers = re.search(r"\b(?:regain|recover|gain)\w* [\w ]{0,12}$", claim.before)
    if not suffers:
        who = cast.everyone
    if claim.topic == "healing":
        if any(claim.value in f.healing | f.offered for f in who):
            return None
        amounts = [f"{f.name} regained {_listed(f.mendings)}" for f in who if f.mendings]
        has = " and ".join(amounts[:3]) or "no such healing is in the ledger"
        return has, "Use that figure, or record it first with table.heal."
    together = sum(sum(f.blows) for f in who)
    if claim.value in (0, together) and (claim.value or not together or not suffers):
        return None
    if any(claim.value in f.damage for f in who):
        return None
    short = (each.max_hp - each.hp for figure in who for each in figure.now)
    if re.search(r"\b(?:down|lost|gone)\b", claim.words) and claim.value in short:
        return None
    if not suffers and claim.value in figures.rolled_amounts:
        return None
    amounts = [f"{f.name} took {_listed(f.blows)}" for f in who if f.blows]
    has = " and ".join(amounts[:3]) or "no such damage is in the ledger"
    return has, "Use that figure, or record it first with table.attack or table.damage."


def _slots(claim: Claim, who: list[Figure]) -> tuple[str, str] | None:
    magical = claim.level or re.search(r"spell|pact", claim.words)
    casters = [figure for figure in who if figure.present.slots]
    if not magical and not (casters and re.match(r" (?:left|remain)", claim.after)):
        return None  # A wall may have arrow slots.
    if claim.topic == "slot_spent" or (claim.topic == "slots" and _SPENDING.search(claim.before)):
        regained = re.search(r"regain|recover|restor", claim.before[-30:])
        if regained or any(claim.level in f.cast or (f.cast and not claim.level) for f in who):
            return None
        return "no such slot has been spent", "Cast the spell first, with table.cast."
    for standing in (each for figure in who for each in _standings(claim, figure)):
        pools = [each[1:] for each in standing.slots if claim.level in (None, each[0])]
        counts = [(sum(n for n, _ in pools), sum(most for _, most in pools))]
        counts += pools if claim.topic != "no_slots" or "pact" in claim.words else []
        whole = re.search(r"\b(?:of (?:your|his|her|their)|all) $", claim.before)
        for left, most in counts:
            if claim.topic == "slots_gone":
                left = most - left
            if "last" in claim.words or "final" in claim.words:
                if left <= 1:
                    return None
            elif claim.value in (left, most if whole else left) and claim.out_of in (None, most):
                return None
    has = " and ".join(_told(it, _slots_of(it)) for it in (casters or who)[:3])
    return has, "Use the ledger's figure, or record the cast first."


def _slots_of(figure: Figure) -> str:
    slots = ", ".join(f"{n}/{most} level {level}" for level, n, most in figure.present.slots)
    return f"{figure.name} has {slots or 'no'} slots"


def _roll(claim: Claim, named: list[Figure] | None, figures: Figures) -> tuple[str, str] | None:
    throws = figures.throws
    if named and not re.search(r"\bagainst\b|\bat\b", claim.before[-40:]):
        throws = [each for each in throws if each.who in (None, *(f.name for f in named))]
    natural = claim.topic == "natural"
    if any(claim.value in (each.faces if natural else each.figures) for each in throws):
        return None
    made = [f"{each.total} (faces {_listed(sorted(each.faces))})" for each in throws[-4:]]
    has = f"the dice gave {', '.join(made)}" if made else "no such roll was made"
    return has, "Tell only a roll that was made in the open, or make it first."
