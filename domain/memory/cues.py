"""With no model: the few turns of phrase by which people say that something lasts.

Most of what lasts has no such sign, and is left to a model. See docs/performance.md.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.memory.faithfulness import is_not_english

Sort = Literal["rule", "order", "statement", "change"]
"""A `rule` plainly stands. An `order` may, or may be for one task."""

_QUOTE_CHARS, _QUOTES_A_TURN, _SHORT_TURN = 320, 12, 160

_OPENER = r"""(?:(?:ok(?:ay)?|oh|ah|hm+|yes|yeah|yep|no|nope|so|and|but|also|actually|anyway|btw|fyi
    |by\ the\ way|please|pls|hey|great|thanks|just)\b[,.:!]*\s+|[-*•]\s+|\d+[.)]\s+|\*\*)*"""
_STANDS = r"""(?:from\ now\ on|going\ forward|in\ (?:the\ )?future(?!\ (?:we|I)\ (?:might|may
    |could))
    |as\ a\ rule|(?:in|across|for)\ (?:all|every|any)\ (?:of\ )?(?:my\ |our\ )?(?:repo
    |project)\w*)"""
_NOT_A_VERB = (
    r"(?!mind|again|ever\ mind|do\ that|give\ up|\w+ed\b|\w+[^s]s\b|the\b|an?\b|been|seen|had)"
)
_EVER = rf"(?:always|never|(?:don['’]?t|do\ not)\ ever)\ {_NOT_A_VERB}\w"
_WORK = r"""\b(?:commit|push|merg|rebas|branch|main|master|test|lint|format|deploy|releas|migrat
    |depend
    |packag|install|import|export|type|comment|docstring|secret|token|log|prod|review|mock|git|ask
    |generated|indent|tab|emoji|pr|changelog|p?npm|yarn|pip|sudo|database|api|env)\w{0,6}\b|`"""
_VALUE = r"(?:https?://|[`~/$]|\S*\d|\w+[._/]\w|(?-i:[A-Z]))"
_LEFT = "renamed|moved|switched|migrated|upgraded|downgraded|replaced|dropped"

