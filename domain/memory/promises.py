"""Whether the user's words make a promise, and whether they say that one is kept."""

from __future__ import annotations

import re

from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.topics import topics, words_in
from dreamledger.domain.language.vocabulary import IRREGULAR_VERBS, MONTHS, WEEKDAYS
from dreamledger.domain.memory.faithfulness import is_not_english

_WILL = r"""(?ix) \b(?:(?:I|we)(?:['’]ll|\ will|\ shall)|(?-i:ill|Ill)(?=\ \w)
        |(?:I['’]?m|I\ am|we['’]re|we\ are)\ (?:going\ to|gonna))\b
    | \b(?:I|we)(?:['’]ve|\ have)?\ (?:promised?|owe|committed\ to|agreed\ to
        |(?:said|told\ .{1,40}?)\ (?:that\ )?(?:I|we)(?:['’]d|\ would))\b
    | \bremind\ me\ (?!wh|how|of\b) | \blet\ me\ forget\b
    | \A\W*(?:will(?!\ you|\ it|\ th)|gonna)\b"""
# "I need to fix the login page" is how people give an agent its task, unless it is for later.
_MUST = r"""(?ix) (?:\b(?:I|we)(?:['’]ve)?\ (?:still\ |really\ )?|\A\W*)
    (?:need\ to|have\ to|got\ to|gotta|must|plan\ to|intend\ to)\b
    | \b(?:I['’]?m|I\ am)\ \w+ing\b | \bI\ can\b"""
_WHEN = rf"""(?ix) \b(?:{"|".join(WEEKDAYS)}|today|tonight|tomorrow|later|eod|noon|weekend|week
    |month|morning|afternoon|evening|\d+\ ?[ap]m|(?:in|within)\ \w+\ (?:minute|hour|day|week)s?
    |(?:{"|".join(MONTHS)})\ \d+|\d\w*\ (?:of\ )?(?:{"|".join(MONTHS)})|\d{{4}}-\d\d-\d\d)\b"""
_NOT_UNDERTAKEN = r"""(?ix) (?:['’]ll|will|going\ to|gonna)\ (?:not|never|probably|maybe|need|want
        |be\ (?!\w+ing)|let\ you\ (?!know)
        |leave\ (?:it|that|this)\ to|(?:have|ask|get)\ you|wait|see\W*\Z)
    | \b(?:need|want|expect|like)\ you\ to\b | \b(?:maybe|perhaps|might|not\ sure|doubt)\b
    | \b(?:do(?:n['’]?t|\ not)\ think|never\ (?:said|promised))\b
    | \A\W*(?:will|should|shall|can|could|do|would)\ (?:I|we)\b"""
_NOT_YET = r"""(?ix) \b(?:not|never|no|nothing|yet|still|will|gonna|going\ to|should|must|needs?
        |tomorrow|almost|nearly|half\w*|partly|if|once|when|until|maybe|wish|would|please|make\ sure
        |to\ be|get\ \w+\ done
        |start\w*|beg[au]n|forg[oe]t\w*|fail\w*|tried|meant|wanted|planned|postponed|delayed|missed
        |promised|said|thought|(?:have|has|did|is|was)nt)\b | n['’]t\b | ['’]ll\b | \?"""
_OVER = r"""(?ix) \b(?:done|did|finished|sorted|handled|completed?|care\ of|went\ out|e?mailed
    |delivered|submitted|shipped|posted|published|merged|handed)\b"""
_ASKS = r"(?i)\W*(?:is|was|has|have|did|are|were)\b"
_FILLER = topics(
    f"""done finished sorted handled complete completed took taken care yesterday today morning
    afternoon evening night earlier finally already last week ago hour minutes went mark quest fyi
    {" ".join(WEEKDAYS)}"""
)


def undertakes(words: str) -> bool:
    """In one of their sentences, the speaker takes something on. English only."""
    return any(
        re.search(_WILL, it) or (re.search(_MUST, it) and re.search(_WHEN, it))
        for it in sentences(words)
        if not re.search(_NOT_UNDERTAKEN, it)
    )


def makes_one(turn: str) -> bool:
    """Worth a proposer's look: something is undertaken, and for a time."""
    said = sentences(own_words(turn))
    return any(re.search(_WHEN, it) and undertakes(it) for it in said)


def says_kept(words: str, promise: str, is_the_only_one: bool = False) -> bool:
    """A clause tells of it in the past. A bare "done" will do where nothing else can be meant."""
    if is_not_english(words):
        return "?" not in words and not topics(words).isdisjoint(topics(promise))
    promised = topics(promise) - _FILLER
    said = (it for it in sentences(words) if it != GAP and not it.endswith("?"))
    for clause in (part for it in said for part in re.split(r"[,;]| - | but | so ", it)):
        deeds = promised & topics(" ".join(filter(_is_past, words_in(clause.lower()))))
        is_over = deeds or re.search(_OVER, clause)
        if not is_over or re.search(_NOT_YET, clause) or re.match(_ASKS, clause):
            continue
        about, things = topics(re.sub(_OVER, "", clause)) - _FILLER - deeds, promised - deeds
        if (about & things and len(about - things) <= len(about & things)) or (
            deeds and not things
        ):
            return True
        if is_the_only_one and topics(words) - _FILLER <= deeds and not re.search(_NOT_YET, words):
            return True
    return False


def _is_past(word: str) -> bool:
    return word.endswith("ed") or IRREGULAR_VERBS.get(word, word) != word
