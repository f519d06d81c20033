"""Values that a name marks as secret, in settings, code, commands and sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from string import ascii_lowercase, ascii_uppercase

from dreamledger.domain.ledger.masking.values import (
    is_placeholder,
    looks_chosen,
    looks_generated,
    words_in,
)


class _Kind(Enum):
    """What a name says of its value."""

    PASSWORD = auto()
    """A secret, even if it is an ordinary word."""
    TOKEN = auto()
    """Perhaps a secret, for the name has other meanings."""
    KEY = auto()
    """A secret only if it looks generated."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CORE = re.compile(r"p(?:ass|w|sk)|secret|token|cred|key|auth")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
"""Unlike `str.lower`, it keeps every character in its place."""
_NAME_END = re.compile(r"[\w-]{0,60}+(?:\.[\w-]{1,40}+){0,3}", re.ASCII)
_NAME_START = re.compile(r"[\w.-]{0,80}+(?: (?:ipa|IPA|ssecca|terces|etavirp)\b)?", re.ASCII)
"""Matched against the text before, reversed."""

_PASSWORD = re.compile(
    r"[a-z]*(?:password|passwd|passphrase)|passcode|masterauth|pwd?|psk"
    r"|(?:db|pg|ssh|smtp|mail|admin|user|root|store|key|require)(?:pass|pwd?)"
    r"|(?:api|access|secret|private|master|license)key|(?:client|app|api|jwt)secret"
)
_SECRET_KEYS = _words(
    "api access secret private account signing encryption master auth app client license shared"
    " subscription service hmac aes jwt admin"
)
_PLAIN_KEYS = _words(
    "public pub publishable cache idempotency partition sort primary foreign row object storage"
    " host gpg query dedup dedupe lock routing 3 anon site"
)
_CURSORS = _words("page next prev continuation sync cursor")
_NAMED_SECRETS = _words("existing pull tls")
"""In Kubernetes, these hold a secret's name."""
_VARIANTS = _words(
    "prod production live dev development staging stage test qa local old new backup primary"
    " secondary main admin ro rw v b base value data confirm confirmation"
)
_ABOUT_IT = _words(
    "file path dir url uri endpoint name names id ids type length len min max count size limit ttl"
    " expiry expires expiration timeout header field label prefix hash digest policy ref env var"
    " arn version format algorithm method mode provider address fingerprint regex pattern stdin"
    " usage budget encryption error message hint placeholder at command cmd"
)
_CODE_WORDS = _words(
    "password passwd passphrase pass pwd pw secret secrets token tokens key credential credentials"
    " str string bytes text char int bool boolean any unknown object optional option type value"
    " input field hash hashed required data config args self this new plain plaintext varchar"
    " invalid incorrect missing hidden empty unset expired changed updated prompt default provided"
    " user username array buffer"
)

# These are compiled when first needed: most texts with such a word, as "passed", name no secret.
_LINK = r"""(?xa)
    # A name and its value as a pair, in JSON, YAML, XML or Terraform.
    (?P<pair>(?:\\?["'],?\s{0,40}|,?\r?\n\s{0,40}|,\ (?=value:))\\?["']?value\\?["']?\ ?[:=]\ {0,3}
        | "\ \{[^{}]{0,200}?\bdefault\ *=\ * )
    | (?P<element>["']?>|</key>\s{0,40}<string>)(?=[^<\n]{1,300}</)
    | (?P<block>:\ [|>][+-]?(?:\r?\n)[ \t]+)
    | (?P<argument>\\?["'](?:,\ {0,3}|[)\]]\ (?:\|\||\?\?|or)\ ))(?=\\?["'])
    | (?P<call>\(|["'\]]{1,3}(?:\)\.(?:fill|type|send_?[kK]eys)\(|,\ ))(?=["'])
    | (?P<fallback>\ (?:\|\||\?\?)\ )(?=["'])
    | (?P<set>(?:\\?["'`]\]?|\*\*)?
        (?:(?::\ ?|\ )[\w&\[\].|' ]{0,20}?[\w\]](?=\ =\ ["'`]))?  # A type.
        [ \t]{0,40}(?:=>|:=|\?=|:-|:(?!:)|=(?!=))(?:\*\*)?[ \t]{0,40})
    | (?P<said>(?:(?:\ is\ generated)?\ (?:for|of|on|to)
        (?:\ [\w.@'-]{1,30}){1,4}?(?=\ is\b|:|\ \w{20}))?
        (?:\ (?:is|was|to)(?:\ now)?:?|:)?[ \t]{1,20})
    """