CUES: dict[str, tuple[Sort, str]] = {
    "stands": ("rule", rf"{_STANDS}|\A(?:new\ )?(?:rule|convention):"),
    "ever": ("order", rf"(?:\A|,\ |\b(?:you|we|to)\ (?:should\ |must\ )?){_EVER}"),
    "remember": (
        "statement",
        r"""\A(?:remember|keep\ in\ mind|bear\ in\ mind|for\ the\ record|you\ (?:need\ to
            |should)\ know)
        (?!\ when|\ what|\ how|\ to\ )""",
    ),
    "don't forget": ("order", r"\A(?:(?:don['’]?t|do\ not)\ forget|remember\ to)\b"),
    "stop": ("order", r"\Astop\ (?!runn)\w+ing\b"),
    "this, not that": (
        "order",
        r"\A(?:only\ )?use\ [\w`.-]+,?\ (?:not|never|instead\ of)\ [\w`.-]+\W*\Z",
    ),
    "all": (
        "order",
        r"""\b(?:all|every|any)\ (?!of\b|the\b|this|that|other|other)(?:[\w-]+\ ){1,5}?
        (?:should|must|are\ to|ha(?:s|ve)\ to|come\ from)\b""",
    ),
    "each time": (
        "order",
        r"""\b(?:when|once|after|if)\ (?:it['’]?s\ |you['’]?re\ )?(?:all\ |fully\ )?(?:finished
            |implemented)\b
        | \b(?:before|after)\ (?:every|each|any|committing|pushing|merging)\b | \A(?:whenever
        |(?:every|each)\ time)\ you""",
    ),
    "habit": (
        "order",
        r"""\bkeep\ (?:it|things|the\ code)\ (?-i:DRY|simple)|\bidiomatic\b|\b(?:use
            |follow)\ the\ same\ (?:font|style|pattern|convention)
        | \bnaming\ (?:syntax|convention|scheme)""",
    ),
    "prefer": (
        "order",
        r"""\bI(?:['’]d|\ would|\ really|\ generally)?\ (?:prefer|rather|hate|dislike)\b
        | \bpreferred\ (?:pattern|approach|way|style)|\bis\ not\ a\ goal|\bbetter\ not\ to\b""",
    ),
    "we want": (
        "statement",
        r"""\bwe\ (?:don['’]?t|do\ not)\ (?:want|need\ to|use|support|store)\b(?!\ (?:this|that
            |it)\b)
        | \bwe\ want\ (?:all|every|people|users|them)\b""",
    ),
    "we use": (
        "statement",
        r"""\A(?:we|this\ (?:repo|project|codebase))\ (?:only\ |now\ |no\ longer\ )?
        (?:uses?|deploys?|hosts?|stores?|targets?|supports?|runs?\ on)\b""",
    ),
    "decided": (
        "statement",
        r"""\b(?:we|I)(?:['’]ve|\ have)?\ (?:decided|agreed|chose|settled)\b|\bwe(?:['’]re
            |\ are)\ going\ (?:with|to\ start)
        | \blet['’]?s\ (?:(?:stick|stay)(?!\ with\ (?:the\ current|th[ai]|it\b))|start\ \w+ing
        |standardi[sz]e|not)\b""",
    ),
    "default": ("statement", r"\b(?:can|should)\ be\ (?:the\ )?default\b"),
    "is where": (
        "statement",
        rf"""\b(?:(?:is|are)\ (?:now\ )?(?:deployed|hosted|stored|kept|documented|written|owned)
            |(?:listens|lives|runs)|live)\ (?:on|in|at|as|by|here:)\ (?:port\ |integer|{_VALUE})
        | \A(?:the|our)\ (?:\w+\ ){{0,3}}(?:url|port|timeout|branch|database|deadline|runbook
        |region|domain)
          \ is\ (?:now\ |at\ |main\b)?{_VALUE}
        | \A(?-i:[A-Z])\w+\ owns\b | \A\S+\.\w+\ is\ for\b""",
    ),
    "about me": (
        "statement",
        r"""\AI(?:['’]?m|\ am)\ (?:colou?r.?blind|dyslexic|allergic|new\ to|based\ in
            |an?\ (?:\w+\ )?(?:dev|engineer|designer|beginner|student)
            |(?:on|using|running\ .{0,40})\ ?(?:a\ )?(?:windows|mac|linux|wsl))
        | \A(?:I\ (?:live|work\ (?:at|for))|my\ (?:name|time\ ?zone|pronouns)\ (?:is|are))\b""",
    ),
    "changed": (
        "change",
        rf"""\A(?:(?:we|I)(?:['’]ve|\ have)?\ (?:(?:actually|just
            |now)\ )*)?(?:{_LEFT})\b.{{1,80}}\b(?:to|with)\ (?!the\ new|a\ )
        | \A(?:\w+\ ){{1,3}}(?:has\ )?moved\ to\ {_VALUE} | \bwe(?:['’]?re|\ are)\ (?:off
        |no\ longer|done\ with|on\ \S+\ now)\b
        | \b(?:switch(?:ing)?|migrat(?:e|ing))\ (?:over\ )?(?:from\ \S+\ )?to\ (?!the\b|main|master
        |an?\b|that|this)\S+\W*\Z""",
    ),
}
_PLAIN = CUES.keys() - {"don't forget", "all", "each time", "habit", "we want", "default"}
_PASSING = r"""(?ix) \b(?:for\ (?:now|today|the\ moment|this\ (?!repo|project|codebase)\w+)
    |right\ now|yet
    |this\ (?:time|once)|today|tonight|temporar\w+|until\ I|in\ this\ (?:session|chat|task|file|pr)
    |just\ for
    |just\ kidding)\b"""
_HOW = r"(?i)(?:don['’]?t|do not|avoid|use|prefer) \S+ ?\w"
_HOLDS_OFF = r"""(?ix) \? | \b(?:it|this|that|these|those|them|here|anything|changes?|just|worry
    |know|see
    |think|understand|forget|care|skills?|agents?|subagents?)\b
    | \A(?:don['’]?t|do\ not)\ (?:touch|change|modify|commit|push|edit|code|implement|start|stop
    |write\ (?:any\ )?code)\b"""
_HINTS = r"""(?ix) \bwe\ (?:should|don['’]?t|do\ not|use|only|always|never|want|are\ using)\b
    | \bI\ (?:don['’]?t|do\ not)\ (?:like|want)\b | \b(?:don['’]?t|do\ not)\ use\b
    | \bconventions?\b
    | \bby\ default\b | \bin\ general\b | \bour\ (?:team|policy|users|customers)\b"""
_UNSURE = r"""(?ix) \b(?:maybe|perhaps|might|probably|wonder\w*|not\ sure|what\ if
    |let\ me\ know|should\ never\ have|seems?)\b"""
_HEARSAY = r"""(?ix) (?<!\bI)(?<!\bwe)(?<!\byou)(?<!\bit)
    \ (?:thinks|says|said|keeps\ saying|claims|insists|suggested|reckons)\ (?!so\b|no\b|to\b)"""
