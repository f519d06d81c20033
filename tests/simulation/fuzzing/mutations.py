"""Good input, made a little worse."""

import json
import re
from contextlib import suppress

LONG = 40_000
ODD = [
    *"\0\r\n\t \"'\\[]{}(),:#*&!|>-+%d",
    "\u2028",
    "\ud800",
    "−",
    "٣",
    "²",
    "東",
    "İ",
    "9" * 5000,
    "1e999",
    "null",
    "true",
    "-1",
    "0",
    "[" * 2000,
    "\\ud83d",
    "---\n",
    "&a [*a]",
    "0000-00-00",
    "kh",
    "adv",
    "9999",
    "; ",
    "```",
    "<private>",
    "\x1b[2J",
    "[[",
]
VALUES = [
    None,
    True,
    -1,
    0,
    21,
    10**30,
    1.5,
    "",
    " ",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    [None],
    {},
    {"a": {}},
]


def mutated(seeds, chance):
    text = chance.choice(seeds)
    if isinstance(text, bytes):
        return damaged(text, chance)
    if chance.random() < 0.5:
        with suppress(ValueError):
            values = [json.loads(line) for line in text.splitlines()]
            return "\n".join(map(json.dumps, replaced(values, chance, top=True)))
    for _ in range(chance.randint(1, 4)):
        tokens = list(re.finditer(r"\w+|\W", text))
        at, end = chance.choice(tokens).span() if tokens else (0, 0)
        far = min(end + chance.randint(0, 80), len(text))
        other = chance.choice(seeds)
        start = chance.randrange(len(other))
        if chance.random() < 0.01:  # For what takes time by the square of the length.
            piece = text[at : chance.choice([end, end + 2, far])]
            return text[:at] + piece * (LONG // max(len(piece), 1)) + text[at:]
        text = chance.choice(
            [
                text[:at] + other[start : start + chance.randint(1, 60)] + text[end:],
                text[:at] + chance.choice(ODD) + text[end:],
                text[:at] + chance.choice(ODD) + text[at:],
                text[:at] + text[end:],
                text[:at] + text[far:],
                text[:far] + text[at:],
                text[:far],
                text[:at] + (chance.choice(tokens)[0] if tokens else "") + text[end:],
            ]
        )
    return text


def replaced(value, chance, top=False):
    if not value or not isinstance(value, list | dict) or (not top and chance.random() < 0.2):
        return [] if top else chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = replaced(value[key], chance)
    return value


def damaged(content, chance):
    for _ in range(chance.randint(1, 4)):
        at, size = chance.randrange(len(content) + 1), chance.choice([1, 1, 1, 4, 64, 4096])
        if chance.random() < 0.3:  # Where a page of a database says what it holds.
            at = at // 4096 * 4096 + chance.randrange(16)
        other = chance.randrange(len(content) + 1)
        fill = chance.choice([bytes(size), chance.randbytes(size), content[other : other + size]])
        content = content[:at] + fill + content[at + len(fill) :] * (chance.random() > 0.03)
    return content