_QUOTED = (
    r"""[bru@]?(?:\\"(.{1,4000}?)\\"|"((?:[^"\\\n]|\\.){1,4000}+)"|'((?:[^'\\\n]|\\.){1,4000}+)'"""
    r"|`([^`\n]{1,4000}+)`)"
)
# It ends at a space, an escaped line break, the next `name=` of a list, or a closing quote.
_BARE = r"""(?:(?!\\[nr"]|[&;,][A-Za-z][\w ]{0,30}=|["'`](?:[\s,;)\]}>]|$)|</)[^\s])++"""
_JUDGED_CHARS = 120
"""A value is judged by its start, so that a long line of labels is not read once for each."""
_ELEMENT = r"[^<\n]+"
_BLOCK = r"\S[^\n]*+(?:\n[ \t]+[\w+/=-]{16,}+(?=\r?\n|\Z))*+"
_EXPRESSION = (
    r"[&*!@:(\[]*(?:\$?[A-Za-z_]\w*+(?:\??\.|->|::)\$?[A-Za-z_]"
    r"|[A-Za-z_$]\w*+!?(?:[(\[<{][^\n]{0,200}?[)\]>}]|[(\[{]\s))|[(\[{]|[&*!][a-z_]+\b(?!\S\w)"
)
_END_OF_SETTING = r"""[ \t]*(?:\r?\n|\Z|\\n|\#\ |\\?["'`]|&\w|;\w)"""


def labelled_in(text: str, lower: str) -> Iterator[tuple[int, int]]:
    reached = 0
    for core in _CORE.finditer(lower if len(lower) == len(text) else text.translate(_LOWER)):
        if core.start() < reached:
            continue
        before = text[max(core.start() - 90, 0) : core.start()][::-1]
        start = core.start() - _length(_NAME_START.match(before))
        start += text[start - 1 : start + 1] in ("\\n", "\\t")
        reached = core.start() + _length(_NAME_END.match(text, core.start()))
        name = text[start:reached]
        if (kind := _kind_of(name)) and (span := _value_of(text, start, reached, kind)):
            yield span
            reached = span[1]


def _length(found: re.Match[str] | None) -> int:
    return len(found[0]) if found else 0


def _kind_of(name: str) -> _Kind | None:
    """By the last word of the name that speaks of a secret, and the words around that."""
    words = words_in(name)
    for at in reversed(range(len(words))):
        word, earlier = words[at], words[at - 1] if at else ""
        if word in _ABOUT_IT or at < len(words) - 3:
            return None
        kind = None
        if _PASSWORD.fullmatch(word) or (word == "key" and earlier in _SECRET_KEYS):
            kind = _Kind.PASSWORD
        elif word in ("secret", "pass"):
            kind = _Kind.PASSWORD if earlier and ("_" in name or word == "secret") else _Kind.TOKEN
        elif word.endswith("token") or word in ("auth", "credential", "credentials", "creds"):
            kind = _Kind.TOKEN
        elif word in ("key", "keys", "tokens", "secrets", "authorization"):
            kind = _Kind.KEY
        if kind:
            if earlier in {"secret": _NAMED_SECRETS, "key": _PLAIN_KEYS, "token": _CURSORS}.get(
                word, ()
            ):
                return None
            # `JWT_SECRET_PROD` is a secret, and `passwordStrength` is not.
            is_plain = all(it.isdigit() or it in _VARIANTS for it in words[at + 1 :])
            return kind if is_plain else _Kind.KEY
    return None


def _value_of(text: str, start: int, end: int, kind: _Kind) -> tuple[int, int] | None:
    """The secret that follows the name at `start:end`, if one does."""
    if not (link := re.compile(_LINK).match(text, end)):
        return None
    name, how, at = text[start:end], link.lastgroup, link.end()
    quoted = None if how in ("element", "block") else re.compile(_QUOTED).match(text, at)
    if quoted:
        at, to = quoted.span(quoted.lastindex or 0)
    else:
        to = _end_of_unquoted(text, at, how, at + _JUDGED_CHARS)
    value = text[at:to]
    if len(value) < 3 or is_placeholder(value) or is_placeholder(text[at : to + 3].rstrip()):
        return None
    is_literal = bool(quoted) or how in ("element", "block", "pair")
    if kind is _Kind.KEY:
        is_secret = looks_generated(value) and (len(words_in(name)) > 1 or _is_opaque(value))
        is_secret &= how != "said" or _is_opaque(value)
    elif how == "said":
        is_secret = _follows_as_a_word(text, start, name, kind, value, link[0], is_literal)
    elif how in ("argument", "call"):
        is_sure = name.isupper() or (
            kind is _Kind.PASSWORD and (how == "call" or text[start - 1 : start] == "#")
        )
        is_secret = (is_sure and looks_chosen(value) and ":" not in value) or _is_opaque(value)
        is_secret &= not _is_a_name(value)
    elif is_literal:
        is_secret = _is_literal_secret(name, kind, value)
    else:
        is_secret = _is_bare_secret(name, kind, value, link[0], text[at : to + 220])
    if not is_secret:
        return None
    return at, to if quoted else _end_of_unquoted(text, at, how, len(text))


