"""The figures that a passage of English asserts. What is only supposed or asked is not a claim."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.vocabulary import NUMBERS, ORDINALS

Topic = Literal[
    "hp", "max_hp", "temp_hp", "damage", "healing", "slots", "no_slots", "slots_gone", "slot_spent",
    "roll", "natural", "dc", "death_save", "dead", "down",
]  # fmt: skip


class Claim(NamedTuple):
    """`before` and `after` are its sentence on either side, in lower case and with digits."""

    topic: Topic
    value: int
    words: str
    before: str
    after: str
    out_of: int | None = None
    level: int | None = None
    past: bool = False
    loose: bool = False
    """Nothing but its shape says that it is about the game, as with "at 9/13"."""


_DIGIT, _SMALL, _TENS = (
    "|".join(word for word, value in NUMBERS.items() if value in values)
    for values in (range(1, 10), range(20), range(20, 100))
)
_UNDER_100 = rf"(?:(?:{_TENS})(?:[- ](?:{_DIGIT}))?|{_SMALL})"
_SPELLED = re.compile(rf"\b(?:(a|{_DIGIT}) hundred(?: (?:and )?({_UNDER_100}))?|({_UNDER_100}))\b")

_N = r"(?<![\w./+])(?<!\d-)(?<!\d,)(?P<n>\d{1,7})(?![\w%]|[.,]\d)"
_M = r"(?P<m>\d{1,7})(?![\w%/]|[.,]\d)"
_HP = r"(?:hp|hit[- ]?points?|health(?: points?)?(?! potion))\b"
_TEMP = rf"temp(?:orary)? {_HP}"
_TYPE = (
    r"(?:acid|bludgeoning|cold|fire|force|lightning|necrotic|piercing|poison|psychic|radiant"
    r"|slashing|thunder)"
)
_MORE = r"(?:(?:another|a further|an extra|an additional|only|just|a total of|a mere|all) )?"
_OF = (
    r"(?: ?/ ?| (?:out )?of (?:(?:your|his|her|their|its|a|the|my) )?"
    r"(?:(?:max|maximum|full|possible|usual) )?(?:of )?)"
)
_END = (
    r"(?= ?(?:$|[^\w\s/-]| -)| (?:and|but|as|on|for|against|to|with|which|so|plus|minus|total"
    r"|vs|versus|before|in|from|when|while|after|now|then|left|remaining)\b)"
)
_LEVEL = r"(?:(?P<a>[1-9])(?:st|nd|rd|th)[- ]level|level[- ](?P<b>[1-9]))"
_SLOTS = rf"(?:{_LEVEL} )?(?:spell |pact |pact magic )?slots?\b(?: of level (?P<c>[1-9]))?"
_BLOW = (
    r"(?:hit|strik|struck|slash|bit|stab|crit|rak|claw|burn|scorch|sear|slam|smash|cut|gor|maul"
    r"|blast|pierc|shock|wound|club|punch|kick|connect|land)(?:e|e?s|ed|ing)?"
)
_GONE = r"(?:spent|gone|used|exhausted|empty)"
_NO_UNIT = r"(?![- ](?:f(?:ee|oo)?t|yard|inch|pound|gallon|sided|year|day|hour|minute|ton|mile)|-)"
_TESTS = r"(?:check|save|saving throw|roll|initiative)"

_PATTERNS: list[tuple[Topic, str]] = [
    ("temp_hp", rf"{_N} (?:more |points? of )?{_TEMP}"),
    ("temp_hp", rf"{_TEMP}:? ?{_N}{_END}"),
    ("max_hp", rf"(?:max(?:imum)? {_HP}|{_HP} max(?:imum)?)(?: is| of|:)? (?:now )?{_N}"),
    ("max_hp", rf"(?:a maximum of {_N}(?= {_HP}))"),
    ("hp", rf"from (?P<was>\d{{1,7}})(?: {_HP})? (?:down |up )?to {_N}(?:{_OF}{_M})? {_HP}"),
    ("hp", rf"{_HP} \w+(?: \w+)? from (?P<was>\d{{1,7}}) (?:down |up )?to {_N}"),
    ("hp", rf"(?:{_HP}:? ?)(?P<was>\d{{1,7}}) ?(?:→|->) ?{_N}"),
    ("hp", rf"(?P<was>\d{{1,7}}) ?(?:→|->) ?{_N}(?:{_OF}{_M})? ?{_HP}"),
    ("damage", rf"\b(?:los[et]s?|losing|costs?(?: \w+)?|costing(?: \w+)?|takes?|took|taken|taking"
     rf"|drains?(?: \w+ of)?|saps?|(?:are|is|you're) down) {_MORE}{_N}(?: more)?"
     rf"(?: of \w+(?: \d+)?)? {_HP}"),
    ("healing", rf"\b(?:regain|recover|restor|heal|gain|mend|get|give)\w*(?: \w+){{0,2}}?"
     rf"(?: for| by)? {_MORE}(?<!to )(?<!at ){_N}(?: more| lost)?(?: of \w+(?: \d+)?)? "
     rf"(?:{_HP}|(?:points? of )?damage)"),
    ("healing", rf"\bheal(?:s|ed|ing)?(?: \w+)? for {_N}{_END}"),
    ("healing", rf"{_N} (?:points? of healing|{_HP} (?:back|returns?|(?:are |is )?"
     rf"(?:restored|regained|healed)))"),
    ("damage", rf"{_N} {_HP} (?:of damage|(?:are |is )?(?:lost|gone))"),
    ("damage", rf"\bfor {_N} {_HP}"),
    ("damage", rf"{_N} (?:points? |{_HP} )?(?:off|from) (?:your|his|her|its|their) "
     rf"(?:{_HP}|total)"),
    ("hp", rf"{_N}{_OF}{_M} {_HP}"),
    ("hp", rf"{_N} {_HP}(?: left| remaining)?{_OF}{_M}"),
    ("hp", rf"{_HP}(?: total)?(?: (?:is|are|stands? at|sits? at|now|at|left|remaining|drops? to"
     rf"|falls? to|rises? to|(?:is|are) down to))*:? ?\(?{_N}(?:{_OF}{_M}|{_END})"),
    ("hp", rf"{_N} (?:remaining |more )?{_HP}"),
    ("damage", rf"{_N} (?:more |extra |additional |total )?(?:points? of )?(?:{_TYPE} )?"
     rf"(?:damage|dmg)\b"),
    ("damage", rf"\b(?:takes?|took|taking|deals?|dealt|dealing|suffers?|for) {_MORE}{_N} "
     rf"(?:points of )?{_TYPE}{_END}"),
    ("damage", rf"\b{_BLOW}(?: \w+){{0,3}} for {_N}{_END}"),
    ("damage", rf"\b(?:takes?|took|taken|deals?|dealt|suffer\w*) {_MORE}{_N} points?{_END}"),
    ("damage", rf"\bdamage: ?{_N}{_END}"),
    ("no_slots", rf"(?<!\d of )\b(?:your|his|her|their) {_SLOTS} (?:are|have been) "
     rf"(?:all )?{_GONE}"),
    ("slots_gone", rf"{_N} of (?:your|his|her|their) (?:\d+ )?{_SLOTS} (?:is|are|ha\w+ been) "
     rf"{_GONE}"),
    ("slots", rf"{_SLOTS}(?: left| remaining)?: ?{_N}(?:{_OF}{_M})?"),
    ("slots", rf"(?<!level ){_N}(?:{_OF}{_M})? (?:more |remaining )?{_SLOTS}"),
    ("no_slots", rf"\b(?:no(?: more)?|out of|your last|her last|his last|their last|your final) "
     rf"(?:remaining )?{_SLOTS}"),
    ("slot_spent", rf"\b(?:spend|spent|expend|burn|us[ei]|cost|consum|drain)\w*(?: you| up| "
     rf"through)? (?:an?|another|1 of \w+) {_SLOTS}"),
    ("natural", rf"\bnat(?:ural)? ?{_N}{_END}"),
    ("natural", rf"\b(?:die|d20)(?: \w+){{0,3}}? (?:shows?|showing|lands? on|comes? up|came up"
     rf"|landed on|settles? on|stops? on|reads?) (?:an? )?{_N}{_END}"),
    ("roll", rf"\b(?:re)?roll(?:s|ed|ing)?(?: of| is| was| comes to|:)? (?:an? )?"
     rf"(?:(?:total of|mighty|solid|miserable|measly|lowly|mere|perfect|dismal) )?{_N}{_END}"),
    ("roll", rf"\b(?:(?:re)?roll(?:s|ed|ing)? an?|(?:your|an?) (?:\w+ )?{_TESTS} of) "
     rf"{_N}{_NO_UNIT}"),
    ("roll", rf"\broll(?:s|ed|ing)?\b[^.]{{0,40}}?(?:\.\.\.|:| and gets?| and got|, getting|, "
     rf"for a total of) (?:an? )?{_N}{_END}"),
    ("roll", rf"\b{_TESTS}(?: (?:result|total))?(?: of| is| was| comes to| totals|:) "
     rf"(?:an? )?{_N}{_END}"),
    ("roll", rf"\b(?:an?|your|with) {_N} (?:to hit\b|on (?:the|your|his|her|their|its|an?) "
     rf"(?:\w+ ){{0,3}}(?:{_TESTS}|die|d20)\b)"),
    ("roll", rf"\b\d*d\d+(?: ?[+-] ?\d+)?(?: ?\(\d+\))?(?: ?[+-] ?\d+)? ?(?:=|→|->|:) ?{_N}"),
    ("roll", rf"\bdice (?:gives?|gave|shows?|comes? (?:up|to)|totals?)(?: you)? "
     rf"(?:an? )?{_N}{_END}"),
    ("dc", rf"\bdc(?: of| is| was|:)? ?{_N}"),
    ("death_save", r"\b(?:makes?|making|made|rolls?|rolling|rolled|fails?|failing|failed|pass"
     r"(?:es|ed)?|succeeds?(?: on)?|succeeded(?: on)?|owes?|needs?|time for|begins?|starts?)"
     r"(?: \w+){0,2} death sav(?:e|ing throw)s?\b|\bdeath sav(?:e|ing throw)s?"
     r"(?::| (?:fails|succeeds|is an? (?:success|failure)))"),
    ("dead", r"\bdies\b(?=$|[,.!;]| (?:at|on|in|with|without|where)\b)"),
    ("down", r"\b(?:is|are|falls?|drops?|collapses?|crumples?|slumps?),? (?:knocked )?"
     r"(?:unconscious|dying(?! (?:to|for|of)))\b"),
    ("dead", r"\b(?:is|are|lies?|falls?|drops?|'re) dead\b(?=$|[,.!;]| (?:at|on|in|before)\b "
     r"(?!your tracks|the water|earnest))"),
    ("hp", rf"{_N} ?/ ?{_M}(?! ?(?:of|th|mile|inch|speed|past|full|strength)\b)(?P<loose>)"),
]  # fmt: skip
_CUES: dict[Topic, str] = {
    "temp_hp": "temp", "max_hp": "max", "slots": "slot", "no_slots": "slot", "slots_gone": "slot",
    "slot_spent": "slot", "natural": "nat|die|d20", "roll": r"roll|check|sav|init|hit|di[ec]|d\d",
    "dc": "dc", "death_save": "death sav", "dead": "dead|dies", "down": "unconscious|dying",
}  # fmt: skip
"""What every pattern of a topic needs. Compiling them all would slow each narration by a tenth."""
_WORTH_READING = re.compile(r"\d|slot|death sav|dead|dies|dying|unconscious")

_SUPPOSED = re.compile(
    r"\b(?:if|unless|should|would|could(?! (?:feel|see|hear|barely))|might|may|whenever|suppose"
    r"|imagine|were you|until|risks?|threatens?|capable|enough to|able to|or (?:take|lose|drop)"
    r"|no need|normally|usually|typically|about to|going to|want to|choose to|needs? an?"
    r"|needed an?|requires?)\b|'(?:d|ll)\b"
    # These reach only a few words: "you can barely stand at 4 HP" is no guess.
    r"|(?:\b(?:can(?! (?:feel|see|hear|barely|hardly|still))|will|not|never|without|avoids?|spared?"
    r"|nearly|almost|instead of|rather than)|n't)(?: \S+){0,4} ?$"
    r"|\b(?:at least|at most|(?:more|less|fewer) than|over|under|below|above|about|some) $"
)
_A_RULE = re.compile(r"\b(?:each|every|per|up to)\b")
_AMOUNTS = ("damage", "healing", "roll", "natural")
_SUPPOSED_AFTER = re.compile(
    r"^[^,;:.]{0,40}?\b(?:if|unless|per|each (?:turn|round|time)|would|could|or (?:more|less|higher"
    r"|lower|better|fewer|above|below)|on a (?:hit|fail\w*|success\w*))\b"
)
_OPENS_A_GUESS = re.compile(
    r"\W*(?:if|unless|should|whenever|when (?:an?|any)|suppose|were|had|on a "
    r"(?:hit|fail|succ)\w*)\b"
)
_BYGONE = re.compile(
    r"\b(?:yesterday|last (?:night|week|session|time|year|winter|fight)|years? ago|days? ago"
    r"|this morning|back then|back in|back at|remember\w*|recall\w*|used to|once "
    r"(?:had|took|rolled))\b"
)
_PAST = re.compile(r"\b(?:had|were|was|began|started|from|earlier|before|ago|no longer|entered)\b")
_CLAUSE = re.compile(r"[;—]|, (?:and|but|yet|so) | but ")


def _number(found: re.Match[str]) -> str:
    hundreds, rest, alone = found.groups()
    under = sum(NUMBERS[word] for word in re.split("[- ]", rest or alone or "zero"))
    return str(under + 100 * (NUMBERS.get(hundreds, 1) if hundreds else 0))


def normal(text: str) -> str:
    """Lower case, numbers as digits, and no Markdown."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("−", "-")
    text = re.sub(r"[*`~\u200b-\u200f\u00ad]|(?<!\w)_+|_+(?!\w)", "", text.replace("⁄", "/"))
    text = re.sub(r"[^\S\n]+", " ", text.replace("|", " "))
    text = _SPELLED.sub(_number, re.sub(r"\bno one\b", "nobody", text))
    for n, word in enumerate(ORDINALS, 1):
        text = re.sub(rf"\b{word}(?=[- ]level\b)", f"{n}th", text)
    text = re.sub(
        rf"\b(?:a single|a lone|your last|her last|his last|its last) (?={_HP})", "1 ", text
    )
    text = re.sub(r"\b(?:a single|only a) (?=\S* ?(?:level )?(?:spell )?slot)", "1 ", text)
    text = re.sub(rf"\bno (?={_HP} (?:left|remaining))", "0 ", text)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return re.sub(
        r"(?<=\d)(?=(?:hp|dmg)\b)|(?<=\bdc)(?=\d)|(?<=\bhp)(?=\d)|(?<=\bnat)(?=\d)", " ", text
    )


