"""What a prompt is about."""

import re

_TITLE_CHARS = 120
_WRAPPED = re.compile(r"\A(?:\s*<([\w-]+)[^>]{0,200}>.*?</\1>)+(?=\s*\S)", re.DOTALL)


def is_command(prompt: str) -> bool:
    """Such as /commit, which the harness turns into a prompt."""
    return bool(re.match(r"/[a-z][\w:-]*(?:\s|\Z)", prompt))


def title_of(prompt: str) -> str:
    """Its first words, after whatever a program has put in tags before them."""
    words = " ".join(_WRAPPED.sub("", prompt[:20_000])[: 4 * _TITLE_CHARS].split())
    return words if len(words) <= _TITLE_CHARS else f"{words[:_TITLE_CHARS].rsplit(' ', 1)[0]}…"
