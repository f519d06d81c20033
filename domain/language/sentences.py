"""Where sentences end."""

from __future__ import annotations

import re

# A run of marks is tried only from its start, which keeps the search linear.
_END = re.compile(
    r"""(?<![.!?])(?P<marks>[.!?]++)(?P<closers>["”’')*_]*+)(?=\s)
    | [。！？]++[」』”）]*+ | \n(?:[^\S\n]*+\n)?""",
    re.VERBOSE,
)
_NEVER_LAST = re.compile(
    r"\b(?:(?i:e\.g|i\.e|vs|cf|approx|dr|mrs?|prof)|M[stx]|[FS]t|[BF]r|Lt|Sgt|Capt)\Z"
)
_SOMETIMES_LAST = re.compile(r"(?i)(?:\b(?:etc|[js]r)|[ap]\.m)\Z")
_GOES_ON = re.compile(r"\s++(?:[a-z\d(]|[A-Z]{2}|[A-Z][a-z]{2,5}day\b)")
_LONGEST_ABBREVIATION = 8


def sentences(text: str, *, wrapped: bool = False) -> list[str]:
    """Each is an exact substring. A line ends one too, unless the text may be `wrapped`."""
    ends = [found.end() for found in _END.finditer(text) if _is_end(text, found, wrapped)]
    parts = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return list(filter(None, map(str.strip, parts)))


def _is_end(text: str, found: re.Match[str], wrapped: bool) -> bool:
    marks = found["marks"]
    if not marks:
        return not (wrapped and found[0] == "\n")
    if marks.endswith(".."):  # An ellipsis is a pause, as in "You roll... 17".
        return False
    before = text[max(found.start() - _LONGEST_ABBREVIATION, 0) : found.start()]
    if marks == "." and _NEVER_LAST.search(before):
        return False
    # What follows decides after "etc.", and after speech such as "Run!".
    in_doubt = _SOMETIMES_LAST.search(before) if marks == "." else found["closers"].strip("*_")
    return not (in_doubt and _GOES_ON.match(text, found.end()))
