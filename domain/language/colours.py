"""The codes with which a program colours its output. They are no part of its words."""

import re

_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\ufeff")


def uncoloured(text: str) -> str:
    return _CODES.sub("", text)