def claims(text: str) -> Iterator[Claim]:
    for sentence in map(normal, sentences(text)):
        if _WORTH_READING.search(sentence):
            yield from _in_sentence(sentence.strip())


def _in_sentence(sentence: str) -> Iterator[Claim]:
    taken = bytearray(len(sentence))
    for topic, pattern in _PATTERNS:
        cued = re.search(_CUES.get(topic, r"\d"), sentence)
        for found in re.finditer(pattern, sentence) if cued else ():
            groups = found.groupdict()
            start, end = found.span("n") if groups.get("n") else found.span()
            if any(taken[start:end]):
                continue
            taken[found.start() : found.end()] = b"\1" * len(found[0])
            before, after = sentence[max(start - 300, 0) : start], sentence[found.end() :][:300]
            clause = _CLAUSE.split(before)[-1]
            # A hidden DC is given away however it is put, so it is always a claim.
            if topic != "dc" and _is_supposed(topic, clause, after):
                continue
            level = groups.get("a") or groups.get("b") or groups.get("c")
            claim = Claim(
                topic, int(groups.get("n") or 0), found[0].strip(" :("), before, after,
                int(groups["m"]) if groups.get("m") else None, int(level) if level else None,
                bool(_PAST.search(clause[-40:])) and not groups.get("was"), "loose" in groups,
            )  # fmt: skip
            if groups.get("was"):
                yield claim._replace(value=int(groups["was"]), out_of=None, past=True)
            yield claim


def _is_supposed(topic: Topic, clause: str, after: str) -> bool:
    near = re.split(", |: | and | as | now that ", clause)[-1]
    asked = after.rstrip("\"”') ").endswith("?") and not re.search(r"[,;:—]| - ", after)
    return bool(
        (asked and not re.search(r"\b(?:now that|with|since)\b", clause))
        or _OPENS_A_GUESS.match(clause)
        or _SUPPOSED.search(near)
        or (topic in _AMOUNTS and _A_RULE.search(near))
        or _SUPPOSED_AFTER.search(after)
        or _BYGONE.search(clause)
        or _BYGONE.search(_CLAUSE.split(after)[0].partition(",")[0])
    )
