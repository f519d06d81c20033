"""Places where a secret stands with no label: in a URL, a header, a command or a call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dreamledger.domain.ledger.masking.values import (
    Test,
    is_anything,
    is_placeholder,
    looks_chosen,
    looks_generated,
)


class _Place(NamedTuple):
    """The pattern is tried only on a text with one of the `hints`. Its last group is secret."""

    hints: tuple[str, ...]
    pattern: str
    test: Test = is_anything


_WORD = r"""(?:\\?"([^"\n]{1,300}?)\\?"|'([^'\n]{1,300})'|(?!-)([^\s"'`\\]{1,300}+))"""
_STRING = r"""(?:\\?"([^"\n]{1,300}?)\\?"|'([^'\n]{1,300})')"""
_LATER = r"\b(?:[^\n|;&]|\\\n){0,300}?\s"
"""Further on in the same command."""
_COOKIE = r"[\w.-]{0,40}(?i:sess|sid|token|auth|jwt|csrf|xsrf|remember|login)[\w.-]{0,40}"
_FLAGS = {
    "mysql mysqldump mysqladmin mariadb 7z 7za": "-p",
    "sshpass mongo mongosh mongodump mongorestore login": "-p +",
    "redis-cli valkey-cli": "-a +",
    "ldapsearch ldapadd ldapmodify ldapwhoami": "-w +",
    "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub": "-P +",
    "ssh-keygen": "-[NP] +",
}
"""For some programs, the short flag that takes a password."""


def _is_no_port(value: str) -> bool:
    return not re.fullmatch(r"[\d:./]{1,21}", value) or (len(value) > 5 and value.isdigit())


def _is_no_word_for_it(value: str) -> bool:
    return value.lower() not in ("password", "pass", "passwd", "pwd", "token", "secret")


