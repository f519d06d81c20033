"""What a value looks like. The less sure its label is, the more it must look like a secret."""

from __future__ import annotations

import re
from collections.abc import Callable

Test = Callable[[str], bool]

_PLACEHOLDER = r"""(?ix)
    \$(?:[{(].*|(?-i:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*)(?:[.:\[].*)?|\d\d?) | [#%]?\{.*
    | <.*>.* | <[\w%].*
    | (?:%s\W?)+ | %\(\w+\)s | %\w+% | \[[\w -]+\].* | @[a-z_]+@? | [\W_]+ | x[x\W_]*
    | .*(?:\.\.\.|…|\*\*\*|xxxxx).* | .*(?:\$\{|\{\{).*
    | (?:\w+[-_])?(?:your|replace|insert|enter|paste)[-_ ].* | .*[-_ ]here | .*placeholder.*
    | true|false|yes|no|on|off|null|nil|none|undefined|redacted|todo|tbd|n/a
    | (?:~|\.\.?|(?-i:/[a-z]+))/[\w./-]* | [a-z]:\\.* | [a-z][a-z0-9+]{1,15}://.* | arn:.*"""


def words_in(name: str) -> list[str]:
    """`DBPassword_2` is db, password and 2."""
    return [it.lower() for it in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]


def is_placeholder(value: str) -> bool:
    """It stands for a secret, or says where one is."""
    if len(value) > 200:
        return False
    return bool(re.fullmatch(_PLACEHOLDER, value))


def is_anything(value: str) -> bool:
    return True


def looks_generated(value: str) -> bool:
    """Names are made of words, and these fall into scraps of two or three characters."""
    scraps = words_in(value)
    if len(scraps) < 5 or not re.fullmatch(r"[^\s()\[\]{}<>]{12,}", value):
        return False
    return sum(map(len, scraps)) < 3.2 * len(scraps) or (
        len(value) >= 24 and bool(re.search(r"[a-z0-9]{24}|[A-Z0-9]{24}", value))
    )


def looks_chosen(value: str) -> bool:
    """As people choose passwords: letters, with digits or signs among them."""
    return looks_generated(value) or bool(
        re.fullmatch(r"(?=.*[A-Za-z])(?=.*(?:\d|[!@#$%^&*+?~].|[!#$%]))\S{6,}", value[:200])
    )
