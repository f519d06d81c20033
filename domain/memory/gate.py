"""The one gate for what is learned. An agent, a model or a cue proposes, and this decides."""

from __future__ import annotations

import re
from typing import Literal

from msgspec import Struct

from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.topics import topics
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.memory import faithfulness, limits
from dreamledger.domain.memory.cues import found_in, is_hearsay, is_passing
from dreamledger.domain.memory.events import Kind, Layer
from dreamledger.domain.memory.promises import undertakes
from dreamledger.domain.memory.second_thoughts import takes_back

LAYERS: dict[Kind, Layer] = {
    "rule": "directive",
    "preference": "directive",
    "decision": "semantic",
    "fact": "semantic",
    "promise": "consolidated",
}
_ALL_PROJECTS = r"""(?ix) \b(?:in|across|for|on|to)\ (?:all|every|any|each)\ (?:of\ )?
        (?:my\ |our\ |the\ )?(?:other\ )?(?:repo|project|codebase)
    | \b(?:whatever|whichever|no\ matter\ (?:the|which|what))\ (?:the\ )?(?:repo|project)
    | \bnot\ (?:just|only)\ (?:in\ )?this\ (?:repo|project)
    | allen\ (?:meinen\ )?(?:projekt|repo) | todos\ (?:los|mis|os)\ (?:meus\ )?(?:pro[jy]e|repo)
    | tous\ (?:les|mes)\ (?:projet|dépôt|repo) | (?:所有|全ての|すべての).{0,2}(?:项目|仓库
    |プロジェクト)"""
_OF_THE_PERSON = r"""(?ix) \b(?:I(?:['’]?m|\ am)\ (?:colou?r.?blind|dyslexic|deaf|blind|left.handed
    |allergic
        |vegan|vegetarian|based\ in|an?\ (?:[\w-]+\ ){0,2}(?:dev|developer|engineer|designer
        |student)\b)
    | I\ (?:live|work\ at)\b | my\ (?:name|time\ ?zone|pronouns|native\ language)\ (?:is|are))"""
_OF_A_PROJECT = r"(?i)\b(?:the|our|this)\b"
_FOR_A_WHILE = r"(?i)\b(?:for (?:now|today|the moment|this one)|this (?:time|once)|temporar)"
_WONDERS = r"(?i)\W*(?:(?:should|shall|do|would|could) (?:we|I)|is it|what if|how about)\b.*\?"
_ONE_ERRAND = r"""(?ix) (?:(?:ok|now|please|pls|just)\W+)*
    (?:delete|remove|add|make|fix|change|move|rename|create)\ (?:the|this|that)\b"""
_RECURS = r"""(?ix) \b(?:always|never|before|after|when\w*|once|if|every|each|all|any|not|instead
    |on|only
    |forward|future)\b"""
_PLAIN = str.maketrans("’‘“”", "''\"\"")


class Lesson(Struct, frozen=True, kw_only=True):
    """What a proposer says will last."""

    statement: str
    quote: str
    kind: Kind
    everywhere: bool = False


class Admitted(Struct, frozen=True, kw_only=True):
    """`reach` is `asked` if it holds here, and everywhere once the owner agrees."""

    kind: Kind
    layer: Layer
    text: str
    quote: str
    verbatim: bool
    reach: Literal["here", "everywhere", "asked"]


def holds(turn: str, quote: str) -> bool:
    """Case, spacing and the shape of quotation marks aside."""
    return _flat(quote).strip(" .…") in _flat(turn)


def overlap(one: str, other: str) -> bool:
    return holds(one, other) or holds(other, one)


def own_sentences(quote: str, turn: str) -> str:
    """The whole sentences that a quote touches. Empty unless the user wrote them."""
    return _sentences_of(quote, own_words(turn)) if holds(turn, quote) else ""


def holds_everywhere(words: str) -> bool:
    return bool(
        re.search(_ALL_PROJECTS, words)
        or (re.search(_OF_THE_PERSON, words) and not re.search(_OF_A_PROJECT, words))
    )