_PLACES = (
    _Place(
        ("private key",),
        r"""(-----BEGIN[ A-Z0-9]{0,30}PRIVATE KEY[ A-Z]{0,10}-----(?:[\s"'+,>|#→\d]|\\[nr]){0,40}"""
        r"(?:Proc-Type|Version|Comment|[A-Za-z0-9+/]{16})"
        r"(?s:.{0,20000}?-----END[ A-Z0-9]{0,50}-----|(?:[\w+/=]|\s+(?=[\w+/=]{16})|\\n)*+))",
    ),
    _Place(
        ("://",),
        r"://[^\s:/@]{0,200}:(?!\d+[/?#])([^\s/]{1,300}|[^\s@]{1,300})(?=@[\w\[$])",
        _is_no_word_for_it,
    ),
    _Place(("://",), r"https?://([\w-]{20,200})(?::(?:x-oauth-basic)?)?@\w", looks_generated),
    _Place(("@tcp(",), r"\w:([^\s:]{1,200})@tcp\(", _is_no_word_for_it),
    _Place(("sig=", "signature="), r"(?i)[?&](?:sig|x-\w{1,9}-signature)=([\w%+/=-]{20,})"),
    _Place(
        ("hooks",), r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
    ),
    _Place(
        ("authorization",),
        r"""(?i)authorization\\?["']?\]?\s{0,3}(?:[:=,]|=>)\s{0,3}\\?["'`]?"""
        r"(?:basic|bearer|token|bot|api-?key|key|ssws|oauth|negotiate|ntlm) +([\w.~+/=:|-]{8,})",
        lambda value: not re.fullmatch(r"[a-z]{1,14}|[A-Z_]+", value),
    ),
    _Place(("bearer ",), r"\b[Bb]earer +([\w.~+/=-]{16,})", looks_chosen),
    _Place(("cookie", "curl"), rf"""(?<![\w.-]){_COOKIE}=([\w%.:|+/=-]{{12,}})""", looks_generated),
    _Place(
        ("curl ", "http ", "https ", "smbclient "),
        rf"\b(?:curl|https?(?= )|smbclient){_LATER}"
        r"(?:-[a-zA-Z]{0,4}[uU] *|-a +|--(?:proxy-user|user|auth)[ =])"
        r"""\\?["']?[^\s:%"']{0,100}[:%]([^\s"'`\\]{1,300})""",
        _is_no_word_for_it,
    ),
    _Place(("curl",), rf"""\bcurl{_LATER}-u +["']?([\w-]{{16,200}}):["']?\s""", looks_generated),
    *(
        _Place(
            tuple(f"{name} " for name in names.split()),
            rf"\b(?:{names.replace(' ', '|')}){_LATER}{flag}{_WORD}",
            lambda value: _is_no_port(value) and _is_no_word_for_it(value),
        )
        for names, flag in _FLAGS.items()
    ),
    _Place(("pass:",), r"""-pass(?:in|out|word)? +["']?pass:([^\s"']{1,300})"""),
    _Place(("htpasswd",), rf"\bhtpasswd +-[a-zA-Z]*b[a-zA-Z]*(?: +[^\s|>]+){{1,2}} +{_WORD}"),
    _Place(("rabbitmqctl",), rf"\brabbitmqctl +(?:add_user|change_password) +\S+ +{_WORD}"),
    _Place(
        ("chpasswd",), r"""\becho +["']?\w{1,40}:([^\s"']{1,300})["']? *\| *(?:sudo +)?chpasswd"""
    ),
    _Place(
        ("sudo -s", "-stdin", "--with-token"),
        rf"\becho +(?:-n +)?{_WORD} *\|[^\n|]{{0,200}}?(?:sudo -S|--password-stdin|--with-token)",
    ),
    _Place(("secret set",), rf"\bsecret set{_LATER}(?:--body|-b|--value)[ =]{_WORD}"),
    _Place(("identified ",), rf"(?i)\bidentified (?:with \w+ )?by +{_STRING}"),
    _Place(
        ("password",),
        r"(?i)\b(?:user|role) +\S{1,80} +(?:[a-z]{1,12} +){0,6}password +'([^'\n]{1,300})'",
    ),
    _Place(
        ("machine ", "default "),
        r"\b(?:machine\s+\S{1,200}|default)\s+login\s+\S{1,200}\s+password\s+(\S{1,300})",
    ),
    _Place((":5432:",), r"(?m)^[\w.*-]{1,200}:5432:[\w*-]{1,80}:[\w*.@-]{1,80}:(\S{1,300})$"),
    _Place(
        ("login(", "auth", "credential("),
        r"(?i:login|auth|authenticate|credentials?) ?=? ?\(\s{0,20}[^\s,()]{1,100},\s{0,20}"
        + _STRING,
        looks_chosen,
    ),
    _Place(("getconnection(",), r"getConnection\((?:[^,\n]{1,300},\s{0,20}){2}" + _STRING),
    _Place(
        ("jwt.",), r"\bjwt\.(?:sign|verify|encode|decode)\([^\n]{1,200}?, " + _STRING, looks_chosen
    ),
    _Place(("securestring",), rf"ConvertTo-SecureString +(?:-String +)?{_STRING}"),
    _Place(
        ("creds", "credentials", "login"),
        r"(?i)\b(?:creds|credentials|login)(?: for(?: [\w.-]{1,30}){1,4}?)?"
        r"(?: are| is|:) +[\w.@-]{1,60}(?: / |/|:)([^\s,]{6,100})",
        lambda value: looks_chosen(value) and "/" not in value,
    ),
)


_HINTS = {hint for place in _PLACES for hint in place.hints}


def secrets_in(text: str, lower: str) -> Iterator[tuple[int, int]]:
    for hints, pattern, test in _PLACES if any(map(lower.__contains__, _HINTS)) else ():
        if any(map(lower.__contains__, hints)):
            for found in re.finditer(pattern, text, re.ASCII):
                value = found[last := found.lastindex or 0]
                if test(value) and (value[:5] == "-----" or not is_placeholder(value)):
                    yield found.span(last)