_NO_ORDER = r"(?i)\A\W*(?:I\b(?! want| prefer| need)|the\b|my\b|it\b|this\b(?! repo| project))"
_AN_ASIDE = r"(?i)\A\W*(?:btw|by the way|also|and|one more thing|remember|important)\b"
_LEANS = (
    r"(?i)\A(?:it|it's|its|that|this|they|these|those|the latter|so|which)\b(?! (?:repo|project))"
)


class Found(NamedTuple):
    sort: Sort
    quote: str


def is_passing(words: str) -> bool:
    """They say that they hold only for the moment."""
    return bool(re.search(_PASSING, words))


def is_hearsay(words: str) -> bool:
    return bool(re.search(_HEARSAY, words))


def found_in(text: str, noted: bool = False, cues: Collection[str] = CUES) -> list[Found]:
    """What is `noted` was written to be remembered, and not said in the course of work."""
    own = own_words(text)
    said = [it for it in sentences(own) if it != GAP]
    marked = {at: sort for at, it in enumerate(said) if (sort := _sort_of(it, cues))}
    has_a_task = any(_is_a_task(it) for at, it in enumerate(said) if at not in marked)
    found = []
    for at, sort in list(marked.items())[:_QUOTES_A_TURN]:
        bare = _bare(said[at])
        if sort == "order" and re.match(
            rf"(?ix)(?:(?:you|we)\ (?:should\ |must\ )?)?{_EVER}", bare
        ):
            is_apart = not has_a_task or re.search(_AN_ASIDE, said[at])
            is_of_work = re.search(f"(?ix){_WORK}", bare)
            if is_apart and (is_of_work or noted):
                sort = "rule"
            elif not is_apart and not is_of_work:
                continue  # Beside an order for a poem, "never use rhyme" is part of that order.
        if sort == "rule" and re.match(_NO_ORDER, re.sub(f"(?ix){_STANDS}", "", bare)):
            continue  # It tells how something will be, and not how to work.
        if sort == "rule" and not re.search(_LEANS, bare) and GAP not in own:
            found.append(Found(sort, _as_a_rule(bare)))
        else:
            found.append(Found("order" if sort == "rule" else sort, _in_context(own, said, at)))
    return list({it.quote: it for it in found}.values())


def speaks_for_itself(quote: str) -> bool:
    """A quote found by a weaker cue is kept for recall and review, and is told once repeated."""
    return bool(_sort_of(quote, _PLAIN) or found_in(quote, cues=_PLAIN))


def may_last(text: str) -> bool:
    """Whether it is worth a model's look. This errs on the side of yes."""
    said = (it for it in sentences(own_words(text)) if it != GAP and not is_passing(it))
    return any(
        _sort_of(it, CUES)
        or (not it.endswith("?") and (re.search(_HINTS, it) or is_not_english(it)))
        for it in said
    )


def way_of_working(text: str) -> str | None:
    """A turn that is one order about how to work, which stands if another session hears it too."""
    bare = _bare(text.strip()).rstrip(".! ")
    is_one = len(bare) <= _SHORT_TURN and len(sentences(bare)) == 1 and own_words(bare) == bare
    return (
        bare
        if is_one
        and re.match(_HOW, bare)
        and not re.search(_HOLDS_OFF, bare)
        and not is_passing(bare)
        else None
    )


def _as_a_rule(bare: str) -> str:
    first = bare.partition(" ")[0]
    return (bare[0].upper() if first.isalpha() and first.islower() else bare[0]) + bare[1:].rstrip(
        ".! "
    )


def _bare(sentence: str) -> str:
    return re.sub(rf"(?ix)\A{_OPENER}", "", sentence)


def _sort_of(sentence: str, cues: Collection[str]) -> Sort | None:
    if len(sentence) > _QUOTE_CHARS or sentence.endswith(("?", ":")) or is_passing(sentence):
        return None
    if re.search(_UNSURE, sentence) or is_hearsay(sentence):
        return None
    return next(_sorts(_bare(sentence), cues), None)


def _sorts(bare: str, cues: Collection[str]) -> Iterator[Sort]:
    for name, (sort, pattern) in CUES.items():
        if name in cues and re.search(f"(?ix){pattern}", bare):
            yield sort


def _is_a_task(sentence: str) -> bool:
    return len(sentence.split()) > 3 and not re.match(r"(?i)\W*(?:thanks|thx|it|that)\b", sentence)


def _in_context(own: str, said: list[str], at: int) -> str:
    """A short turn whole; otherwise the sentence, after the one that it leans on."""
    if len(own) <= _SHORT_TURN and "\n" not in own and not is_passing(own) and "?" not in own:
        return _bare(own)
    sentence = said[at]
    if at and re.search(_LEANS, _bare(sentence)) and (both := f"{said[at - 1]} {sentence}") in own:
        return both if len(both) <= _QUOTE_CHARS else sentence
    return sentence