def _end_of_unquoted(text: str, at: int, how: str | None, limit: int) -> int:
    extent = {"element": _ELEMENT, "block": _BLOCK}.get(str(how), _BARE)
    return at + len(
        text[at : at + _length(re.compile(extent).match(text, at, limit))].rstrip(".,;:)]}\r")
    )


def _is_opaque(value: str) -> bool:
    """Generated, and unlike a hash, an id or a path."""
    return bool(re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/=-]{20,}", value))


def _is_a_name(value: str) -> bool:
    """Words about secrets, as in `OPENAI_API_KEY` or `current-password`."""
    return bool(re.fullmatch(r"[A-Za-z_.: /-]+|[A-Z0-9]+(?:_[A-Z0-9]+)+", value)) and (
        not _CODE_WORDS.isdisjoint(words_in(value))
    )


def _is_literal_secret(name: str, kind: _Kind, value: str) -> bool:
    if _is_a_name(value) and not (name.isupper() and value.islower() and " " not in value):
        return False
    if words_in(value) == words_in(name) or re.fullmatch(r"[~^<>=]*\d+(?:\.[\dx]+)+\S*", value):
        return False
    if kind is _Kind.PASSWORD:
        is_a_sentence = " " in value and not re.fullmatch(r"[a-z ]+|.*\d.*", value)
        return len(value) >= 4 and not is_a_sentence and any(map(str.isascii, value))
    return _is_token(value)


def _is_token(value: str) -> bool:
    if looks_generated(value) or (looks_chosen(value) and len(value) >= 8):
        return True
    # A word that is long enough to be several, run together.
    return bool(re.fullmatch(r"[a-z]{14,}", value)) and not _is_a_name(value)


def _is_bare_secret(name: str, kind: _Kind, value: str, link: str, onwards: str) -> bool:
    """Without quotes, a value may as well be a variable, a type, or the start of a sentence."""
    if re.compile(_EXPRESSION).match(onwards) and not looks_generated(value):
        is_a_call = "(" in value and not re.search(r"\)\w", value)
        return link == "=" and name.isupper() and looks_chosen(value) and not is_a_call
    if name.upper() == "PASS" and value.startswith("Test"):
        return False
    if link == "=" and name.isupper() and kind is _Kind.PASSWORD:
        return value != name
    if _is_a_name(value) or re.fullmatch(r"[a-z]+(?:_[a-z0-9]+)+|(?i:password|token|key)\d", value):
        return False
    ends_the_setting = re.compile(_END_OF_SETTING).match(onwards, len(value))
    is_a_type = value[-1].isalpha() and _is_a_name(re.sub(r"\d", "", value))
    if is_a_type and not ends_the_setting:
        return False
    if kind is _Kind.TOKEN:
        return _is_token(value)
    if looks_chosen(value):
        return True
    shortest = 8 if link.startswith(" ") else 5
    return bool(ends_the_setting) and len(value) >= shortest and value.isascii()


def _follows_as_a_word(
    text: str, start: int, name: str, kind: _Kind, value: str, link: str, is_literal: bool
) -> bool:
    """After a flag, or in a sentence."""
    end = start + len(name + link + value)
    if re.compile(_EXPRESSION).match(
        value + text[end : end + 1] * (not is_literal)
    ) and not looks_generated(value):
        return False
    is_a_setting = name.startswith("-") or text.endswith(("ENV ", "#define "), 0, start)
    if kind is _Kind.TOKEN and is_a_setting and link == " ":
        return _is_token(value) and not value.startswith("-")
    if kind is _Kind.PASSWORD and is_a_setting and link == " ":
        is_last = bool(re.compile(_END_OF_SETTING).match(text, end))
        return not (
            value.startswith("-") or re.fullmatch(r"[A-Z_]+", value) or _is_a_name(value)
        ) and (is_last or is_literal or not re.fullmatch(r"[a-z]{1,9}", value))
    if kind is _Kind.PASSWORD and re.search(
        r"(?i)(?:password|passphrase|passwd|pass|pwd?|auth)$", name
    ):
        is_quoted_word = (
            is_literal
            and link != " "
            and len(value) >= 8
            and value.replace(" ", "").isalnum()
            and not _is_a_name(value)
        )
        return (looks_chosen(value) and not re.search(r"[/:=]|\w\.\w", value)) or is_quoted_word
    return looks_generated(value) and len(value) >= 16 and not re.search(r"[:.]|/.*/", value)
