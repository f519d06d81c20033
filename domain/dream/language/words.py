"""Text as a list of normalised words, with numbers, dates and identifiers each kept whole."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from dreamledger.domain.dream.language import vocabulary as known
from dreamledger.domain.language.stems import singular, uninflected
from dreamledger.domain.language.vocabulary import MONTH_NUMBERS, NUMBERS, listed

Kind = Literal["word", "name", "code", "number", "date", "grammar"]


class Word(Struct, frozen=True, gc=False):
    key: str
    """Equal for inflections and synonyms."""
    kind: Kind
    form: str
    """As written, in lower case."""
    capital: bool = False


_TOKEN = re.compile(
    r"""`[^`\n]{1,200}`
    | \w+://[^\s<>"]*[\w/]
    | \d+(?:,\d{3})+(?:\.\d+)?(?!\d)
    | (?:(?<!\w)(?:--?|[~.]{0,2}/|[.@]|\$(?!\d)))?\w+(?:(?:[-./:@=\\']|::)\w+)*(?:\+\+|\#|\(\)|/)?
    | [^\s"“”()]""",
    re.VERBOSE,
)
_CONTRACTION = re.compile(r"(?i)\b(?:can't|won't)|n't\b|'(?:m|re|ve|ll|d)\b|'s\b|(?<=s)'(?=\s)")
_EXPANDED = {
    "can't": "can not",
    "won't": "will not",
    "n't": " not",
    "'m": " am",
    "'re": " are",
    "'ve": " have",
    "'ll": " will",
    "'d": " would",
    "'s": " ’",
    "'": " ’",
}
_QUOTED = re.compile(r"(?<!\w)'([^'\n]{1,80})'(?!\w)")
_CLOCK = re.compile(r"(?i)\b(\d\d?)(?::(\d\d))? ?([ap])(?:m\b|\.m\.?)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)*")
_MEASURE = re.compile(r"(\d+(?:\.\d+)?)-?([A-Za-z]+)")
_PLAIN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_SENSITIVE = re.compile(r"[_/\\=`]|^[-.$]|\w\.\w|[a-z]\d*[A-Z]|^[KMGT]b|\d[KMGT]b")
_GRAMMAR = (
    known.DETERMINERS
    | known.PREPOSITIONS
    | known.MODALS
    | known.CONJUNCTIONS
    | listed("be have do not no never and i me my we us our you your ’ , . ! ? ; : - – —")
)
_IDIOM_STARTS = {words[0] for words in known.IDIOMS}


def stem(word: str) -> str:
    """Takes off inflections only. A meeting is not a form of "meet", nor Windows of "window"."""
    word = known.IRREGULAR.get(word, word)
    if len(word) < 4 or not word.isascii() or word in ("news", "windows", "https", "rails"):
        return word
    word = singular(word)
    # The grammar names some keys outright, such as "only", which Snowball ends with an i.
    return word if word in known.NOUNS_IN_ING else re.sub("i$", "y", uninflected(word))


_SYNONYMS = {stem(word): stem(first) for word, first in known.SYNONYMS.items()}


def key_of(word: str) -> str:
    if word in _GRAMMAR or known.SYNONYMS.get(word) in _GRAMMAR:
        return known.SYNONYMS.get(word, word)
    root = stem(word)
    return _SYNONYMS.get(root, root)


@cache
def keys(words: str | frozenset[str]) -> frozenset[str]:
    return frozenset(map(key_of, words.split() if isinstance(words, str) else words))


def is_case_sensitive(token: str) -> bool:
    return bool(_SENSITIVE.search(token)) and token.lower() not in known.BRANDS


def split(text: str) -> list[Word]:
    text = text.replace("’", "'")
    if "'" in text:
        text = _CONTRACTION.sub(lambda found: _EXPANDED[found[0].lower()], _QUOTED.sub(r"\1", text))
    text = _CLOCK.sub(_on_24_hours, text)
    words = [word for token in _TOKEN.findall(text) for word in _words_in(token)]
    return _with_values(_without_idioms(words))


def _on_24_hours(found: re.Match[str]) -> str:
    return f"{int(found[1]) % 12 + 12 * (found[3] in 'pP'):02}:{found[2] or '00'}"


