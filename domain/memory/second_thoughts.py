"""With no model: later words of the user's that change, or may change, what they said before."""

from __future__ import annotations

import re
from typing import NamedTuple

from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.topics import topics
from dreamledger.domain.memory.cues import is_passing
from dreamledger.domain.memory.faithfulness import is_like

_WHAT = r"(?P<what>[^,;!?]{1,80}?)"
_END = r"(?=[,;!?]|\.?\Z|\ (?:anymore|any\ more|now|and|because|so|after\ all)\b)"
_LEAVES = (
    rf"\bwe(?:['’]?re|\ are)\ (?:off|done\ with)\ {_WHAT}{_END}",
    rf"\bwe(?:['’]?re|\ are)?\ (?:no\ longer|stopped)\ (?:use|using|on)\ {_WHAT}{_END}",
    rf"\bwe\ (?:don['’]?t|do\ not)\ use\ {_WHAT}\ any\ ?more",
    rf"\bwe(?:['’]ve|\ have)?\ (?:dropped|ditched|left|got\ rid\ of)\ {_WHAT}{_END}",
)
_MOVES = rf"\A{_WHAT}\ (?:has\ )?moved\ to\ https?://\S+\Z"
_OUR_CHOICE = r"(?i)we \w+ (?:(?:with|on|to|via) )?[\w.-]+\W*"
_AN_ADDRESS = r"(?i)(?:the |our )?[\w -]+ is (?:at )?https?://\S+(?: btw)?"
_RETRACTS = (
    rf"\b(?:forget|ignore|scratch|disregard|take\ back)\ what\ I\ said\ about\ {_WHAT}{_END}",
    rf"\b(?:forget|drop|remove|scrap|cancel)\ (?:the|that|my)\ rule\ (?:about|on|to)\ "
    rf"{_WHAT}{_END}",
    rf"\b(?:forget|drop|scrap)\ (?:the|that|my)\ {_WHAT}\ rule\b",
)
_PERMITS = rf"""(?:\A|\ )(?:actually|from\ now\ on|on\ second\ thoughts?),?\ (?:you\ (?:can|may)
    |it['’]?s\ (?:fine|ok|okay)\ to)\ (?!not){_WHAT}{_END}"""
_GIVES_UP = r"(?i)\b(?:ditch\w*|screw|scrap\w*|dropped|no more|re off|done with|rid of) (\S+)"
_FORBIDS = r"(?i)\b(?:never|don['’]?t|do not|no|stop|avoid|must not)\b"
_TURNS = r"""(?ix) \b(?:no\ longer|any\ ?more|changed\ my\ mind|second\ thoughts?|after\ all
    | from\ now\ on | scratch\ that | what\ I\ said | is\ now | we\ (?:have\ )?replaced
    | (?:it['’]?s|we['’]?re|we\ use)\ .{1,40}\ now | (?:moved|renamed|changed)\ (?:\S+\ ){0,3}to
    | (?:switch|migrat|upgrad|downgrad)(?:e|ed|ing)?\ (?:\S+\ ){0,4}to | no\ more | ditch\w*)\b"""
# These say as much only in a turn that is about nothing else.
_MAY_TURN = r"""(?ix) \b(?:screw | scrap\w* | dropp\w+ | mistake | instead | actually | stop
    | forget | now(?=[,.!]|\Z) | go(?:ing)?\ with | let['’]?s\ use | it\ is(?=[.!]|\Z) | got\ rid
    | (?:you|u)\ (?:can|may) | (?:is|are|it['’]?s)\ (?:fine|ok|okay|allowed)\ (?:now|to))\b"""
_TAKES_BACK = r"""(?ix) \A\W*(?:(?:no|nah|nope|hm+|ugh|ok|okay|oh|actually|please|pls|wait)\W+)*
    (?:(?:forget|drop|remove|delete|undo|scrap|cancel|unlearn)\ (?:that|this|the|the\ last
    |the\ new)\ rule
    | (?:that|this)(?:['’]?s|\ is|\ was)\ not\ a\ rule | don['’]?t\ remember\ that
    | I\ take\ (?:that|it)\ back)
    (?:\W+please)?(?:[.,;!]|\Z)"""
_SENTENCE_CHARS, _SHORT_TURN = 320, 100


class Thought(NamedTuple):
    """A sentence that turns. It `retracts`, `permits`, `leaves` or `moves` the topics of `what`."""

    words: str
    topics: frozenset[str]
    how: str | None = None
    what: frozenset[str] = frozenset()

    def bears_on(self, earlier: str) -> bool:
        own = topics(earlier)
        if not own.isdisjoint(topics(" ".join(re.findall(_GIVES_UP, self.words)))):
            return True
        long = [it for it in self.topics if len(it) > 4]
        shared = sum(it in self.topics or (len(it) > 4 and is_like(it, long)) for it in own)
        is_about_it = 5 * shared >= len(self.topics) > 0
        return is_about_it and (3 * shared >= len(own) or (shared > 1 and 4 * shared >= len(own)))

    def settles(self, earlier: str, is_a_rule: bool) -> bool:
        """It names the earlier words, and all that they are about."""
        own = topics(earlier)
        shared = len(own & self.what)
        if self.how == "permits":
            is_about_all = 3 * shared >= 2 * len(own) > 0 and len(self.what - own) <= 1
            return is_about_all and forbids(earlier)
        if self.how == "leaves" and own and own == self.what:
            return not forbids(earlier)
        if not shared or not self.what <= own:
            return False
        if self.how == "retracts":
            return 3 * shared >= len(own)
        if self.how == "moves":
            return len(own) == shared + 2 - ("url" not in own) and bool(
                re.fullmatch(_AN_ADDRESS, earlier)
            )
        return not is_a_rule and bool(re.fullmatch(_OUR_CHOICE, earlier))


def forbids(rule: str) -> bool:
    return bool(re.search(_FORBIDS, rule))


def takes_back(words: str) -> bool:
    """It takes back what was just learned, without naming it."""
    return bool(re.match(_TAKES_BACK, words[:200]))


def thoughts_in(turn: str) -> list[Thought]:
    own = own_words(turn)
    found = list(filter(None, (_thought(it) for it in sentences(own) if it != GAP)))
    if len(own) > _SHORT_TURN or "\n" in own or any(it.how for it in found):
        return found
    turns = found or (re.search(_MAY_TURN, own) and not is_passing(own) and "?" not in own)
    return [Thought(own, topics(own))] if turns else []


def _thought(sentence: str) -> Thought | None:
    if len(sentence) > _SENTENCE_CHARS or sentence.endswith("?") or is_passing(sentence):
        return None
    forms = {"retracts": _RETRACTS, "permits": [_PERMITS], "leaves": _LEAVES, "moves": [_MOVES]}
    for how, patterns in forms.items():
        for pattern in patterns:
            if named := re.search(f"(?ix){pattern}", sentence):
                is_denied = re.search(r"(?i)(?:n['’]?t|not|never) \Z", sentence[: named.start()])
                is_sure = not re.search(r"(?i)\b(?:if|when|once|unless|maybe)\b", sentence)
                what = topics(named["what"]) if is_sure and not is_denied else frozenset()
                return Thought(sentence, topics(sentence), how, what)
    return Thought(sentence, topics(sentence)) if re.search(_TURNS, sentence) else None
