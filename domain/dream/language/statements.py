"""The lasting statements in a raw turn. Precision comes first: most turns yield none."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from dreamledger.domain.dream.language import cues
from dreamledger.domain.dream.language.sentences import own_sentences
from dreamledger.domain.dream.language.vocabulary import CHATTER
from dreamledger.domain.language.vocabulary import listed

Kind = Literal["fact", "decision", "rule", "preference", "reference"]
Source = Literal["user", "assistant", "tool"]

STATEMENTS = 20
"""Statements taken from one turn."""
NOTE_CHARS = 300
"""A turn this short may be a note written to be remembered, and needs no other sign of it."""
PASTE_CHARS = 4000
"""A turn longer than this is mostly pasted or generated, so only its marked statements count."""


class Statement(Struct, frozen=True):
    kind: Kind
    text: str
    """Stands alone. If it is in the first person it begins with the speaker: "Ana: I ..."."""
    quote: str
    """An exact substring of the turn."""
    confidence: float
    """How strong the cue was, from 0.6 to 0.95. It ranks; it is not a probability."""


class _Turn(Struct, frozen=True):
    by_user: bool
    size: int
    chatty: bool
    speaker: str | None

    @property
    def is_note(self) -> bool:
        return self.size <= NOTE_CHARS and not self.chatty


_WORD = re.compile(r"[a-z]+")
_CHATTY = re.compile(r"[!?](?:\s|$)|\[image")
_FIRST_PERSON = listed("i my me mine myself")
_POINTERS = listed(
    "it its they them their he she him his her these those here there this that ones"
)
_FINE_IN_A_RULE = listed("failing fails failed broken bug issue question guess done missing again")
_ANCHORED = re.compile(
    r"\bthis (?:project|repo|repository|codebase|team|campaign|machine|year|month|week|summer)\b"
    r"|\b(?:decided|agreed|sure|so|means) that\b|(?<=[a-z]s) that (?=\w+ \w)|\bthere (?:is|are)\b"
    r"|^we (?:don't |do not )?use [^ ]+ here\b"
)
_INTRODUCED = re.compile(
    r"\b(?:an?|the|any|my|every|each) \w+.* (?:it|its|them|their|her|his)\b|\bunless it\b"
)
_VAGUE = re.compile(
    r"\b(?:the (?:same|other|first|second|last|latter|former)(?: one|$)|\w+ one$|option \w\b|too$)"
)
_EXACT = re.compile(r"\d|`|\w[_/]\w|\w\.[a-z]{2}|\b[A-Z]{2,}|[a-z][A-Z]")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_VALUE = re.compile(
    r"(?:(?:not|now|no|an?|the|on|in|at|about|every|port|version) )*"
    r"(?:[A-Z\d`$€£~/]|\w+[_/.]\w|\S+ \d|(?:two|three|four|five|six|ten) )"
)
_CODE = re.compile(r"[{}]|==|=>|\);|\|\||&&|\bself\.|\t|   ")
_BACKTICKED = re.compile(r"`[^`]*`")
_THE_PROJECT = re.compile(r"(?:the|this) (?:project|repo|codebase) ")
_IN_PROGRESS = re.compile(
    r"(?:is|are|isn't|aren't) (?:not |now )?\w+ing\b|ha(?:s|ve) (?:to|been \w+ing) "
    r"|needs? (?:to|an?|some|more) "
)
_CHORE = re.compile(
    r"\b(?:pr|branch|file|terminal|server|script|function|test|tests|debugging|getting|seeing)\b"
)


def extract(text: str, source: Source, speaker: str | None) -> list[Statement]:
    """An empty list means noise. Tool output is always noise: nobody vouches for what it says."""
    if source == "tool":
        return []
    if len(text) <= PASTE_CHARS and cues.JOKE.search(text):
        return []
    turn = _Turn(source == "user", len(text), bool(_CHATTY.search(text)), speaker)
    found: dict[str, Statement] = {}
    for sentence in own_sentences(text):
        if statement := _statement(sentence, turn):
            found.setdefault(statement.text, statement)
            if len(found) == STATEMENTS:
                break
    return list(found.values())


def _statement(sentence: str, turn: _Turn) -> Statement | None:
    if sentence.count(" ") < 2 or sentence.rstrip("!)\"'").endswith(("?", ":")):
        return None
    lower = sentence.lower().replace("’", "'")
    if len(lower) != len(sentence):  # A few capitals, such as İ, grow when lowered.
        lower = "".join(letter.lower()[0] for letter in sentence).replace("’", "'")
    start = 0
    while opener := cues.OPENER.match(lower, start):
        start = opener.end()
    explicit = cues.EXPLICIT.match(lower, start)
    start = explicit.end() if explicit else start
    end = len(lower.rstrip(".!* "))
    afterthought = cues.AFTERTHOUGHT.search(lower, start, end)
    if afterthought and not cues.REVERSAL.search(lower, afterthought.start()):
        end = afterthought.start()
    quote = sentence[start:end].rstrip(", ")
    plain = lower[start : start + len(quote)].replace("\n", " ")
    if plain.count(" ") < 2:
        return None

    judged = _classify(quote, plain, turn)
    if explicit and (turn.by_user or turn.is_note or explicit["decision"]) and not turn.chatty:
        kind: Kind = "rule" if explicit["rule"] else "decision" if explicit["decision"] else "fact"
        if kind != "fact" or judged or cues.FACT.match(plain):
            judged = (judged[0] if judged and kind == "fact" else kind, 0.95)
    if judged is None or not _stands_alone(plain, judged[0]):
        return None
    if turn.size > PASTE_CHARS and judged[1] < 0.8:
        return None
    confidence = judged[1] if turn.by_user else max(0.6, round(judged[1] - 0.1, 2))
    return Statement(judged[0], _worded(quote, plain, turn), quote, confidence)


def _classify(quote: str, plain: str, turn: _Turn) -> tuple[Kind, float] | None:
    words = set(_WORD.findall(plain))
    technical = not words.isdisjoint(cues.TECHNICAL) or "`" in plain
    gushing = not technical and not words.isdisjoint(cues.SENTIMENT)
    # An assistant's "always" and "I like" are advice and politeness, unless they are all it wrote.
    own = turn.by_user or turn.is_note
    # An assistant that speaks under a name is a character with a life of its own.
    person = turn.by_user or turn.speaker is not None

    # Between friends, "always keep going!" is encouragement.
    earnest = technical or not (gushing or (turn.chatty and turn.speaker))
    if own and earnest and cues.RULE.match(plain):
        return "rule", 0.9
    if own and technical and cues.WORK_RULE.match(plain):
        return "rule", 0.7
    if cues.DECISION.match(plain) and not gushing and (person or plain.startswith(("we", "the"))):
        return "decision", 0.85
    if cues.WORK_DECISION.match(plain) and (technical or (turn.is_note and _NAME.search(quote))):
        next_step = plain.startswith("let") and (not turn.by_user or " the " in plain[:18])
        return ("decision", 0.75) if own and not next_step else None
    if (person or "user" in words) and cues.PREFERENCE.match(plain) and not gushing:
        return "preference", 0.85
    if person and cues.ABOUT_ME.match(plain) and not gushing:
        chore = plain.startswith("i have a") and technical
        return None if chore else ("fact", 0.8)
    if person and (event := cues.LIFE_EVENT.match(plain)):
        specific = event["milestone"] or cues.DATED.search(plain) or _NAME.search(quote)
        return ("fact", 0.65) if specific and not gushing and not _CHORE.search(plain) else None
    return _about_the_world(quote, plain, turn, technical) if not gushing else None


def _about_the_world(
    quote: str, plain: str, turn: _Turn, technical: bool
) -> tuple[Kind, float] | None:
    if cues.NOT_A_SUBJECT.match(plain) or cues.FLEETING_SUBJECT.match(plain):
        return None
    if not (fact := cues.FACT.match(plain)):
        return None
    subject, rest = fact["subject"].split(), fact["rest"]
    if subject[0] in CHATTER or not _FIRST_PERSON.isdisjoint(_WORD.findall(plain)):
        return None
    if any(word in ("to", "we", "will", "can", "should", "and") for word in subject[1:]):
        return None
    if not (turn.by_user or turn.is_note or _THE_PROJECT.match(plain)):
        return None  # A longer answer explains, and reports on work in hand.
    if cues.REFERENCE.search(plain) and cues.PLACE.search(rest):
        return "reference", 0.8
    if _IN_PROGRESS.match(plain, len(fact["subject"])):
        return None
    written = quote[fact.start("rest") :]
    exact = bool(_EXACT.search(written))
    named = bool(_NAME.search(quote))
    if fact["copula"] and not cues.SETTLED.match(rest):
        # "The build is slow" is how things stand today; "the branch is main" is a setting.
        has = fact["copula"].startswith("ha")
        valued = (has and exact) or _VALUE.match(written) or "default" in subject
        someone = len(subject) == 1 and not subject[0].endswith(("ing", "s")) and not technical
        introduced = someone and turn.is_note and rest.startswith(("a ", "an ", "the "))
        if not (valued or introduced):
            return None
    if technical or (turn.is_note and (exact or named or not turn.speaker)):
        return "fact", 0.75 if exact or named else 0.65
    return None


def _stands_alone(plain: str, kind: Kind) -> bool:
    prose = _BACKTICKED.sub("code", plain)
    if cues.SECRET.search(plain):
        return False
    if _CODE.search(prose) or prose.count("(") != prose.count(")") or prose.count('"') % 2:
        return False
    if "`" in prose or "?" in prose.partition("http")[0] or _VAGUE.search(prose):
        return False
    passing = set(cues.PASSING.findall(prose))
    if passing - _FINE_IN_A_RULE if kind == "rule" else passing:
        return False
    words = _WORD.findall(_ANCHORED.sub("", prose))
    instructs = kind == "rule" or "prefer" in words or "rather" in words
    if not instructs and ("you" in words or "your" in words):
        return False
    pointers = _POINTERS.intersection(words)
    if not pointers:
        return True
    # "When you edit a file, format it" supplies its own antecedent.
    resolved = pointers.isdisjoint(("this", "that", "these", "those", "here", "there", "ones"))
    return resolved and kind == "rule" and bool(_INTRODUCED.search(prose))


def _worded(quote: str, plain: str, turn: _Turn) -> str:
    text = (
        " ".join(quote.replace("**", "").split()) if "`" not in quote else " ".join(quote.split())
    )
    first = text.partition(" ")[0]
    if first.replace("'", "").isalpha() and first.islower() and first not in cues.TECHNICAL:
        text = text[0].upper() + text[1:]
    words = set(_WORD.findall(plain))
    if words & _FIRST_PERSON or (turn.speaker and words & {"we", "our", "us"}):
        return f"{turn.speaker or ('User' if turn.by_user else 'Assistant')}: {text}"
    return text
