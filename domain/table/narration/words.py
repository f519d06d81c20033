"""English words as they might be inflected, spelled or disguised."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

FILLER = frozenset(
    """a an the this that these those of to in on at by for with from as and or but is are was were
    be been being am has have had do does did it its he she they them his her their him you your i
    my we our who which really actually secretly truly fact all along""".split()
)
_RETRYING = (
    r"\b(?:again|once more|(?:1|one|a second|a third|another) (?:more )?(?:time|try|go|attempt)"
    r"|(?:re)?tr(?:y|ies|ying)|attempt(?:s|ing)?|(?:more )?carefully|harder)\b"
)


def _by_first_word(groups: str) -> dict[str, str]:
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


_IRREGULAR = _by_first_word("""
    child children, person people, mouse mice, louse lice, tooth teeth, foot feet, goose geese,
    ox oxen, die dice died dying dies, lie lied lying lies, slay slew slain, steal stole stolen,
    hide hid hidden, take took taken, give gave given, break broke broken, speak spoke spoken,
    swear swore sworn, bite bit bitten, eat ate eaten, sell sold, buy bought, tell told, bind bound,
    sink sank sunk, drink drank drunk, rise rose risen, fall fell fallen, freeze froze frozen,
    write wrote written, wake woke woken, choose chose chosen, flee fled, fly flew flown,
    burn burnt, hang hung, shoot shot, strike struck stricken, catch caught, fight fought,
    make made, pay paid, keep kept, sleep slept, dig dug, feed fed, lead led, send sent,
    bring brought, teach taught, seek sought, hold held, wear wore worn, run ran,
    throw threw thrown, know knew known, forsake forsook forsaken, weave wove woven,
    ride rode ridden, bleed bled, sing sang sung, become became, build built, lose lost,
    cherub cherubim, seraph seraphim, djinni djinn, efreeti efreet
""")
_SAME_DEED = _by_first_word("""
    climb scale clamber ascend, jump leap vault, force break bash smash batter shoulder,
    pick unlock jimmy, search examine inspect investigate scour, notice spot, listen eavesdrop,
    persuade convince coax, intimidate threaten menace, deceive trick fool bluff, calm soothe,
    sneak creep tiptoe, hide conceal, steal pilfer filch, disarm disable, lift raise heave hoist,
    recall remember recollect, decipher decode, dodge evade
""")
_ENDINGS = (
    ("ies", "y"), ("ied", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"), ("ices", "ex"),
    ("ices", "ix"), ("ae", "a"), ("i", "us"), ("eaux", "eau"), ("cked", "c"), ("cking", "c"),
)  # fmt: skip
_LOOK_ALIKES = str.maketrans("аеорсухіѕοıø’ʼ", "aeopcyxisoio''")
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")


def bare(text: str) -> str:
    """Without case, accents, invisible characters, or Markdown's emphasis inside a word."""
    text = text.casefold()
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text).casefold().translate(_LOOK_ALIKES)
        text = "".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Cf"))
    return re.sub(r"(?<=\w)[*~`]+(?=\w)", "", text)


def words(text: str) -> list[str]:
    return [
        word.partition("'")[0] if _is_clitic(word) else word for word in WORD.findall(bare(text))
    ]


def _is_clitic(word: str) -> bool:
    return word.endswith(("'s", "'ll", "'d", "'re", "'ve")) and word.count("'") == 1


@lru_cache(maxsize=16_384)
def roots(word: str) -> frozenset[str]:
    """All that the word could be a form of. Two words match if they share one."""
    found = {word, _IRREGULAR.get(word, word)}
    for ending, root in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + (ending != "ves"):
            found.add(word.removesuffix(ending) + root)
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        found.add(word[:-1])
        if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
            found.add(word[:-2])
    if word.endswith(("acra", "aria", "tera", "mata")):
        found |= {word[:-1] + "um", word[:-1] + "on"}
    verb = re.fullmatch(r"(.*[aeiouy].*)(?:(?<!e)ed|ing)", word) if len(word) < 40 else None
    if verb and len(stem := verb[1]) > 2:
        found.add(stem + "e")
        if stem[-1] == stem[-2] and stem[-1] not in "sfz":
            found.add(stem[:-1])
        # One short syllable doubles its consonant, so "caring" is not a form of "car".
        if not re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", stem):
            found.add(stem)
    return frozenset(found)


def gist(task: str) -> str:
    """A task without the words that only dress it, so that a retry is known for one."""
    said = words(task)
    telling = [word for word in re.sub(_RETRYING, "", " ".join(said)).split() if word not in FILLER]
    # Only the first word is taken for the verb: further on, a vault or a scale is a thing.
    if telling and (verbs := roots(telling[0]) & _SAME_DEED.keys()):
        telling = [_SAME_DEED[min(verbs)], *(word for word in telling[1:] if word != "open")]
    return " ".join(list(map(_stem, telling)) or said) or task.strip()


def _stem(word: str) -> str:
    shortest = min(roots(word), key=lambda root: (len(root), root))
    return (
        re.sub(r"([a-z])\1$|(c)k$", r"\1\2", shortest.removesuffix("e")) if len(word) > 2 else word
    )