@lru_cache(maxsize=65_536)
def _words_in(token: str) -> tuple[Word, ...]:
    if len(token) > 2 and token[0] == "`":
        token = token[1:-1]
        plain = token.isdigit() or (token.isalnum() and token.islower() and stem(token) == token)
        if not plain:
            return (Word(token, "code", token),)
    form = token.lower()
    if re.fullmatch(r"\d\d?:\d\d|\d{4}-\d\d-\d\d", form):
        return (Word(form.zfill(5), "date", form),)
    number = form.replace(",", "").removeprefix("v")
    if _NUMBER.fullmatch(number):
        return (Word(number, "number", number),)
    if form in NUMBERS:
        return (Word(str(NUMBERS[form]), "number", form),)
    if re.fullmatch(r"\d+d\d+", form):  # Dice.
        return (Word(form, "number", form),)
    if measure := _MEASURE.fullmatch(token):
        unit = measure[2].lower()
        if unit in ("st", "nd", "rd", "th"):
            return (Word(form, "number", form),)
        if unit in known.UNITS or unit == "k" or "-" in token:
            return _words_in(measure[1]) + _words_in(measure[2])
    if is_case_sensitive(token):
        return (Word(token, "code", token),)
    if _PLAIN.fullmatch(token) and form not in known.RIVALS:
        return tuple(word for part in token.split("-") for word in _words_in(part))
    key = key_of(form)
    if key in _GRAMMAR and (token == "I" or not token.isupper() or form in ("not", "never", "a")):
        return (Word(key, "grammar", form, token[0].isupper()),)
    if not form.isalpha() and form not in known.BRANDS:
        return (Word(form, "code", form),)
    return (Word(form.upper() if key in _GRAMMAR else key, "word", form, token != form),)


def _without_idioms(words: list[Word]) -> list[Word]:
    result: list[Word] = []
    at = 0
    while at < len(words):
        for size in (5, 4, 3, 2, 1) if words[at].form in _IDIOM_STARTS else ():
            plain = known.IDIOMS.get(tuple(word.form for word in words[at : at + size]))
            if plain is not None:
                result.extend(word for token in plain for word in _words_in(token))
                at += size
                break
        else:
            result.append(words[at])
            at += 1
    return result


def _with_values(words: list[Word]) -> list[Word]:
    """Joins a number to its unit or month, and marks names."""
    result: list[Word] = []
    for at, word in enumerate(words):
        last = result[-1] if result else _START
        may_join = last.kind in ("number", "date") or word.kind == "number"
        if may_join and (joined := _joined(last, word)):
            result[-1] = joined
            continue
        if word.form == "of" and last.kind == "number" and _is_month(words[at + 1 : at + 2]):
            continue
        following = words[at + 1] if at + 1 < len(words) else _START
        if word.form in ("a", "an") and following.form in _PERIODS and _counts(result):
            word = Word("every", "grammar", "per")
        elif word.form in ("about", "around") and following.kind == "number":
            word = _words_in("approximately")[0]
        elif word.form.removesuffix("s") in known.WEEKDAYS:
            word = Word(word.form.removesuffix("s"), "date", word.form)
        elif word.form in known.ORDINALS and last.key != "every":
            word = Word(known.ORDINALS[word.form], "number", word.form)
        elif word.capital and last is not _START and last.form not in (".", "!", "?", ":"):
            if _is_month([word]) and len(word.form) > 2:
                word = Word(word.form, "date", word.form)
            elif word.kind == "word" or word.form in ("a", "will"):
                word = Word(word.key, "name", word.form, True)
        result.append(word)
    return result


_START = Word("", "grammar", "")
_PERIODS = listed("second minute hour day night week month year")


def _counts(before: list[Word]) -> bool:
    return any(word.kind == "number" for word in before[-2:])


def _is_month(words: list[Word]) -> bool:
    return bool(words) and words[0].form in MONTH_NUMBERS


def _joined(first: Word, second: Word) -> Word | None:
    form = f"{first.form} {second.form}"
    for month, day in ((first, second), (second, first)):
        digits = re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", day.key)
        if digits and day.kind == "number" and _is_month([month]):
            return Word(f"{MONTH_NUMBERS[month.form]:02}-{int(digits[1]):02}", "date", form)
    if first.kind == "date" and re.fullmatch(r"\d\d-\d\d \d{4}", f"{first.key} {second.key}"):
        return Word(f"{second.key}-{first.key}", "date", form)
    if second.kind == "number" and first.form in ("$", "€", "£"):
        return Word(f"{second.key} {first.form}", "number", form)
    amount, _, unit = first.key.partition(" ")
    if first.kind == "date" and second.form == ",":
        return first if re.fullmatch(r"\d\d-\d\d", first.key) else None
    if first.kind != "number" or not re.fullmatch(r"-?\d{1,15}(?:\.\d{1,9})?", amount):
        return None
    if second.form in known.MULTIPLIERS and unit in ("", "$", "€", "£"):
        product = (Decimal(amount) * known.MULTIPLIERS[second.form]).normalize()
        return Word(f"{product:f} {unit}".strip(), "number", form)
    if unit:
        return None
    if NUMBERS.get(first.form, 0) >= 20 and 0 < NUMBERS.get(second.form, 0) < 10:
        return Word(str(int(amount) + int(second.key)), "number", form)
    if second.form in known.UNITS:
        return Word(f"{amount} {known.UNITS[second.form]}", "number", form)
    return None
