"""Credentials and private spans are masked before a text is stored.

Secrets are known by their shape or by their label, never by looking random: a commit hash, a UUID
or a checksum is kept. Every pattern runs in linear time.
"""

from __future__ import annotations

import re
from functools import cache

MASK = "[masked]"

# Whatever is masked has one of these in it. Most text has none, and needs no closer look.
_SUSPECT = re.compile(r"[-:=<_.][^ ]|[:=] |[A-Z]{4}|AIza|[Bb]earer ")

_TOKENS = r"""
    gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|dt|rt|ptt)-[\w-]{16,}
    | sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,} | sk-[\w-]{0,20}?[A-Za-z0-9]{20}[\w-]*
    | [sr]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9]{16,}
    | xox[abeprs]-[A-Za-z0-9-]{10,} | xapp-\d-[A-Za-z0-9-]{10,}
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
    | (?:hf|npm|gsk|r8|shpat|dop_v1)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{30,}
    | pypi-[\w-]{40,} | hvs\.[\w-]{24,} | SG\.[\w-]{16,64}\.[\w-]{16,}
    | AGE-SECRET-KEY-1[A-Z0-9]{40,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
"""
_LABEL = r"""(?:password|passwd|passphrase|(?<![a-z])pass|secret|token|credentials?
    |(?:api|access|secret|private|account|signing|encryption)[ _-]?key|secret_key_base)"""
# A name or an expression in code, as in `token = next_token()` or `password: str`.
_CODE = re.compile(r"[A-Za-z_.]+|.*[(\[{<].*|[$%*].*|\d{1,5}")


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Each finds a `secret`, some after a `label` that is kept."""
    return [
        re.compile(pattern, re.VERBOSE | re.DOTALL | re.ASCII)
        for pattern in (
            r"""(?P<secret>-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY[ A-Z]{0,10}-----
                .*?(?:-----END[ A-Z0-9]{0,50}-----|\Z))""",
            rf"(?:(?<![\w-])|(?<=\\[nt]))(?P<secret>{_TOKENS})",
            r"://[^\s:/@]{0,200}:(?!\d+[/?\#])(?P<secret>[^\s/]{1,300}|[^\s@]{1,300})(?=@[\w\[])",
            r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
            r"""(?i:authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:basic|bearer|token))\ +
                (?P<secret>[\w.~+/=-]{8,})""",
            r"\b[Bb]earer\ +(?P<secret>(?=[A-Za-z._-]{0,40}\d)[\w.~+/=-]{16,})",
            rf"""(?i:{_LABEL})\\?["']?[ \t]{{0,8}}(?:=>|:=|[:=])[ \t]{{0,8}}\\?(?P<quote>["'])
                (?P<secret>(?![$<{{%])[^\n"']{{4,500}}?)\\?(?P=quote)""",
            rf"""(?P<label>(?i:{_LABEL})=|(?i:{_LABEL})[ \t]{{0,8}}[:=][ \t]{{0,8}})
                (?P<secret>[^\s"'`,;&=:][^\s"'`,;&]{{3,}})""",
        )
    ]


def masked(text: str) -> str:
    """Masking twice is masking once."""
    if not _SUSPECT.search(text):
        return text
    if "<" in text:
        text = _without_private_spans(text)
    for pattern in _patterns():
        text = pattern.sub(_mask, text)
    return text


def _mask(found: re.Match[str]) -> str:
    secret, label = found["secret"], found.groupdict().get("label")
    if label:
        is_setting = label.endswith("=") and label.isupper() and secret[0] not in "$<{%["
        if _CODE.fullmatch(secret.rstrip(".)]}")) and not is_setting:
            return found[0]
    start, end = (at - found.start() for at in found.span("secret"))
    return found[0][:start] + MASK + found[0][end:]


def _without_private_spans(text: str) -> str:
    """Spans may nest. One that is never closed runs to the end."""
    kept, depth, start = [], 0, 0
    for tag in re.finditer(r"<(/?)private\s{0,9}>", text, re.IGNORECASE):
        if not tag[1]:
            if not depth:
                kept += [text[start : tag.start()], "[private]"]
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])
