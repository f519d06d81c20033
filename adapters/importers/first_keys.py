"""How 0.1.0 masked a text before it hashed it into a key.

Those keys are stored, and are all that recognises an erased text when its file is read again. They
are only ever looked up, so nothing here may change.
"""

from __future__ import annotations

import re

_MASK = "[masked]"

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
_CODE = r"[A-Za-z_.]+|.*[(\[{<].*|[$%*].*|\d{1,5}"


_PRIVATE_KEY = r"""(?P<secret>-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY[ A-Z]{0,10}-----
    .*?(?:-----END[ A-Z0-9]{0,50}-----|\Z))"""
_TOKEN = rf"(?:(?<![\w-])|(?<=\\[nt]))(?P<secret>{_TOKENS})"
_IN_URL = r"://[^\s:/@]{0,200}:(?!\d+[/?\#])(?P<secret>[^\s/]{1,300}|[^\s@]{1,300})(?=@[\w\[])"
_WEBHOOK = r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})"
_HEADER = r"""(?i:authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:basic|bearer|token))\ +
    (?P<secret>[\w.~+/=-]{8,})"""
_BEARER = r"\b[Bb]earer\ +(?P<secret>(?=[A-Za-z._-]{0,40}\d)[\w.~+/=-]{16,})"
_QUOTED = rf"""(?i:{_LABEL})\\?["']?[ \t]{{0,8}}(?:=>|:=|[:=])[ \t]{{0,8}}\\?(?P<quote>["'])
    (?P<secret>(?![$<{{%])[^\n"']{{4,500}}?)\\?(?P=quote)"""
_BARE = rf"""(?P<label>(?i:{_LABEL})[ \t]{{0,8}}[:=][ \t]{{0,8}})
    (?P<secret>[^\s"'`,;&=:][^\s"'`,;&]{{3,}})"""

_WORDS_AS_X = bytes(b"x "[not 32 < byte < 127] for byte in range(256))
_LONG_WORD = b"x" * 16
"""Every token has a run of so many printable ASCII characters."""


def masked_at_first(text: str) -> str:
    if "<" in text:
        text = _without_private_spans(text)
    for pattern in _worth_trying(text):
        text = re.sub(pattern, _mask, text, flags=re.VERBOSE | re.DOTALL | re.ASCII)
    return text


def _worth_trying(text: str) -> list[str]:
    """Most text needs no pattern, and every write would pay for compiling and running them."""
    patterns = [_PRIVATE_KEY] if "PRIVATE KEY" in text else []
    if _LONG_WORD in text.encode(errors="replace").translate(_WORDS_AS_X):
        patterns += [_TOKEN] + [_BEARER] * ("earer" in text) + [_WEBHOOK] * ("hooks" in text)
    if ":" in text or "=" in text:
        lower = text.lower()
        patterns += [_IN_URL] * ("://" in text and "@" in text)
        patterns += [_HEADER] * ("authorization" in lower)
        if any(word in lower for word in ("pass", "secret", "token", "credential", "key")):
            patterns += [_QUOTED, _BARE]
    return patterns


def _mask(found: re.Match[str]) -> str:
    secret, label = found["secret"], found.groupdict().get("label")
    if label:
        is_setting = label.endswith("=") and label.isupper() and secret[0] not in "$<{%["
        if re.fullmatch(_CODE, secret.rstrip(".)]}")) and not is_setting:
            return found[0]
    start, end = (at - found.start() for at in found.span("secret"))
    return found[0][:start] + _MASK + found[0][end:]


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
