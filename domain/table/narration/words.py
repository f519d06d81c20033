"""Words as they might be spelled or disguised, and a task as it might be reworded."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from dreamledger.domain.language.stems import roots
from dreamledger.domain.language.vocabulary import FUNCTION_WORDS, first_of_group, listed

FILLER = FUNCTION_WORDS | listed("being really actually secretly truly fact along")
"""Fewer than the stop words, or "Will can fly" would be too short a secret to look for."""
_RETRYING = (
    r"\b(?:again|once more|(?:1|one|a second|a third|another) (?:more )?(?:time|try|go|attempt)"
    r"|(?:re)?tr(?:y|ies|ying)|attempt(?:s|ing)?|(?:more )?carefully|harder)\b"
)
_SAME_DEED = first_of_group("""
    climb scale clamber ascend, jump leap vault, force break bash smash batter shoulder,
    pick unlock jimmy, search examine inspect investigate scour, notice spot, listen eavesdrop,
    persuade convince coax, intimidate threaten menace, deceive trick fool bluff, calm soothe,
    sneak creep tiptoe, hide conceal, steal pilfer filch, disarm disable, lift raise heave hoist,
    recall remember recollect, decipher decode, dodge evade
""")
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


def gist(task: str) -> str:
    """A task without the words that only dress it, so that a retry is known for one."""
    said = words(task)
    telling = [word for word in re.sub(_RETRYING, "", " ".join(said)).split() if word not in FILLER]
    # Only the first word is taken for the verb: further on, a vault or a scale is a thing.
    if telling and (verb := _verbs().get(_key(telling[0]))):
        telling = [verb, *(word for word in telling[1:] if word != "open")]
    return " ".join(list(map(_key, telling)) or said) or task.strip()


@cache
def _verbs() -> dict[str, str]:
    return {_key(word): verb for word, verb in _SAME_DEED.items()}


def _key(word: str) -> str:
    """Recorded checks hold a hash of their gist, so a word should keep this spelling."""
    shortest = re.sub("i$", "y", min(roots(word), key=lambda root: (len(root), root)))
    return (
        re.sub(r"([a-z])\1$|(c)k$", r"\1\2", shortest.removesuffix("e")) if len(word) > 2 else word
    )