def admit(
    lesson: Lesson, turn: str, replaced: str | None = None, lenient: bool = False
) -> Admitted:
    """`lenient` is for one who cannot be asked again: the quote stands in for a bad statement."""
    own = own_words(turn)
    said = own_sentences(lesson.quote, turn)
    if not said:
        raise Refused(
            "not_the_users_words",
            "Those words were pasted, quoted or printed by a program, so they are not the user's."
            " Quote only what the user wrote themselves.",
        )
    binds, statement = LAYERS[lesson.kind] == "directive", " ".join(lesson.statement.split())
    withdraws = replaced and takes_back(said)
    if lesson.kind == "promise":
        if not (undertakes(said) or faithfulness.is_not_english(said) or withdraws):
            raise Refused(
                "not_a_promise",
                "The user undertakes nothing in those words. An order to you is not a promise. To"
                " keep work of your own for later, use quest.open.",
            )
    else:
        about = topics(statement)
        meant = [
            it
            for it in sentences(said)
            if 2 * len(topics(it) & about) > min(len(about), len(topics(it)))
        ] or [said]
        _require_lasting(meant, binds, len(meant) == len(sentences(said)))
    if not topics(said) and not withdraws:
        raise Refused("not_lasting", "The quote says nothing by itself. Quote the whole sentence.")
    fault, doubt, contradicts = faithfulness.judge(statement, said, own, replaced or "", binds)
    if fault and (contradicts or not lenient):
        raise Refused("not_faithful", f"{fault} Keep to the words of the quote, and try again.")
    verbatim = bool(fault or doubt)
    text = said if verbatim else statement
    if len(text) > limits.LESSON_CHARS:
        raise Refused(
            "too_large",
            f"A lesson has at most {limits.LESSON_CHARS} characters. Quote one sentence, and keep"
            " to its words.",
        )
    is_plain = not (lenient and verbatim) or faithfulness.is_not_english(said) or found_in(said)
    return Admitted(
        kind=lesson.kind,
        layer="semantic"
        if LAYERS[lesson.kind] == "directive" and not is_plain
        else LAYERS[lesson.kind],
        text=text,
        quote=said,
        verbatim=verbatim,
        reach="everywhere" if holds_everywhere(said) else "asked" if lesson.everywhere else "here",
    )


def _require_lasting(said: list[str], binds: bool, is_all: bool) -> None:
    for sentence in said:
        why = None
        if is_passing(sentence) and (binds or re.search(_FOR_A_WHILE, sentence)):
            why = "The user said this only for the moment."
        elif binds and is_hearsay(sentence):
            why = "The user is telling what someone else thinks."
        elif binds and is_all and re.match(_WONDERS, sentence) and len(said) == 1:
            why = "The user is asking, and has not decided."
        elif (
            binds
            and is_all
            and re.match(_ONE_ERRAND, sentence)
            and not re.search(_RECURS, sentence)
        ):
            why = "That is an order for one task."
        if why:
            raise Refused("not_lasting", f"{why} If another sentence lasts, quote that one alone.")


def _flat(text: str) -> str:
    return " ".join(text.translate(_PLAIN).casefold().replace("\\\n", " ").split())


def _sentences_of(quote: str, own: str) -> str:
    """The user's own sentences that a quote touches, so that none loses its "never"."""
    parts = [it for it in sentences(own) if it != GAP]
    starts, whole = [], ""
    for part in parts:
        starts.append(len(whole))
        whole += _flat(part) + " "
    touched: set[int] = set()
    pieces = [quote] if holds(whole, quote) else own_words(quote).split(GAP)
    for piece in filter(None, (_flat(it).strip(" .") for it in pieces)):
        if (at := whole.find(piece)) < 0:
            return ""
        ends = [*starts[1:], len(whole)]
        touched |= {n for n, end in enumerate(ends) if starts[n] < at + len(piece) and at < end}
    return " ".join(parts[n] for n in sorted(touched))
